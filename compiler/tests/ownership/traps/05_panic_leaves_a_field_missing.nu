$ `../../support/owners.nu`

@ fail → String { ( panic `p` ) }

@ renew inout H h → v { ( string_free . h t ) = . h t ( fail ) }

@ main → v {
    : ~ H h @ H { ( st ) 0 }
    ( recover \ → v { ( renew h ) } )
    ( len . h t )  // error: E0402
}
