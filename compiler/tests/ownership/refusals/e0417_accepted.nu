$ `../../support/owners.nu`

unsafe @ main → v {
    : s block ( nurl_zalloc 8 )
    ( say ( nurl_peek block 0 ) )  // out: 0
    ( nurl_free block )
}
