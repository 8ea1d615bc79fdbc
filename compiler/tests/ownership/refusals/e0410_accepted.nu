$ `../../support/owners.nu`

@ main → v {
    : H h @ H { ( st ) 0 }
    : g \ String t → v { ( string_free ( string_clone t ) ) }
    ( g . h t ) ( string_free ( name h ) ) ( len . h t )  // out: 2
}
