// The vector primitives. The expected bytes are what SSE and AVX2 give for the same operands.

$ `support.nu`

% Show v128 {
    unsafe @ show v128 x → String {
        : ( Vec u ) bytes ( vec_zeroed [u] 16 )
        ( nurl_v128_st ( vec_data [u] bytes ) x )
        ( bytes_to_hex bytes )
    }
}

% Show v256 {
    unsafe @ show v256 x → String {
        : ( Vec u ) bytes ( vec_zeroed [u] 32 )
        ( nurl_v256_st ( vec_data [u] bytes ) x )
        ( bytes_to_hex bytes )
    }
}

% Show v512 {
    unsafe @ show v512 x → String {
        : ( Vec u ) bytes ( vec_zeroed [u] 64 )
        ( nurl_v512_st ( vec_data [u] bytes ) x )
        ( bytes_to_hex bytes )
    }
}

: s UNAVAILABLE `this cryptographic primitive is not available: ask nurl_cpu_has_aes and its relatives first`

unsafe @ vectors_of_128 * u left * u right → v {
    : v128 a ( nurl_v128_ld left )
    : v128 b ( nurl_v128_ld right )
    ( is ( nurl_v128_zero ) `00000000000000000000000000000000` )
    ( is ( nurl_v128_bcast32 0x01020304 ) `04030201040302010403020104030201` )
    ( is ( nurl_v128_xor a b ) `7c8608763cd640d6bc7688067c26f046` )
    ( is ( nurl_v128_and a b ) `0371b10943212521030971b183490d19` )
    ( is ( nurl_v128_or a b ) `7ff7b97f7ff765f7bf7ff9b7ff6ffd5f` )
    ( is ( nurl_v128_andnot a b ) `488600700c120004304608007402a004` )
    ( is ( nurl_v128_add8 a b ) `82686a88c2188a18c2886a6882b80a78` )
    ( is ( nurl_v128_add32 a b ) `82686b89c2188b18c2886a6982b90a79` )
    ( is ( nurl_v128_add64 a b ) `82686b89c2188b18c2886a6983b90a79` )
    ( is ( nurl_v128_mul32u a b ) `1d3c97cdea9479077d986829b8f2847f` )
    ( is ( nurl_v128_shl64 a 69 ) `e0262ef761aebc6ce03127fe76b1ad6b` )
    ( is ( nurl_v128_shr64 a 5 ) `89cb7d982b2f9b07cc89bf5d6cebda02` )
    ( is ( nurl_v128_rotl32 a 7 ) `879bb8dcf9b9f2b2dbc79cf8adc5b6ae` )
    ( is ( nurl_v128_unpacklo32 a b ) `3771b90f4bf7b17973e565f34f332525` )
    ( is ( nurl_v128_unpacklo64 a b ) `3771b90f73e565f34bf7b1794f332525` )
    ( is ( nurl_v128_unpackhi32 a b ) `8f39f1b7334f79b18b6d5d5bf74bad1d` )
    ( is ( nurl_v128_unpackhi64 a b ) `8f39f1b78b6d5d5b334f79b1f74bad1d` )
    ( is ( nurl_v128_bcast8 7 ) `07070707070707070707070707070707` )
    ( is ( nurl_v128_set32 1 2 -3 4 ) `0100000002000000fdffffff04000000` )
    ( is ( nurl_v128_set64 1 2 ) `01000000000000000200000000000000` )
    ( is ( nurl_v128_sub32 a b ) `ec79079624b240ce5cea77069421b03d` )
    ( is ( nurl_v128_bswap128 a ) `5b5d6d8bb7f1398ff365e5730fb97137` )
    ( is ( nurl_v128_bswap32 a ) `0fb97137f365e573b7f1398f5b5d6d8b` )
    ( is ( nurl_v128_alignr4 a b ) `4f332525334f79b1f74bad1d3771b90f` )
    ( is ( nurl_v128_rotlanes1 a ) `73e565f38f39f1b78b6d5d5b3771b90f` )
    ( is ( nurl_v128_rotlanes2 a ) `8f39f1b78b6d5d5b3771b90f73e565f3` )
    ( is ( nurl_v128_rotlanes3 a ) `8b6d5d5b3771b90f73e565f38f39f1b7` )
    ( is ( nurl_v128_get64 a 5 ) `6583538677139454351` )
    ( is ( nurl_v128_get32 a 2 ) `3086039439` )
    ( is ( nurl_v128_ltmask8 a b ) `21003` )
    ( is ( nurl_v128_eqmask8 ( nurl_v128_lower8 ( nurl_v128_ldn `AZ[` 3 ) ) ( nurl_v128_ldn `az{` 3 ) ) `65531` )
    : ( Vec u ) three ( vec_zeroed [u] 3 )
    ( nurl_v128_stn ( vec_data [u] three ) 2 a )
    ( is three `[55 113 0]` )
    ( panics UNAVAILABLE \ → v { ( nurl_v128_aesenc a a ) } )
    ( panics UNAVAILABLE \ → v { ( nurl_v128_aesenclast a a ) } )
    ( panics UNAVAILABLE \ → v { ( nurl_v128_aesdec a a ) } )
    ( panics UNAVAILABLE \ → v { ( nurl_v128_aesdeclast a a ) } )
    ( panics UNAVAILABLE \ → v { ( nurl_v128_clmul_ll a a ) } )
    ( panics UNAVAILABLE \ → v { ( nurl_v128_clmul_hl a a ) } )
    ( panics UNAVAILABLE \ → v { ( nurl_v128_clmul_lh a a ) } )
    ( panics UNAVAILABLE \ → v { ( nurl_v128_clmul_hh a a ) } )
    ( panics UNAVAILABLE \ → v { ( nurl_v128_aesimc a ) } )
    ( panics UNAVAILABLE \ → v { ( nurl_v128_sha256rnds2 a a a ) } )
    ( panics UNAVAILABLE \ → v { ( nurl_v128_sha256msg1 a a ) } )
    ( panics UNAVAILABLE \ → v { ( nurl_v128_sha256msg2 a a ) } )
}

unsafe @ vectors_of_256 * u left * u right → v {
    : v256 a ( nurl_v256_ld left )
    : v256 b ( nurl_v256_ld right )
    ( is ( nurl_v256_zero ) `0000000000000000000000000000000000000000000000000000000000000000` )
    ( is ( nurl_v256_bcast32 0x01020304 ) `0403020104030201040302010403020104030201040302010403020104030201` )
    ( is ( nurl_v256_xor a b ) `7c8608763cd640d6bc7688067c26f046fca668b63c9660d63c366826fc06f026` )
    ( is ( nurl_v256_and a b ) `0371b10943212521030971b183490d1903018149036195018349818103f90d89` )
    ( is ( nurl_v256_or a b ) `7ff7b97f7ff765f7bf7ff9b7ff6ffd5fffa7e9ff3ff7f5d7bf7fe9a7fffffdaf` )
    ( is ( nurl_v256_andnot a b ) `488600700c120004304608007402a004982640201c82209400360820c4023004` )
    ( is ( nurl_v256_add16 a b ) `82686a89c2188a18c2886a6982b90a7902a96a4942588ad942c96a2902f90a39` )
    ( is ( nurl_v256_add32 a b ) `82686b89c2188b18c2886a6982b90a7902a96a4942588bd942c96a2902f90b39` )
    ( is ( nurl_v256_add64 a b ) `82686b89c2188b18c2886a6983b90a7902a96a4943588bd942c96a2903f90b39` )
    ( is ( nurl_v256_mul32u a b ) `1d3c97cdea9479077d986829b8f2847f5d0aff0b7847655cbd7d15e29faabd55` )
    ( is ( nurl_v256_shl64 a 69 ) `e0262ef761aebc6ce03127fe76b1ad6be02c30f57ba4ae7ae03729fc70a7bf79` )
    ( is ( nurl_v256_shr64 a 5 ) `89cb7d982b2f9b07cc89bf5d6cebda020b4cfd1ea9ab1e024d0a3fdce96f5e05` )
    ( is ( nurl_v256_rotl32 a 7 ) `879bb8dcf9b9f2b2dbc79cf8adc5b6aeefb3c0d4a191baeac3dfa4f0d59dfee6` )
    ( is ( nurl_v256_unpacklo32 a b ) `3771b90f4bf7b17973e565f34f3325256781a9df9b27c1692375d5431fe3b595` )
    ( is ( nurl_v256_unpacklo64 a b ) `3771b90f73e565f34bf7b1794f3325256781a9df2375d5439b27c1691fe3b595` )
    ( is ( nurl_v256_unpackhi32 a b ) `8f39f1b7334f79b18b6d5d5bf74bad1dbf49e187837f89a13bfdcdabc7fb3d8d` )
    ( is ( nurl_v256_unpackhi64 a b ) `8f39f1b78b6d5d5b334f79b1f74bad1dbf49e1873bfdcdab837f89a1c7fb3d8d` )
    ( is ( nurl_v256_bcast16 258 ) `0201020102010201020102010201020102010201020102010201020102010201` )
    ( is ( nurl_v256_bcast64 258 ) `0201000000000000020100000000000002010000000000000201000000000000` )
    ( is ( nurl_v256_set64 1 2 3 4 ) `0100000000000000020000000000000003000000000000000400000000000000` )
    ( is ( nurl_v256_put64 a 6 9 ) `3771b90f73e565f38f39f1b78b6d5d5b0900000000000000bf49e1873bfdcdab` )
    ( is ( nurl_v256_not a ) `c88e46f08c1a9a0c70c60e487492a2a4987e5620dc8a2abc40b61e78c4023254` )
    ( is ( nurl_v256_sub16 a b ) `ec79089624b240ce5cea78069421b03dcc59e875049220ae3cca58e67401901e` )
    ( is ( nurl_v256_mullo16 a b ) `1d3ce94f7db799c67d98e9911d6ad9465d0a69ef3d3899eebd7d6938ddb1d9d8` )
    ( is ( nurl_v256_mulhi16 a b ) `26fc7907adfa2bfece111a168120970a6aeca3f2c9f2d5e3bb24532c0b00be25` )
    ( is ( nurl_v256_sra16 a 3 ) `260ef701aefc6cfe3107fef6b10d6b0b2cf0f5fba40e7a083709fcf0a7ff79f5` )
    ( is ( nurl_v256_rotl64 a 9 ) `e66fe2721fe6cacbb61e73e26f17dbba87ce0253bf47eaaa577f93c20f77fa9b` )
    ( is ( nurl_v256_bswap128 a ) `5b5d6d8bb7f1398ff365e5730fb97137abcdfd3b87e149bf43d57523dfa98167` )
    ( is ( nurl_v256_permlo128 a b ) `3771b90f73e565f38f39f1b78b6d5d5b4bf7b1794f332525334f79b1f74bad1d` )
    ( is ( nurl_v256_permhi128 a b ) `6781a9df2375d543bf49e1873bfdcdab9b27c1691fe3b595837f89a1c7fb3d8d` )
    ( is ( nurl_v256_shrlane64 a b ) `8f39f1b78b6d5d5b6781a9df2375d543bf49e1873bfdcdab4bf7b1794f332525` )
    ( is ( nurl_v256_get64 a 5 ) `6583538677139454351` )
    ( is ( nurl_v256_join128 ( nurl_v256_hi128 a ) ( nurl_v256_lo128 a ) ) `6781a9df2375d543bf49e1873bfdcdab3771b90f73e565f38f39f1b78b6d5d5b` )
    ( panics UNAVAILABLE \ → v { ( nurl_v256_aesenc a a ) } )
    ( panics UNAVAILABLE \ → v { ( nurl_v256_aesenclast a a ) } )
    ( panics UNAVAILABLE \ → v { ( nurl_v256_aesdec a a ) } )
    ( panics UNAVAILABLE \ → v { ( nurl_v256_aesdeclast a a ) } )
    ( panics UNAVAILABLE \ → v { ( nurl_v256_clmul_ll a a ) } )
    ( panics UNAVAILABLE \ → v { ( nurl_v256_clmul_hl a a ) } )
    ( panics UNAVAILABLE \ → v { ( nurl_v256_clmul_lh a a ) } )
    ( panics UNAVAILABLE \ → v { ( nurl_v256_clmul_hh a a ) } )
    ( panics UNAVAILABLE \ → v { ( nurl_v256_madd52lo a a a ) } )
    ( panics UNAVAILABLE \ → v { ( nurl_v256_madd52hi a a a ) } )
}

@ halves_are v512 whole v256 low v256 high → v {
    ( is ( nurl_v512_lo256 whole ) ( string_data ( show low ) ) )
    ( is ( nurl_v512_hi256 whole ) ( string_data ( show high ) ) )
}

unsafe @ vectors_of_512 * u bytes → v {
    : v512 a ( nurl_v512_ld bytes )
    : v256 low ( nurl_v256_ld bytes )
    : v256 high ( nurl_v256_ld # *u + # i bytes 32 )
    : v512 b ( nurl_v512_join256 high low )
    ( halves_are ( nurl_v512_xor a b ) ( nurl_v256_xor low high ) ( nurl_v256_xor high low ) )
    ( halves_are ( nurl_v512_and a b ) ( nurl_v256_and low high ) ( nurl_v256_and high low ) )
    ( halves_are ( nurl_v512_or a b ) ( nurl_v256_or low high ) ( nurl_v256_or high low ) )
    ( halves_are ( nurl_v512_add32 a b ) ( nurl_v256_add32 low high ) ( nurl_v256_add32 high low ) )
    ( halves_are ( nurl_v512_add64 a b ) ( nurl_v256_add64 low high ) ( nurl_v256_add64 high low ) )
    ( halves_are ( nurl_v512_bswap128 a ) ( nurl_v256_bswap128 low ) ( nurl_v256_bswap128 high ) )
    ( halves_are ( nurl_v512_zero ) ( nurl_v256_zero ) ( nurl_v256_zero ) )
    ( is ( nurl_v512_bcast128 ( nurl_v256_lo128 low ) ) ( string_data ( string_repeat ( show ( nurl_v128_ld bytes ) ) 4 ) ) )
    ( panics UNAVAILABLE \ → v { ( nurl_v512_aesenc a a ) } )
    ( panics UNAVAILABLE \ → v { ( nurl_v512_aesenclast a a ) } )
    ( panics UNAVAILABLE \ → v { ( nurl_v512_aesdec a a ) } )
    ( panics UNAVAILABLE \ → v { ( nurl_v512_aesdeclast a a ) } )
    ( panics UNAVAILABLE \ → v { ( nurl_v512_clmul_ll a a ) } )
    ( panics UNAVAILABLE \ → v { ( nurl_v512_clmul_hl a a ) } )
    ( panics UNAVAILABLE \ → v { ( nurl_v512_clmul_lh a a ) } )
    ( panics UNAVAILABLE \ → v { ( nurl_v512_clmul_hh a a ) } )
}

unsafe @ vectors → v {
    : ( Vec u ) memory ( vec_map [i u] ( range 0 128 ) \ i k → u { # u + * k + * k 7 37 11 } )
    : *u left # *u + # i ( vec_data [u] memory ) 1
    : *u right # *u + # i left 63
    ( vectors_of_128 left right )
    ( vectors_of_256 left right )
    ( vectors_of_512 left )
    ( is | | | | | ( nurl_cpu_has_aes ) ( nurl_cpu_has_vaes ) ( nurl_cpu_has_vaes512 ) ( nurl_cpu_has_sha ) ( nurl_cpu_has_ifma ) ( nurl_cpu_has_adx ) `F` )
}
