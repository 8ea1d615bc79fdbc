$ `../../support/owners.nu`

: Label { s text }

@ borrow inout Label l → v { : t ( st ) = . l text ( string_data t ) ( panic `p` ) }  // error: E0405

@ main → v { : ~ l @ Label { `` } ( recover \ → v { ( borrow l ) } ) ( tell . l text ) }
