$ `../../support/owners.nu`

@ push_checked ( Vec String ) xs String t → v {
    ? > ( vec_len [String] xs ) 0 { ( panic `full` ) } {}
    ( vec_push [String] xs t )
}

// The panic drops the text, and then the tag's destructor would read it.
@ tagged ( Vec String ) xs → v {
    : t ( st )
    : g @ Tag { 1 ( string_data t ) }  // error: E0414
    ( push_checked xs t )
}

@ main → v { ( recover \ → v { ( tagged ( one_string ) ) } ) }
