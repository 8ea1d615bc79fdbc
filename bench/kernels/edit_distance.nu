// Dynamic programming over two strings: the Levenshtein distance.

$ `stdlib/core/string.nu`
$ `stdlib/std/cmp.nu`
$ `random.nu`

@ random_text i length inout u64 state → String {
    : String text ( string_with_cap length )
    ~ < ( string_len text ) length { ( string_push_char text + 97 % ( next_random state ) 4 ) }
    text
}

@ distance String from String to → i {
    : i rows ( string_len from )
    : i columns ( string_len to )
    : ( Vec i ) costs ( vec_iota 0 + columns 1 )
    : ~ i row 0
    ~ < row rows {
        : ~ i diagonal ( vec_at [i] costs 0 )
        ( vec_put [i] costs 0 + row 1 )
        : ~ i column 0
        ~ < column columns {
            : i above ( vec_at [i] costs + column 1 )
            : i replaced + diagonal # i != ( string_get from row ) ( string_get to column )
            ( vec_put [i] costs + column 1 ( min_i replaced + ( min_i above ( vec_at [i] costs column ) ) 1 ) )
            = diagonal above
            = column + column 1
        }
        = row + row 1
    }
    ( vec_at [i] costs columns )
}

@ main → v {
    : i length ( atoll ( nurl_argv 1 ) )
    : ~ u64 state 1
    : String from ( random_text length state )
    : String to ( random_text length state )
    ( nurl_println_int ( distance from to ) )
}
