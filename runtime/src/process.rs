//! The start and end of the process, and its arguments.

use core::ffi::{c_char, c_int};
use core::ptr;
use core::sync::atomic::{AtomicI64, AtomicPtr, Ordering::Relaxed};

use crate::{alloc_check, c, coverage, crash, heap, lost_writes, output};

static ARGUMENT_COUNT: AtomicI64 = AtomicI64::new(0);
static ARGUMENTS: AtomicPtr<*const c_char> = AtomicPtr::new(ptr::null_mut());

#[unsafe(no_mangle)]
unsafe extern "C" fn __nurl_start(count: c_int, arguments: *mut *const c_char) {
    ARGUMENT_COUNT.store(count.into(), Relaxed);
    ARGUMENTS.store(arguments, Relaxed);
    output::start();
    lost_writes::fail_the_exit_after_any();
    alloc_check::install();
    crash::install();
}

#[unsafe(no_mangle)]
extern "C" fn nurl_argc() -> i64 {
    ARGUMENT_COUNT.load(Relaxed)
}

#[unsafe(no_mangle)]
extern "C" fn nurl_argv(index: i64) -> *mut c_char {
    if !(0..nurl_argc()).contains(&index) {
        return heap::owned(b"");
    }
    // SAFETY: `__nurl_start` was given that many NUL-terminated arguments.
    heap::owned(unsafe { c::bytes_of(*ARGUMENTS.load(Relaxed).add(index as usize)) })
}

#[unsafe(no_mangle)]
extern "C" fn nurl_exit(status: i64) -> ! {
    c::exit(status as c_int)
}

/// Saves what exit handlers would have, before an `exec` or `_exit`.
#[unsafe(no_mangle)]
extern "C" fn __nurl_flush_process() {
    output::nurl_flush_stdout();
    coverage::dump();
}

#[unsafe(no_mangle)]
extern "C" fn nurl_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

#[unsafe(no_mangle)]
extern "C" fn __nurl_environment() -> *const *const c_char {
    unsafe extern "C" {
        static mut environ: *const *const c_char;
    }
    // SAFETY: libc keeps the variable valid.
    unsafe { environ }
}

/// NURL cannot call through a bare code address.
#[unsafe(no_mangle)]
extern "C" fn __nurl_call(function: extern "C" fn()) {
    function();
}
