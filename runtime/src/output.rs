//! Printing. It goes through C's streams, so it stays in order with `puts` and `printf`.

use core::cell::UnsafeCell;
use core::ffi::{CStr, c_char, c_int};
use core::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use crate::heap::{self, Text};
use crate::number::Digits;
use crate::{c, lost_writes};

const BUFFER_SIZE: usize = 1 << 16;
const STDOUT: &CStr = c"standard output";

/// Static, so that heap profiles and leak reports show only the program's own blocks.
static mut BUFFER: [u8; BUFFER_SIZE] = [0; BUFFER_SIZE];
static ON_TERMINAL: AtomicBool = AtomicBool::new(false);

pub fn start() {
    let errno = c::errno();
    let on_terminal = c::isatty(1) != 0;
    c::set_errno(errno);
    ON_TERMINAL.store(on_terminal, Relaxed);
    let mode = if on_terminal { c::LINE_BUFFERED } else { c::FULLY_BUFFERED };
    // SAFETY: only stdout ever touches the buffer.
    unsafe { c::setvbuf(c::stdout, (&raw mut BUFFER).cast(), mode, BUFFER_SIZE) };
    c::pthread_atfork(Some(nurl_flush_stdout), None, None);
}

/// Output diverted into memory. Nested captures share one text.
struct Captures {
    /// A zeroed `pthread_mutex_t`, which ThreadSanitizer can see.
    mutex: UnsafeCell<[u64; 8]>,
    /// Each capture's bytes follow the offset at which the capture around it starts.
    text: UnsafeCell<Text>,
    /// Where the innermost capture's bytes start, or 0 with none open.
    start: AtomicUsize,
}

// SAFETY: `text` is reached only under `mutex`.
unsafe impl Sync for Captures {}

static CAPTURES: Captures = Captures {
    mutex: UnsafeCell::new([0; 8]),
    text: UnsafeCell::new(Text::new()),
    start: AtomicUsize::new(0),
};

impl Captures {
    fn locked<R>(&self, work: impl FnOnce(&mut Text) -> R) -> R {
        // SAFETY: the mutex is valid, and makes this the only reference to the text.
        unsafe {
            c::pthread_mutex_lock(self.mutex.get().cast());
            let result = work(&mut *self.text.get());
            c::pthread_mutex_unlock(self.mutex.get().cast());
            result
        }
    }

    /// Takes the output if a capture is open.
    #[cold]
    fn take(&self, bytes: &[u8], newline: bool) -> bool {
        self.locked(|text| {
            let open = self.start.load(Relaxed) != 0;
            if open {
                text.push(bytes);
                text.push(if newline { b"\n" } else { b"" });
            }
            open
        })
    }
}

#[unsafe(no_mangle)]
extern "C" fn nurl_print_buf_start() {
    CAPTURES.locked(|text| {
        text.push(&CAPTURES.start.load(Relaxed).to_ne_bytes());
        CAPTURES.start.store(text.bytes().len(), Relaxed);
    });
}

#[unsafe(no_mangle)]
extern "C" fn nurl_print_buf_stop() -> *mut c_char {
    CAPTURES.locked(|text| {
        let (before, captured) = text.bytes().split_at(CAPTURES.start.load(Relaxed));
        let captured = heap::owned(captured);
        if let Some((outer, outer_start)) = before.split_last_chunk() {
            CAPTURES.start.store(usize::from_ne_bytes(*outer_start), Relaxed);
            text.truncate(outer.len());
        }
        captured
    })
}

#[unsafe(no_mangle)]
extern "C" fn nurl_print_buf_reset() {
    CAPTURES.locked(|text| {
        if CAPTURES.start.load(Relaxed) == 0 {
            *text = Text::new();
        }
    });
}

fn print(bytes: &[u8], newline: bool) {
    if CAPTURES.start.load(Relaxed) != 0 && CAPTURES.take(bytes, newline) {
        return;
    }
    // SAFETY: stdout is valid, and locked around the unlocked writes.
    let is_written = unsafe {
        c::flockfile(c::stdout);
        let is_written = c::fwrite_unlocked(bytes.as_ptr(), 1, bytes.len(), c::stdout)
            == bytes.len()
            && (!newline || c::putc_unlocked(b'\n'.into(), c::stdout) >= 0);
        c::funlockfile(c::stdout);
        is_written
    };
    if !is_written {
        lost_writes::note(STDOUT);
    }
    if ON_TERMINAL.load(Relaxed) {
        nurl_flush_stdout();
    }
}

/// Writes `prefix` and `bytes` to stderr in one piece, after everything printed so far.
pub fn print_error(prefix: &CStr, bytes: &[u8], newline: bool) {
    nurl_flush_stdout();
    let format = if newline { c"%s%.*s\n" } else { c"%s%.*s" };
    let length = c_int::try_from(bytes.len()).unwrap_or(c_int::MAX);
    // An empty slice may dangle, and the sanitizers check the pointer even for no bytes.
    let data = if bytes.is_empty() { c"".as_ptr() } else { bytes.as_ptr().cast() };
    // SAFETY: the arguments match the format, and the precision bounds the read.
    unsafe { c::fprintf(c::stderr, format.as_ptr(), prefix.as_ptr(), length, data) };
}

fn eprint(bytes: &[u8], newline: bool) {
    print_error(c"", bytes, newline);
}

macro_rules! printers {
    ($($text:ident, $int:ident => $write:ident, $newline:literal;)*) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $text(text: *const c_char) {
            // SAFETY: `text` is a NURL `s`.
            $write(unsafe { c::bytes_of(text) }, $newline);
        }

        #[unsafe(no_mangle)]
        extern "C" fn $int(number: i64) {
            $write(Digits::of_int(number).bytes(), $newline);
        }
    )*};
}

printers! {
    nurl_print, nurl_print_int => print, false;
    nurl_println, nurl_println_int => print, true;
    nurl_eprint, nurl_eprint_int => eprint, false;
    nurl_eprintln, nurl_eprintln_int => eprint, true;
}

#[unsafe(no_mangle)]
unsafe extern "C" fn nurl_print_bytes(data: *const u8, length: i64) {
    // SAFETY: the caller passes that many bytes.
    print(unsafe { c::range_of(data, length) }, false);
}

#[unsafe(no_mangle)]
pub extern "C" fn nurl_flush_stdout() {
    // SAFETY: stdout is valid.
    if unsafe { c::fflush(c::stdout) } != 0 {
        lost_writes::note(STDOUT);
    }
}

#[unsafe(no_mangle)]
extern "C" fn nurl_flush_stderr() {
    // SAFETY: stderr is valid.
    unsafe { c::fflush(c::stderr) };
}
