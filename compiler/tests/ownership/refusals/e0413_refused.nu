$ `../../support/owners.nu`

: Label { s text }

@ stored → v { : l @ Label { ( string_data ( st ) ) } ( tell . l text ) }  // error: E0413

@ slice → v { : w ( slice_from_vec [i] ( vec_iota 0 2 ) ) ( slice_len [i] w ) }  // error: E0413

@ returned → ( Slice u ) { ( string_bytes ( st ) ) }  // error: E0413

@ joined b p → v { : w ? p ( string_bytes ( st ) ) ( slice_empty [u] ) ( slice_byte w 0 ) }  // error: E0413
