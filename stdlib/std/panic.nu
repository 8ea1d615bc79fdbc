// Panicking, and recovering from a panic.

$ `stdlib/core/string.nu`

/// What a recovered panic said.
: PanicInfo { String msg }

/// Unwinds to the nearest `recover` on this thread, or reports `msg` and aborts.
@ panic s msg → v { ( nurl_panic msg ) }

/// Runs `closure`. If it panics, its values are dropped and the message is the error.
///     ( recover \ → v { ( panic `no` ) } )  // => F `no`
@ recover ( @ v ) closure → !v PanicInfo {
    ? ( __recovers closure ) { ^ @ !v PanicInfo { F @ PanicInfo { ( string_from ( nurl_panic_last_msg ) ) } } } {}
    @ !v PanicInfo { T 0 }
}

/// Releases `info` early.
@ panic_info_free sink PanicInfo info → v {}
