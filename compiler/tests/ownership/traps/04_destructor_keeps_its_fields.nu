$ `../../support/owners.nu`

: Guard { String t }

% Drop Guard { @ drop Guard g → v { ( len . g t ) } }

@ take_from sink Guard g → String { . g t }

@ main → v {
    { : g @ Guard { ( st ) } ( string_free . g t ) }  // out: 2
    ( len ( take_from @ Guard { ( st ) } ) )  // out: 2 | 2
    { : t . @ Guard { ( st ) } t ( len t ) }  // out: 2 | 2
}
