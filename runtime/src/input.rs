//! Standard input. Every reader goes through C's `stdin`, so they share one buffer.

use core::ffi::{c_char, c_int};
use core::ptr;
use core::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::{c, files, heap};

const END: c_int = -1;

/// It is not open for reading, as under `nohup`, which counts as its end.
static IS_CLOSED: AtomicBool = AtomicBool::new(false);

/// For a read that stopped short. One that fails for good would keep a loop that waits for the end going for ever.
#[cold]
fn judge_short_read() {
    // SAFETY: stdin is valid.
    if unsafe { c::ferror(c::stdin) } == 0 {
        return;
    }
    match c::errno() {
        c::EINTR | c::EAGAIN => {}
        c::EBADF => IS_CLOSED.store(true, Relaxed),
        _ => files::exit_unreadable(b"standard input"),
    }
    // SAFETY: stdin is valid. `getline` would read nothing more from a stream that has an error.
    unsafe { c::clearerr(c::stdin) };
}

/// The next line without its line feed, and its length, which counts any NULs in it.
#[unsafe(no_mangle)]
extern "C" fn __nurl_read_line(length: &mut i64) -> *mut c_char {
    let (mut line, mut capacity) = (ptr::null_mut(), 0);
    // SAFETY: `getline` allocates the line and says how many bytes it holds.
    unsafe {
        let count = c::getline(&mut line, &mut capacity, c::stdin);
        let bytes = c::range_of(line, count as i64);
        let bytes = bytes.strip_suffix(b"\n").unwrap_or_else(|| {
            judge_short_read();
            bytes
        });
        *length = bytes.len() as i64;
        let text = heap::owned(bytes);
        c::free(line.cast());
        text
    }
}

#[unsafe(no_mangle)]
extern "C" fn nurl_read_line() -> *mut c_char {
    __nurl_read_line(&mut 0)
}

#[unsafe(no_mangle)]
extern "C" fn nurl_read_int() -> i64 {
    // SAFETY: stdin is valid.
    let next = || unsafe { c::getc(c::stdin) };
    let mut byte = next();
    while matches!(byte, 9..=13 | 32) {
        byte = next();
    }
    let negative = byte == c_int::from(b'-');
    if negative || byte == c_int::from(b'+') {
        byte = next();
    }
    let mut value = 0_i64;
    while let digit @ 0..=9 = byte - c_int::from(b'0') {
        value = value.wrapping_mul(10).wrapping_add(digit.into());
        byte = next();
    }
    if byte == END {
        judge_short_read();
    } else {
        // SAFETY: stdin is valid.
        unsafe { c::ungetc(byte, c::stdin) };
    }
    if negative { value.wrapping_neg() } else { value }
}

#[unsafe(no_mangle)]
extern "C" fn nurl_read_stdin() -> *mut c_char {
    // SAFETY: stdin is valid.
    unsafe { files::read_to_end(c::stdin) }
        .unwrap_or_else(|| files::exit_unreadable(b"standard input"))
        .into_owned()
}

/// Reads up to `length` bytes: their count, 0 at the end, or -1 on an error.
#[unsafe(no_mangle)]
unsafe extern "C" fn nurl_stdin_read(data: *mut u8, length: i64) -> i64 {
    // SAFETY: stdin is valid, and the caller gives room for `length` bytes.
    unsafe { files::read_some(c::stdin, data, length.max(0) as usize) }.map_or(-1, |n| n as i64)
}

#[unsafe(no_mangle)]
extern "C" fn nurl_stdin_eof() -> i64 {
    // SAFETY: stdin is valid.
    (unsafe { c::feof(c::stdin) } != 0 || IS_CLOSED.load(Relaxed)).into()
}
