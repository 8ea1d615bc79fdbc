$ `../support/say.nu`

unsafe @ main → v {
    : v128 text ( nurl_v128_ld `aXbbXcccXddddXee` )
    ( say ( nurl_v128_eqmask8 text ( nurl_v128_bcast8 88 ) ) )  // out: 8466
    : s out ( nurl_zalloc 17 )
    ( nurl_v128_st out ( nurl_v128_lower8 text ) ) ( tell out )  // out: axbbxcccxddddxee
    ( nurl_v128_st out ( nurl_v128_bswap128 text ) ) ( tell out )  // out: eeXddddXcccXbbXa
    : v128 sum ( nurl_v128_add32 ( nurl_v128_bcast32 0xffffffff ) ( nurl_v128_bcast32 3 ) )
    ( say ( nurl_v128_get32 sum 3 ) ) ( say ( nurl_v128_get64 sum 2 ) )  // out: 2 | 8589934594
    ( say ( nurl_v128_get32 ( nurl_v128_rotl32 sum 31 ) 0 ) )  // out: 1
    ( nurl_free out )
}
