//! What is known of the memory that common C functions use, so that their accesses are checked like the program's own.

use std::ffi::{c_char, c_int, c_void};

use crate::memory::heap::{self, State};
use crate::memory::{self, Access, check_read};

/// Arguments are named by their position among the integers and addresses.
#[derive(Clone, Copy)]
pub enum Contract {
    Unknown,
    /// It is one of the replacements below, or touches no memory.
    Replaced,
    /// It reads the text in its first argument.
    ReadsText,
    /// An address, and the factors of a count of bytes.
    Reads(usize, &'static [usize]),
    Fills(usize, &'static [usize]),
}

impl Contract {
    pub fn of(name: &str) -> Self {
        match name {
            _ if replacement(name).is_some() => Self::Replaced,
            "nurl_print_int" | "nurl_println_int" | "nurl_str_int" => Self::Replaced,
            "nurl_print" | "nurl_println" | "nurl_eprint" | "nurl_eprintln" | "nurl_strdup"
            | "puts" | "fputs" | "printf" | "getenv" => Self::ReadsText,
            "nurl_print_bytes" | "nurl_strdup_n" => Self::Reads(0, &[1]),
            "write" | "pwrite" | "send" => Self::Reads(1, &[2]),
            "fwrite" => Self::Reads(0, &[1, 2]),
            "nurl_stdin_read" | "getrandom" | "snprintf" | "getcwd" => Self::Fills(0, &[1]),
            "read" | "pread" | "recv" | "readlink" => Self::Fills(1, &[2]),
            "fread" => Self::Fills(0, &[1, 2]),
            _ => Self::Unknown,
        }
    }

    /// Whether the function may do more with its arguments than has been checked.
    ///
    /// # Safety
    /// The arguments are what the function takes.
    pub unsafe fn check(self, args: &[u64]) -> bool {
        let count = |factors: &[usize]| {
            let factors = factors.iter().map(|&factor| (args[factor] as i64).max(0) as usize);
            factors.fold(1, usize::saturating_mul)
        };
        match self {
            Self::Unknown => {}
            Self::Replaced => return false,
            Self::ReadsText if args[0] == 0 => {}
            // SAFETY: the caller's promise.
            Self::ReadsText => drop(unsafe { strlen(args[0] as _) }),
            Self::Reads(data, factors) => check_read(args[data], count(factors)),
            Self::Fills(data, factors) => {
                let (address, size) = (args[data], count(factors));
                memory::check_bounds(Access { address, size, is_write: true });
            }
        }
        true
    }
}

pub fn replacement(name: &str) -> Option<*const ()> {
    macro_rules! by_name {
        ($($function:ident)*) => {
            match name {
                $(stringify!($function) => Some($function as *const ()),)*
                "memcpy" => Some(memmove as *const ()),
                _ => None,
            }
        };
    }
    by_name!(
        malloc calloc realloc free malloc_usable_size strdup memmove memset
        memcmp memchr memmem strlen strnlen strcmp strncmp strstr strcpy dlopen
    )
}

extern "C" fn malloc(size: usize) -> u64 {
    heap::allocate(size, State::Watched)
}

extern "C" fn calloc(count: usize, size: usize) -> u64 {
    heap::allocate(count.saturating_mul(size), State::Initialised)
}

// The safety of each function from here on is that of its namesake in C. All of the arena is mapped, so a search may
// run first and be checked as far as it got.

unsafe extern "C" fn realloc(address: u64, size: usize) -> u64 {
    if address == 0 {
        return malloc(size);
    }
    // SAFETY: as in C.
    unsafe { heap::reallocate(address, size, State::Watched) }
}

/// The runtime's text becomes the program's.
pub unsafe fn realloc_for_runtime(address: *mut c_void, size: usize) -> *mut c_void {
    if address.is_null() {
        return calloc(1, size) as _;
    }
    // SAFETY: as in C.
    unsafe { realloc_for_c(address as u64, size) as _ }
}

pub unsafe extern "C" fn realloc_for_c(address: u64, size: usize) -> u64 {
    // SAFETY: as in C.
    unsafe { heap::reallocate(address, size, State::Initialised) }
}

pub unsafe extern "C" fn free(address: u64) {
    // SAFETY: as in C.
    unsafe { heap::free(address) }
}

unsafe extern "C" fn dlopen(path: *const c_char, flags: c_int) -> *mut c_void {
    // SAFETY: as in C.
    let library = unsafe { libc::dlopen(path, flags) };
    super::redirect_frees();
    library
}

unsafe extern "C" fn malloc_usable_size(address: u64) -> usize {
    // SAFETY: as in C.
    heap::Block::around(address)
        .map_or_else(|| unsafe { libc::malloc_usable_size(address as _) }, heap::Block::size)
}

unsafe extern "C" fn strdup(text: *const c_char) -> u64 {
    // SAFETY: as in C.
    unsafe {
        let copy = malloc(strlen(text) + 1);
        if copy == 0 { 0 } else { strcpy(copy, text) }
    }
}

unsafe extern "C" fn strcpy(to: u64, from: *const c_char) -> u64 {
    // SAFETY: as in C.
    unsafe { memmove(to, from as u64, strlen(from) + 1) }
}

unsafe extern "C" fn memmove(to: u64, from: u64, size: usize) -> u64 {
    if size > 0 {
        // SAFETY: as in C.
        unsafe { memory::copy(to, from, size) };
    }
    to
}

unsafe extern "C" fn memset(to: *mut c_void, byte: c_int, size: usize) -> *mut c_void {
    memory::check_write(to as u64, size);
    // SAFETY: as in C.
    unsafe { libc::memset(to, byte, size) }
}

unsafe extern "C" fn memcmp(left: *const c_void, right: *const c_void, size: usize) -> c_int {
    [left, right].into_iter().for_each(|bytes| check_read(bytes as u64, size));
    // SAFETY: as in C.
    unsafe { libc::memcmp(left, right, size) }
}

/// Checks a search up to the end of what it found, or else all that it looked through.
fn check_search<T>(start: *const T, found: *mut T, length: usize, all: impl FnOnce() -> usize) {
    check_read(
        start as u64,
        if found.is_null() { all() } else { found.addr() - start.addr() + length },
    );
}

unsafe extern "C" fn memchr(bytes: *const c_void, byte: c_int, size: usize) -> *mut c_void {
    // SAFETY: as in C.
    let found = unsafe { libc::memchr(bytes, byte, size) };
    check_search(bytes, found, 1, || size);
    found
}

unsafe extern "C" fn memmem(
    bytes: *const c_void,
    size: usize,
    needle: *const c_void,
    length: usize,
) -> *mut c_void {
    check_read(needle as u64, length);
    // SAFETY: as in C.
    let found = unsafe { libc::memmem(bytes, size, needle, length) };
    check_search(bytes, found, length, || size);
    found
}

unsafe extern "C" fn strstr(text: *const c_char, needle: *const c_char) -> *mut c_char {
    // SAFETY: as in C.
    unsafe {
        let (length, found) = (strlen(needle), libc::strstr(text, needle));
        check_search(text, found, length, || libc::strlen(text) + 1);
        found
    }
}

unsafe extern "C" fn strlen(text: *const c_char) -> usize {
    // SAFETY: as in C.
    let length = unsafe { libc::strlen(text) };
    check_read(text as u64, length + 1);
    length
}

unsafe extern "C" fn strnlen(text: *const c_char, limit: usize) -> usize {
    // SAFETY: as in C.
    let length = unsafe { libc::strnlen(text, limit) };
    check_read(text as u64, limit.min(length + 1));
    length
}

unsafe extern "C" fn strcmp(left: *const u8, right: *const u8) -> c_int {
    // SAFETY: as in C.
    unsafe { strncmp(left, right, usize::MAX) }
}

unsafe extern "C" fn strncmp(left: *const u8, right: *const u8, limit: usize) -> c_int {
    // SAFETY: as in C.
    let pair = |at| unsafe { (left.add(at).read(), right.add(at).read()) };
    let last = (0..limit).find(|&at| matches!(pair(at), (a, b) if a != b || a == 0));
    for text in [left, right] {
        check_read(text as u64, last.map_or(limit, |last| last + 1));
    }
    last.map(pair).map_or(0, |(a, b)| c_int::from(a) - c_int::from(b))
}
