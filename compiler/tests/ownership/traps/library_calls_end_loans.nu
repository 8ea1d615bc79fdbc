$ `../../support/owners.nu`
$ `stdlib/std/rc.nu`
$ `stdlib/core/box.nu`

$ `stdlib/core/mem.nu`

@ popped ( Vec String ) xs → v { : e ( vec_at [String] xs 0 ) ( vec_pop [String] xs ) ( len e ) }  // error: E0405

@ through_a_slice ( Vec String ) xs → v { : e ( vec_at [String] xs 0 ) ( slice_put [String] ( slice_from_vec [String] xs ) 0 ( st ) ) ( len e ) }  // error: E0405

@ boxed ( Box String ) it → v { : t ( box_get [String] it ) ( box_replace [String] it ( st ) ) ( len t ) }  // error: E0405

@ taken ( Rc String ) it → v { : t ( rc_get [String] it ) ( rc_take [String] it ) ( len t ) }  // error: E0405

@ replaced → v { : ~ t ( st ) : p ( string_data t ) ( mem_replace [String] t ( st ) ) ( tell p ) }  // error: E0405

@ searched → v { : t ( st ) : p ( strstr ( string_data t ) `b` ) ( grow t ) ( tell p ) }  // error: E0405

@ cleared ( Vec String ) xs → v { ( vec_each [String] xs \ String t → v { ( vec_clear [String] xs ) ( len t ) } ) }  // error: E0406

@ owned_text → v { : ~ s t ( nurl_str_int 1 ) ( mem_replace [s] t `other` ) }  // error: E0411
