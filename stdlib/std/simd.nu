// Scans of raw bytes, sixteen or more at a time.

$ `stdlib/core/char.nu`

/// The offset of the first byte `c` among `n`, or -1.
///     ( simd_index_byte `a:b` 3 58 )  // => 1
unsafe @ simd_index_byte * u p i n i c → i {
    : *u found ? > n 0 ( __c_memchr p c n ) # *u 0
    ? == found 0 -1 - # i found # i p
}

/// The offset of the first CRLF, or -1.
///     ( simd_index_crlf `a\rb\r\n` 5 )  // => 3
unsafe @ simd_index_crlf * u p i n → i { ( nurl_byte_substr p n `\r\n` 2 ) }

/// The offset of the first two CRLFs in a row, or -1.
///     ( simd_index_head_end `a\r\n\r\n` 4 )  // => -1
unsafe @ simd_index_head_end * u p i n → i { ( nurl_byte_substr p n `\r\n\r\n` 4 ) }

/// The offset of the first byte that is neither a space nor a tab, or `n`.
///     ( simd_index_ows_end ` \t a` 4 )  // => 3
unsafe @ simd_index_ows_end * u p i n → i {
    : ~ i at 0
    ~ & < at n | == . p at 32 == . p at 9 { = at + at 1 }
    at
}

/// The lower-case form of an ASCII letter; anything else is unchanged.
///     ( simd_ascii_lower 90 )  // => 122
@ simd_ascii_lower i c → i { ( to_lower_ascii c ) }

/// Whether `n` bytes are equal.
///     ( simd_bytes_eq `abc` `abd` 2 )  // => T
unsafe @ simd_bytes_eq * u a * u b i n → b { | <= n 0 == ( memcmp a b n ) 0 }

/// Whether `n` bytes are equal but for the case of ASCII letters.
///     ( simd_bytes_eq_ci `Content-Security-Policy` `content-security-POLICY` 23 )  // => T
unsafe @ simd_bytes_eq_ci * u a * u b i n → b {
    : ~ i at 0
    ~ <= + at 16 n {
        : v128 same ( __lanes `eq` 8 ( __lower_block ( __load_block a at ) ) ( __lower_block ( __load_block b at ) ) )
        ? != ( __lane_mask same ) 0xffff { ^ F } {}
        = at + at 16
    }
    ~ & < at n == ( to_lower_ascii . a at ) ( to_lower_ascii . b at ) { = at + at 1 }
    >= at n
}

/// Flips the `n` bytes at `dst` by those at `a`.
///     : ( Vec u ) bytes ( bytes_from_str `AB` ) ( simd_xor_into ( vec_data [u] bytes ) `AA` 2 )
///     bytes  // => [0 3]
unsafe @ simd_xor_into * u dst * u a i n → v {
    : ~ i at 0
    ~ < at n {
        = . dst at ^^ . dst at . a at
        = at + at 1
    }
}
