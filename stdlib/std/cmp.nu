// Comparators, minima and maxima.

$ `stdlib/core/string.nu`

/// -1, 0 or 1 as `a` is below, equal to or above `b`.
///     ( cmp_int 1 2 )  // => -1
@ cmp_int i a i b → i { ? < a b -1 # i > a b }

/// -1, 0 or 1; 0 when either is not a number.
///     ( cmp_float 2.5 1.0 )  // => 1
@ cmp_float f a f b → i { ? < a b -1 # i > a b }

/// -1, 0 or 1 in byte order.
///     ( cmp_str `a` `B` )  // => 1
@ cmp_str s a s b → i { ( nurl_str_cmp a b ) }

/// -1, 0 or 1 in byte order.
///     ( cmp_string ( string_from `a` ) ( string_from `a` ) )  // => 0
@ cmp_string String a String b → i { ( slice_bytes_cmp ( string_bytes a ) ( string_bytes b ) ) }

/// The lesser under `cmp`; `a` on a tie.
///     ( min_by [s] `pear` `fig` \ s a s b → i { ( cmp_str a b ) } )  // => `fig`
@ min_by [A] A a A b ( @ i A A ) cmp → A {
    ? <= ( cmp a b ) 0 { ^ a } {}
    ^ b
}

/// The greater under `cmp`; `a` on a tie.
///     ( max_by [s] `ab` `cd` \ s a s b → i { - ( strlen a ) ( strlen b ) } )  // => `ab`
@ max_by [A] A a A b ( @ i A A ) cmp → A {
    ? >= ( cmp a b ) 0 { ^ a } {}
    ^ b
}

/// `x`, or the bound that it passes under `cmp`.
///     ( clamp_by [i] 12 0 9 \ i a i b → i { ( cmp_int a b ) } )  // => 9
@ clamp_by [A] A x A lo A hi ( @ i A A ) cmp → A {
    ? < ( cmp x lo ) 0 { ^ lo } {}
    ^ ( min_by [A] x hi cmp )
}

/// The lesser integer.
///     ( min_i 2 -3 )  // => -3
@ min_i i a i b → i { ( __min a b ) }

/// The greater integer.
///     ( max_i 2 -3 )  // => 2
@ max_i i a i b → i { ( __max a b ) }

/// `x`, or the bound that it passes.
///     ( clamp_i -5 0 9 )  // => 0
@ clamp_i i x i lo i hi → i { ? < x lo lo ( __min x hi ) }

/// The lesser float; `a` unless `b` is below it.
///     ( min_f 2.5 1.5 )  // => 1.5
@ min_f f a f b → f { ? < b a b a }

/// The greater float; `a` unless `b` is above it.
///     ( max_f 2.5 1.5 )  // => 2.5
@ max_f f a f b → f { ? > b a b a }

/// `x`, or the bound that it passes.
///     ( clamp_f 1.5 0.0 1.0 )  // => 1
@ clamp_f f x f lo f hi → f { ? < x lo lo ( min_f x hi ) }
