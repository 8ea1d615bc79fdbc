$ `../support/say.nu`

@ word i n → s { ?? n { -1 → `less` 0 → `none` 0x10 → `hex` _ → `many` } }

@ main → v {
    ~ n [i | -1 0 16 17] { ( tell ( word n ) ) }  // out: less | none | hex | many
    : u byte 200
    ?? byte { 200 → ( say 1 ) _ → ( say 0 ) }  // out: 1
}
