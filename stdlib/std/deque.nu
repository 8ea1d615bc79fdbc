// A queue that grows and shrinks at both ends.

$ `stdlib/core/box.nu`

/// A ring buffer of `A`. Index 0 is the front.
: Deque [A] { s ctl }

// The capacity is 0 or a power of two.
: __Ring { * u data i head i length i capacity }

inline unsafe @ __ring_index * __Ring ring i position → i { & + . ring head position - . ring capacity 1 }

// How many elements lie before the buffer wraps.
inline unsafe @ __ring_first_run * __Ring ring → i { ( __min . ring length - . ring capacity . ring head ) }

unsafe @ __ring_grow * __Ring ring i size → v {
    ( __cold )
    : i old . ring capacity
    = . ring capacity ( alloc_grow_cap old + old 1 )
    = . ring data ( nurl_realloc . ring data ( alloc_size size . ring capacity ) )
    ( nurl_memcpy ( __offset . ring data * old size ) . ring data * . ring head size )
}

unsafe @ Deque_drop [A] sink ( Deque A ) d → v {
    : *__Ring ring . d ctl
    : i run ( __ring_first_run ring )
    ( mem_drop_range [A] # *A . ring data . ring head + . ring head run )
    ( mem_drop_range [A] # *A . ring data 0 - . ring length run )
    ( __deallocate . ring data )
    ( __deallocate ring )
}

@ Deque_clone [A] ( Deque A ) d → ( Deque A ) {
    : ( Deque A ) copy ( deque_new [A] )
    ~ < ( deque_len [A] copy ) ( deque_len [A] d ) { ( deque_push_back [A] copy ( __deque_at [A] d ( deque_len [A] copy ) ) ) }
    copy
}

unsafe @ Deque_trace [A] ( Deque A ) d i visitor → v { ( __deque_each [A] d \ A x → v { ( mem_trace [A] x visitor ) } ) }

unsafe @ Deque_sendck [A] ( Deque A ) d s what → v { ( __deque_each [A] d \ A x → v { ( mem_send_check [A] x what ) } ) }

// `position` is in range.
inline unsafe @ __deque_at [A] ( Deque A ) d i position → A {
    : *__Ring ring . d ctl
    : *A data . ring data
    ( __element_of d . data ( __ring_index ring position ) )
}

@ __deque_each [A] ( Deque A ) d ( @ v A ) f → v {
    : ~ i k 0
    ~ < k ( deque_len [A] d ) {
        ( f ( __deque_at [A] d k ) )
        = k + k 1
    }
}

/// An empty queue.
///     ( deque_is_empty [i] ( deque_new [i] ) )  // => T
unsafe @ deque_new [A] → ( Deque A ) { @ ( Deque A ) { # s ( zalloc [__Ring] 1 ) } }

/// The number of elements.
unsafe @ deque_len [A] ( Deque A ) d → i { . # *__Ring . d ctl length }

/// Whether there are no elements.
@ deque_is_empty [A] ( Deque A ) d → b { == ( deque_len [A] d ) 0 }

/// Drops every element, from the front.
///     : ( Deque i ) queue ( deque_new [i] ) ( deque_push_back [i] queue 1 ) ( deque_clear [i] queue )
///     ( deque_len [i] queue )  // => 0
unsafe @ deque_clear [A] ( Deque A ) d → v {
    ( __removes [A] d )
    : *__Ring ring . d ctl
    : i run ( __ring_first_run ring )
    : *A front ( __offset . ring data * . ring head Z A )
    ( mem_move_drop [A] front run # *A . ring data - . ring length run # *i ( __offset ring 16 ) 0 )
}

/// Adds `x` at the back.
///     : ( Deque i ) queue ( deque_new [i] ) ( deque_push_back [i] queue 1 ) ( deque_push_back [i] queue 2 )
///     ( deque_pop_front [i] queue )  // => T 1
unsafe @ deque_push_back [A] ( Deque A ) d A x → v {
    ( __reallocates d )
    : *__Ring ring . d ctl
    ? == . ring length . ring capacity { ( __ring_grow ring Z A ) } {}
    : *A data . ring data
    = . data ( __ring_index ring . ring length ) ( __stored_in d x )
    = . ring length + . ring length 1
}

/// Adds `x` at the front.
///     : ( Deque i ) queue ( deque_new [i] ) ( deque_push_front [i] queue 1 ) ( deque_push_front [i] queue 2 )
///     ( deque_front [i] queue )  // => T 2
///     ( deque_back [i] queue )  // => T 1
unsafe @ deque_push_front [A] ( Deque A ) d A x → v {
    ( __reallocates d )
    : *__Ring ring . d ctl
    ? == . ring length . ring capacity { ( __ring_grow ring Z A ) } {}
    = . ring head ( __ring_index ring -1 )
    : *A data . ring data
    = . data . ring head ( __stored_in d x )
    = . ring length + . ring length 1
}

/// Removes the back element and gives it.
///     ( deque_pop_back [i] ( deque_new [i] ) )  // => F
unsafe @ deque_pop_back [A] ( Deque A ) d → ?A {
    ( __removes [A] d )
    : *__Ring ring . d ctl
    ? == . ring length 0 { ^ @ ?A { F } } {}
    = . ring length - . ring length 1
    : *A data . ring data
    @ ?A { T ( __taken_from d . data ( __ring_index ring . ring length ) ) }
}

/// Removes the front element and gives it.
unsafe @ deque_pop_front [A] ( Deque A ) d → ?A {
    ( __removes [A] d )
    : *__Ring ring . d ctl
    ? == . ring length 0 { ^ @ ?A { F } } {}
    : i front . ring head
    = . ring head ( __ring_index ring 1 )
    = . ring length - . ring length 1
    : *A data . ring data
    @ ?A { T ( __taken_from d . data front ) }
}

/// Lends the front element.
@ deque_front [A] ( Deque A ) d → ?A { ( deque_get [A] d 0 ) }

/// Lends the back element.
@ deque_back [A] ( Deque A ) d → ?A { ( deque_get [A] d - ( deque_len [A] d ) 1 ) }

/// Lends an element; none when out of range.
///     ( deque_get [i] ( deque_new [i] ) 0 )  // => F
unsafe @ deque_get [A] ( Deque A ) d i idx → ?A {
    : *__Ring ring . d ctl
    ? >= # u64 idx . ring length { ^ @ ?A { F } } {}
    : *A data . ring data
    @ ?A { T ( __element_of d . data ( __ring_index ring idx ) ) }
}

/// Releases `d` early.
@ deque_free [A] sink ( Deque A ) d → v {}

/// Lends each element to `drop`, then releases `d`.
@ deque_free_with [A] sink ( Deque A ) d ( @ v A ) drop → v { ( __deque_each [A] d drop ) }
