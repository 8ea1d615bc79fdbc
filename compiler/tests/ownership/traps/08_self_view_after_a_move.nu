$ `../../support/owners.nu`

: Parsed { String source s word }

@ parse → Parsed { : t ( st ) : p ( string_data t ) @ Parsed { t p } }

@ grow_and_read sink Parsed it → v { ( grow . it source ) ( tell . it word ) }

@ moved → v { : a ( parse ) : c a ( grow . c source ) ( tell . c word ) }  // error: E0405

@ boxed → v { : xs ( vec_new [Parsed] ) ( vec_push [Parsed] xs ( parse ) ) ~ x xs { ( grow . x source ) ( tell . x word ) } }  // error: E0405

@ passed → v { ( grow_and_read ( parse ) ) }  // error: E0403
