// Ranges and lazy iterators. An iterator over `A` is a closure `( @ ?A i )`: calling it with 0 gives
// the next item, and with 1 ends it and its sources. Copies share one position.

$ `stdlib/core/slice.nu`
$ `stdlib/core/pair.nu`
$ `stdlib/core/cell.nu`

/// The integers from `from` up to, but without, `to`.
///     ( range 1 4 )  // => [1 2 3]
@ range i from i to → ( Vec i ) { ( vec_iota from to ) }

/// `range` in steps, which may be negative. A step of 0 gives nothing.
///     ( range_step 10 0 -4 )  // => [10 6 2]
@ range_step i from i to i step → ( Vec i ) { ( iter_collect [i] ( iter_range_step from to step ) ) }

/// Calls `f` with each integer of a range.
///     : ~ i sum 0 ( range_each 1 5 \ i k → v { = sum + sum k } )
///     sum  // => 10
@ range_each i from i to ( @ v i ) f → v {
    : ~ i k from
    ~ < k to {
        ( f k )
        = k + k 1
    }
}

// Counts one step, unless `command` ends the iterator or `limit` steps are taken: its number, or -1.
@ __iter_step _Counter taken u64 limit i command → i {
    : u64 step ? == command 0 # u64 ( __counter_get taken ) limit
    ( __counter_set taken ? < step limit + step 1 limit )
    ? < step limit # i step -1
}

/// An iterator over a range.
///     ( iter_collect [i] ( iter_range 2 5 ) )  // => [2 3 4]
@ iter_range i from i to → ( @ ?i i ) { ( iter_range_step from to 1 ) }

/// An iterator over a range in steps.
///     ( iter_count [i] ( iter_range_step 1 INT_MAX 0x7ffffffffffffff0 ) )  // => 2
@ iter_range_step i from i to i step → ( @ ?i i ) {
    : u64 count ? & > step 0 < from to + / # u64 - - to from 1 step 1
    ? & < step 0 > from to + / # u64 - - from to 1 - 0 step 1
    # u64 0
    : _Counter taken ( __counter 0 )
    ^ \ i command → ?i {
        : i k ( __iter_step taken count command )
        ? < k 0 @ ?i { F } @ ?i { T + from * k step }
    }
}

/// An iterator over copies of the elements of `v`, which it borrows.
///     : ( Vec i ) xs ( range 1 4 )
///     ( iter_sum_i ( iter_from_vec [i] xs ) )  // => 6
@ iter_from_vec [A] ( Vec A ) v → ( @ ?A i ) {
    : ( Slice A ) items ( slice_from_vec [A] v )
    : _Counter taken ( __counter 0 )
    ^ \ i command → ?A { ( slice_get [A] items ( __iter_step taken ( slice_len [A] items ) command ) ) }
}

/// An iterator over `n` copies of `x`.
///     ( iter_collect [i] ( iter_repeat [i] 7 2 ) )  // => [7 7]
@ iter_repeat [A] A x i n → ( @ ?A i ) {
    : _Counter taken ( __counter 0 )
    ^ \ i command → ?A { ? < ( __iter_step taken ( __max n 0 ) command ) 0 @ ?A { F } @ ?A { T x } }
}

/// The results of `f` on each item.
///     ( iter_collect [i] ( iter_map [i i] ( iter_range 1 4 ) \ i x → i { * x x } ) )  // => [1 4 9]
@ iter_map [A B] sink ( @ ?A i ) src sink ( @ B A ) f → ( @ ?B i ) {
    ^ \ i command → ?B { @ ?B { T ( f \ ( src command ) ) } }
}

/// The items that `pred` accepts.
///     ( iter_collect [i] ( iter_filter [i] ( iter_range 0 7 ) \ i x → b { == % x 3 0 } ) )  // => [0 3 6]
@ iter_filter [A] sink ( @ ?A i ) src sink ( @ b A ) pred → ( @ ?A i ) {
    ^ \ i command → ?A { ? == command 0 ( iter_find [A] src pred ) ( src command ) }
}

/// The first `n` items.
///     ( iter_collect [i] ( iter_take [i] ( iter_range 0 INT_MAX ) 2 ) )  // => [0 1]
@ iter_take [A] sink ( @ ?A i ) src i n → ( @ ?A i ) {
    : _Counter taken ( __counter 0 )
    ^ \ i command → ?A { ? | >= ( __iter_step taken ( __max n 0 ) command ) 0 != command 0 ( src command ) @ ?A { F } }
}

/// The items after the first `n`.
///     ( iter_collect [i] ( iter_skip [i] ( iter_range 0 4 ) 2 ) )  // => [2 3]
@ iter_skip [A] sink ( @ ?A i ) src i n → ( @ ?A i ) {
    : _Counter skipped ( __counter 0 )
    ^ \ i command → ?A {
        ~ >= ( __iter_step skipped ( __max n 0 ) command ) 0 { : A passed \ ( src 0 ) }
        ( src command )
    }
}

/// The items of `a`, then those of `b`.
///     ( iter_collect [i] ( iter_chain [i] ( iter_range 0 2 ) ( iter_range 7 8 ) ) )  // => [0 1 7]
@ iter_chain [A] sink ( @ ?A i ) a sink ( @ ?A i ) b → ( @ ?A i ) {
    : _Counter finished ( __counter 0 )
    ^ \ i command → ?A {
        ? == ( __counter_get finished ) 0 {
            ?? ( a command ) {
                T item → ^ @ ?A { T item }
                F → ( __counter_set finished 1 )
            }
        } {}
        ( b command )
    }
}

/// Pairs of items, until either source ends.
///     ( iter_count [( Pair i i )] ( iter_zip [i i] ( iter_range 0 9 ) ( iter_range 0 2 ) ) )  // => 2
@ iter_zip [A B] sink ( @ ?A i ) a sink ( @ ?B i ) b → ( @ ?( Pair A B ) i ) {
    ^ \ i command → ?( Pair A B ) {
        ? != command 0 { ( b command ) } {}
        : A first \ ( a command )
        : B second \ ( b command )
        @ ?( Pair A B ) { T @ ( Pair A B ) { first second } }
    }
}

/// Each item with its number, from 0.
///     : ( @ ?( Pair i i ) i ) numbered ( iter_enumerate [i] ( iter_range 7 9 ) ) ( numbered 0 )
///     . ( opt_unwrap [( Pair i i )] ( numbered 0 ) ) first  // => 1
@ iter_enumerate [A] sink ( @ ?A i ) src → ( @ ?( Pair i A ) i ) { ( iter_zip [i A] ( iter_range 0 0x7fffffffffffffff ) src ) }

/// Calls `f` with each item.
///     : ~ i last 0 ( iter_each [i] ( iter_range 0 4 ) \ i x → v { = last x } )
///     last  // => 3
@ iter_each [A] ( @ ?A i ) src ( @ v A ) f → v { ~ T { ?? ( src 0 ) { T item → ( f item ) F → break } } }

/// Combines the items.
///     ( iter_fold [i i] ( iter_range 1 5 ) 1 \ i product i x → i { * product x } )  // => 24
@ iter_fold [A B] ( @ ?A i ) src B init ( @ B B A ) f → B {
    : ~ B result init
    ~ T { ?? ( src 0 ) { T item → = result ( f result item ) F → break } }
    result
}

/// The items as a Vec.
@ iter_collect [A] ( @ ?A i ) src → ( Vec A ) {
    : ( Vec A ) items ( vec_new [A] )
    ~ T { ?? ( src 0 ) { T item → ( vec_push [A] items item ) F → break } }
    items
}

/// The number of items.
@ iter_count [A] ( @ ?A i ) src → i { ( iter_fold [A i] src 0 \ i count A item → i { + count 1 } ) }

/// The sum of the items.
@ iter_sum_i ( @ ?i i ) src → i { ( iter_fold [i i] src 0 \ i sum i item → i { + sum item } ) }

/// Whether `pred` accepts some item.
///     ( iter_any [i] ( iter_range 0 INT_MAX ) \ i x → b { > x 2 } )  // => T
@ iter_any [A] ( @ ?A i ) src ( @ b A ) pred → b { ?? ( iter_find [A] src pred ) { T _ → T F → F } }

/// Whether `pred` accepts every item.
///     ( iter_all [i] ( iter_range 0 4 ) \ i x → b { < x 3 } )  // => F
@ iter_all [A] ( @ ?A i ) src ( @ b A ) pred → b { ! ( iter_any [A] src \ A item → b { ! ( pred item ) } ) }

/// The next item that `pred` accepts.
///     ( iter_find [i] ( iter_range 0 9 ) \ i x → b { > x 2 } )  // => T 3
@ iter_find [A] ( @ ?A i ) src ( @ b A ) pred → ?A {
    ~ T {
        : A item \ ( src 0 )
        ? ( pred item ) { ^ @ ?A { T item } } {}
    }
    @ ?A { F }
}

/// Ends an iterator and its sources.
///     : ( @ ?i i ) numbers ( iter_take [i] ( iter_range 0 9 ) 5 ) ( iter_free [i] numbers )
///     ( numbers 0 )  // => F
@ iter_free [A] ( @ ?A i ) src → v { ( src 1 ) }
