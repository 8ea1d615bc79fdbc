$ `../../support/owners.nu`

@ keep String t → v { ( vec_push [String] ( one_string ) t ) }

// Binding a parameter moves nothing, even one that the function goes on to keep.
@ bound_and_kept String t → v {
    : String first t
    { : String second first }
    ( len t )
    ( keep first )
}

@ stored_and_returned sink String t → String {
    : H h @ H { t 0 }
    t
}

@ guard_only_borrows → v {
    ?? @ ?String { T ( st ) } {
        T t ? { : String seen t F } → {}
        T t → ( len t )
        F → {}
    }
}

@ itself String t → String { t }

// An arm lends a name from outside it, whatever the arm drops.
@ lent_through_an_arm → v {
    : String t ( itself ( st ) )
    ( string_push_char ? T { : String other ( st ) t } t 33 )
    ( len t )
}

@ main → v {
    ( bound_and_kept ( st ) )  // out: 2
    ( len ( stored_and_returned ( st ) ) )  // out: 2
    ( guard_only_borrows )  // out: 2
    ( lent_through_an_arm )  // out: 3
    : String owner ( st )
    { : ~ String cursor { ( say 0 ) owner } }  // out: 0
    ( len owner )  // out: 2
}
