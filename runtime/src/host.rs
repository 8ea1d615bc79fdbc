//! For the interpreter, which runs a program in its own process and so links this crate as a library.

use core::ffi::c_void;
use core::ptr;
use core::sync::atomic::{AtomicPtr, Ordering};

pub use crate::alloc_check::redirect::redirect;
pub use crate::crash::line::Line;
pub use crate::output::nurl_flush_stdout;

/// What the interpreter does in the runtime's place.
pub struct Host {
    /// C's `realloc`, for the blocks that become the program's.
    pub reallocate: unsafe fn(*mut c_void, usize) -> *mut c_void,
    /// Prints the program's calls, which are not on the native stack.
    pub print_stack: fn(),
}

static HOST: AtomicPtr<Host> = AtomicPtr::new(ptr::null_mut());

pub fn install(host: &'static Host) {
    HOST.store(ptr::from_ref(host).cast_mut(), Ordering::Release);
}

/// Never in a compiled program.
pub(crate) fn current() -> Option<&'static Host> {
    // SAFETY: only `install` sets it, to a host that lasts.
    if cfg!(embedded) { None } else { unsafe { HOST.load(Ordering::Acquire).as_ref() } }
}

/// # Safety
/// As for C's `realloc`.
pub(crate) unsafe fn reallocate(block: *mut c_void, size: usize) -> *mut c_void {
    // SAFETY: the caller's promise.
    unsafe {
        match current() {
            Some(host) => (host.reallocate)(block, size),
            None if block.is_null() => crate::c::malloc(size),
            None => crate::c::realloc(block, size),
        }
    }
}

/// The address of a function that the runtime exports.
#[cfg(not(embedded))]
pub fn function(name: &str) -> Option<*const ()> {
    macro_rules! exported {
        ($($function:ident)*) => {{
            unsafe extern "C" {
                $(fn $function();)*
            }
            match name {
                $(stringify!($function) => Some($function as *const ()),)*
                _ => None,
            }
        }};
    }
    include!(concat!(env!("OUT_DIR"), "/exported.rs"))
}
