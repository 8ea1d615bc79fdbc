$ `../../support/owners.nu`

: Wrap { String t }
: | Boxed { Has String }

@ wrap String p → Wrap { @ Wrap { p } }

@ maybe_wrap String p → ?Wrap { @ ?Wrap { T @ Wrap { p } } }

@ boxed String p → Boxed { @ Boxed { Has p } }

@ unwrap ? String p → String { ?? p { T t → t F → ( st ) } }

@ struct → v { : t ( st ) ( wrap t ) ( len t ) }  // error: E0404

@ option → v { : t ( st ) ( maybe_wrap t ) ( len t ) }  // error: E0404

@ enum → v { : t ( st ) ( boxed t ) ( len t ) }  // error: E0404

@ payload → v { : o @ ?String { T ( st ) } ( unwrap o ) ( unwrap o ) }  // error: E0401
