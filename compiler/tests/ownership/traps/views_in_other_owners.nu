$ `../../support/owners.nu`
$ `stdlib/std/channel.nu`
$ `stdlib/core/box.nu`

% Show [X] { @ show X self → v }

% Show s { @ show s text → v { ( tell text ) } }

@ in_a_box ( Box s ) it → v { : t ( st ) ( box_set [s] it ( string_data t ) ) }  // error: E0405

@ in_an_object → v { : t ( st ) : o ( dyn Show ( string_data t ) ) ( grow t ) ( show o ) }  // error: E0405

@ followed ( Vec String ) xs → v { : t ( st ) : p ( string_data t ) ( vec_push [String] xs t ) ( vec_pop [String] xs ) ( tell p ) }  // error: E0405

@ sent ( Channel String ) c → v { : t ( st ) : p ( string_data t ) ( chan_send [String] c t ) ( tell p ) }  // error: E0405

@ complain String t → !i s { @ !i s { F ( string_data t ) } }

@ in_a_failure → !v s { : t ( st ) \ ( complain t ) @ !v s { T } }  // error: E0405

@ in_a_defer → v { : xs ( one_string ) ~ x xs { ; { ( len x ) } } ( vec_clear [String] xs ) }  // error: E0405
