$ `../support/say.nu`
$ `stdlib/core/string.nu`

@ string_len i n → i { * n 2 }

@ main → v {
    ( say ( string_len 4 ) )  // out: 8
    ( tell ( string_data ( string_repeat ( string_from `ab` ) 2 ) ) )  // out: abab
}
