// A panic in `vec_push` would drop its argument, but a return leaves it readable.
$ `../../support/owners.nu`

@ push_and_read ( Vec String ) xs String t → v { ( vec_push [String] xs t ) ( len t ) }

@ push ( Vec String ) xs String t → v { ( vec_push [String] xs t ) }

@ through_a_helper ( Vec String ) xs String t → v { ( push xs t ) ( len t ) }

@ main → v {
    : xs ( one_string )
    ( recover \ → v { ( push_and_read xs ( st ) ) ( through_a_helper xs ( st ) ) } )  // out: 2 | 2
}
