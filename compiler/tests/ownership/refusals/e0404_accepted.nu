$ `../../support/owners.nu`

@ push_and_read ( Vec String ) xs String t → v { ( vec_push [String] xs t ) ( len t ) }

@ main → v {
    : xs ( one_string )
    : t ( st )
    ( vec_push [String] xs ( string_clone t ) ) ( string_free t )
    ( push_and_read xs ( st ) ) ( say ( vec_len [String] xs ) )  // out: 2 | 3
}
