$ `../../support/owners.nu`

: Guard { String t }

% Drop Guard { @ drop Guard g → v { ( len . g t ) } }

@ by_join sink H h b p → v { ( string_free . h t ) ( len ? p . h t ( st ) ) }  // error: E0402

@ by_block sink H h → v { ( string_free . h t ) ( len ( name { h } ) ) }  // error: E0402

@ by_closure sink H h → v { : g \ → v { ( len . h t ) } ( string_free . h t ) ( g ) }  // error: E0402
