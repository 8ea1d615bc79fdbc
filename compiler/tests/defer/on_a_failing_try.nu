$ `../support/say.nu`
$ `stdlib/core/string.nu`

@ parse ? i o → ?i {
    : String note ( string_from `cleaned` )
    ; { ( tell ( string_data note ) ) }
    : i n \ o
    ; { ( say n ) }
    @ ?i { T n }
}

@ main → v { ( parse @ ?i { F } ) ( parse @ ?i { T 4 } ) }  // out: cleaned | 4 | cleaned
