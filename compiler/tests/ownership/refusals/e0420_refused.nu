$ `../../support/owners.nu`

% Store [X] { @ store X self String t → v }

% Store i { @ store i n String t → v { ( string_free t ) } }  // error: E0420

% Store u { @ store u n String t → v { ( len t ) } }

@ main → v { ( store ( dyn Store 1 ) ( st ) ) ( store ( dyn Store # u 1 ) ( st ) ) }

// Lowering starts again when it meets this, and must not lose the error.
@ guarded → v { ( recover \ → v {} ) }
