$ `../support/say.nu`

@ or_zero ? u o → i { ?? o { T byte → byte F → 0 } }

@ main → v {
    ( say ( or_zero @ ?u { T 255 } ) ) ( say ( or_zero @ ?u { F } ) )  // out: 255 | 0
    : i16 minus -3
    : u32 big 4000000000
    ( say ? T minus big ) ( say ? F minus big )  // out: -3 | 4000000000
}
