//! The end of a panic that nothing recovers, and the text of the library's bounds panics.

use core::ffi::c_char;

use crate::heap::Text;
use crate::number::Digits;
use crate::{c, coverage, crash, output};

#[inline(always)]
fn abort(message: &[u8]) -> ! {
    crash::report_panic(message);
    coverage::dump();
    c::abort()
}

#[unsafe(no_mangle)]
unsafe extern "C" fn __nurl_abort(message: *const c_char) -> ! {
    // SAFETY: `message` is a NURL `s`.
    let message = unsafe { c::bytes_of(message) };
    let message = if message.is_empty() { b"(no message)" } else { message };
    output::print_error(c"nurl panic: ", message, true);
    abort(message)
}

#[cold]
#[unsafe(no_mangle)]
pub extern "C" fn __nurl_out_of_memory(bytes: i64) -> ! {
    let prefix = c"nurl panic: out of memory; bytes requested: ";
    output::print_error(prefix, Digits::of_int(bytes).bytes(), true);
    abort(b"out of memory")
}

/// `template` with its first two `#` replaced by the numbers.
#[unsafe(no_mangle)]
unsafe extern "C" fn __nurl_message(template: *const c_char, a: i64, b: i64) -> *mut c_char {
    let mut text = Text::new();
    // SAFETY: `template` is a NURL `s`.
    let mut parts = unsafe { c::bytes_of(template) }.splitn(3, |&byte| byte == b'#');
    text.push(parts.next().unwrap_or(&[]));
    for (number, part) in [a, b].into_iter().zip(parts) {
        text.push(Digits::of_int(number).bytes());
        text.push(part);
    }
    text.into_owned()
}

#[cfg(embedded)]
#[panic_handler]
fn fault_in_the_runtime(_: &core::panic::PanicInfo) -> ! {
    output::print_error(c"nurl: internal error in the runtime", b"", true);
    c::abort()
}
