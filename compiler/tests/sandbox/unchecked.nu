// Every way to memory that the compiler does not check. Allowing all else opens none of them.
// flags: --sandbox=files,net,os
$ `stdlib/std/rc.nu`

// The library's own calls of `strdup` would come here.
& `c` @ strdup s text → s

@ strdup s text → s { text }  // error: E0215

unsafe @ peek i address → i { . # *i address 0 }  // error: E0215

unsafe @ never_called i address → i { . # *i address 0 }

: Smuggled { ( Rc i ) counted }
unsafe % Send Smuggled {}  // error: E0215

@ main → v {
    ( peek 4096 )
    ( vec_set_len [b] ( vec_with_cap [b] 1 ) 1 )  // error: E0215
    ( vec_set_len [u] ( vec_with_cap [u] 1 ) 1 )
}
