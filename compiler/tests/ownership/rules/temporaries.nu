$ `../../support/owners.nu`

: Holder { D one D other }

@ holder → Holder { @ Holder { ( dd 1 ) ( dd 2 ) } }

@ number D d → i { . d n }

@ main → v {
    ( say + 10 ( number ( dd 1 ) ) )  // out: 1 | 11
    ( tell ( string_data ( st ) ) )  // out: ab
    : String element ( vec_at [String] ( one_string ) 0 )
    : String field ( name @ H { ( st ) 0 } )
    ( len element ) ( len field )  // out: 2 | 2
    : String taken . @ H { ( st ) 0 } t
    ( len taken )  // out: 2
    { : D kept . ( holder ) one ( say 0 ) }
}  // out: 0 | 1 | 2
