// Randomness from the operating system. Each function panics if there is none to be had.

$ `stdlib/core/posix.nu`
$ `stdlib/std/bytes.nu`
$ `stdlib/std/rng.nu`

/// 64 random bits.
///     == ( rand_u64 ) ( rand_u64 )  // => F
@ rand_u64 → i {
    : ( Vec u ) bytes ( rand_bytes 8 )
    ( slice_u64_le ( __view bytes ) 0 )
}

/// A number from `from` up to, but without, `to`; `from` if there is none.
///     ( rand_range 7 8 )  // => 7
@ rand_range i from i to → i { ? < from to + from ( __draw_below - to from \ → i { ( rand_u64 ) } ) from }

/// `n` random bytes.
///     ( vec_len [u] ( rand_bytes 300 ) )  // => 300
unsafe @ rand_bytes i n → ( Vec u ) {
    : ( Vec u ) bytes ( vec_with_cap [u] n )
    ~ < ( vec_len [u] bytes ) n {
        : i missing - n ( vec_len [u] bytes )
        : i count ( __c_getrandom ( __vec_spare bytes missing ) missing 0 )
        ? & < count 0 ! ( __interrupted count ) { ( nurl_panic `the system gave no random bytes` ) } {}
        ( __vec_commit bytes ( __max count 0 ) )
    }
    bytes
}

/// `n` random bytes, at most 4096, as hexadecimal digits.
///     ( string_len ( rand_hex_str 16 ) )  // => 32
@ rand_hex_str i n → String { ( bytes_to_hex ( rand_bytes ( __min n 4096 ) ) ) }

& `c` @ __c_getrandom * u to i count u32 flags → i
