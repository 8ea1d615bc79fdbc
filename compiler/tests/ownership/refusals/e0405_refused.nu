$ `../../support/owners.nu`

: Label { s text }
: ~ s last `none`

@ label String t → Label { @ Label { ( string_data t ) } }

@ grown_slice → v { : xs ( vec_iota 0 2 ) : w ( slice_from_vec [i] xs ) ( vec_push [i] xs 1 ) ( slice_len [i] w ) }  // error: E0405

@ overwritten → v { : xs ( one_string ) : e ( vec_at [String] xs 0 ) ( vec_set [String] xs 0 ( st ) ) ( len e ) }  // error: E0405

@ in_a_struct → v { : t ( st ) : l ( label t ) ( grow t ) ( tell . l text ) }  // error: E0405

@ in_a_closure → v { : t ( st ) : p ( string_data t ) : g \ → v { ( tell p ) } ( grow t ) ( g ) }  // error: E0405

@ ended_by_a_closure → v { : t ( st ) : g \ → v { ( grow t ) } : p ( string_data t ) ( g ) ( tell p ) }  // error: E0405

@ next_round → v { : t ( st ) : p ( string_data t ) ~ T { ( tell p ) ( grow t ) } }  // error: E0405

@ returned → Label { : t ( st ) @ Label { ( string_data t ) } }  // error: E0405

@ left_with_caller ( Vec s ) out → v { : t ( st ) ( vec_push [s] out ( string_data t ) ) }  // error: E0405

@ left_in_global → v { : t ( st ) = last ( string_data t ) }  // error: E0405

@ past_its_block → v { : ~ l @ Label { `` } { : t ( st ) = l ( label t ) } ( tell . l text ) }  // error: E0405
