$ `../support/say.nu`

: i KIB << 1 10
: i MASK - * KIB 4 1
: u LOW & 0x1ff 0xff
: i MIXED ^^ | 8 1 / -7 2
: i32 NEGATIVE >> -16 2
: f RATE 0.25
: f32 SINGLE 0.5
: b READY T
: s TITLE `a\tb`
: s NOTHING 0

@ main → v {
    ( say MASK ) ( say LOW ) ( say MIXED ) ( say NEGATIVE )  // out: 4095 | 255 | -12 | -4
    ( sayf RATE ) ( sayf SINGLE ) ( ask READY ) ( say ( strlen TITLE ) ) ( ask == NOTHING 0 )  // out: 0.25 | 0.5 | T | 3 | T
}
