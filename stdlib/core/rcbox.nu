// A value behind an atomic count of owners: what the library's shared handles are made of.

/// The layout of a counted block.
: RcBox [A] { i owners A value }

/// Moves `x` into a new block with one owner, and gives the block's address.
///     : i block ( rcbox_new [i] 7 ) ( rcbox_release [i] ( rcbox_share block ) )
///     . ( rcbox_ptr [i] block ) 0  // => 7
///     ( rcbox_release [i] block )
raw @ rcbox_new [A] A x → i {
    : i block ( __rcbox_adopt ( __allocate + 8 Z A ) )
    : *A slot ( rcbox_ptr [A] block )
    = . slot 0 x
    block
}

/// A block holding the zero value.
raw @ rcbox_zero [A] → i { ( __rcbox_adopt ( nurl_zalloc + 8 Z A ) ) }

inline unsafe @ __rcbox_adopt * i block → i {
    = . block 0 1
    # i block
}

/// The address of the value.
inline raw @ rcbox_ptr [A] i p → *A { # *A + p 8 }

/// Counts another owner and gives `p`. 0 is ignored.
raw @ rcbox_share i p → i {
    ? != p 0 { ( __atomic `add` `relaxed` # *i p 1 ) } {}
    p
}

/// Gives up one owner's count; the last drops the value. 0 is ignored.
raw @ rcbox_release [A] i p → v {
    ? == p 0 { ^ } {}
    ? != ( __atomic `sub` `acq_rel` # *i p 1 ) 1 { ^ } {}
    ( mem_drop_range [A] ( rcbox_ptr [A] p ) 0 1 )
    ( __deallocate # *u p )
}

/// A counted block as a handle that releases itself. Copies share the value.
: Shared [A] { s ctl }

unsafe @ Shared_drop [A] sink ( Shared A ) h → v { ( rcbox_release [A] # i . h ctl ) }

unsafe @ Shared_share [A] ( Shared A ) h → ( Shared A ) { ( shared_from_word [A] ( rcbox_share # i . h ctl ) ) }

unsafe @ Shared_sendck [A] ( Shared A ) h s what → v {
    ? & != . h ctl 0 > ( __atomic `load` `acquire` # *i . h ctl ) 1 {
        ( nurl_panic `a handle that is not Sync cannot move to another thread while a copy of it stays behind` )
    } {}
}

/// The first owner of `x`.
///     : ( Shared i ) first ( shared_new [i] 7 ) : ( Shared i ) second ( shared_clone [i] first )
///     == ( shared_addr [i] first ) ( shared_addr [i] second )  // => T
raw @ shared_new [A] A x → ( Shared A ) {
    : ( Shared A ) h ( shared_from_word [A] ( __rcbox_adopt ( __allocate + 8 Z A ) ) )
    : *A slot ( shared_ptr [A] h )
    = . slot 0 ( __stored_in h x )
    h
}

/// The first owner of a zero value.
///     : ( Shared i ) h ( shared_zero [i] )
///     . ( shared_ptr [i] h ) 0  // => 0
raw @ shared_zero [A] → ( Shared A ) { ( shared_from_word [A] ( rcbox_zero [A] ) ) }

/// A handle of nothing.
///     ( shared_addr [i] ( shared_null [i] ) )  // => 0
unsafe @ shared_null [A] → ( Shared A ) { ( shared_from_word [A] 0 ) }

/// The address of the value.
inline unsafe @ shared_ptr [A] ( Shared A ) h → *A { # *A + # i . h ctl 8 }

/// The address of the block, which tells handles apart; 0 for a null handle.
unsafe @ shared_addr [A] ( Shared A ) h → i { # i . h ctl }

/// Another owner of the same value.
@ shared_clone [A] ( Shared A ) h → ( Shared A ) { ( Shared_share [A] h ) }

/// The block's address, which takes over the handle's count.
///     : ( Shared i ) h ( shared_from_word [i] ( shared_into_word [i] ( shared_new [i] 7 ) ) )
///     . ( shared_ptr [i] h ) 0  // => 7
raw @ shared_into_word [A] sink ( Shared A ) h → i {
    : i word # i . h ctl
    ( mem_forget h )
    word
}

/// A handle that takes over one count of the block at `w`.
inline raw @ shared_from_word [A] i w → ( Shared A ) { @ ( Shared A ) { # s w } }

/// Keeps the first value offered for the zeroed word at address `slot`, for good, and gives its address.
unsafe @ shared_publish_once [A] i slot sink ( Shared A ) h → *A {
    : i earlier ( __atomic `cas` `acq_rel` # *i slot 0 # i . h ctl )
    ( rcbox_ptr [A] ? == earlier 0 ( shared_into_word [A] h ) earlier )
}

// An integer that every copy of its holder sees, such as an iterator's position.
: _Counter { ( Shared i ) word }

unsafe @ __counter i first → _Counter { @ _Counter { ( shared_new [i] first ) } }

inline unsafe @ __counter_get _Counter counter → i { . ( shared_ptr [i] . counter word ) 0 }

inline unsafe @ __counter_set _Counter counter i value → v {
    : *i word ( shared_ptr [i] . counter word )
    = . word 0 value
}

// The value behind the `ctl` of a counted handle.
inline unsafe @ __state s ctl → *u { # *u + # i ctl 8 }
