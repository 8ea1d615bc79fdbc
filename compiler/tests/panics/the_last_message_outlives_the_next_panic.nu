$ `stdlib/std/panic.nu`

@ main → v {
    ( recover \ → v { ( panic `first` ) } )
    : message ( nurl_panic_last_msg )
    ( recover \ → v { ( panic `second` ) } )
    ( nurl_println message )  // out: first
}
