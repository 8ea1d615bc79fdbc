$ `../support/say.nu`

@ main → v {
    ( say ( nurl_ctz 40 ) ) ( say ( nurl_ctz 0 ) ) ( say ( nurl_clz 1 ) ) ( say ( nurl_clz 0 ) )  // out: 3 | 64 | 63 | 64
    ( say ( nurl_popcnt -1 ) ) ( say ( nurl_bswap32 0x80 ) )  // out: 64 | 2147483648
    ( ask == ( nurl_bswap64 0x0102030405060708 ) 0x0807060504030201 )  // out: T
    ( say ( nurl_rotl32 0x80000001 1 ) ) ( say ( nurl_rotr32 1 1 ) ) ( say ( nurl_rotl32 5 32 ) )  // out: 3 | 2147483648 | 5
    ( say ( nurl_rotl64 0x8000000000000001 4 ) ) ( say ( nurl_rotr64 16 68 ) )  // out: 24 | 1
}
