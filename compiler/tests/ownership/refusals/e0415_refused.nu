$ `../../support/owners.nu`

@ returns_a_view → v { : t ( st ) : g \ → ( Slice u ) { ( string_bytes t ) } }  // error: E0415

@ leaves_a_view → v { : out ( vec_new [s] ) : g \ → v { : t ( st ) ( vec_push [s] out ( string_data t ) ) } }  // error: E0415

@ feed ( @ v s ) g → v { : t ( st ) ( g ( string_data t ) ) }

@ leaves_its_argument → v { : out ( vec_new [s] ) ( feed \ s text → v { ( vec_push [s] out text ) } ) }  // error: E0415
