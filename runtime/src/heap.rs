//! Text on libc's heap, and the counts of blocks that programs can ask for.

use core::ffi::c_char;
use core::sync::atomic::{AtomicBool, AtomicI64, Ordering::Relaxed};
use core::{ptr, slice};

use crate::{c, host, panic};

static COUNTING: AtomicBool = AtomicBool::new(false);
static OBTAINED: AtomicI64 = AtomicI64::new(0);
static RELEASED: AtomicI64 = AtomicI64::new(0);

/// Clears the stack below the caller. LeakSanitizer's own frames come to lie there, and it would take an address that a
/// finished function left in one of their gaps for a live pointer.
#[unsafe(no_mangle)]
extern "C" fn __nurl_wipe_stack() {
    core::hint::black_box(&mut [0u8; 32 << 10]);
}

/// Only a program that reads the counts pays for keeping them.
#[unsafe(no_mangle)]
extern "C" fn __nurl_start_counting() {
    COUNTING.store(true, Relaxed);
}

#[unsafe(no_mangle)]
pub extern "C" fn __nurl_count_obtained() {
    if COUNTING.load(Relaxed) {
        OBTAINED.fetch_add(1, Relaxed);
    }
}

#[unsafe(no_mangle)]
extern "C" fn __nurl_count_released() {
    RELEASED.fetch_add(1, Relaxed);
}

#[unsafe(no_mangle)]
extern "C" fn nurl_alloc_count() -> i64 {
    OBTAINED.load(Relaxed)
}

#[unsafe(no_mangle)]
extern "C" fn nurl_free_count() -> i64 {
    RELEASED.load(Relaxed)
}

/// Growing bytes that can be handed to a program as an owned `s`.
pub struct Text {
    data: *mut u8,
    length: usize,
    capacity: usize,
}

impl Text {
    pub const fn new() -> Self {
        Self { data: ptr::null_mut(), length: 0, capacity: 0 }
    }

    /// Makes room for `more` bytes and a NUL, and gives the address of that room.
    fn reserve(&mut self, more: usize) -> *mut u8 {
        let needed = self.length + more + 1;
        if needed > self.capacity {
            self.capacity = needed.max(self.capacity * 2);
            // SAFETY: `data` is null or this value's own block.
            self.data = unsafe { host::reallocate(self.data.cast(), self.capacity) }.cast();
            if self.data.is_null() {
                panic::__nurl_out_of_memory(self.capacity as i64);
            }
        }
        self.data.wrapping_add(self.length)
    }

    pub fn push(&mut self, bytes: &[u8]) {
        // SAFETY: `reserve` made room for the bytes.
        unsafe { self.reserve(bytes.len()).copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) };
        self.length += bytes.len();
    }

    /// Appends what `fill` reads into `room` bytes, and gives the count that it reported.
    pub fn push_with(&mut self, room: usize, fill: impl FnOnce(*mut u8) -> usize) -> usize {
        let count = fill(self.reserve(room));
        self.length += count;
        count
    }

    pub fn truncate(&mut self, length: usize) {
        self.length = self.length.min(length);
    }

    pub fn bytes(&self) -> &[u8] {
        if self.data.is_null() {
            return &[];
        }
        // SAFETY: the first `length` bytes of the block have been written.
        unsafe { slice::from_raw_parts(self.data, self.length) }
    }

    pub fn into_owned(mut self) -> *mut c_char {
        // SAFETY: `reserve` always leaves room for the NUL.
        unsafe { self.reserve(0).write(0) };
        __nurl_count_obtained();
        core::mem::ManuallyDrop::new(self).data.cast()
    }
}

impl Drop for Text {
    fn drop(&mut self) {
        // SAFETY: `data` is null or this value's own block.
        unsafe { c::free(self.data.cast()) }
    }
}

/// A copy of `bytes` that the program owns.
pub fn owned(bytes: &[u8]) -> *mut c_char {
    // SAFETY: null asks for a new block.
    let block = unsafe { host::reallocate(ptr::null_mut(), bytes.len() + 1) }.cast::<u8>();
    if block.is_null() {
        panic::__nurl_out_of_memory(bytes.len() as i64 + 1);
    }
    // SAFETY: the block holds the bytes and a NUL.
    unsafe {
        block.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len());
        block.add(bytes.len()).write(0);
    }
    __nurl_count_obtained();
    block.cast()
}

#[unsafe(no_mangle)]
unsafe extern "C" fn nurl_strdup(text: *const c_char) -> *mut c_char {
    // SAFETY: `text` is a NURL `s`.
    if text.is_null() { ptr::null_mut() } else { owned(unsafe { c::bytes_of(text) }) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn nurl_strdup_n(data: *const u8, length: i64) -> *mut c_char {
    // SAFETY: the caller passes that many bytes.
    owned(unsafe { c::range_of(data, length) })
}

/// Gives a block back unchanged. Its declaration makes the caller the owner of the text in it.
#[unsafe(no_mangle)]
extern "C" fn __nurl_own_text(block: *mut c_char) -> *mut c_char {
    block
}
