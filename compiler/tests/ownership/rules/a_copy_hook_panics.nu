$ `../../support/owners.nu`
$ `../../support/attempt.nu`

: Unique { i id }

@ Unique_drop sink Unique it → v { ( say . it id ) }

@ Unique_clone Unique it → Unique { ( panic `no copy` ) }

: Both { String t Unique it }

@ main → v {
    : both @ Both { ( st ) @ Unique { 1 } }
    ( attempt \ → v { ( mem_dup both ) } )  // out: no copy
}  // out: 1
