$ `../../support/owners.nu`

: Two { String a String c }

@ eat sink String t s view → v {}

@ eat_last String t sink String other → v {}

@ viewed → v { : t ( st ) ( eat t ( string_data t ) ) }  // error: E0403

@ borrowed_first → v { : t ( st ) ( eat_last t t ) }  // error: E0403

@ literal → v { : t ( st ) : both @ Two { t t } }  // error: E0403
