$ `../../support/owners.nu`

@ same String t → String { t }

@ cursor → v { : t ( st ) : ~ c t : p ( string_data t ) ( grow c ) ( tell p ) }  // error: E0405

@ identity → v { : t ( st ) : p ( string_data t ) ( grow ( same ( same t ) ) ) ( tell p ) }  // error: E0405

@ payload ? String o → v { ?? o { T a → { : p ( string_data a ) ?? o { T c → ( grow c ) F → {} } ( tell p ) } F → {} } }  // error: E0405

@ element ( Vec String ) xs → v { : p ( string_data ( vec_at [String] xs 0 ) ) ~ x xs { ( grow x ) } ( tell p ) }  // error: E0405

@ pushed → v { : t ( st ) : out ( vec_new [s] ) : ~ alias out ( vec_push [s] alias ( string_data t ) ) ( grow t ) ( tell ( vec_at [s] out 0 ) ) }  // error: E0405

@ first_then_view String a String c → v { : p ( string_data c ) ( grow a ) ( tell p ) }

@ two_parameters → v { : t ( st ) ( first_then_view t t ) }  // error: E0406
