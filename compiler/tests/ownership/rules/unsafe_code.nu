$ `../../support/owners.nu`

: Slot { D it }
unsafe @ main → v {
    { : D x ( dd 1 ) ( mem_forget x ) }
    : *D p # *D ( nurl_zalloc Z D )
    = . p 0 ( dd 2 )
    = . p 0 ( dd 3 )
    { : D lent . p 0 }
    ( say 0 )  // out: 0
    { : D owned . p 0 ( mem_take owned ) }  // out: 3
    ( nurl_free p )
    : *H h # *H ( nurl_alloc Z H )
    = . h t ( st )
    ( replace h )
    ( len . h t )  // out: 3
    : String t . h t
    ( mem_take t )
    ( nurl_free h )
}
unsafe @ replace * H h → v { = . h t ( string_from `abc` ) }
