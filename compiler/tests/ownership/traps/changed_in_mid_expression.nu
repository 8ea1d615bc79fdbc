$ `../../support/owners.nu`

: | Either { Number i Text String }

@ both String t i n → v { ( len t ) }

@ reset inout [i xs inout i element → v { = xs [i | 5] = element 9 }

@ by_a_later_argument → v { : ~ t ( st ) ( both t { = t ( string_new ) 1 } ) }  // error: E0405

@ by_an_index → v { : ~ xs [i | 1 2] ( say . xs { = xs [i | 3] 1 } ) }  // error: E0405

@ by_the_stored_value i k → v { : ~ xs [i | 1 2] = . xs k { = xs [i | 3] 1 } }  // error: E0405

@ by_the_callee i k → v { : ~ xs [i | 1 2] ( reset xs . xs k ) }  // error: E0406

@ by_a_guard inout Either e → v { ?? e { Text t ? { = e @ Either { Number 5 } F } → {} Text t → ( len t ) _ → {} } }  // error: E0405
