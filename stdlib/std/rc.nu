// A value with several owners on one thread. Cycles are collected.

$ `stdlib/core/mem.nu`
$ `stdlib/std/rc_cycles.nu`

/// A counted owner of a value, which all owners see change.
: Rc [A] { s ctl }

/// A handle that does not keep the value alive.
: Weak [A] { s ctl }

% NotSend Rc {}

% NotSync Rc {}

% NotSend Weak {}

% NotSync Weak {}

// What the collector needs to know of the type: it traces a value for a visitor, and drops it for 0.
unsafe @ __rc_node [A] * _RcBlock block → _RcNode {
    : ( @ v i i ) operate \ i address i visitor → v { ( __rc_operate [A] # *A + address Z _RcBlock visitor ) }
    @ _RcNode { # i block # i # *u operate 0 }
}

unsafe @ __rc_operate [A] * A slot i visitor → v {
    ? == visitor 0 { ( mem_drop_range [A] slot 0 1 ) } { ( mem_trace [A] . slot 0 visitor ) }
}

unsafe @ Rc_drop [A] sink ( Rc A ) r → v {
    : *_RcBlock block . r ctl
    = . block strong - . block strong 1
    ? ( mem_cyclic [A] ) {
        ? == . block strong 0 { ( __rc_release ( __rc_node [A] block ) ) } { ( __rc_suspect ( __rc_node [A] block ) ( mem_resource [A] ) ) }
    } {
        ? > . block strong 0 { ^ } {}
        = . block weak + . block weak 1
        = . block is_doomed T
        ? . block is_empty {} { ( mem_drop_range [A] ( rc_ptr [A] r ) 0 1 ) }
        ( __rc_unwatch block )
    }
}

unsafe @ Rc_share [A] ( Rc A ) r → ( Rc A ) { ( __rc_own [A] . r ctl ) }

unsafe @ Rc_trace [A] ( Rc A ) r i visitor → v { ? ( mem_cyclic [A] ) { ( __rc_visit ( __rc_node [A] . r ctl ) visitor ) } {} }

unsafe @ Weak_drop [A] sink ( Weak A ) w → v { ( __rc_unwatch . w ctl ) }

unsafe @ Weak_share [A] ( Weak A ) w → ( Weak A ) { ( __rc_watch [A] . w ctl ) }

inline unsafe @ __rc_own [A] * _RcBlock block → ( Rc A ) {
    = . block strong + . block strong 1
    @ ( Rc A ) { # s block }
}

inline unsafe @ __rc_watch [A] * _RcBlock block → ( Weak A ) {
    = . block weak + . block weak 1
    @ ( Weak A ) { # s block }
}

inline unsafe @ __rc_value [A] ( Rc A ) r → *A {
    ? . # *_RcBlock . r ctl is_empty { ( __panic_empty_rc . r ctl ) } {}
    ( rc_ptr [A] r )
}

unsafe @ __panic_empty_rc * _RcBlock block → v {
    ? . block is_doomed { ( nurl_panic `rc: the value was dropped with the rest of its cycle` ) } {}
    ( nurl_panic `rc: the value was taken (rc_take) and not restored` )
}

/// The first owner of `x`.
///     : ( Rc i ) first ( rc_new [i] 1 ) : ( Rc i ) second ( rc_clone [i] first ) ( rc_set [i] second 2 )
///     ( rc_get [i] first )  // => 2
///     ( rc_strong [i] first )  // => 2
unsafe @ rc_new [A] A x → ( Rc A ) {
    : *_RcBlock block ( __allocate + Z _RcBlock Z A )
    = . block 0 @ _RcBlock {}
    : ( Rc A ) r ( __rc_own [A] block )
    : *A slot ( rc_ptr [A] r )
    = . slot 0 ( __stored_in r x )
    r
}

/// The first owner of a zero value.
///     ( rc_get [i] ( rc_zero [i] ) )  // => 0
unsafe @ rc_zero [A] → ( Rc A ) { ( __rc_own [A] ( nurl_zalloc + Z _RcBlock Z A ) ) }

/// Another owner of the same value.
@ rc_clone [A] ( Rc A ) r → ( Rc A ) { ( Rc_share [A] r ) }

/// Lends the value.
unsafe @ rc_get [A] ( Rc A ) r → A {
    : *A slot ( __rc_value [A] r )
    ( __element_of r . slot 0 )
}

/// The address of the value.
inline unsafe @ rc_ptr [A] ( Rc A ) r → *A { # *A + # i . r ctl Z _RcBlock }

/// Stores `x` and drops the old value.
@ rc_set [A] ( Rc A ) r A x → v { ( rc_replace [A] r x ) }

/// Stores `x` and gives the old value.
///     ( rc_replace [i] ( rc_new [i] 1 ) 2 )  // => 1
unsafe @ rc_replace [A] ( Rc A ) r A x → A {
    ( __replaces [A] r )
    : *A slot ( __rc_value [A] r )
    : A old ( __taken_from r . slot 0 )
    = . slot 0 ( __stored_in r x )
    old
}

/// Takes the value out. Until `rc_restore`, reaching for it panics.
///     : ( Rc i ) shared ( rc_new [i] 1 ) ( rc_restore [i] shared + ( rc_take [i] shared ) 1 )
///     ( rc_get [i] shared )  // => 2
unsafe @ rc_take [A] ( Rc A ) r → A {
    ( __removes [A] r )
    : *A slot ( __rc_value [A] r )
    : *_RcBlock block . r ctl
    = . block is_empty T
    ( __taken_from r . slot 0 )
}

/// Puts a value back after `rc_take`; panics if none was taken.
unsafe @ rc_restore [A] ( Rc A ) r sink A x → v {
    ( __replaces [A] r )
    : *_RcBlock block . r ctl
    ? | ! . block is_empty . block is_doomed { ( nurl_panic `rc_restore: the value was not taken` ) } {}
    : *A slot ( rc_ptr [A] r )
    = . slot 0 ( __stored_in r x )
    = . block is_empty F
}

/// The number of owners.
unsafe @ rc_strong [A] ( Rc A ) r → i { . # *_RcBlock . r ctl strong }

/// The number of weak handles.
unsafe @ rc_weak [A] ( Rc A ) r → i { . # *_RcBlock . r ctl weak }

/// Whether `r` is the only owner.
///     ( rc_is_unique [i] ( rc_new [i] 1 ) )  // => T
@ rc_is_unique [A] ( Rc A ) r → b { == ( rc_strong [A] r ) 1 }

/// A weak handle.
///     : ( Rc i ) owner ( rc_new [i] 7 ) : ( Weak i ) weak ( rc_downgrade [i] owner )
///     ( rc_weak [i] owner )  // => 1
///     ( rc_free [i] owner )
///     ( opt_is_some [( Rc i )] ( weak_upgrade [i] weak ) )  // => F
unsafe @ rc_downgrade [A] ( Rc A ) r → ( Weak A ) { ( __rc_watch [A] . r ctl ) }

/// An owner, if the value is still alive.
unsafe @ weak_upgrade [A] ( Weak A ) w → ?( Rc A ) {
    ? . # *_RcBlock . w ctl is_doomed { ^ @ ?( Rc A ) { F } } {}
    @ ?( Rc A ) { T ( __rc_own [A] . w ctl ) }
}

/// Collects this thread's cycles now. That also happens as they pile up, and when a thread or fiber ends.
@ rc_collect → v { ( __rc_collect ) }

/// Releases this owner early.
@ rc_free [A] sink ( Rc A ) r → v {}

/// Releases this owner. If it is the last, the value is first lent to `look`.
///     : ~ i seen 0 ( rc_free_with [i] ( rc_new [i] 7 ) \ i x → v { = seen x } )
///     seen  // => 7
@ rc_free_with [A] sink ( Rc A ) r ( @ v A ) look → v { ? ( rc_is_unique [A] r ) { ( look ( rc_get [A] r ) ) } {} }
