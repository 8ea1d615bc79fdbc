$ `../../support/owners.nu`

: Sealed { * u address i n }
raw : Opaque { i handle }
raw @ primitive → v {}
unsafe @ address → *u { # *u 0 }

% Send Opaque {}  // error: E0419

@ cast i n → v { : p # *u n }  // error: E0419

@ pointer_result → v { ( address ) }  // error: E0419

@ raw_function → v { ( primitive ) }  // error: E0419

@ allocate → v { ( nurl_alloc 8 ) }  // error: E0419

@ build → Opaque { @ Opaque { 1 } }  // error: E0419

@ write inout Sealed it → v { = . it n 1 }  // error: E0419

@ forge → String { @ String { `text` } }  // error: E0419

@ forge_by_cast → String { # String `text` }  // error: E0419

@ forge_text i n → s { # s n }  // error: E0419

@ forge_slice [i xs → [i { @ [i { . xs ptr 99 } }  // error: E0419

@ stretch [i xs → v { = . xs length 99 }  // error: E0419

@ in_a_closure → v { : g \ * i p → i { . p 0 } }  // error: E0419
