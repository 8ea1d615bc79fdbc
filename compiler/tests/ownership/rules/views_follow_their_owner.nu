$ `../../support/owners.nu`

: Parsed { String source s word }

@ same Parsed parsed → Parsed { parsed }

@ either b is_first sink Parsed first Parsed second → Parsed { ? is_first first second }

@ consume sink Parsed parsed → v { ( tell . parsed word ) }

@ main → v {
    : String t ( st )
    : s view ( string_data t )
    : Parsed parsed @ Parsed { t view }
    ( tell . parsed word )  // out: ab
    : xs ( vec_iota 0 3 )
    : window ( slice_from_vec [i] xs )
    ( vec_put [i] xs 0 7 ) ( vec_swap [i] xs 0 2 )
    ( say ( slice_at [i] window 2 ) )  // out: 7
    : texts ( one_string )
    : String first ( vec_at [String] texts 0 )
    ~ n ( vec_iota 0 9 ) { ( vec_push [String] texts ( st ) ) }
    ( len first )  // out: 2
    // A copy still views the temporary.
    ( consume ( mem_dup @ Parsed { ( st ) ( string_data ( st ) ) } ) )  // out: ab
    ( consume ( same @ Parsed { ( st ) ( string_data ( st ) ) } ) )  // out: ab
    // So does a result that is lent on another path.
    ( consume ( either T @ Parsed { ( st ) ( string_data ( st ) ) } parsed ) )  // out: ab
}
