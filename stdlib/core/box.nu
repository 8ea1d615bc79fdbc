// One value on the heap.

$ `stdlib/core/mem.nu`

/// A value with one owner and a stable address.
: Box [A] { s ptr }

unsafe @ Box_drop [A] sink ( Box A ) b → v {
    ( mem_drop_range [A] # *A . b ptr 0 1 )
    ( __deallocate . b ptr )
}

@ Box_clone [A] ( Box A ) b → ( Box A ) { ( box_clone [A] b ) }

unsafe @ Box_trace [A] ( Box A ) b i visitor → v { ? ( box_is_null [A] b ) {} { ( mem_trace [A] ( box_get [A] b ) visitor ) } }

unsafe @ Box_sendck [A] ( Box A ) b s what → v { ? ( box_is_null [A] b ) {} { ( mem_send_check [A] ( box_get [A] b ) what ) } }

/// Moves `x` to the heap.
///     ( box_get [i] ( box_new [i] 7 ) )  // => 7
unsafe @ box_new [A] A x → ( Box A ) {
    : *A slot ( __allocate Z A )
    : ( Box A ) box @ ( Box A ) { # s slot }
    = . slot 0 ( __stored_in box x )
    box
}

/// A box holding the zero value.
///     ( box_get [i] ( box_zero [i] ) )  // => 0
unsafe @ box_zero [A] → ( Box A ) { @ ( Box A ) { # s ( zalloc [A] 1 ) } }

/// A box without a value. Reaching into it panics.
///     ( box_is_null [i] ( box_null [i] ) )  // => T
unsafe @ box_null [A] → ( Box A ) { @ ( Box A ) { # s 0 } }

/// Whether `b` came from `box_null`.
unsafe @ box_is_null [A] ( Box A ) b → b { == . b ptr 0 }

inline unsafe @ __box_slot s ptr → *u {
    ? == ptr 0 { ( nurl_panic `the Box is null` ) } {}
    # *u ptr
}

/// Lends the value.
unsafe @ box_get [A] ( Box A ) b → A {
    : *A slot ( __box_slot . b ptr )
    ( __element_of b . slot 0 )
}

/// Stores `x` and drops the old value.
///     : ( Box i ) box ( box_new [i] 1 ) ( box_set [i] box 2 )
///     ( box_get [i] box )  // => 2
@ box_set [A] ( Box A ) b A x → v { ( box_replace [A] b x ) }

/// Stores `x` and gives the old value.
///     ( box_replace [i] ( box_new [i] 1 ) 2 )  // => 1
unsafe @ box_replace [A] ( Box A ) b A x → A {
    ( __replaces [A] b )
    : *A slot ( __box_slot . b ptr )
    : A old ( __taken_from b . slot 0 )
    = . slot 0 ( __stored_in b x )
    old
}

/// Takes the value out and releases the box.
///     ( box_into [String] ( box_new [String] ( string_from `a` ) ) )  // => `a`
unsafe @ box_into [A] sink ( Box A ) b → A {
    : *A slot ( __box_slot . b ptr )
    : A x ( __taken_from b . slot 0 )
    ( mem_forget b )
    ( __deallocate slot )
    x
}

/// The value's address, which stays the same when the box moves.
unsafe @ box_ptr [A] ( Box A ) b → *A { # *A . b ptr }

/// A deep copy.
///     ( box_get [i] ( box_clone [i] ( box_new [i] 7 ) ) )  // => 7
@ box_clone [A] ( Box A ) b → ( Box A ) { ? ( box_is_null [A] b ) ( box_null [A] ) ( box_new [A] ( box_get [A] b ) ) }

/// A box of what `f` makes of the value.
///     ( box_get [i] ( box_clone_with [i] ( box_new [i] 7 ) \ i x → i { + x 1 } ) )  // => 8
@ box_clone_with [A] ( Box A ) b ( @ A A ) f → ( Box A ) {
    ? ( box_is_null [A] b ) ( box_null [A] ) ( box_new [A] ( f ( box_get [A] b ) ) )
}

/// Releases `b` early.
@ box_free [A] sink ( Box A ) b → v {}

/// Lends the value to `drop`, then releases the box.
///     : ~ i seen 0 ( box_free_with [i] ( box_new [i] 7 ) \ i x → v { = seen x } )
///     seen  // => 7
@ box_free_with [A] sink ( Box A ) b ( @ v A ) drop → v { ? ( box_is_null [A] b ) {} { ( drop ( box_get [A] b ) ) } }
