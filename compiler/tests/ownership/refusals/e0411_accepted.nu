$ `../../support/owners.nu`

@ renew inout String t → v { = t ( string_from `abc` ) }

@ rename inout H h → v { = . h t ( string_new ) }

@ main → v {
    : xs ( one_string )
    : ~ t ( string_clone ( vec_at [String] xs 0 ) )
    : ~ H h @ H { ( st ) 0 }
    ( renew t ) ( rename h ) ( len t ) ( len . h t )  // out: 3 | 0
}
