// Every way to memory that the compiler does not check. Allowing all else opens none of them.
// flags: --sandbox=files,net,os
$ `stdlib/std/fs.nu`
$ `stdlib/std/mmap.nu`
$ `stdlib/std/rc.nu`
$ `stdlib/std/thread_locked.nu`
$ `stdlib/std/time.nu`

// A builtin that is declared again may be called from safe code, with any types.
& `c` @ nurl_println i address → v

// The library's own calls of `strdup` would come here.
& `c` @ strdup s text → s

@ strdup s text → s { text }  // error: E0215

unsafe @ peek i address → i { . # *i address 0 }  // error: E0215

unsafe @ never_called i address → i { . # *i address 0 }

: Smuggled { ( Rc i ) counted }
unsafe % Send Smuggled {}  // error: E0215

@ forged_stream → v { : _Stream stream @ _Stream { 4096 } }  // error: E0215

@ forged_element → v { : ( Vec _Pages ) pages ( vec_new [_Pages] ) }  // error: E0215

// Its zero would close standard input.
: Holder { _Descriptor descriptor }

@ forged_zero → v { : Holder holder @ Holder {} }  // error: E0215

@ opened File file → v { ( mem_dup . file stream ) }  // error: E0215

@ main → v {
    ( nurl_println 4096 )  // error: E0215
    ( peek 4096 )
    ( forged_stream )
    ( forged_element )
    ( forged_zero )
    ( opened ( file_none ) )
    ( __c_pthread_join 0 4096 )  // error: E0215
    ( Vec_trace [i] ( vec_new [i] ) 4096 )  // error: E0215
    ( vec_set_len [s] ( vec_with_cap [s] 1 ) 1 )  // error: E0215
    ( vec_set_len [u] ( vec_with_cap [u] 1 ) 1 )
    : ( Locked s ) name ( locked_new [s] `a` )
    ( locked_update [s] name \ inout s text → v {} )  // error: E0215
    ( locked_update [i] ( locked_new [i] 0 ) \ inout i n → v { = n 1 } )
}
