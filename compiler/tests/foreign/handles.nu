$ `../support/say.nu`

: Handle { * u bytes }
: Wrapper { Handle inner }
unsafe @ main → v {
    : *u p ( nurl_zalloc 16 )
    ( nurl_poke p 1 77 )
    : Handle h # Handle p
    ( ask == # *u h p ) ( ask == # i @ Wrapper { h } # i p )  // out: T | T
    ( say . . h bytes 8 )  // out: 77
    : *u longer ( nurl_realloc p 64 )
    ( nurl_memcpy longer `hi` 3 )
    ( tell longer ) ( say ( nurl_peek longer 1 ) )  // out: hi | 77
    ( nurl_free longer )
}
