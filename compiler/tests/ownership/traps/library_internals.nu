// Each of these would hand the library an address of the program's choosing.
$ `stdlib/std/fs.nu`
$ `stdlib/std/thread.nu`

& `c` @ nurl_println i address → v

@ declared_again → v { ( nurl_println 4096 ) }  // error: E0419

@ forged → v { : stream @ _Stream { 4096 } }  // error: E0207

@ opened File file → v { ( mem_dup . file stream ) }  // error: E0419

@ foreign → v { ( __c_pthread_join 0 4096 ) }  // error: E0419

@ hook → v { ( Vec_trace [i] ( vec_new [i] ) 4096 ) }  // error: E0419

@ never_set → v { ( vec_set_len [s] ( vec_with_cap [s] 1 ) 1 ) }  // error: E0419

@ only_numbers → v { ( vec_set_len [u] ( vec_with_cap [u] 1 ) 1 ) }
