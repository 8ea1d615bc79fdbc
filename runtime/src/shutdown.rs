//! Ends a server's accept loop on SIGINT or SIGTERM.

use core::ffi::c_int;
use core::sync::atomic::{AtomicI32, Ordering::Relaxed};

use crate::c;

const SIGINT: c_int = 2;
const SIGTERM: c_int = 15;
const BOTH_DIRECTIONS: c_int = 2;

static LISTENER: AtomicI32 = AtomicI32::new(-1);

#[unsafe(no_mangle)]
extern "C" fn nurl_signal_install_shutdown(listener: i64) {
    extern "C" fn on_signal(_: c_int) {
        nurl_signal_trigger_shutdown();
    }
    LISTENER.store(listener as c_int, Relaxed);
    c::signal(SIGINT, on_signal);
    c::signal(SIGTERM, on_signal);
}

#[unsafe(no_mangle)]
extern "C" fn nurl_signal_trigger_shutdown() {
    let errno = c::errno();
    c::shutdown(LISTENER.swap(-1, Relaxed), BOTH_DIRECTIONS);
    c::set_errno(errno);
}
