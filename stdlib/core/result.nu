// Functions on results.

/// Whether `r` is a success.
///     ( res_is_ok [i i] @ !i i { T 1 } )  // => T
@ res_is_ok [A X] ! A X r → b { ?? r { T _ → T F _ → F } }

/// Whether `r` is a failure.
///     ( res_is_err [i i] @ !i i { T 1 } )  // => F
@ res_is_err [A X] ! A X r → b { ! ( res_is_ok [A X] r ) }

/// The value, or `default`.
///     ( res_unwrap_or [i i] @ !i i { F 1 } 7 )  // => 7
@ res_unwrap_or [A X] ! A X r A default → A { ?? r { T x → x F _ → default } }

/// The value, or what `f` makes of the error.
///     ( res_unwrap_or_else [i i] @ !i i { F 1 } \ i code → i { - 0 code } )  // => -1
@ res_unwrap_or_else [A X] ! A X r ( @ A X ) f → A { ?? r { T x → x F error → ( f error ) } }

/// The value; panics on a failure.
///     ( res_unwrap [i i] @ !i i { T 1 } )  // => 1
@ res_unwrap [A X] ! A X r → A { ?? r { T x → x F _ → ( nurl_panic `res_unwrap on an Err value` ) } }

/// The value; panics with `msg` on a failure.
///     ( res_expect [i i] @ !i i { T 1 } `failed` )  // => 1
@ res_expect [A X] ! A X r s msg → A { ?? r { T x → x F _ → ( nurl_panic msg ) } }

/// The value, if `r` is a success.
///     ( res_ok [i i] @ !i i { T 1 } )  // => T 1
@ res_ok [A X] ! A X r → ?A {
    ?? r {
        T x → @ ?A { T x }
        F _ → @ ?A { F }
    }
}

/// The error, if `r` is a failure.
///     ( res_err [i i] @ !i i { F 2 } )  // => T 2
@ res_err [A X] ! A X r → ?X {
    ?? r {
        T _ → @ ?X { F }
        F error → @ ?X { T error }
    }
}

/// Applies `f` to a success.
///     ( res_map [i i ParseErr] ( string_to_int ( string_from `2` ) ) \ i x → i { * x 3 } )  // => T 6
@ res_map [A B X] ! A X r ( @ B A ) f → !B X {
    ?? r {
        T x → @ !B X { T ( f x ) }
        F error → @ !B X { F error }
    }
}

/// The result that `f` makes of a success.
///     ( res_and_then [s i ParseErr] @ !s ParseErr { T `x` } \ s text → !i ParseErr { ( int_parse text ) } )  // => F BadFormat
@ res_and_then [A B X] ! A X r ( @ !B X A ) f → !B X {
    ?? r {
        T x → ( f x )
        F error → @ !B X { F error }
    }
}

/// Applies `fe` to a failure.
///     ( res_map_err [i i ParseErr] @ !i i { F 2 } \ i code → ParseErr { Overflow } )  // => F Overflow
@ res_map_err [A X G] ! A X r ( @ G X ) fe → !A G {
    ?? r {
        T x → @ !A G { T x }
        F error → @ !A G { F ( fe error ) }
    }
}
