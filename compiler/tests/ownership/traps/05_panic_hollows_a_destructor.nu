$ `../../support/owners.nu`

: Guard { H inner }

% Drop Guard { @ drop Guard g → v { ( len . . g inner t ) } }

@ renew inout H h → v { ( string_free . h t ) ( say / 1 . h k ) = . h t ( st ) }

@ main → v { ( recover \ → v { : ~ g @ Guard { @ H { ( st ) 0 } } ( renew . g inner ) } ) }  // error: E0402
