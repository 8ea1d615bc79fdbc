$ `../../support/owners.nu`

@ conditional b p → v { : t ( st ) : a ? p ( string_data t ) `` : c a ( grow t ) ( tell c ) }  // error: E0405

@ block → v { : t ( st ) : w { ( string_bytes t ) } : o @ ?( Slice u ) { T w } ( grow t ) ( slice_byte . o 1 0 ) }  // error: E0405

@ matched i n → v { : xs ( one_d ) : d ?? n { 0 → ( vec_at [D] xs 0 ) _ → ( dd 2 ) } : e d ( vec_clear [D] xs ) ( see e ) }  // error: E0405
