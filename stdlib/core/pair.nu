// Two values side by side.

/// Two values. Programs read the fields directly.
: Pair [A B] { A first B second }

/// A pair that owns both values.
///     . ( pair_new [i s] 1 `one` ) second  // => `one`
@ pair_new [A B] A first B second → ( Pair A B ) { @ ( Pair A B ) { first second } }

/// Lends the first value.
///     ( pair_first [i i] ( pair_new [i i] 1 2 ) )  // => 1
@ pair_first [A B] ( Pair A B ) p → A { . p first }

/// Lends the second value.
///     ( pair_second [i i] ( pair_new [i i] 1 2 ) )  // => 2
@ pair_second [A B] ( Pair A B ) p → B { . p second }

/// Whether both halves are equal.
///     : ( @ b i i ) same \ i a i b → b { == a b }
///     ( pair_eq [i i] ( pair_new [i i] 1 2 ) ( pair_new [i i] 1 3 ) same same )  // => F
@ pair_eq [A B] ( Pair A B ) a ( Pair A B ) b ( @ b A A ) eq_a ( @ b B B ) eq_b → b {
    & ( eq_a . a first . b first ) ( eq_b . a second . b second )
}

/// Lends each half to its hook, then releases the pair.
///     : ~ i seen 0 ( pair_free_with [i i] ( pair_new [i i] 1 2 ) \ i x → v {} \ i x → v { = seen x } )
///     seen  // => 2
@ pair_free_with [A B] sink ( Pair A B ) p ( @ v A ) drop_a ( @ v B ) drop_b → v {
    ( drop_a . p first )
    ( drop_b . p second )
}
