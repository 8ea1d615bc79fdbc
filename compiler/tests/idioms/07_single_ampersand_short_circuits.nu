$ `../support/say.nu`

unsafe @ main → v {
    : *i p # *i ( nurl_zalloc 16 )
    : ~ i k 0
    ~ & < k 2 == . p k 0 { = k + k 1 }
    ( say k )  // out: 2
    ( ask | == k 2 == . p k 0 )  // out: T
    ( say & ( loud 0 ) ( loud 7 ) )  // out: 0 | 7 | 0
    ( nurl_free p )
}
