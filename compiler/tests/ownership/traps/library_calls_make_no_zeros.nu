$ `../../support/owners.nu`
$ `stdlib/std/rc.nu`
$ `stdlib/std/arc.nu`
$ `stdlib/core/box.nu`

@ boxed → v { ( box_zero [String] ) }  // error: E0319

@ counted → v { ( rc_zero [String] ) }  // error: E0319

@ shared → v { ( arc_zero [String] ) }  // error: E0319

@ lengthened ( Vec String ) xs → v { ( vec_set_len [String] xs 2 ) }  // error: E0319
