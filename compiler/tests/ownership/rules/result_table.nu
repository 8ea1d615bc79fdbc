$ `../../support/owners.nu`

: Wrap { String t }
: Twice { Wrap inner }
: Two { String a String c }
: | Boxed { Has String }

@ itself String p → String { p }

@ optional String p → ?String { @ ?String { T p } }

@ around H p → Wrap { @ Wrap { . p t } }

@ beside H p → Two { @ Two { . p t ( st ) } }

@ nested String p → Twice { @ Twice { @ Wrap { p } } }

@ binds String p → v { : Wrap w @ Wrap { p } ( grow . w t ) }

@ main → v {
    : String t ( st )
    : H h @ H { ( st ) 0 }
    // A push through a lent result shows in its source; one through a copy does not.
    ( string_push_char ( itself t ) 65 ) ( len t )  // out: 3
    ?? ( optional t ) { T lent → ( string_push_char lent 65 ) F → {} }
    ( len t )  // out: 4
    : Twice twice ( nested t )
    ( string_push_char . . twice inner t 65 ) ( len t )  // out: 5
    ( binds t ) ( len t )  // out: 5
    : Wrap wrap ( around h )
    ( string_push_char . wrap t 65 ) ( len . h t )  // out: 3
    : Two both ( beside h )
    ( grow . both a ) ( len . h t )  // out: 3
}
