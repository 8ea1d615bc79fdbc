// Functions on a Vec of bytes.

$ `stdlib/core/string.nu`

inline @ __view ( Vec u ) bytes → ( Slice u ) { ( slice_from_vec [u] bytes ) }

@ __bytes_of ( Slice u ) view → ( Vec u ) {
    : ( Vec u ) bytes ( vec_with_cap [u] ( slice_len [u] view ) )
    ( bytes_extend_slice bytes view )
    bytes
}

/// The bytes of `raw`.
///     ( bytes_from_str `AB` )  // => [65 66]
@ bytes_from_str s raw → ( Vec u ) { ( __bytes_of ( slice_of_str raw ) ) }

/// The bytes as a String, NULs included.
///     ( string_len ( bytes_to_str ( vec_zeroed [u] 2 ) ) )  // => 2
@ bytes_to_str ( Vec u ) v → String { ( __string_of ( __view v ) ) }

/// Two lower-case hexadecimal digits per byte.
///     ( bytes_to_hex ( bytes_from_str `J\n` ) )  // => `4a0a`
@ bytes_to_hex ( Vec u ) v → String { ( __hex_of ( __view v ) ) }

inline @ __hex_digit i nibble → i { + nibble ? < nibble 10 48 87 }

@ __hex_of ( Slice u ) bytes → String {
    : String text ( string_with_cap * 2 ( slice_len [u] bytes ) )
    : ~ i at 0
    ~ < at ( slice_len [u] bytes ) {
        ( string_push_char text ( __hex_digit >> ( slice_byte bytes at ) 4 ) )
        ( string_push_char text ( __hex_digit & ( slice_byte bytes at ) 15 ) )
        = at + at 1
    }
    text
}

/// The bytes that hexadecimal digits spell. `Empty` for none; `BadFormat` for an odd count or a bad digit.
///     ( bytes_from_hex `00fF` )  // => T [0 255]
///     ( bytes_from_hex `abc` )  // => F BadFormat
@ bytes_from_hex s raw → !( Vec u ) ParseErr {
    : ( Slice u ) digits ( slice_of_str raw )
    ? ( slice_is_empty [u] digits ) { ^ @ !( Vec u ) ParseErr { F Empty } } {}
    : ( Vec u ) bytes ( vec_with_cap [u] >> ( slice_len [u] digits ) 1 )
    : ~ i at 0
    ~ < at ( slice_len [u] digits ) {
        : i byte | << ( hex_val ( slice_byte digits at ) ) 4 ( hex_val ( slice_byte digits + at 1 ) )
        ? < byte 0 { ^ @ !( Vec u ) ParseErr { F BadFormat } } {}
        ( vec_push [u] bytes byte )
        = at + at 2
    }
    @ !( Vec u ) ParseErr { T bytes }
}

/// Appends the bytes of `raw`.
///     : ( Vec u ) bytes ( vec_zeroed [u] 1 ) ( bytes_extend_str bytes `A` )
///     bytes  // => [0 65]
@ bytes_extend_str ( Vec u ) v s raw → v { ( bytes_extend_slice v ( slice_of_str raw ) ) }

/// Appends the bytes of `src`.
///     : ( Vec u ) bytes ( bytes_from_str `A` ) ( bytes_extend_bytes bytes ( vec_zeroed [u] 1 ) )
///     bytes  // => [65 0]
unsafe @ bytes_extend_bytes ( Vec u ) dst ( Vec u ) src → v {
    : *__Buffer source . src ctl
    ( __vec_push_bytes dst . source data . source length )
}

/// Appends the bytes of a view.
unsafe @ bytes_extend_slice ( Vec u ) v ( Slice u ) src → v { ( __vec_push_bytes v . src data . src len ) }

/// Appends the `n` bytes at `raw`, which must have that many.
///     : ( Vec u ) bytes ( vec_new [u] ) ( bytes_extend_raw bytes `ABC` 2 )
///     bytes  // => [65 66]
raw @ bytes_extend_raw ( Vec u ) v s raw i n → v { ( __vec_push_bytes v raw n ) }

/// Appends `n` as decimal text.
///     : ( Vec u ) bytes ( vec_new [u] ) ( bytes_push_int bytes -12 )
///     ( bytes_to_str bytes )  // => `-12`
unsafe @ bytes_push_int ( Vec u ) v i n → v { ( __vec_commit v ( __nurl_format_int n ( __vec_spare v __NUMBER_BYTES ) ) ) }

/// Appends `x` as text.
///     : ( Vec u ) bytes ( vec_new [u] ) ( bytes_push_float bytes 0.5 )
///     ( bytes_to_str bytes )  // => `0.5`
unsafe @ bytes_push_float ( Vec u ) v f x → v { ( __vec_commit v ( __nurl_format_float x ( __vec_spare v __NUMBER_BYTES ) ) ) }

/// Whether both hold the same bytes.
///     ( bytes_eq ( bytes_from_str `ab` ) ( bytes_from_str `ab` ) )  // => T
@ bytes_eq ( Vec u ) a ( Vec u ) b → b { ( slice_bytes_eq ( __view a ) ( __view b ) ) }

/// Whether `v` starts with `prefix`.
///     ( bytes_starts_with ( bytes_from_str `ab` ) ( bytes_from_str `a` ) )  // => T
@ bytes_starts_with ( Vec u ) v ( Vec u ) prefix → b { ( __slice_starts_with ( __view v ) ( __view prefix ) ) }

/// Whether `v` ends with `suffix`.
///     ( bytes_ends_with ( bytes_from_str `ab` ) ( bytes_from_str `a` ) )  // => F
@ bytes_ends_with ( Vec u ) v ( Vec u ) suffix → b { ( __slice_ends_with ( __view v ) ( __view suffix ) ) }

/// The index of the first `target`.
///     ( bytes_find_byte ( bytes_from_str `abb` ) 98 )  // => T 1
@ bytes_find_byte ( Vec u ) v u target → ?i {
    : i at ( __slice_find_byte ( __view v ) target 0 )
    ( __found ? < at ( vec_len [u] v ) at -1 )
}

/// The index of the first `needle`.
///     ( bytes_index_of ( bytes_from_str `abc` ) ( bytes_from_str `ac` ) )  // => F
@ bytes_index_of ( Vec u ) v ( Vec u ) needle → ?i { ( __found ( __slice_find ( __view v ) ( __view needle ) 0 ) ) }

/// A copy of the bytes from `from` up to `to`. Both are clamped.
///     ( bytes_slice ( bytes_from_str `ABC` ) 1 9 )  // => [66 67]
@ bytes_slice ( Vec u ) v i from i to → ( Vec u ) {
    : i end ( __clamp to 0 ( vec_len [u] v ) )
    ( __bytes_of ( __slice_range ( __view v ) ( __clamp from 0 end ) end ) )
}

inline @ __bytes_read [A] ( Vec u ) v i off b big_endian → ?A {
    ? | < off 0 > off - ( vec_len [u] v ) Z A { ^ @ ?A { F } } {}
    : A word ( __slice_word ( __view v ) off Z A )
    @ ?A { T ? big_endian ( __bits `bswap` word ) word }
}

/// The big-endian 16-bit word at `off`; none if it does not fit.
///     ( bytes_read_u16_be ( bytes_from_str `AB` ) 0 )  // => T 16706
@ bytes_read_u16_be ( Vec u ) v i off → ?u16 { ( __bytes_read [u16] v off T ) }

/// Appends `n` as 2 big-endian bytes.
///     : ( Vec u ) bytes ( vec_new [u] ) ( bytes_push_u16_be bytes 258 )
///     bytes  // => [1 2]
@ bytes_push_u16_be ( Vec u ) v u16 n → v { ( vec_push_word_u8 v n 2 T ) }

/// The little-endian 16-bit word at `off`; none if it does not fit.
///     ( bytes_read_u16_le ( bytes_from_str `AB` ) 0 )  // => T 16961
@ bytes_read_u16_le ( Vec u ) v i off → ?u16 { ( __bytes_read [u16] v off F ) }

/// Appends `n` as 2 little-endian bytes.
///     : ( Vec u ) bytes ( vec_new [u] ) ( bytes_push_u16_le bytes 258 )
///     bytes  // => [2 1]
@ bytes_push_u16_le ( Vec u ) v u16 n → v { ( vec_push_word_u8 v n 2 F ) }

/// The big-endian 32-bit word at `off`; none if it does not fit.
///     ( bytes_read_u32_be ( bytes_from_str `ABCD` ) 0 )  // => T 1094861636
@ bytes_read_u32_be ( Vec u ) v i off → ?u32 { ( __bytes_read [u32] v off T ) }

/// Appends `n` as 4 big-endian bytes.
///     : ( Vec u ) bytes ( vec_new [u] ) ( bytes_push_u32_be bytes 258 )
///     bytes  // => [0 0 1 2]
@ bytes_push_u32_be ( Vec u ) v u32 n → v { ( vec_push_word_u8 v n 4 T ) }

/// The little-endian 32-bit word at `off`; none if it does not fit.
///     ( bytes_read_u32_le ( bytes_from_str `ABCD` ) 0 )  // => T 1145258561
@ bytes_read_u32_le ( Vec u ) v i off → ?u32 { ( __bytes_read [u32] v off F ) }

/// Appends `n` as 4 little-endian bytes.
///     : ( Vec u ) bytes ( vec_new [u] ) ( bytes_push_u32_le bytes 258 )
///     bytes  // => [2 1 0 0]
@ bytes_push_u32_le ( Vec u ) v u32 n → v { ( vec_push_word_u8 v n 4 F ) }

/// The big-endian 64-bit word at `off`; none if it does not fit.
///     ( bytes_read_u64_be ( bytes_from_str `ABCDEFGH` ) 0 )  // => T 4702394921427289928
@ bytes_read_u64_be ( Vec u ) v i off → ?u64 { ( __bytes_read [u64] v off T ) }

/// Appends `n` as 8 big-endian bytes.
///     : ( Vec u ) bytes ( vec_new [u] ) ( bytes_push_u64_be bytes 258 )
///     bytes  // => [0 0 0 0 0 0 1 2]
@ bytes_push_u64_be ( Vec u ) v u64 n → v { ( vec_push_word_u8 v n 8 T ) }

/// The little-endian 64-bit word at `off`; none if it does not fit.
///     ( bytes_read_u64_le ( bytes_from_str `ABCDEFGH` ) 0 )  // => T 5208208757389214273
@ bytes_read_u64_le ( Vec u ) v i off → ?u64 { ( __bytes_read [u64] v off F ) }

/// Appends `n` as 8 little-endian bytes.
///     : ( Vec u ) bytes ( vec_new [u] ) ( bytes_push_u64_le bytes 258 )
///     bytes  // => [2 1 0 0 0 0 0 0]
@ bytes_push_u64_le ( Vec u ) v u64 n → v { ( vec_push_word_u8 v n 8 F ) }
