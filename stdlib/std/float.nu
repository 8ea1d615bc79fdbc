// Functions on floats. Importers can also call C's own, such as `sqrt`.

$ `stdlib/core/string.nu`

/// π.
: f PI 3.141592653589793
/// Euler's number.
: f E 2.718281828459045
/// 2π.
: f TAU 6.283185307179586
/// π/2.
: f PI_2 1.5707963267948966
/// The square root of 2.
: f SQRT_2 1.4142135623730951
/// The natural logarithm of 2.
: f LN_2 0.6931471805599453
/// The natural logarithm of 10.
: f LN_10 2.302585092994046

/// C's `fabs`.
& `m` @ fabs f x → f

/// C's `sqrt`.
& `m` @ sqrt f x → f

/// C's `cbrt`.
& `m` @ cbrt f x → f

/// C's `floor`.
& `m` @ floor f x → f

/// C's `ceil`.
& `m` @ ceil f x → f

/// C's `trunc`.
& `m` @ trunc f x → f

/// C's `round`.
& `m` @ round f x → f

/// C's `rint`.
& `m` @ rint f x → f

/// C's `log`.
& `m` @ log f x → f

/// C's `log2`.
& `m` @ log2 f x → f

/// C's `log10`.
& `m` @ log10 f x → f

/// C's `exp`.
& `m` @ exp f x → f

/// C's `sin`.
& `m` @ sin f x → f

/// C's `cos`.
& `m` @ cos f x → f

/// C's `tan`.
& `m` @ tan f x → f

/// C's `erf`.
& `m` @ erf f x → f

/// C's `erfc`.
& `m` @ erfc f x → f

/// C's `pow`.
& `m` @ pow f x f y → f

/// C's `hypot`.
& `m` @ hypot f x f y → f

/// C's `atan2`.
& `m` @ atan2 f y f x → f

/// The magnitude.
///     ( float_abs -2.5 )  // => 2.5
@ float_abs f x → f { ( fabs x ) }

/// The square root.
///     ( float_sqrt 6.25 )  // => 2.5
@ float_sqrt f x → f { ( sqrt x ) }

/// The cube root.
///     ( float_cbrt -8.0 )  // => -2
@ float_cbrt f x → f { ( cbrt x ) }

/// `x` rounded down.
///     ( float_floor -2.5 )  // => -3
@ float_floor f x → f { ( floor x ) }

/// `x` rounded up.
///     ( float_ceil -2.5 )  // => -2
@ float_ceil f x → f { ( ceil x ) }

/// `x` rounded toward zero.
///     ( float_trunc 2.9 )  // => 2
@ float_trunc f x → f { ( trunc x ) }

/// The nearest whole number; a tie goes away from zero.
///     ( float_round 2.5 )  // => 3
@ float_round f x → f { ( round x ) }

/// The nearest whole number; a tie goes to the even one.
///     ( float_round_even 2.5 )  // => 2
@ float_round_even f x → f { ( rint x ) }

/// The natural logarithm.
///     ( float_log E )  // => 1
@ float_log f x → f { ( log x ) }

/// The logarithm to base 2.
///     ( float_log2 8.0 )  // => 3
@ float_log2 f x → f { ( log2 x ) }

/// The logarithm to base 10.
///     ( float_log10 100.0 )  // => 2
@ float_log10 f x → f { ( log10 x ) }

/// `E` to the power `x`.
///     ( float_exp 0.0 )  // => 1
@ float_exp f x → f { ( exp x ) }

/// The sine of `x` radians.
///     ( float_sin PI_2 )  // => 1
@ float_sin f x → f { ( sin x ) }

/// The cosine of `x` radians.
///     ( float_cos PI )  // => -1
@ float_cos f x → f { ( cos x ) }

/// The tangent of `x` radians.
///     ( float_tan 0.0 )  // => 0
@ float_tan f x → f { ( tan x ) }

/// The error function.
///     ( float_erf 9.0 )  // => 1
@ float_erf f x → f { ( erf x ) }

/// One minus the error function.
///     ( float_erfc -9.0 )  // => 2
@ float_erfc f x → f { ( erfc x ) }

/// `x` to the power `y`.
///     ( float_pow 2.0 10.0 )  // => 1024
@ float_pow f x f y → f { ( pow x y ) }

/// The length of the vector (`x`, `y`).
///     ( float_hypot 3.0 4.0 )  // => 5
@ float_hypot f x f y → f { ( hypot x y ) }

/// The angle of the vector (`x`, `y`), in radians.
///     ( float_atan2 0.0 -1.0 )  // => 3.141592653589793
@ float_atan2 f y f x → f { ( atan2 y x ) }

/// -1.0 or 1.0; 0.0 for zero and NaN.
///     ( float_sign -0.1 )  // => -1
@ float_sign f x → f { ? < x 0.0 -1.0 ? > x 0.0 1.0 0.0 }

/// Whether `x` is not a number.
///     ( float_is_nan ( float_nan ) )  // => T
@ float_is_nan f x → b { != x x }

/// Whether `x` is infinite.
///     ( float_is_inf ( float_nan ) )  // => F
@ float_is_inf f x → b { != ( nurl_is_inf x ) 0 }

/// Not a number.
@ float_nan → f { ( __reinterpret [f] 0x7ff8000000000000 ) }

/// Positive infinity.
@ float_inf → f { ( __reinterpret [f] 0x7ff0000000000000 ) }

/// The same as `nurl_str_float`.
///     ( float_to_string 1.0e16 )  // => `1e+16`
@ float_to_string f x → s { ( nurl_str_float x ) }

/// All of `str` as a float, with spaces and tabs around it allowed. A value out of range is `BadFormat`.
///     ( float_parse ` -Infinity\t` )  // => T -inf
///     ( float_parse `1e-310` )  // => F BadFormat
///     ( float_parse ` ` )  // => F Empty
@ float_parse s str → !f ParseErr {
    : ( Slice u ) text ( slice_of_str str )
    : i start ( __skip_spaces_and_tabs text 0 )
    ? == start ( slice_len [u] text ) { ^ @ !f ParseErr { F Empty } } {}
    : ~ _FloatScan scan @ _FloatScan {}
    : f value ( __scan_float ( __slice_from text start ) scan )
    : i end ( __skip_spaces_and_tabs text + start . scan consumed )
    ? | < end ( slice_len [u] text ) != . scan out_of_range 0 @ !f ParseErr { F BadFormat } @ !f ParseErr { T value }
}

@ __skip_spaces_and_tabs ( Slice u ) text i from → i {
    : ~ i at from
    ~ | == ( slice_byte text at ) 32 == ( slice_byte text at ) 9 { = at + at 1 }
    at
}
