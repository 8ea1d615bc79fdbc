// The bit patterns of floats, in 64, 32 and 16 bits.

$ `stdlib/std/bytes.nu`

/// The bits of `x`.
///     == ( f64_to_bits 1.0 ) 0x3ff0000000000000  // => T
@ f64_to_bits f x → i { ( __reinterpret [i] x ) }

/// The float with these bits.
///     ( bits_to_f64 0xc000000000000000 )  // => -2
@ bits_to_f64 i b → f { ( __reinterpret [f] b ) }

/// The bits of `x`.
///     == ( f32_to_bits -1.0 ) 0xbf800000  // => T
@ f32_to_bits f32 x → i { # i ( __reinterpret [u32] x ) }

/// The float with the low 32 of these bits.
///     # f ( bits_to_f32 0x3fc00000 )  // => 1.5
@ bits_to_f32 i b → f32 { ( __reinterpret [f32] # u32 b ) }

/// The big-endian 64-bit float at `off`; none if it does not fit.
@ bytes_read_f64_be ( Vec u ) v i off → ?f { @ ?f { T ( bits_to_f64 \ ( bytes_read_u64_be v off ) ) } }

/// Appends `x` as 8 big-endian bytes.
///     : ( Vec u ) bytes ( vec_new [u] ) ( bytes_push_f64_be bytes 1.5 )
///     bytes  // => [63 248 0 0 0 0 0 0]
///     ( bytes_read_f64_be bytes 0 )  // => T 1.5
@ bytes_push_f64_be ( Vec u ) v f x → v { ( bytes_push_u64_be v ( f64_to_bits x ) ) }

/// The little-endian 64-bit float at `off`; none if it does not fit.
@ bytes_read_f64_le ( Vec u ) v i off → ?f { @ ?f { T ( bits_to_f64 \ ( bytes_read_u64_le v off ) ) } }

/// Appends `x` as 8 little-endian bytes.
///     : ( Vec u ) bytes ( vec_new [u] ) ( bytes_push_f64_le bytes 1.5 )
///     bytes  // => [0 0 0 0 0 0 248 63]
///     ( bytes_read_f64_le bytes 0 )  // => T 1.5
@ bytes_push_f64_le ( Vec u ) v f x → v { ( bytes_push_u64_le v ( f64_to_bits x ) ) }

/// The big-endian 32-bit float at `off`; none if it does not fit.
@ bytes_read_f32_be ( Vec u ) v i off → ?f32 { @ ?f32 { T ( bits_to_f32 \ ( bytes_read_u32_be v off ) ) } }

/// Appends `x` as 4 big-endian bytes.
///     : ( Vec u ) bytes ( vec_new [u] ) ( bytes_push_f32_be bytes 1.5 )
///     bytes  // => [63 192 0 0]
///     ( bytes_read_f32_be bytes 0 )  // => T 1.5
@ bytes_push_f32_be ( Vec u ) v f32 x → v { ( bytes_push_u32_be v ( f32_to_bits x ) ) }

/// The little-endian 32-bit float at `off`; none if it does not fit.
@ bytes_read_f32_le ( Vec u ) v i off → ?f32 { @ ?f32 { T ( bits_to_f32 \ ( bytes_read_u32_le v off ) ) } }

/// Appends `x` as 4 little-endian bytes.
///     : ( Vec u ) bytes ( vec_new [u] ) ( bytes_push_f32_le bytes 1.5 )
///     bytes  // => [0 0 192 63]
///     ( bytes_read_f32_le bytes 0 )  // => T 1.5
@ bytes_push_f32_le ( Vec u ) v f32 x → v { ( bytes_push_u32_le v ( f32_to_bits x ) ) }

/// The value of a half-precision pattern.
///     ( f16_to_f 0x7bff )  // => 65504
///     ( f16_to_f 1 )  // => 5.960464477539063e-08
@ f16_to_f i h → f { # f ( bits_to_f32 ( f16_bits_to_f32_bits h ) ) }

/// The value of a bfloat16 pattern.
///     ( bf16_to_f 0xc020 )  // => -2.5
@ bf16_to_f i h → f { # f ( bits_to_f32 ( bf16_bits_to_f32_bits h ) ) }

/// The nearest half-precision pattern, by way of `f32`; a tie goes to the even one.
///     == ( f_to_f16 65520.0 ) 0x7c00  // => T
@ f_to_f16 f x → i { ( f32_bits_to_f16_bits ( f32_to_bits x ) ) }

/// The nearest bfloat16 pattern, by way of `f32`; a tie goes to the even one.
///     == ( f_to_bf16 1.00390625 ) 0x3f80  // => T
@ f_to_bf16 f x → i { ( f32_bits_to_bf16_bits ( f32_to_bits x ) ) }

/// A half-precision pattern as an `f32` one.
@ f16_bits_to_f32_bits i h → i {
    : i sign << & h 0x8000 16
    : i magnitude & h 0x7fff
    ? < magnitude 0x400 { ^ | sign ( f32_to_bits / # f magnitude 16777216.0 ) } {}
    | sign + << magnitude 13 ? >= magnitude 0x7c00 0x70000000 0x38000000
}

// `value` shifted right, with a tie going to the even result.
@ __shift_to_even i value i count → i { >> + + value - << 1 - count 1 1 & >> value count 1 count }

/// An `f32` pattern as the nearest half-precision one.
@ f32_bits_to_f16_bits i bits → i {
    : i sign & >> bits 16 0x8000
    : i magnitude & bits 0x7fffffff
    ? > magnitude 0x7f800000 { ^ | sign | 0x7e00 & >> magnitude 13 0x3ff } {}
    ? >= magnitude 0x38800000 { ^ | sign ( __min ( __shift_to_even - magnitude 0x38000000 13 ) 0x7c00 ) } {}
    | sign ( __shift_to_even | & magnitude 0x7fffff 0x800000 ( __min - 126 >> magnitude 23 32 ) )
}

/// A bfloat16 pattern as an `f32` one.
@ bf16_bits_to_f32_bits i h → i { << & h 0xffff 16 }

/// An `f32` pattern as the nearest bfloat16 one.
@ f32_bits_to_bf16_bits i bits → i {
    & 0xffff ? > & bits 0x7fffffff 0x7f800000 | >> bits 16 0x40 ( __shift_to_even & bits 0xffffffff 16 )
}
