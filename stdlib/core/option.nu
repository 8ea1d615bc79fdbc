// Functions on options.

/// Whether `o` holds a value.
///     ( opt_is_some [i] @ ?i { T 1 } )  // => T
@ opt_is_some [A] ? A o → b { ?? o { T _ → T F → F } }

/// Whether `o` is empty.
///     ( opt_is_none [i] @ ?i { F } )  // => T
@ opt_is_none [A] ? A o → b { ! ( opt_is_some [A] o ) }

/// The value, or `default`.
///     ( opt_unwrap_or [i] @ ?i { F } 7 )  // => 7
@ opt_unwrap_or [A] ? A o A default → A { ?? o { T x → x F → default } }

/// The value, or what `f` makes.
///     ( opt_unwrap_or_else [i] @ ?i { F } \ → i { 7 } )  // => 7
@ opt_unwrap_or_else [A] ? A o ( @ A ) f → A { ?? o { T x → x F → ( f ) } }

/// The value; panics without one.
///     ( opt_unwrap [i] @ ?i { T 1 } )  // => 1
@ opt_unwrap [A] ? A o → A { ?? o { T x → x F → ( nurl_panic `opt_unwrap on a None value` ) } }

/// The value; panics with `msg` without one.
///     ( opt_expect [i] @ ?i { T 1 } `no value` )  // => 1
@ opt_expect [A] ? A o s msg → A { ?? o { T x → x F → ( nurl_panic msg ) } }

/// The value as a success, or `err` as the failure.
///     ( opt_ok_or [i ParseErr] @ ?i { F } Empty )  // => F Empty
@ opt_ok_or [A X] ? A o X err → !A X {
    ?? o {
        T x → @ !A X { T x }
        F → @ !A X { F err }
    }
}

/// `f` of the value, if there is one.
///     ( opt_map [i i] @ ?i { T 2 } \ i x → i { * x 3 } )  // => T 6
@ opt_map [A B] ? A o ( @ B A ) f → ?B {
    ?? o {
        T x → @ ?B { T ( f x ) }
        F → @ ?B { F }
    }
}

/// The option that `f` makes of the value, if there is one.
///     ( opt_and_then [i i] @ ?i { T 2 } \ i x → ?i { @ ?i { F } } )  // => F
@ opt_and_then [A B] ? A o ( @ ?B A ) f → ?B {
    ?? o {
        T x → ( f x )
        F → @ ?B { F }
    }
}
