// A value that threads change under its own lock. Part of `std/thread`.

$ `stdlib/core/box.nu`
$ `stdlib/std/monitor.nu`

/// A value behind a lock, which a panic releases. Copies are the same value.
: Locked [A] { s ctl }

// The box is null between `locked_take` and `locked_restore`.
: _Guarded [A] { _Monitor monitor ( Box A ) value }

unsafe % Send Locked {}
unsafe % Sync Locked {}

unsafe @ Locked_drop [A] sink ( Locked A ) h → v { ( rcbox_release [( _Guarded A )] # i . h ctl ) }

unsafe @ Locked_share [A] ( Locked A ) h → ( Locked A ) { @ ( Locked A ) { # s ( rcbox_share # i . h ctl ) } }

unsafe @ __locked_of [A] sink ( Box A ) value → ( Locked A ) {
    @ ( Locked A ) { # s ( rcbox_new [( _Guarded A )] @ ( _Guarded A ) { @ _Monitor {} value } ) }
}

// Takes the lock once the value is there.
unsafe @ __locked_enter [A] ( Locked A ) l → _Held {
    : _Held held ( __hold ( __state . l ctl ) )
    ~ == ( __locked_value [A] l ) 0 { ( __wait ( __state . l ctl ) __NEVER ) }
    held
}

inline unsafe @ __locked_value [A] ( Locked A ) l → *A { # *A . . # *( _Guarded A ) ( __state . l ctl ) value ptr }

/// Puts `x` behind a lock.
///     : ( Locked i ) total ( locked_new [i] 1 ) ( locked_update [i] total \ inout i n → v { = n + n 2 } )
///     ( locked_get [i] total )  // => 3
@ locked_new [A : Send] sink A x → ( Locked A ) {
    ( __sends x )
    ( __locked_of [A] ( box_new [A] x ) )
}

/// The zero value behind a lock.
///     ( locked_get [i] ( locked_zero [i] ) )  // => 0
@ locked_zero [A : Send] → ( Locked A ) { ( __locked_of [A] ( box_zero [A] ) ) }

/// A copy of the value.
unsafe @ locked_get [A] ( Locked A ) l → A {
    : _Held held ( __locked_enter [A] l )
    : *A value ( __locked_value [A] l )
    ( mem_dup . value 0 )
}

/// Stores `x`, and drops the old value outside the lock.
///     : ( Locked String ) name ( locked_new [String] ( string_from `old` ) ) ( locked_set [String] name ( string_from `new` ) )
///     ( locked_get [String] name )  // => `new`
unsafe @ locked_set [A] ( Locked A ) l sink A x → v {
    ( __sends x )
    ( __locked_replace [A] l x )
}

unsafe @ __locked_replace [A] ( Locked A ) l sink A x → A {
    : _Held held ( __locked_enter [A] l )
    ( __notify ( __state . l ctl ) T )
    : ~ * A value ( __locked_value [A] l )
    ( mem_replace [A] . value 0 x )
}

/// Lends the value to `f`.
///     : ~ i seen 0 ( locked_with [i] ( locked_new [i] 7 ) \ i n → v { = seen n } )
///     seen  // => 7
unsafe @ locked_with [A] ( Locked A ) l ( @ v A ) f → v {
    : _Held held ( __locked_enter [A] l )
    : *A value ( __locked_value [A] l )
    ( f ( __element_of l . value 0 ) )
    ( __sends ( __element_of l . value 0 ) )
}

/// Lets `f` change the value.
unsafe @ locked_update [A] ( Locked A ) l ( @ v inout A ) f → v {
    : _Held held ( __locked_enter [A] l )
    ( __notify ( __state . l ctl ) T )
    : ~ * A value ( __locked_value [A] l )
    ( f ( __element_of l . value 0 ) )
    ( __sends ( __element_of l . value 0 ) )
}

/// `locked_update` that gives `f`'s result.
///     ( locked_apply [i b] ( locked_new [i] 7 ) \ inout i n → b { > n 5 } )  // => T
unsafe @ locked_apply [A R] ( Locked A ) l ( @ R inout A ) f → R {
    : _Held held ( __locked_enter [A] l )
    ( __notify ( __state . l ctl ) T )
    : ~ * A value ( __locked_value [A] l )
    : R result ( f ( __element_of l . value 0 ) )
    ( __sends ( __element_of l . value 0 ) )
    result
}

/// Takes the value out. Every other operation waits for `locked_restore`.
///     : ( Locked i ) slot ( locked_new [i] 1 ) ( locked_restore [i] slot + ( locked_take [i] slot ) 1 )
///     ( locked_get [i] slot )  // => 2
unsafe @ locked_take [A] ( Locked A ) l → A {
    : _Held held ( __locked_enter [A] l )
    : *( _Guarded A ) guarded ( __state . l ctl )
    ( box_into [A] ( mem_replace [( Box A )] . guarded value ( box_null [A] ) ) )
}

/// Puts a value back after `locked_take`; panics if none was taken.
unsafe @ locked_restore [A] ( Locked A ) l sink A x → v {
    ( __sends x )
    : *( _Guarded A ) guarded ( __state . l ctl )
    : _Held held ( __hold guarded )
    ? != ( __locked_value [A] l ) 0 { ( nurl_panic `locked_restore: the value was not taken` ) } {}
    = . guarded value ( box_new [A] x )
    ( __notify guarded T )
}

/// Runs `f` now and after each change, until it gives a value.
///     ( locked_await [i i] ( locked_new [i] 7 ) \ inout i n → ?i { @ ?i { > n 0 n } } )  // => 7
unsafe @ locked_await [A R] ( Locked A ) l ( @ ?R inout A ) f → R {
    : _Held held ( __hold ( __state . l ctl ) )
    ~ T {
        : ~ * A value ( __locked_value [A] l )
        ? != value 0 {
            : ?R outcome ( f ( __element_of l . value 0 ) )
            ( __sends ( __element_of l . value 0 ) )
            ?? outcome {
                T result → {
                    ( __notify ( __state . l ctl ) T )
                    ^ result
                }
                F → {}
            }
        } {}
        ( __wait ( __state . l ctl ) __NEVER )
    }
}
