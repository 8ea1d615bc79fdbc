$ `../../support/owners.nu`

: Counted { i id }

@ Counted_drop sink Counted c → v { ( say . c id ) }

@ Counted_clone Counted c → Counted { @ Counted { + . c id 1 } }

: Holder { Counted it }

@ main → v {
    : Holder h @ Holder { @ Counted { 10 } }
    { : Holder g @ Holder { . h it } }  // out: 11
    { : copy ( mem_dup h ) }  // out: 11
    : String t ( st )
    : [String texts [String | t t]
    ( grow t )
    ~ text texts { ( len text ) }  // out: 2 | 2
    : xs ( one_string )
    ~ x xs { ( string_free x ) }
    ?? ( vec_get [String] xs 0 ) { T x → ( string_free x ) F → {} }
    ( len ( vec_at [String] xs 0 ) )  // out: 2
}  // out: 10
