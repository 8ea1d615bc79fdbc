// The callee drops the old value, so a later argument only borrows it.
$ `../../support/owners.nu`

@ renew inout String old i unused → v { = old ( st ) }

@ main → v {
    : ~ String text ( st )
    : ~ String other ( st )
    ( renew text { = other text 1 } )
    ( len text )  // out: 2
}
