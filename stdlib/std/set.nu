// A hash set. Every call is given the hash and the equality of its members.

$ `stdlib/std/hashmap.nu`

: _Member {}

/// A set with the slots, growth and order of a `HashMap`.
: Set [A] { ( HashMap A _Member ) map }

/// An empty set.
///     ( set_is_empty [i] ( set_new [i] ) )  // => T
@ set_new [A] → ( Set A ) { @ ( Set A ) { ( map_new [A _Member] ) } }

/// An empty set with at least `n` slots.
///     ( set_cap [i] ( set_with_cap [i] 9 \ i x → i { ( hash_int x ) } ) )  // => 16
@ set_with_cap [A] i n ( @ i A ) hash_fn → ( Set A ) { @ ( Set A ) { ( map_with_cap [A _Member] n hash_fn ) } }

/// The number of members.
@ set_len [A] ( Set A ) st → i { ( map_len [A _Member] . st map ) }

/// The number of slots.
@ set_cap [A] ( Set A ) st → i { ( map_cap [A _Member] . st map ) }

/// Whether there are no members.
@ set_is_empty [A] ( Set A ) st → b { == ( set_len [A] st ) 0 }

/// Adds `key`; T if it was new.
///     : ( @ i i ) hash \ i key → i { ( hash_int key ) }
///     : ( @ b i i ) same \ i a i b → b { ( eq_int a b ) }
///     : ( Set i ) seen ( set_new [i] )
///     ( set_add [i] seen 7 hash same )  // => T
///     ( set_add [i] seen 7 hash same )  // => F
inline @ set_add [A] ( Set A ) st A key ( @ i A ) hash_fn ( @ b A A ) eq_fn → b {
    ?? ( map_set [A _Member] . st map key @ _Member {} hash_fn eq_fn ) { T _ → F F → T }
}

/// Removes `key`; T if it was there.
inline @ set_remove [A] ( Set A ) st A key ( @ i A ) hash_fn ( @ b A A ) eq_fn → b {
    ?? ( map_remove [A _Member] . st map key hash_fn eq_fn ) { T _ → T F → F }
}

/// Whether `key` is a member.
inline @ set_contains [A] ( Set A ) st A key ( @ i A ) hash_fn ( @ b A A ) eq_fn → b {
    ( map_contains [A _Member] . st map key hash_fn eq_fn )
}

/// Calls `f` with each member.
@ set_each [A] ( Set A ) st ( @ v A ) f → v { ( map_each [A _Member] . st map \ A key _Member member → v { ( f key ) } ) }

/// Combines the members.
@ set_fold [A B] ( Set A ) st B init ( @ B B A ) f → B {
    ( map_fold [A _Member B] . st map init \ B result A key _Member member → B { ( f result key ) } )
}

// Members that arrive in slot order pile up into one run in a table that is still growing, in quadratic time.
// So a result that may have this many gets its slots first. A smaller one has the order that `set_add` alone gives.
: i __PRESIZED_MEMBERS 4096

@ __set_for_at_most [A] i count → ( Set A ) {
    @ ( Set A ) { ( __map_with_slots [A _Member] ? < count __PRESIZED_MEMBERS 0 + / * count 4 3 2 ) }
}

// Adds to `out` the members of `from` whose presence in `other` is `wanted`.
@ __set_add_where [A] ( Set A ) out ( Set A ) from ( Set A ) other b wanted ( @ i A ) hash_fn ( @ b A A ) eq_fn → v {
    : ~ i index ( __map_next [A _Member] . from map 0 )
    ~ >= index 0 {
        ? == ( set_contains [A] other ( __map_key [A _Member] . from map index ) hash_fn eq_fn ) wanted {
            ( set_add [A] out ( __map_key [A _Member] . from map index ) hash_fn eq_fn )
        } {}
        = index ( __map_next [A _Member] . from map + index 1 )
    }
}

/// The members of either set.
@ set_union [A] ( Set A ) a ( Set A ) b ( @ i A ) hash_fn ( @ b A A ) eq_fn → ( Set A ) {
    : ( Set A ) out ( __set_for_at_most [A] + ( set_len [A] a ) ( set_len [A] b ) )
    : ( Set A ) nothing ( set_new [A] )
    ( __set_add_where [A] out a nothing F hash_fn eq_fn )
    ( __set_add_where [A] out b nothing F hash_fn eq_fn )
    out
}

/// The members of both sets.
@ set_intersect [A] ( Set A ) a ( Set A ) b ( @ i A ) hash_fn ( @ b A A ) eq_fn → ( Set A ) {
    : ( Set A ) out ( __set_for_at_most [A] ( __min ( set_len [A] a ) ( set_len [A] b ) ) )
    ( __set_add_where [A] out a b T hash_fn eq_fn )
    out
}

/// The members of `a` that are not in `b`.
@ set_diff [A] ( Set A ) a ( Set A ) b ( @ i A ) hash_fn ( @ b A A ) eq_fn → ( Set A ) {
    : ( Set A ) out ( __set_for_at_most [A] ( set_len [A] a ) )
    ( __set_add_where [A] out a b F hash_fn eq_fn )
    out
}

/// Releases `st` early.
@ set_free [A] sink ( Set A ) st → v {}

/// Lends each member to `drop`, then releases `st`.
@ set_free_with [A] sink ( Set A ) st ( @ v A ) drop → v { ( set_each [A] st drop ) }
