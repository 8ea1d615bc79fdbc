// A value that many threads may read, or one may change.

$ `stdlib/std/thread.nu`

/// A value behind a reader-writer lock. Copies are the same value. Waiting writers go before new readers.
: RwLocked [A] { s ctl }

// Holders are named by their fiber or thread, so that one who would wait for itself can panic instead.
: _Holders { _Monitor monitor ( Vec i ) readers i writer i writers_waiting }

: _ReadWrite [A] { _Holders holders A value }

unsafe % Send RwLocked {}
unsafe % Sync RwLocked {}

unsafe @ RwLocked_drop [A] sink ( RwLocked A ) h → v { ( rcbox_release [( _ReadWrite A )] # i . h ctl ) }

unsafe @ RwLocked_share [A] ( RwLocked A ) h → ( RwLocked A ) { @ ( RwLocked A ) { # s ( rcbox_share # i . h ctl ) } }

/// Holds the lock for reading until it is dropped.
: RGuard [A] { ( RwLocked A ) lock }

/// Holds the lock for writing until it is dropped.
: WGuard [A] { ( RwLocked A ) lock }

% Frozen RGuard {}

% NotSend RGuard {}

% NotSend WGuard {}

% NotSync WGuard {}

unsafe @ RGuard_drop [A] sink ( RGuard A ) guard → v { : _Leaving leaving @ _Leaving { ( __state . . guard lock ctl ) } }

unsafe @ WGuard_drop [A] sink ( WGuard A ) guard → v { : _Leaving leaving @ _Leaving { ( __state . . guard lock ctl ) } }

// Gives the lock up when it is dropped. As a destructor, that runs to its end during a panic too.
: _Leaving { * _Holders holders }

% Drop _Leaving {
    unsafe @ drop _Leaving leaving → v { ( __release_holder . leaving holders ) }
}

unsafe @ __this_holder → i { ? != ( __running_fiber ) 0 # i ( __running_fiber ) # i ( __thread_words ) }

unsafe @ __reader_index * _Holders holders → i {
    : i me ( __this_holder )
    ( __vec_position [i] . holders readers \ i reader → b { == reader me } T )
}

@ __panic_own_lock s wanted s held → v {
    : s request ( nurl_str_cat3 `nurl: cannot take an RwLocked for ` wanted `: this thread already holds it for ` )
    ( nurl_panic ( nurl_str_cat3 request held ` (it would wait for itself)` ) )
}

unsafe @ __become_reader * _Holders holders → v {
    : _Held held ( __hold holders )
    ? == . holders writer ( __this_holder ) { ( __panic_own_lock `reading` `writing` ) } {}
    ? < ( __reader_index holders ) 0 { ~ | != . holders writer 0 > . holders writers_waiting 0 { ( __wait holders __NEVER ) } } {}
    ( vec_push [i] . holders readers ( __this_holder ) )
}

unsafe @ __become_writer * _Holders holders → v {
    : _Held held ( __hold holders )
    ? == . holders writer ( __this_holder ) { ( __panic_own_lock `writing` `writing` ) } {}
    ? >= ( __reader_index holders ) 0 { ( __panic_own_lock `writing` `reading` ) } {}
    = . holders writers_waiting + . holders writers_waiting 1
    ~ | != . holders writer 0 > ( vec_len [i] . holders readers ) 0 { ( __wait holders __NEVER ) }
    = . holders writers_waiting - . holders writers_waiting 1
    = . holders writer ( __this_holder )
}

unsafe @ __release_holder * _Holders holders → v {
    : _Held held ( __hold holders )
    = . holders writer 0
    ( vec_remove [i] . holders readers ( __reader_index holders ) )
    ? ( vec_is_empty [i] . holders readers ) { ( __notify holders T ) } {}
}

// The value lies behind the holders, on a word boundary.
inline unsafe @ __rw_value [A] ( RwLocked A ) l → *A { # *A ( __offset ( __state . l ctl ) Z _Holders ) }

/// Puts `x` behind a reader-writer lock.
unsafe @ rw_new [A : Send : Sync] sink A x → ( RwLocked A ) {
    ( __sends x )
    : _Holders holders @ _Holders { @ _Monitor {} ( vec_new [i] ) }
    @ ( RwLocked A ) { # s ( rcbox_new [( _ReadWrite A )] @ ( _ReadWrite A ) { holders x } ) }
}

/// A copy of the value.
///     ( rw_get [i] ( rw_new [i] 7 ) )  // => 7
@ rw_get [A] ( RwLocked A ) l → A {
    : ( RGuard A ) guard ( rw_read [A] l )
    ( mem_dup ( rguard_get [A] guard ) )
}

/// Waits until the value may be read. A reader may ask again.
unsafe @ rw_read [A] ( RwLocked A ) l → ( RGuard A ) {
    ( __become_reader ( __state . l ctl ) )
    @ ( RGuard A ) { ( RwLocked_share [A] l ) }
}

/// Lends the value, read-only.
unsafe @ rguard_get [A] ( RGuard A ) guard → A {
    : *A value ( __rw_value [A] . guard lock )
    ( __element_of guard . value 0 )
}

/// Waits until the value may be changed. Panics if the caller already holds the lock.
///     : ( WGuard i ) guard ( rw_write [i] ( rw_new [i] 1 ) ) ( wguard_update [i] guard \ inout i n → v { = n 2 } )
///     ( wguard_get [i] guard )  // => 2
///     ( wguard_apply [i i] guard \ inout i n → i { * n 10 } )  // => 20
unsafe @ rw_write [A] ( RwLocked A ) l → ( WGuard A ) {
    ( __become_writer ( __state . l ctl ) )
    @ ( WGuard A ) { ( RwLocked_share [A] l ) }
}

/// Lends the value.
unsafe @ wguard_get [A] ( WGuard A ) guard → A {
    : *A value ( __rw_value [A] . guard lock )
    ( __element_of guard . value 0 )
}

/// Lets `f` change the value.
unsafe @ wguard_update [A] ( WGuard A ) guard ( @ v inout A ) f → v {
    ( __replaces [A] guard )
    : *A value ( __view_of guard ( __rw_value [A] . guard lock ) )
    ( f ( __element_of guard . value 0 ) )
    ( __sends ( __element_of guard . value 0 ) )
}

/// `wguard_update` that gives `f`'s result.
unsafe @ wguard_apply [A R] ( WGuard A ) guard ( @ R inout A ) f → R {
    ( __replaces [A] guard )
    : *A value ( __view_of guard ( __rw_value [A] . guard lock ) )
    : R result ( f ( __element_of guard . value 0 ) )
    ( __sends ( __element_of guard . value 0 ) )
    result
}
