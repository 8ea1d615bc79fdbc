// ASCII character classes. The predicates give 1 or 0.

inline @ __is_between i c i first i last → b { <= # u64 - c first - last first }

/// 1 for a letter.
///     ( is_alpha 122 )  // => 1
@ is_alpha i c → i { # i ( __is_between | c 32 97 122 ) }

/// 1 for a decimal digit.
///     ( is_digit 58 )  // => 0
@ is_digit i c → i { # i ( __is_between c 48 57 ) }

/// 1 for an upper-case letter.
///     ( is_upper 65 )  // => 1
@ is_upper i c → i { # i ( __is_between c 65 90 ) }

/// 1 for a lower-case letter.
///     ( is_lower 65 )  // => 0
@ is_lower i c → i { # i ( __is_between c 97 122 ) }

/// 1 for a hexadecimal digit of either case.
///     ( is_hexdigit 70 )  // => 1
@ is_hexdigit i c → i { # i >= ( hex_val c ) 0 }

/// 1 for a letter, a digit or `_`.
///     ( is_alnum_us 95 )  // => 1
@ is_alnum_us i c → i { | | ( is_alpha c ) ( is_digit c ) # i == c 95 }

/// 1 for a space, or a byte from tab to carriage return.
///     ( is_space 11 )  // => 1
@ is_space i c → i { # i | == c 32 ( __is_between c 9 13 ) }

/// The upper-case form of a letter; anything else is unchanged.
///     ( to_upper_ascii 97 )  // => 65
@ to_upper_ascii i c → i { - c * 32 ( is_lower c ) }

/// The lower-case form of a letter; anything else is unchanged.
///     ( to_lower_ascii 65 )  // => 97
@ to_lower_ascii i c → i { + c * 32 ( is_upper c ) }

/// The value of a hexadecimal digit, or -1.
///     ( hex_val 102 )  // => 15
///     ( hex_val 103 )  // => -1
@ hex_val i c → i {
    : i is_hex + ( is_digit c ) # i ( __is_between | c 32 97 102 )
    | + & c 15 * >> c 6 9 - is_hex 1
}
