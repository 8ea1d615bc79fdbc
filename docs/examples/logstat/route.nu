// Groups request paths into routes: `/orders/1042?full=1` and `/orders/77` are both `/orders/:id`.

$ `stdlib/core/string.nu`

@ route_of String path → String {
    : ( Vec String ) segments ( string_split ( __without_query path ) `/` )
    : ( Vec String ) general ( vec_map [String String] segments \ String segment → String {
        ? ( __is_number segment ) ( string_from `:id` ) segment
    } )
    ( string_join general `/` )
}

@ __without_query String path → String {
    : i end ?? ( string_index_of path `?` ) {
        T at → at
        F → ( string_len path )
    }
    ( string_substr path 0 end )
}

@ __is_number String segment → b {
    : ~ i at 0
    ~ ( is_digit ( string_get segment at ) ) { = at + at 1 }
    & > at 0 == at ( string_len segment )
}
