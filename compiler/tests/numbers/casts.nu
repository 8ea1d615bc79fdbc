$ `../support/say.nu`

: | Suit { Clubs Hearts Spades }
: Meters { i32 n i unused }

@ main → v {
    ( say # i8 0x180 ) ( say # u16 -1 ) ( say # i # u32 # i8 -1 )  // out: -128 | 65535 | 4294967295
    ( sayf # f # u64 -1 ) ( sayf # f -1 ) ( sayf # f # u 200 )  // out: 1.8446744073709552e+19 | -1 | 200
    ( say # i -2.9 ) ( say # u -0.9 ) ( say # u 255.9 ) ( say # i8 -128.9 )  // out: -2 | 0 | 255 | -128
    ( say # u64 1.0e19 ) ( say # i -9223372036854775808.0 )  // out: -8446744073709551616 | -9223372036854775808
    ( ask == # Suit 2 Spades ) ( say # u Hearts ) ( say # i @ Meters { -4 1 } )  // out: T | 1 | -4
    ( say . # Meters 0 n ) ( sayf # f 0 )  // out: 0 | 0
    : u byte 200
    : i8 minus_one -1
    ( ask ?? # i8 byte { -56 → T _ → F } ) ( ask ?? # u minus_one { 255 → T _ → F } )  // out: T | T
}
