$ `../../support/owners.nu`

@ closure_parameter → v { : g \ String t → v { ( string_free t ) } }  // error: E0410

@ captured_field → v { : H h @ H { ( st ) 0 } : g \ → v { ( string_free . h t ) } }  // error: E0410

@ element_field ( Vec H ) xs → v { : H h ( vec_at [H] xs 0 ) ( string_free . h t ) }  // error: E0410
