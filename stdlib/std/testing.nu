// Assertions for `nurl test`. One that fails panics, with its line and the values. Each takes a message
// as a further argument, and needs no type arguments.

$ `stdlib/std/panic.nu`
$ `stdlib/std/testing_show.nu`

/// Fails unless `holds`.
///     ( assert > 2 1 `two is more` )
@ assert b holds s __message s __call → v {
    ? holds {} { ( __panic_assertion __call __message ( string_new ) ) }
}

/// Fails unless the two values show alike, part by part. So `s` and `String` compare by their text.
///     ( assert_eq ( vec_iota 1 4 ) [i | 1 2 3] )
@ assert_eq [A B] A left B right s __message s __call → v {
    ( __compare ( __show [A] left ) ( __show [B] right ) T __message __call )
}

/// Fails if the two values show alike.
///     ( assert_ne @ ?i { T 0 } @ ?i { F } )
@ assert_ne [A B] A left B right s __message s __call → v {
    ( __compare ( __show [A] left ) ( __show [B] right ) F __message __call )
}

/// Fails unless the two numbers differ by at most `tolerance`.
///     ( assert_near + 0.1 0.2 0.3 1.0e-9 )
@ assert_near f left f right f tolerance s __message s __call → v {
    ? | == left right & <= - left right tolerance <= - right left tolerance { ^ } {}
    ( __panic_assertion __call __message ( __both ( __show_float left ) ( __show_float right ) ) )
}

/// Fails unless `body` panics with a message that holds `part`.
///     ( assert_panics `by zero` \ → v { ( nurl_println_int / 1 - ( nurl_argc ) 1 ) } )
@ assert_panics s part ( @ v ) body s __message s __call → v {
    : String outcome ( string_from `\n  it ` )
    ?? ( recover body ) {
        T → ( string_push_str outcome `did not panic` )
        F info → {
            ? ( string_contains . info msg part ) { ^ } {}
            ( string_push_str outcome `panicked with ` )
            ( string_append outcome ( __show [String] . info msg ) )
        }
    }
    ( __panic_assertion __call __message outcome )
}

@ __compare String left String right b must_be_equal s message s call → v {
    ? ^^ ( string_eq left right ) must_be_equal { ( __panic_assertion call message ( __both left right ) ) } {}
}

@ __both String left String right → String {
    : String both ( string_from `\n   left: ` )
    ( string_append both left )
    ( string_push_str both `\n  right: ` )
    ( string_append both right )
    both
}

@ __panic_assertion s call s message String details → v {
    : String report ( string_from call )
    ( string_push_str report `: assertion failed: ` )
    ( string_push_str report message )
    ( string_append report details )
    ( nurl_panic ( string_data report ) )
}

// The entry of a test build calls this with the error that a test returned.
@ __test_error [A] A error → i {
    ( nurl_eprint `the test returned F ` )
    ( nurl_eprintln ( string_data ( __show [A] error ) ) )
    1
}

// `nurl doctest` wraps each line that has a result in this, and finds the value between its marks.
@ _is [A] A value s __message s __call → v {
    : String mark ( string_new )
    ( string_push_char mark 30 )
    ( string_push_str mark __call )
    ( string_push_char mark 31 )
    ( string_append mark ( __show [A] value ) )
    ( string_push_char mark 30 )
    ( nurl_print ( string_data mark ) )
}
