$ `../../support/owners.nu`

: Two { String a String c }

@ look H h → v { ( len . h t ) }

@ renew inout H h → v { ( string_free . h t ) = . h t ( string_from `abc` ) }

@ maybe b p → v { : both @ Two { ( st ) ( st ) } ? p { ( string_free . both a ) } {} ( len . both c ) }

@ main → v {
    : ~ H h @ H { ( st ) 0 }
    ( string_free . h t )
    = . h t ( string_new )
    ( look h ) ( renew h ) ( look h ) ( maybe T ) ( maybe F )  // out: 0 | 3 | 2 | 2
}
