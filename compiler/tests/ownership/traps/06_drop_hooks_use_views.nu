$ `../../support/owners.nu`

: Note { i id s text }

@ Note_drop sink Note note → v { ( tell . note text ) }

@ freed → v { : t ( st ) : note @ Note { 1 ( string_data t ) } ( string_free t ) }  // error: E0414

@ younger → v { : note @ Note { 1 `` } : t ( st ) = . note text ( string_data t ) }  // error: E0414
