$ `../support/say.nu`

@ main → v {
    ; { ( say 2 ) }
    ( say 1 )  // out: 1
    ( nurl_panic `` )  // panic: (no message)
}
