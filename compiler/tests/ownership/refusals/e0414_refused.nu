$ `../../support/owners.nu`

@ grown → v { : t ( st ) : g @ Tag { 1 ( string_data t ) } ( grow t ) }  // error: E0414

@ younger → v { : g @ Tag { 1 `` } : t ( st ) = . g label ( string_data t ) }  // error: E0414

@ in_a_vec → v { : gs ( vec_new [Tag] ) : t ( st ) ( vec_push [Tag] gs @ Tag { 1 ( string_data t ) } ) }  // error: E0414
