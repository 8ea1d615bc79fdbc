$ `stdlib/core/string.nu`
$ `../../support/say.nu`

@ by_name_and_cursor → ( @ i ) {
    : String text ( string_from `four` )
    : ~ String cursor text
    ^ \ → i { + ( string_len text ) ( string_len cursor ) }
}

@ by_two_cursors → ( @ i ) {
    : String text ( string_from `three` )
    : ~ String first text
    : ~ String second text
    ^ \ → i { + ( string_len first ) ( string_len second ) }
}

@ main → v {
    : ( @ i ) f ( by_name_and_cursor )
    : ( @ i ) g ( by_two_cursors )
    ( say ( f ) ) ( say ( g ) )  // out: 8 | 10
}
