// A read-only value that threads share. Cycles are not collected.

/// An atomically counted owner of a value.
: Arc [A] { s ctl }

/// A handle that does not keep the value alive.
: ArcWeak [A] { s ctl }

unsafe % Send Arc {}
unsafe % Sync Arc {}
unsafe % Send ArcWeak {}
unsafe % Sync ArcWeak {}

% Frozen Arc {}

// A block is the count of owners, the count of weak handles plus one while it has owners, and the value.
inline unsafe @ __owners s block → *i { # *i block }

inline unsafe @ __watchers s block → *i { # *i + # i block 8 }

unsafe @ __arc_unwatch s block → v { ? == ( __atomic `sub` `acq_rel` ( __watchers block ) 1 ) 1 { ( __deallocate block ) } {} }

// Gives up an owner's count; T for the last one.
inline unsafe @ __arc_disown s block → b { == ( __atomic `sub` `acq_rel` ( __owners block ) 1 ) 1 }

unsafe @ __arc_destroy [A] s block → v {
    ( mem_drop_range [A] # *A + # i block 16 0 1 )
    ( __arc_unwatch block )
}

unsafe @ Arc_drop [A] sink ( Arc A ) r → v { ? ( __arc_disown . r ctl ) { ( __arc_destroy [A] . r ctl ) } {} }

unsafe @ Arc_share [A] ( Arc A ) r → ( Arc A ) { ( arc_word_share [A] # i . r ctl ) }

unsafe @ ArcWeak_drop [A] sink ( ArcWeak A ) w → v { ( __arc_unwatch . w ctl ) }

unsafe @ ArcWeak_share [A] ( ArcWeak A ) w → ( ArcWeak A ) { ( __arc_watch [A] # i . w ctl ) }

unsafe @ __arc_watch [A] i block → ( ArcWeak A ) {
    ( __atomic `add` `relaxed` ( __watchers # s block ) 1 )
    @ ( ArcWeak A ) { # s block }
}

/// The first owner of `x`.
///     : ( Arc i ) first ( arc_new [i] 7 ) : ( Arc i ) second ( arc_clone [i] first )
///     ( arc_get [i] second )  // => 7
///     ( arc_strong [i] first )  // => 2
unsafe @ arc_new [A : Send : Sync] A x → ( Arc A ) {
    : ( Arc A ) r ( __arc_adopt [A] ( __allocate + 16 Z A ) )
    : *A slot ( arc_ptr [A] r )
    = . slot 0 ( __stored_in r x )
    r
}

/// The first owner of a zero value.
///     ( arc_get [i] ( arc_zero [i] ) )  // => 0
unsafe @ arc_zero [A : Send : Sync] → ( Arc A ) { ( __arc_adopt [A] ( nurl_zalloc + 16 Z A ) ) }

inline unsafe @ __arc_adopt [A] * i block → ( Arc A ) {
    = . block 0 1
    = . block 1 1
    @ ( Arc A ) { # s block }
}

/// Another owner of the same value.
@ arc_clone [A] ( Arc A ) r → ( Arc A ) { ( Arc_share [A] r ) }

/// The number of owners.
unsafe @ arc_strong [A] ( Arc A ) r → i { ( __atomic `load` `acquire` ( __owners . r ctl ) ) }

/// Lends the value, read-only.
unsafe @ arc_get [A] ( Arc A ) r → A {
    : *A slot ( arc_ptr [A] r )
    ( __element_of r . slot 0 )
}

/// A weak handle.
///     : ( Arc i ) owner ( arc_new [i] 7 ) : ( ArcWeak i ) weak ( arc_downgrade [i] owner )
///     ( opt_is_some [( Arc i )] ( arc_weak_upgrade [i] weak ) )  // => T
///     ( arc_free [i] owner )
///     ( opt_is_some [( Arc i )] ( arc_weak_upgrade [i] weak ) )  // => F
unsafe @ arc_downgrade [A] ( Arc A ) r → ( ArcWeak A ) { ( __arc_watch [A] # i . r ctl ) }

/// An owner, if the value is still alive.
unsafe @ arc_weak_upgrade [A] ( ArcWeak A ) w → ?( Arc A ) {
    : ~ i count ( __atomic `load` `relaxed` ( __owners . w ctl ) )
    ~ > count 0 {
        : i seen ( __atomic `cas` `acquire` ( __owners . w ctl ) count + count 1 )
        ? == seen count { ^ @ ?( Arc A ) { T ( arc_from_word [A] # i . w ctl ) } } {}
        = count seen
    }
    @ ?( Arc A ) { F }
}

/// Releases this owner early.
@ arc_free [A] sink ( Arc A ) r → v {}

/// Releases this owner. If it is the last, the value is first lent to `drop`.
///     : ~ i seen 0 ( arc_free_with [i] ( arc_new [i] 7 ) \ i x → v { = seen x } )
///     seen  // => 7
unsafe @ arc_free_with [A] sink ( Arc A ) r ( @ v A ) drop → v {
    : i block ( arc_into_word [A] r )
    ? ! ( __arc_disown # s block ) { ^ } {}
    : *A slot # *A + block 16
    : A value ( __taken_from slot . slot 0 )
    ( __arc_unwatch # s block )
    ( drop value )
}

/// The address of the value.
inline unsafe @ arc_ptr [A] ( Arc A ) r → *A { # *A + # i . r ctl 16 }

/// Stores `x` and drops the old value. No other thread may be using it.
///     : ( Arc i ) shared ( arc_new [i] 1 ) ( arc_set [i] shared 2 )
///     ( arc_get [i] shared )  // => 2
raw @ arc_set [A] ( Arc A ) r A x → v {
    : *A slot ( arc_ptr [A] r )
    : A old ( __taken_from slot . slot 0 )
    = . slot 0 x
}

/// The block's address, which takes over this owner's count.
raw @ arc_into_word [A] sink ( Arc A ) r → i {
    : i word # i . r ctl
    ( mem_forget r )
    word
}

/// An owner that takes over one count of the block at `w`.
raw @ arc_from_word [A] i w → ( Arc A ) { @ ( Arc A ) { # s w } }

/// Another owner of the block at `w`.
raw @ arc_word_share [A] i w → ( Arc A ) {
    ( __atomic `add` `relaxed` ( __owners # s w ) 1 )
    ( arc_from_word [A] w )
}
