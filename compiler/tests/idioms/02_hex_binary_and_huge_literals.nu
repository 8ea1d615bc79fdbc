$ `../support/say.nu`

@ main → v {
    ( say 0xFf ) ( say 0b1010 ) ( say 010 )  // out: 255 | 10 | 10
    ( say 18446744073709551615 ) ( say 0xffffffffffffffff )  // out: -1 | -1
    ( say 9223372036854775808 )  // out: -9223372036854775808
    ( say -0x10 ) ( say 0X1e ) ( say 0B11 )  // out: -16 | 30 | 3
}
