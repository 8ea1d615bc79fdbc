// A closure that leaves its block, but not its function, goes on borrowing what outlives that block.
$ `stdlib/core/string.nu`
$ `stdlib/core/vec.nu`
$ `../support/say.nu`

: Guard { i id }

% Drop Guard { @ drop Guard g → v { ( say . g id ) } }

@ named_twice → v {
    : ( Vec i ) log ( vec_new [i] )
    : ~ ( @ v ) f \ → v {}
    : ~ i round 0
    ~ < round 3 {
        : older f
        = f \ → v { ( vec_push [i] log round ) }
        ( older )
        = round + round 1
    }
    : again \ → v { ( f ) }
    ( again )
    ~ x log { ( say x ) }  // out: 0 | 1 | 2
}

@ with_a_capture_that_ends → v {
    : ( Vec i ) log ( vec_new [i] )
    : ~ ( @ v ) f \ → v {}
    ? T {
        : String name ( string_from `four` )
        = f \ → v { ( vec_push [i] log ( string_len name ) ) }
    } {}
    ( f )
    : g ? == ( vec_len [i] log ) 1 {
        : String name ( string_from `seven..` )
        \ → v { ( vec_push [i] log ( string_len name ) ) }
    } f
    ( g )
    ~ x log { ( say x ) }  // out: 4 | 7
}

@ through_a_name_and_a_join → v {
    : ( Vec i ) log ( vec_new [i] )
    : Guard guard @ Guard { 99 }
    : ~ ( @ v ) f \ → v {}
    : ~ ( @ v ) g \ → v {}
    : ~ i round 0
    ~ < round 2 {
        : inner \ → v { ( vec_push [i] log + round . guard id ) }
        = f inner
        = g ? == round 0 \ → v { ( vec_push [i] log 10 ) } \ → v { ( vec_push [i] log 20 ) }
        ( inner ) ( g )
        = round + round 1
    }
    ( f )
    ~ x log { ( say x ) }  // out: 99 | 10 | 100 | 20 | 100 | 99
}

// Returned or stored, it has copies.
@ returned → ( @ i ) {
    : ( Vec i ) log ( vec_new [i] )
    : ( Vec ( @ i ) ) stored ( vec_new [( @ i )] )
    : ~ ( @ i ) f \ → i { 0 }
    ~ < ( vec_len [i] log ) 2 {
        = f \ → i { ( vec_push [i] log 0 ) ( vec_len [i] log ) }
        ( f )
        ( vec_push [( @ i )] stored f )
    }
    ~ kept stored { ( say ( kept ) ) }  // out: 2 | 3
    ( say ( vec_len [i] log ) )  // out: 2
    ^ f  // out: 3
}

@ wrapping_itself → v {
    : ~ ( @ i ) f \ → i { 1 }
    : ~ i round 0
    ~ < round 3 {
        = f \ → i { * 2 ( f ) }
        = round + round 1
    }
    ( say ( f ) )  // out: 8
}

@ main → v {
    ( named_twice )
    ( with_a_capture_that_ends )
    ( through_a_name_and_a_join )
    : ( @ i ) f ( returned )
    ( say ( f ) )
    ( wrapping_itself )
}
