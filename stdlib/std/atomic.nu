// An integer that threads share. Every operation is sequentially consistent.

$ `stdlib/core/rcbox.nu`

/// A shared integer. Copies are the same one.
: Atomic { s ctl }

unsafe % Send Atomic {}
unsafe % Sync Atomic {}

unsafe @ Atomic_drop sink Atomic h → v { ( rcbox_release [i] # i . h ctl ) }

unsafe @ Atomic_share Atomic h → Atomic { @ Atomic { # s ( rcbox_share # i . h ctl ) } }

inline unsafe @ __word_of Atomic a → *i { # *i ( __state . a ctl ) }

/// An integer that starts as `x`.
unsafe @ atomic_new i x → Atomic { @ Atomic { # s ( rcbox_new [i] x ) } }

/// The value.
///     ( atomic_load ( atomic_new 7 ) )  // => 7
unsafe @ atomic_load Atomic a → i { ( __atomic `load` `seq_cst` ( __word_of a ) ) }

/// Stores `x`.
unsafe @ atomic_store Atomic a i x → v { ( __atomic `store` `seq_cst` ( __word_of a ) x ) }

/// Adds `d` and gives the old value.
///     ( atomic_add ( atomic_new 7 ) 1 )  // => 7
unsafe @ atomic_add Atomic a i d → i { ( __atomic `add` `seq_cst` ( __word_of a ) d ) }

/// Subtracts `d` and gives the old value.
///     : Atomic n ( atomic_new 7 ) ( atomic_sub n 2 )
///     ( atomic_swap n 0 )  // => 5
unsafe @ atomic_sub Atomic a i d → i { ( __atomic `sub` `seq_cst` ( __word_of a ) d ) }

/// Stores `x` and gives the old value.
unsafe @ atomic_swap Atomic a i x → i { ( __atomic `swap` `seq_cst` ( __word_of a ) x ) }

/// Raises the value to `x`, if that is more, and gives the old value.
///     : Atomic n ( atomic_new 7 ) ( atomic_max n 9 ) ( atomic_max n -1 )
///     ( atomic_load n )  // => 9
unsafe @ atomic_max Atomic a i x → i { ( __atomic `max` `seq_cst` ( __word_of a ) x ) }

/// Stores `desired` if the value is `expect`; T if it did.
///     ( atomic_cas ( atomic_new 7 ) 6 0 )  // => F
unsafe @ atomic_cas Atomic a i expect i desired → b { == ( __atomic `cas` `seq_cst` ( __word_of a ) expect desired ) expect }
