$ `../support/say.nu`

@ main → v {
    : u a 200
    : i8 c 100
    : u16 d 3
    : i32 e 2147483647
    ( say + a a ) ( say + c c ) ( say - d 4 ) ( say + e 1 )  // out: 144 | -56 | 65535 | -2147483648
    ( say * a 2 ) ( say << a 1 ) ( say >> a 7 ) ( say >> + c c 7 )  // out: 144 | 144 | 1 | -1
    ( say / a 3 ) ( say - 1 a ) ( ask > a 100 ) ( ask > + e 1 e )  // out: 66 | 57 | T | F
}
