// With one argument it makes the named mistake; with two it does the same work correctly.
$ `stdlib/core/vec.nu`
$ `stdlib/std/thread.nu`

& `c` @ strcmp s a s b → i32

& `c` @ calloc i count i size → *i

& `c` @ free * i block → v

& `c` @ memset inout i start i32 byte i size → *i

: ~ i shared 0

unsafe @ is s what s name → b { == 0 # i ( strcmp what name ) }

unsafe @ obtain → i {
    # i ( calloc 4 8 )  // @obtain
}

unsafe @ release i block → v {
    ( free # *i block )  // @release
}

unsafe @ show i block i index → v {
    : *i words # *i block
    ( nurl_println_int . words index )  // @show
}

unsafe @ store i block i index → v {
    : *i words # *i block
    = . words index 5  // @store
}

unsafe @ address_of inout i local → i { # i ( memset local 0 0 ) }

@ after_scope i wrong → v {
    : ~ i outer 1
    : ~ i kept ( address_of outer )
    {
        : ~ i inner 2
        ? > wrong 0 { = kept ( address_of inner ) } {}
    }
    ( show kept 0 )  // @after_scope
}

unsafe @ past_length i wrong → v {
    : ( Vec i ) items ( vec_with_cap [i] 8 )
    ( vec_push [i] items 7 )
    ( show # i ( vec_data [i] items ) wrong )  // @past_length
    ( nurl_println_int ( vec_len [i] items ) )
}

@ race i block i wrong → v {
    ?? ( thread_spawn \ → v { ( store block 0 ) } ) {
        T worker → {
            ( store block - 1 wrong )  // @race
            : i ended ( thread_join worker )
        }
        F _ → {}
    }
}

@ main → i {
    : s what ( nurl_argv 1 )
    : i wrong - 3 ( nurl_argc )
    : i block ( obtain )  // @allocate
    ? ( is what `heap-buffer-overflow` ) { ( store block + 3 wrong ) } {}  // @heap-buffer-overflow
    ? ( is what `stack-use-after-scope` ) { ( after_scope wrong ) } {}  // @stack-use-after-scope
    ? ( is what `container-overflow` ) { ( past_length wrong ) } {}  // @container-overflow
    ? ( is what `data race` ) { ( race block wrong ) } {}  // @data race
    ? ( is what `direct-leak` ) {
        : ~ i lost ( obtain )  // @direct-leak
        ( show lost 0 )
        ? == wrong 0 { ( release lost ) } {}
        = lost 0
    } {}
    ( release block )  // @free
    ? > wrong 0 {
        ? ( is what `double-free` ) { ( release block ) } {}  // @double-free
        ? ( is what `heap-use-after-free` ) { ( store block 1 ) } {}  // @heap-use-after-free
    } {}
    0
}
