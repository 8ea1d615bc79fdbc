$ `../../support/owners.nu`

@ control_block String t → v { : s block . t ctl }  // error: E0419

@ slice_as_text [u xs → v { ( tell . xs ptr ) }  // error: E0419

@ view_as_text ( Slice u ) w → v { ( tell . w data ) }  // error: E0419
