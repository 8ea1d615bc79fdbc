// Dies in the way that its argument names. A comment marks each line that a report must name.
$ `stdlib/core/vec.nu`
$ `stdlib/std/panic.nu`
$ `stdlib/std/thread.nu`
$ `stdlib/std/async.nu`

& `c` @ strcmp s a s b → i32

unsafe @ is s how s name → b { == 0 # i ( strcmp how name ) }

unsafe @ peek i address → i {
    : *i cell # *i address
    . cell 0  // @peek
}

@ pick ( Vec i ) items i index → i {
    ( vec_at [i] items index )  // @pick
}

@ share i total i parts → i {
    / total parts  // @share
}

// The print after the call keeps it from becoming a loop.
@ descend i depth → v {
    ? >= depth 0 { ( descend + depth 1 ) } {}  // @descend
    ( nurl_println_int depth )
}

@ main → i {
    : s how ( nurl_argv 1 )
    : i two ( nurl_argc )
    : ( Vec i ) items ( vec_new [i] )
    ( vec_push [i] items 7 )
    ? ( is how `panic` ) { ( panic `out of <cheese>` ) } {}  // @panic
    ? ( is how `bounds` ) { ( nurl_println_int ( pick items two ) ) } {}  // @bounds
    ? ( is how `divide` ) { ( nurl_println_int ( share 9 - two 2 ) ) } {}  // @divide
    ? ( is how `null` ) { ( nurl_println_int ( peek * 8 two ) ) } {}  // @null
    ? ( is how `overflow` ) { ( descend two ) } {}  // @overflow
    ? ( is how `thread` ) {
        ?? ( thread_spawn \ → v { ( descend two ) } ) {  // @thread
            T worker → { ( thread_join worker ) ^ 1 }
            F _ → { ^ 2 }
        }
    } {}
    ? ( is how `fiber` ) {
        ( spawn \ → v { ( descend two ) } )  // @fiber
        ( runtime_run )
    } {}
    0
}
