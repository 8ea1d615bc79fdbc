//! Writes whose failure the program cannot see: what it prints, and what a file still holds as it closes.
//! The program goes on, but says so, and cannot end with status 0.

use core::ffi::{CStr, c_int};
use core::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::{c, output};

static HAS_LOST: AtomicBool = AtomicBool::new(false);

pub fn fail_the_exit_after_any() {
    extern "C" fn at_exit(status: c_int, _: usize) {
        output::nurl_flush_stdout();
        if status == 0 && HAS_LOST.load(Relaxed) {
            // glibc goes on with the remaining handlers, and ends with the last status that it is given.
            c::exit(1);
        }
    }
    c::on_exit(at_exit, 0);
}

/// The cause is in `errno`. Nobody misses what goes to a stream that has been closed at either end.
#[cold]
pub fn note(target: &CStr) {
    let cause = c::errno();
    if !matches!(cause, c::EPIPE | c::EBADF) && !HAS_LOST.swap(true, Relaxed) {
        let format = c"nurl: cannot write %s: %s\n";
        // SAFETY: the format takes two C strings, and both are.
        unsafe { c::fprintf(c::stderr, format.as_ptr(), target.as_ptr(), c::strerror(cause)) };
        c::set_errno(cause);
    }
}
