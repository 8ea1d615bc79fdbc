//! The heap, the streams and the rest of ordinary libc. The embedded build cannot use the `libc` crate.

use core::ffi::{CStr, c_char, c_int, c_void};

pub const EINTR: c_int = 4;
pub const EBADF: c_int = 9;
pub const EAGAIN: c_int = 11;
pub const EPIPE: c_int = 32;
pub const FULLY_BUFFERED: c_int = 0;
pub const LINE_BUFFERED: c_int = 1;

#[repr(C)]
pub struct File([u8; 0]);

#[repr(C)]
pub struct DirectoryEntry {
    inode: u64,
    offset: i64,
    record_length: u16,
    kind: u8,
    pub name: [c_char; 0],
}

unsafe extern "C" {
    pub safe static stdin: *mut File;
    pub safe static stdout: *mut File;
    pub safe static stderr: *mut File;

    pub safe fn malloc(size: usize) -> *mut c_void;
    pub fn realloc(block: *mut c_void, size: usize) -> *mut c_void;
    pub fn free(block: *mut c_void);

    pub fn fopen(path: *const c_char, mode: *const c_char) -> *mut File;
    pub fn fclose(file: *mut File) -> c_int;
    pub fn setvbuf(file: *mut File, buffer: *mut u8, mode: c_int, size: usize) -> c_int;
    pub fn flockfile(file: *mut File);
    pub fn funlockfile(file: *mut File);
    pub fn fwrite_unlocked(data: *const u8, size: usize, count: usize, file: *mut File) -> usize;
    pub fn putc_unlocked(byte: c_int, file: *mut File) -> c_int;
    pub fn fflush(file: *mut File) -> c_int;
    pub fn fprintf(file: *mut File, format: *const c_char, ...) -> c_int;
    pub fn fread(data: *mut u8, size: usize, count: usize, file: *mut File) -> usize;
    pub fn getline(line: *mut *mut u8, capacity: *mut usize, file: *mut File) -> isize;
    pub fn getc(file: *mut File) -> c_int;
    pub fn ungetc(byte: c_int, file: *mut File) -> c_int;
    pub fn feof(file: *mut File) -> c_int;
    pub fn ferror(file: *mut File) -> c_int;
    pub fn clearerr(file: *mut File);

    pub fn opendir(path: *const c_char) -> *mut c_void;
    pub fn readdir(directory: *mut c_void) -> *const DirectoryEntry;
    pub fn closedir(directory: *mut c_void) -> c_int;

    pub fn pthread_mutex_lock(mutex: *mut c_void) -> c_int;
    pub fn pthread_mutex_unlock(mutex: *mut c_void) -> c_int;
    pub safe fn pthread_atfork(
        before: Option<extern "C" fn()>,
        in_parent: Option<extern "C" fn()>,
        in_child: Option<extern "C" fn()>,
    ) -> c_int;

    pub safe fn signal(number: c_int, handler: extern "C" fn(c_int)) -> usize;
    pub safe fn shutdown(socket: c_int, how: c_int) -> c_int;
    pub safe fn isatty(descriptor: c_int) -> c_int;
    pub safe fn strerror(number: c_int) -> *const c_char;
    pub safe fn __errno_location() -> *mut c_int;
    pub safe fn on_exit(hook: extern "C" fn(c_int, usize), argument: usize) -> c_int;
    pub safe fn exit(status: c_int) -> !;
    pub safe fn abort() -> !;
}

/// The bytes of a NURL `s`. Null reads as empty.
///
/// # Safety
/// `text` is null or NUL-terminated, and stays unchanged for `'a`.
pub unsafe fn bytes_of<'a>(text: *const c_char) -> &'a [u8] {
    if text.is_null() {
        return &[];
    }
    // SAFETY: the caller's promise.
    unsafe { CStr::from_ptr(text) }.to_bytes()
}

/// The bytes of a NURL pointer and length. Null or a negative length reads as empty.
///
/// # Safety
/// `data` is null or points at `length` bytes that stay unchanged for `'a`.
pub unsafe fn range_of<'a>(data: *const u8, length: i64) -> &'a [u8] {
    if data.is_null() || length <= 0 {
        return &[];
    }
    // SAFETY: the caller's promise.
    unsafe { core::slice::from_raw_parts(data, length as usize) }
}

pub fn errno() -> c_int {
    // SAFETY: libc gives the address of this thread's errno.
    unsafe { *__errno_location() }
}

pub fn set_errno(number: c_int) {
    // SAFETY: libc gives the address of this thread's errno.
    unsafe { *__errno_location() = number }
}
