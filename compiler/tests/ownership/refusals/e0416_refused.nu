$ `../../support/owners.nu`

@ grown → String { : t ( st ) ; { ( grow t ) } ^ t }  // error: E0416

@ cleared → ( Vec D ) { : xs ( one_d ) ; { ( vec_clear [D] xs ) } xs }  // error: E0416

@ field → H { : h @ H { ( st ) 0 } ; { ( grow . h t ) } h }  // error: E0416
