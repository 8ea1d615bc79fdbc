$ `../../support/owners.nu`

: | Either { Number i Text String }
: | First { Filled String Vacant }
: WithEnum { i n First it }
: WithResult { i n ! i String it }

@ big inout i n → v { = n 99 }

@ bare_variant → Either { Text }  // error: E0319

@ zero_enum → WithEnum { @ WithEnum { 1 } }  // error: E0319

@ zero_result → WithResult { @ WithResult { 1 } }  // error: E0319

@ zero_elements → v { ( vec_zeroed [String] 2 ) }  // error: E0319

@ from_a_tag → Either { # Either 1 }  // error: E0419

@ flipped_tag inout ? String o → v { = . o 0 T }  // error: E0419

@ longer_slice inout [i xs → v { ( big . xs length ) }  // error: E0419

@ longer_view ( Slice i ) w → v { = . w len 99 }  // error: E0419
