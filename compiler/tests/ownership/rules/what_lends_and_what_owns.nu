$ `../../support/owners.nu`

: | Slot { Full String Vacant }
: Holder { D it }

@ look Holder holder → v {}

@ die s why → v { ( nurl_eprintln why ) ( nurl_exit 1 ) }

@ lent_to_a_literal → v { : D d ( dd 1 ) ( look @ Holder { d } ) ( say 0 ) ( see d ) }  // out: 0 | 1

@ payload_outlives_its_enum → v {
    : ~ slot @ Slot { Full ( st ) }
    : t ?? slot { Full held → held Vacant → ( string_new ) }
    = slot Vacant
    ( len t )  // out: 2
}

@ handed_to_a_payload → v {
    : ~ o @ ?String { T ( st ) }
    ?? o { T t → { = o @ ?String { F } ( len t ) } F → {} }  // out: 2
}

@ helper_diverges ? i o → i { ?? o { T n → n F → ( die `none` ) } }

@ closure_in_a_loop → v {
    : D d ( dd 3 )
    : ~ g \ → v {}
    ~ n [i | 10 20] { = g \ → v { ( say + n . d n ) } ( g ) }  // out: 13 | 23 | 3
}

@ run ( @ v ) job → v { ( job ) }

@ closure_in_a_loop_changes_its_capture → v {
    : t ( st )
    : ~ g \ → v {}
    ~ _ [i | 1 2] { ( run g ) = g \ → v { ( string_clear t ) } }
    ( len t )  // out: 0
}

@ field_of_a_closure_parameter → v {
    : H h @ H { ( st ) 0 }
    : g \ H it → v { ( string_free . it t ) }
    ( g h ) ( len . h t )  // out: 2
}
unsafe @ taken_through_a_cursor → v {
    : *D p # *D ( nurl_alloc Z D )
    = . p 0 ( dd 4 )
    { : ~ D cursor . p 0 ( mem_take cursor ) }  // out: 4
    ( nurl_free p )
}

@ main → v {
    ( lent_to_a_literal ) ( payload_outlives_its_enum ) ( handed_to_a_payload )
    ( closure_in_a_loop ) ( closure_in_a_loop_changes_its_capture )
    ( field_of_a_closure_parameter ) ( taken_through_a_cursor )
    ( say ( helper_diverges @ ?i { T 5 } ) )  // out: 5
}
