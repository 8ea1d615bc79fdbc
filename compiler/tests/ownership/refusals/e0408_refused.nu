$ `../../support/owners.nu`
$ `stdlib/std/thread.nu`

@ remember ( Vec ( @ v ) ) jobs ( @ v ) job → v { ( vec_push [( @ v )] jobs job ) }

@ launch ( @ v ) job → v { ( thread_spawn job ) }

@ returned → ( @ v ) { : ~ i n 0 \ → v { = n 1 } }  // error: E0408

@ stored ( Vec ( @ v ) ) jobs → v { : ~ i n 0 ( remember jobs \ → v { = n 1 } ) }  // error: E0408

@ outer → v { : ~ g \ → v {} { : ~ i n 0 = g \ → v { = n 1 } } ( g ) }  // error: E0408

@ spawned → v { : ~ i n 0 ( launch \ → v { = n 1 } ) }  // error: E0408
