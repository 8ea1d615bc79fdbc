// A priority queue. Every call is given the comparator.

$ `stdlib/core/vec.nu`

/// A binary heap from which the smallest element pops first.
: Heap [A] { ( Vec A ) items }

/// An empty heap.
///     ( heap_is_empty [i] ( heap_new [i] ) )  // => T
@ heap_new [A] → ( Heap A ) { @ ( Heap A ) { ( vec_new [A] ) } }

/// The number of elements.
@ heap_len [A] ( Heap A ) h → i { ( vec_len [A] . h items ) }

/// Whether there are no elements.
@ heap_is_empty [A] ( Heap A ) h → b { == ( heap_len [A] h ) 0 }

/// Lends the smallest element.
///     ( heap_peek [i] ( heap_new [i] ) )  // => F
@ heap_peek [A] ( Heap A ) h → ?A { ( vec_get [A] . h items 0 ) }

inline @ __heap_less [A] ( Heap A ) h i left i right ( @ i A A ) cmp → b {
    < ( cmp ( vec_at [A] . h items left ) ( vec_at [A] . h items right ) ) 0
}

/// Adds `x`.
///     : ( @ i i i ) order \ i a i b → i { ( cmp_int a b ) }
///     : ( Heap i ) jobs ( heap_new [i] ) ( heap_push [i] jobs 5 order ) ( heap_push [i] jobs 2 order )
///     ( heap_pop [i] jobs order )  // => T 2
inline @ heap_push [A] ( Heap A ) h A x ( @ i A A ) cmp → v {
    : ~ i child ( heap_len [A] h )
    ( vec_push [A] . h items x )
    ~ > child 0 {
        : i parent >> - child 1 1
        ? ! ( __heap_less [A] h child parent cmp ) { break } {}
        ( vec_swap [A] . h items child parent )
        = child parent
    }
}

/// Removes the smallest element and gives it.
inline @ heap_pop [A] ( Heap A ) h ( @ i A A ) cmp → ?A {
    : i last - ( heap_len [A] h ) 1
    ( vec_swap [A] . h items 0 last )
    : ~ i parent 0
    ~ < + * parent 2 1 last {
        : i left + * parent 2 1
        : i child + left # i & < + left 1 last ( __heap_less [A] h + left 1 left cmp )
        ? ! ( __heap_less [A] h child parent cmp ) { break } {}
        ( vec_swap [A] . h items child parent )
        = parent child
    }
    ( vec_pop [A] . h items )
}

/// Releases `h` early.
@ heap_free [A] sink ( Heap A ) h → v {}

/// Lends each element to `drop`, then releases `h`.
@ heap_free_with [A] sink ( Heap A ) h ( @ v A ) drop → v { ( vec_each [A] . h items drop ) }
