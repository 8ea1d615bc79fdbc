$ `../support/say.nu`

@ byte u n → i { # i n }

@ main → v {
    : u low 0x1234
    : i8 signed 200
    : i wide signed
    : u32 bits signed
    ( say low ) ( say wide ) ( say bits )  // out: 52 | -56 | 4294967240
    ( say ( byte -1 ) )  // out: 255
    : ~ i16 short 0
    = short 98304
    ( say short )  // out: -32768
}
