// Queues between threads and fibers, and what the language's select is made of.

$ `stdlib/std/deque.nu`
$ `stdlib/std/thread.nu`

/// An unbounded queue for any number of senders and receivers. Dropping a handle does not close it.
: Channel [A] { s ctl }

: _Queue [A] { _Monitor monitor b is_closed b is_selected ( Deque A ) items }

unsafe % Send Channel {}
unsafe % Sync Channel {}

unsafe @ Channel_drop [A] sink ( Channel A ) h → v { ( rcbox_release [( _Queue A )] # i . h ctl ) }

/// Another handle of the same channel.
unsafe @ Channel_share [A] ( Channel A ) ch → ( Channel A ) { @ ( Channel A ) { # s ( rcbox_share # i . ch ctl ) } }

/// An empty, open channel.
///     : ( Channel i ) jobs ( chan_new [i] ) ( chan_send [i] jobs 7 ) ( chan_close [i] jobs )
///     ( chan_send [i] jobs 8 )  // => F
///     ( chan_recv [i] jobs )  // => T 7
///     ( chan_recv [i] jobs )  // => F
unsafe @ chan_new [A] → ( Channel A ) {
    @ ( Channel A ) { # s ( rcbox_new [( _Queue A )] @ ( _Queue A ) { @ _Monitor {} F F ( deque_new [A] ) } ) }
}

/// Releases this handle early.
@ chan_free [A] sink ( Channel A ) ch → v {}

/// Adds `v` without waiting; F, with `v` dropped, once the channel is closed.
unsafe @ chan_send [A] ( Channel A ) ch A v → b {
    ( __sends v )
    ( mem_send_check [A] v `a message` )
    : *( _Queue A ) queue ( __state . ch ctl )
    : _Held held ( __hold queue )
    ? . queue is_closed { ^ F } {}
    ( deque_push_back [A] . queue items v )
    ( __notify queue F )
    ( __notify_selects . queue is_selected )
    T
}

/// Waits for the next item; none only when the channel is closed and empty.
unsafe @ chan_recv [A] ( Channel A ) ch → ?A {
    : *( _Queue A ) queue ( __state . ch ctl )
    : _Held held ( __hold queue )
    ~ & ( deque_is_empty [A] . queue items ) ! . queue is_closed { ( __wait queue __NEVER ) }
    ( deque_pop_front [A] . queue items )
}

/// The next item, if there is one now.
///     ( chan_try_recv [i] ( chan_new [i] ) )  // => F
unsafe @ chan_try_recv [A] ( Channel A ) ch → ?A {
    : *( _Queue A ) queue ( __state . ch ctl )
    : _Held held ( __hold queue )
    ( deque_pop_front [A] . queue items )
}

/// Refuses further items. Those already sent can still be received.
unsafe @ chan_close [A] ( Channel A ) ch → v {
    : *( _Queue A ) queue ( __state . ch ctl )
    : _Held held ( __hold queue )
    = . queue is_closed T
    ( __notify queue T )
    ( __notify_selects . queue is_selected )
}

/// Whether the channel is closed.
///     ( chan_is_closed [i] ( chan_new [i] ) )  // => F
unsafe @ chan_is_closed [A] ( Channel A ) ch → b {
    : *( _Queue A ) queue ( __state . ch ctl )
    : _Held held ( __hold queue )
    . queue is_closed
}

/// The number of items waiting.
///     ( chan_len [i] ( chan_new [i] ) )  // => 0
unsafe @ chan_len [A] ( Channel A ) ch → i {
    : *( _Queue A ) queue ( __state . ch ctl )
    : _Held held ( __hold queue )
    ( deque_len [A] . queue items )
}

// Every select waits here, for a change to any channel that some select has found empty.
: _Selects { _Monitor monitor i changes }

: ~ i __selects_slot 0

unsafe @ __selects → *_Selects { ( __static [_Selects] ( mem_addr __selects_slot ) ) }

inline unsafe @ __notify_selects inout b is_selected → v {
    ? ! is_selected { ^ } {}
    = is_selected F
    : *_Selects selects ( __selects )
    : _Held held ( __hold selects )
    = . selects changes + . selects changes 1
    ( __notify selects T )
}

unsafe @ __select_ticket → i {
    : _Held held ( __hold ( __selects ) )
    . ( __selects ) changes
}

unsafe @ __select_ready [A] ( Channel A ) ch inout ? A got → b {
    : *( _Queue A ) queue ( __state . ch ctl )
    : _Held held ( __hold queue )
    ? & ( deque_is_empty [A] . queue items ) ! . queue is_closed {
        = . queue is_selected T
        ^ F
    } {}
    = got ( deque_pop_front [A] . queue items )
    T
}

unsafe @ __select_wait i ticket → v {
    : *_Selects selects ( __selects )
    : _Held held ( __hold selects )
    ~ == . selects changes ticket { ( __wait selects __NEVER ) }
}
