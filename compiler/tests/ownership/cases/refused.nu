$ `../../support/owners.nu`
$ `stdlib/std/rc.nu`
$ `stdlib/std/thread.nu`

@ case_04 → v { : D x ( dd 1 ) : D y x ( see x ) }  // error: E0401

@ case_09 → v { : D x ( dd 1 ) ( pass x ) ( see x ) }  // error: E0401

@ case_11 → v { : D x ( dd 1 ) ? F { ( zap x ) } {} ( see x ) }  // error: E0401

@ case_12 → v { : D x ( dd 1 ) ~ T { ( zap x ) } }  // error: E0401

@ case_13 → v { : D x ( dd 1 ) ( two x x ) }  // error: E0403

@ case_22 → v { : xs ( one_d ) : D d ( vec_at [D] xs 0 ) ( vec_clear [D] xs ) ( see d ) }  // error: E0405

@ case_23 → v { : xs ( one_d ) : ys ( vec_new [D] ) ( vec_push [D] ys ( vec_at [D] xs 0 ) ) }  // error: E0409

@ case_24 → v { : xs ( one_d ) ~ d xs { ( vec_push [D] xs ( dd 2 ) ) } }  // error: E0407

@ case_25 → v { : t ( st ) : s p ( string_data t ) ( string_push_str t `c` ) ( tell p ) }  // error: E0405

@ case_27 → v { : s p ( string_data ( st ) ) ( tell p ) }  // error: E0413

@ case_28 → v { : ys ( vec_new [s] ) ( vec_push [s] ys ( nurl_str_int 1 ) ) }  // error: E0412

@ case_30 → v { : H h @ H { ( st ) 7 } ( string_free . h t ) ( len . h t ) }  // error: E0402

@ case_34 → v { : t ( st ) : g \ → v { ( len t ) } ( string_free t ) ( g ) }  // error: E0401

@ case_36 → v { : ~ i k 0 ( thread_spawn \ → v { = k 1 } ) }  // error: E0408

@ case_37 → v { : r ( rc_new [i] 1 ) ( thread_spawn \ → v { ( say ( rc_get [i] r ) ) } ) }  // error: E0418

@ case_38 → v { : t ( st ) : Tag g @ Tag { 1 ( string_data t ) } ( string_free t ) }  // error: E0414

@ case_41 → v { : D x ( dd 1 ) ( mem_forget x ) }  // error: E0419

@ case_43 → v { : D x ( dd 1 ) : ~ D y ( dd 2 ) = y x ( zap y ) ( see x ) }  // error: E0401
