$ `../../support/owners.nu`

@ twice_over ( @ v String String ) g → v { : t ( st ) ( g t t ) }

@ own_argument → v { : ~ t ( st ) : g \ String x → v { = t ( st ) ( len x ) } ( g t ) }  // error: E0406

@ in_the_callee → v { ( twice_over \ String a String c → v { : p ( string_data a ) ( grow c ) ( tell p ) } ) }  // error: E0406

@ returned_view → v { : g \ String t → ( Slice u ) { ( string_bytes t ) } : t ( st ) : w ( g t ) ( grow t ) ( slice_byte w 0 ) }  // error: E0405
