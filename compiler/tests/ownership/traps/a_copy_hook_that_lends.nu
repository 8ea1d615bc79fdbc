$ `../../support/owners.nu`

: Handle { String t }

@ Handle_drop sink Handle it → v {}

@ Handle_clone Handle it → Handle { it }  // error: E0409

@ main → v { : it @ Handle { ( st ) } ( mem_dup it ) }
