// Functions on integers.

$ `stdlib/core/string.nu`

/// The highest `i`.
: i INT_MAX 0x7fffffffffffffff
/// The lowest `i`.
: i INT_MIN 0x8000000000000000

/// The lowest `i`.
///     ( int_min_val )  // => -9223372036854775808
@ int_min_val → i { INT_MIN }

/// The magnitude. `INT_MIN` stays as it is.
///     ( int_abs -5 )  // => 5
@ int_abs i n → i { ? < n 0 - 0 n n }

/// -1, 0 or 1.
///     ( int_sign -5 )  // => -1
@ int_sign i n → i { ( __sign n ) }

/// `x` to the power `y`, wrapping; 0 for a negative `y`.
///     ( int_pow -3 5 )  // => -243
@ int_pow i x i y → i {
    : ~ i power # i >= y 0
    : ~ i base x
    : ~ i exponent y
    ~ > exponent 0 {
        ? & exponent 1 { = power * power base } {}
        = base * base base
        = exponent >> exponent 1
    }
    power
}

/// The greatest common divisor of the magnitudes.
///     ( int_gcd -12 18 )  // => 6
@ int_gcd i a i b → i {
    : ~ u64 larger ( int_abs a )
    : ~ u64 smaller ( int_abs b )
    ~ != smaller 0 {
        : u64 rest % larger smaller
        = larger smaller
        = smaller rest
    }
    larger
}

/// The least common multiple of the magnitudes; 0 if either is 0.
///     ( int_lcm -4 6 )  // => 12
@ int_lcm i a i b → i { ? | == a 0 == b 0 0 ( int_abs * / a ( int_gcd a b ) b ) }

/// The square root, rounded down; 0 unless `n` is positive.
///     ( int_isqrt INT_MAX )  // => 3037000499
///     ( int_isqrt 24 )  // => 4
@ int_isqrt i n → i {
    ? <= n 0 { ^ 0 } {}
    // Newton's method, from a power of two that is not below the root.
    : ~ i root << 1 >> - 65 ( __bits `clz` n ) 1
    ~ > root / n root { = root >> + root / n root 1 }
    root
}

/// `string_to_int` for raw text.
///     ( int_parse `-9223372036854775808` )  // => T -9223372036854775808
///     ( int_parse `99999999999999999999x` )  // => F BadFormat
@ int_parse s str → !i ParseErr { ( __parse_int ( slice_of_str str ) ) }
