$ `../../support/owners.nu`

$ `stdlib/core/mem.nu`

: Parsed { String source s word }

@ parse → Parsed { : t ( st ) : p ( string_data t ) @ Parsed { t p } }

@ renew inout Parsed it → v { = . it source ( st ) ( tell . it word ) }

@ by_inout → v { : ~ it ( parse ) ( renew it ) }  // error: E0406

@ by_capture → v { : ~ it ( parse ) : g \ → v { = . it source ( st ) ( tell . it word ) } ( g ) }  // error: E0406

@ cursor inout String t → v { : ~ alias t ( mem_replace [String] t ( st ) ) ( len alias ) }  // error: E0405
