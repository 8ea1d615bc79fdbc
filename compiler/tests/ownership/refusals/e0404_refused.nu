$ `../../support/owners.nu`

@ pushed → v { : xs ( one_string ) : t ( st ) ( vec_push [String] xs t ) ( string_free t ) }  // error: E0404

@ in_literal → v { : t ( st ) : H h @ H { t 0 } ( string_free t ) }  // error: E0404

@ in_field inout H h → v { : t ( st ) = . h t t ( string_free t ) }  // error: E0404
