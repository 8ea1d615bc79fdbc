$ `../../support/owners.nu`

: Nest { H inner }

@ look H h → v {}

@ whole → v { : H h @ H { ( st ) 0 } ( string_free . h t ) ( look h ) }  // error: E0402

@ by_binding → v { : H h @ H { ( st ) 0 } : t . h t ( string_free t ) ( len . h t ) }  // error: E0402

@ nested sink Nest n → v { ( string_free . . n inner t ) ( look . n inner ) }  // error: E0402

@ hollow inout H h → v { ( string_free . h t ) }  // error: E0402

@ half_refilled inout H h b p → v { ( string_free . h t ) ? p { = . h t ( st ) } {} }  // error: E0402
