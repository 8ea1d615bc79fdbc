$ `../../support/owners.nu`
$ `stdlib/std/rc.nu`

@ by_clone → v { : a ( rc_new [String] ( st ) ) : c ( rc_clone [String] a ) : t ( rc_get [String] a ) ( rc_set [String] c ( st ) ) ( len t ) }  // error: E0405

@ setter ( Rc String ) r → ( @ v ) { \ → v { ( rc_set [String] r ( st ) ) } }

@ by_closure → v { : a ( rc_new [String] ( st ) ) : g ( setter a ) : t ( rc_get [String] a ) ( g ) ( len t ) }  // error: E0405
