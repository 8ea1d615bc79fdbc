// The vector primitives. Loads and stores work at any alignment. Lane numbers and shift counts are
// masked into range. The AES, carry-less, SHA and 52-bit forms panic: every `nurl_cpu_has_` probe is F.

/// The 16 bytes at `p`.
inline unsafe @ nurl_v128_ld * u p → v128 { . # *v128 p 0 }

/// Stores `a` at `p`.
inline unsafe @ nurl_v128_st * u p v128 a → v {
    : *v128 to p
    = . to 0 a
}

/// The `n` bytes at `p`, from 0 to 16, then zeros.
inline unsafe @ nurl_v128_ldn * u p i n → v128 {
    : ~ v128 loaded ( nurl_v128_zero )
    ( nurl_memcpy ( __address_of [v128] loaded ) p ( __min n 16 ) )
    loaded
}

/// Stores the first `n` bytes of `a` at `p`.
inline unsafe @ nurl_v128_stn * u p i n v128 a → v {
    : ~ v128 stored a
    ( nurl_memcpy p ( __address_of [v128] stored ) ( __min n 16 ) )
}

/// All zeros.
inline @ nurl_v128_zero → v128 { ( __splat [v128] 64 0 ) }

/// `x` in every 8-bit lane.
inline @ nurl_v128_bcast8 u64 x → v128 { ( __splat [v128] 8 x ) }

/// `x` in every 32-bit lane.
inline @ nurl_v128_bcast32 u64 x → v128 { ( __splat [v128] 32 x ) }

/// Four 32-bit lanes, lowest first.
inline @ nurl_v128_set32 u64 a u64 b u64 c u64 d → v128 { ( nurl_v128_set64 | & a 0xffffffff << b 32 | & c 0xffffffff << d 32 ) }

/// Two 64-bit lanes, lowest first.
inline @ nurl_v128_set64 u64 a u64 b → v128 { ( __with_lane 64 ( __splat [v128] 64 a ) 1 b ) }

/// The 32-bit lane `k`.
inline @ nurl_v128_get32 v128 a i k → u64 { ( __lane 32 a & k 3 ) }

/// The 64-bit lane `k`.
inline @ nurl_v128_get64 v128 a i k → u64 { ( __lane 64 a & k 1 ) }

/// Bitwise xor.
inline @ nurl_v128_xor v128 a v128 b → v128 { ( __lanes `xor` 64 a b ) }

/// Bitwise and.
inline @ nurl_v128_and v128 a v128 b → v128 { ( __lanes `and` 64 a b ) }

/// Bitwise or.
inline @ nurl_v128_or v128 a v128 b → v128 { ( __lanes `or` 64 a b ) }

/// The bits of `b` that are not in `a`.
inline @ nurl_v128_andnot v128 a v128 b → v128 { ( __lanes `and` 64 ( __lanes `xor` 64 a ( __splat [v128] 64 -1 ) ) b ) }

/// The sums of the 8-bit lanes.
inline @ nurl_v128_add8 v128 a v128 b → v128 { ( __lanes `add` 8 a b ) }

/// The sums of the 32-bit lanes.
inline @ nurl_v128_add32 v128 a v128 b → v128 { ( __lanes `add` 32 a b ) }

/// The sums of the 64-bit lanes.
inline @ nurl_v128_add64 v128 a v128 b → v128 { ( __lanes `add` 64 a b ) }

/// The differences of the 32-bit lanes.
inline @ nurl_v128_sub32 v128 a v128 b → v128 { ( __lanes `sub` 32 a b ) }

/// The products of the low halves of the 64-bit lanes.
inline @ nurl_v128_mul32u v128 a v128 b → v128 {
    : v128 low ( __splat [v128] 64 0xffffffff )
    ( __lanes `mul` 64 ( __lanes `and` 64 a low ) ( __lanes `and` 64 b low ) )
}

/// Each 64-bit lane shifted left.
inline @ nurl_v128_shl64 v128 a i n → v128 { ( __lanes `shl` 64 a ( __splat [v128] 64 & n 63 ) ) }

/// Each 64-bit lane shifted right.
inline @ nurl_v128_shr64 v128 a i n → v128 { ( __lanes `lshr` 64 a ( __splat [v128] 64 & n 63 ) ) }

/// Each 32-bit lane rotated left.
inline @ nurl_v128_rotl32 v128 a i n → v128 {
    : v128 up ( __lanes `shl` 32 a ( __splat [v128] 32 & n 31 ) )
    ( __lanes `or` 32 up ( __lanes `lshr` 32 a ( __splat [v128] 32 & - 0 n 31 ) ) )
}

/// The low 32-bit lanes of `a` and `b` in turn.
inline @ nurl_v128_unpacklo32 v128 a v128 b → v128 { ( __shuffle 32 a b 0 4 1 5 ) }

/// The high 32-bit lanes of `a` and `b` in turn.
inline @ nurl_v128_unpackhi32 v128 a v128 b → v128 { ( __shuffle 32 a b 2 6 3 7 ) }

/// The low 64-bit lanes of `a` and `b` in turn.
inline @ nurl_v128_unpacklo64 v128 a v128 b → v128 { ( __shuffle 64 a b 0 2 ) }

/// The high 64-bit lanes of `a` and `b` in turn.
inline @ nurl_v128_unpackhi64 v128 a v128 b → v128 { ( __shuffle 64 a b 1 3 ) }

/// Each sixteen bytes reversed.
inline @ nurl_v128_bswap128 v128 a → v128 { ( __shuffle 8 a a 15 14 13 12 11 10 9 8 7 6 5 4 3 2 1 0 ) }

/// Each four bytes reversed.
inline @ nurl_v128_bswap32 v128 a → v128 { ( __shuffle 8 a a 3 2 1 0 7 6 5 4 11 10 9 8 15 14 13 12 ) }

/// The 32-bit lanes rotated so that lane 1 comes first.
inline @ nurl_v128_rotlanes1 v128 a → v128 { ( __shuffle 32 a a 1 2 3 0 ) }

/// The 32-bit lanes rotated so that lane 2 comes first.
inline @ nurl_v128_rotlanes2 v128 a → v128 { ( __shuffle 32 a a 2 3 0 1 ) }

/// The 32-bit lanes rotated so that lane 3 comes first.
inline @ nurl_v128_rotlanes3 v128 a → v128 { ( __shuffle 32 a a 3 0 1 2 ) }

/// The top three 32-bit lanes of `lo`, then the first of `hi`.
inline @ nurl_v128_alignr4 v128 hi v128 lo → v128 { ( __shuffle 32 lo hi 1 2 3 4 ) }

/// Bit `k` says whether byte `k` is equal in both.
inline @ nurl_v128_eqmask8 v128 a v128 b → u64 { ( __lane_mask ( __lanes `eq` 8 a b ) ) }

/// Bit `k` says whether byte `k` of `a` is below that of `b`, unsigned.
inline @ nurl_v128_ltmask8 v128 a v128 b → u64 { ( __lane_mask ( __lanes `ult` 8 a b ) ) }

/// The ASCII letters in lower case.
inline @ nurl_v128_lower8 v128 a → v128 { ( __lower_block a ) }

/// Not implemented: panics.
@ nurl_v128_aesenc v128 a v128 b → v128 { ( __panic_no_instruction ) }

/// Not implemented: panics.
@ nurl_v128_aesenclast v128 a v128 b → v128 { ( __panic_no_instruction ) }

/// Not implemented: panics.
@ nurl_v128_aesdec v128 a v128 b → v128 { ( __panic_no_instruction ) }

/// Not implemented: panics.
@ nurl_v128_aesdeclast v128 a v128 b → v128 { ( __panic_no_instruction ) }

/// Not implemented: panics.
@ nurl_v128_clmul_ll v128 a v128 b → v128 { ( __panic_no_instruction ) }

/// Not implemented: panics.
@ nurl_v128_clmul_hl v128 a v128 b → v128 { ( __panic_no_instruction ) }

/// Not implemented: panics.
@ nurl_v128_clmul_lh v128 a v128 b → v128 { ( __panic_no_instruction ) }

/// Not implemented: panics.
@ nurl_v128_clmul_hh v128 a v128 b → v128 { ( __panic_no_instruction ) }

/// Not implemented: panics.
@ nurl_v128_aesimc v128 a → v128 { ( __panic_no_instruction ) }

/// Not implemented: panics.
@ nurl_v128_sha256rnds2 v128 a v128 b v128 c → v128 { ( __panic_no_instruction ) }

/// Not implemented: panics.
@ nurl_v128_sha256msg1 v128 a v128 b → v128 { ( __panic_no_instruction ) }

/// Not implemented: panics.
@ nurl_v128_sha256msg2 v128 a v128 b → v128 { ( __panic_no_instruction ) }

/// The 32 bytes at `p`.
inline unsafe @ nurl_v256_ld * u p → v256 { . # *v256 p 0 }

/// Stores `a` at `p`.
inline unsafe @ nurl_v256_st * u p v256 a → v {
    : *v256 to p
    = . to 0 a
}

/// All zeros.
inline @ nurl_v256_zero → v256 { ( __splat [v256] 64 0 ) }

/// `x` in every 16-bit lane.
inline @ nurl_v256_bcast16 u64 x → v256 { ( __splat [v256] 16 x ) }

/// `x` in every 32-bit lane.
inline @ nurl_v256_bcast32 u64 x → v256 { ( __splat [v256] 32 x ) }

/// `x` in every 64-bit lane.
inline @ nurl_v256_bcast64 u64 x → v256 { ( __splat [v256] 64 x ) }

/// Four 64-bit lanes, lowest first.
inline @ nurl_v256_set64 u64 a u64 b u64 c u64 d → v256 { ( nurl_v256_join128 ( nurl_v128_set64 a b ) ( nurl_v128_set64 c d ) ) }

/// `a` with `x` in 64-bit lane `k`.
inline @ nurl_v256_put64 v256 a i k u64 x → v256 { ( __with_lane 64 a & k 3 x ) }

/// The 64-bit lane `k`.
inline @ nurl_v256_get64 v256 a i k → u64 { ( __lane 64 a & k 3 ) }

/// Bitwise xor.
inline @ nurl_v256_xor v256 a v256 b → v256 { ( __lanes `xor` 64 a b ) }

/// Bitwise and.
inline @ nurl_v256_and v256 a v256 b → v256 { ( __lanes `and` 64 a b ) }

/// Bitwise or.
inline @ nurl_v256_or v256 a v256 b → v256 { ( __lanes `or` 64 a b ) }

/// The bits of `b` that are not in `a`.
inline @ nurl_v256_andnot v256 a v256 b → v256 { ( __lanes `and` 64 ( __lanes `xor` 64 a ( __splat [v256] 64 -1 ) ) b ) }

/// Every bit flipped.
inline @ nurl_v256_not v256 a → v256 { ( __lanes `xor` 64 a ( __splat [v256] 64 -1 ) ) }

/// The sums of the 16-bit lanes.
inline @ nurl_v256_add16 v256 a v256 b → v256 { ( __lanes `add` 16 a b ) }

/// The sums of the 32-bit lanes.
inline @ nurl_v256_add32 v256 a v256 b → v256 { ( __lanes `add` 32 a b ) }

/// The sums of the 64-bit lanes.
inline @ nurl_v256_add64 v256 a v256 b → v256 { ( __lanes `add` 64 a b ) }

/// The differences of the 16-bit lanes.
inline @ nurl_v256_sub16 v256 a v256 b → v256 { ( __lanes `sub` 16 a b ) }

/// The low halves of the products of the 16-bit lanes.
inline @ nurl_v256_mullo16 v256 a v256 b → v256 { ( __lanes `mul` 16 a b ) }

/// The high halves of the signed products of the 16-bit lanes.
inline @ nurl_v256_mulhi16 v256 a v256 b → v256 { ( __lanes `mulhi` 16 a b ) }

/// Each 16-bit lane shifted right, keeping its sign.
inline @ nurl_v256_sra16 v256 a i n → v256 { ( __lanes `ashr` 16 a ( __splat [v256] 16 & n 15 ) ) }

/// The products of the low halves of the 64-bit lanes.
inline @ nurl_v256_mul32u v256 a v256 b → v256 {
    : v256 low ( __splat [v256] 64 0xffffffff )
    ( __lanes `mul` 64 ( __lanes `and` 64 a low ) ( __lanes `and` 64 b low ) )
}

/// Each 64-bit lane shifted left.
inline @ nurl_v256_shl64 v256 a i n → v256 { ( __lanes `shl` 64 a ( __splat [v256] 64 & n 63 ) ) }

/// Each 64-bit lane shifted right.
inline @ nurl_v256_shr64 v256 a i n → v256 { ( __lanes `lshr` 64 a ( __splat [v256] 64 & n 63 ) ) }

/// Each 32-bit lane rotated left.
inline @ nurl_v256_rotl32 v256 a i n → v256 {
    : v256 up ( __lanes `shl` 32 a ( __splat [v256] 32 & n 31 ) )
    ( __lanes `or` 32 up ( __lanes `lshr` 32 a ( __splat [v256] 32 & - 0 n 31 ) ) )
}

/// Each 64-bit lane rotated left.
inline @ nurl_v256_rotl64 v256 a i n → v256 {
    : v256 up ( __lanes `shl` 64 a ( __splat [v256] 64 & n 63 ) )
    ( __lanes `or` 64 up ( __lanes `lshr` 64 a ( __splat [v256] 64 & - 0 n 63 ) ) )
}

/// The low 32-bit lanes of `a` and `b` in turn, within each half.
inline @ nurl_v256_unpacklo32 v256 a v256 b → v256 { ( __shuffle 32 a b 0 8 1 9 4 12 5 13 ) }

/// The high 32-bit lanes of `a` and `b` in turn, within each half.
inline @ nurl_v256_unpackhi32 v256 a v256 b → v256 { ( __shuffle 32 a b 2 10 3 11 6 14 7 15 ) }

/// The low 64-bit lanes of `a` and `b` in turn, within each half.
inline @ nurl_v256_unpacklo64 v256 a v256 b → v256 { ( __shuffle 64 a b 0 4 2 6 ) }

/// The high 64-bit lanes of `a` and `b` in turn, within each half.
inline @ nurl_v256_unpackhi64 v256 a v256 b → v256 { ( __shuffle 64 a b 1 5 3 7 ) }

/// Each sixteen bytes reversed.
inline @ nurl_v256_bswap128 v256 a → v256 { ( __shuffle 8 a a 15 14 13 12 11 10 9 8 7 6 5 4 3 2 1 0 31 30 29 28 27 26 25 24 23 22 21 20 19 18 17 16 ) }

/// Two halves as one vector.
inline @ nurl_v256_join128 v128 lo v128 hi → v256 { ( __shuffle 64 lo hi 0 1 2 3 ) }

/// The low half.
inline @ nurl_v256_lo128 v256 a → v128 { ( __shuffle 64 a a 0 1 ) }

/// The high half.
inline @ nurl_v256_hi128 v256 a → v128 { ( __shuffle 64 a a 2 3 ) }

/// The low halves of `a` and `b`.
inline @ nurl_v256_permlo128 v256 a v256 b → v256 { ( __shuffle 64 a b 0 1 4 5 ) }

/// The high halves of `a` and `b`.
inline @ nurl_v256_permhi128 v256 a v256 b → v256 { ( __shuffle 64 a b 2 3 6 7 ) }

/// The top three 64-bit lanes of `lo`, then the first of `hi`.
inline @ nurl_v256_shrlane64 v256 lo v256 hi → v256 { ( __shuffle 64 lo hi 1 2 3 4 ) }

/// Not implemented: panics.
@ nurl_v256_aesenc v256 a v256 b → v256 { ( __panic_no_instruction ) }

/// Not implemented: panics.
@ nurl_v256_aesenclast v256 a v256 b → v256 { ( __panic_no_instruction ) }

/// Not implemented: panics.
@ nurl_v256_aesdec v256 a v256 b → v256 { ( __panic_no_instruction ) }

/// Not implemented: panics.
@ nurl_v256_aesdeclast v256 a v256 b → v256 { ( __panic_no_instruction ) }

/// Not implemented: panics.
@ nurl_v256_clmul_ll v256 a v256 b → v256 { ( __panic_no_instruction ) }

/// Not implemented: panics.
@ nurl_v256_clmul_hl v256 a v256 b → v256 { ( __panic_no_instruction ) }

/// Not implemented: panics.
@ nurl_v256_clmul_lh v256 a v256 b → v256 { ( __panic_no_instruction ) }

/// Not implemented: panics.
@ nurl_v256_clmul_hh v256 a v256 b → v256 { ( __panic_no_instruction ) }

/// Not implemented: panics.
@ nurl_v256_madd52lo v256 a v256 b v256 c → v256 { ( __panic_no_instruction ) }

/// Not implemented: panics.
@ nurl_v256_madd52hi v256 a v256 b v256 c → v256 { ( __panic_no_instruction ) }

/// The 64 bytes at `p`.
inline unsafe @ nurl_v512_ld * u p → v512 { . # *v512 p 0 }

/// Stores `a` at `p`.
inline unsafe @ nurl_v512_st * u p v512 a → v {
    : *v512 to p
    = . to 0 a
}

/// All zeros.
inline @ nurl_v512_zero → v512 { ( __splat [v512] 64 0 ) }

/// Bitwise xor.
inline @ nurl_v512_xor v512 a v512 b → v512 { ( __lanes `xor` 64 a b ) }

/// Bitwise and.
inline @ nurl_v512_and v512 a v512 b → v512 { ( __lanes `and` 64 a b ) }

/// Bitwise or.
inline @ nurl_v512_or v512 a v512 b → v512 { ( __lanes `or` 64 a b ) }

/// The sums of the 32-bit lanes.
inline @ nurl_v512_add32 v512 a v512 b → v512 { ( __lanes `add` 32 a b ) }

/// The sums of the 64-bit lanes.
inline @ nurl_v512_add64 v512 a v512 b → v512 { ( __lanes `add` 64 a b ) }

/// Each sixteen bytes reversed.
inline @ nurl_v512_bswap128 v512 a → v512 { ( nurl_v512_join256 ( nurl_v256_bswap128 ( nurl_v512_lo256 a ) ) ( nurl_v256_bswap128 ( nurl_v512_hi256 a ) ) ) }

/// Two halves as one vector.
inline @ nurl_v512_join256 v256 lo v256 hi → v512 { ( __shuffle 64 lo hi 0 1 2 3 4 5 6 7 ) }

/// The low half.
inline @ nurl_v512_lo256 v512 a → v256 { ( __shuffle 64 a a 0 1 2 3 ) }

/// The high half.
inline @ nurl_v512_hi256 v512 a → v256 { ( __shuffle 64 a a 4 5 6 7 ) }

/// `a` four times.
inline @ nurl_v512_bcast128 v128 a → v512 { ( __shuffle 64 a a 0 1 0 1 0 1 0 1 ) }

/// Not implemented: panics.
@ nurl_v512_aesenc v512 a v512 b → v512 { ( __panic_no_instruction ) }

/// Not implemented: panics.
@ nurl_v512_aesenclast v512 a v512 b → v512 { ( __panic_no_instruction ) }

/// Not implemented: panics.
@ nurl_v512_aesdec v512 a v512 b → v512 { ( __panic_no_instruction ) }

/// Not implemented: panics.
@ nurl_v512_aesdeclast v512 a v512 b → v512 { ( __panic_no_instruction ) }

/// Not implemented: panics.
@ nurl_v512_clmul_ll v512 a v512 b → v512 { ( __panic_no_instruction ) }

/// Not implemented: panics.
@ nurl_v512_clmul_hl v512 a v512 b → v512 { ( __panic_no_instruction ) }

/// Not implemented: panics.
@ nurl_v512_clmul_lh v512 a v512 b → v512 { ( __panic_no_instruction ) }

/// Not implemented: panics.
@ nurl_v512_clmul_hh v512 a v512 b → v512 { ( __panic_no_instruction ) }

@ __panic_no_instruction → v { ( nurl_panic `this cryptographic primitive is not available: ask nurl_cpu_has_aes and its relatives first` ) }
