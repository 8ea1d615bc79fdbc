//! System calls, the loader and the unwinder, on 64-bit Linux: what still works when the heap or stdio is broken.

use core::ffi::{CStr, c_char, c_int, c_void};

pub const PROT_NONE: c_int = 0;
pub const PROT_READ: c_int = 1;
pub const PROT_READ_WRITE: c_int = 3;
pub const MAP_SHARED: c_int = 1;
pub const MAP_PRIVATE: c_int = 2;
pub const MAP_FIXED: c_int = 0x10;
/// `MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE`
pub const MAP_ZEROES: c_int = 0x4022;
pub const SEEK_END: c_int = 2;

#[repr(C)]
#[derive(Default)]
pub struct SignalAction {
    pub handler: usize,
    pub mask: [u64; 16],
    pub flags: c_int,
    pub restorer: usize,
}

#[repr(C)]
#[derive(Default)]
pub struct SignalStack {
    pub start: usize,
    pub flags: c_int,
    pub size: usize,
}

/// The start of `siginfo_t`.
#[repr(C)]
pub struct SignalInfo {
    pub number: c_int,
    pub errno: c_int,
    pub code: c_int,
    pub address: usize,
}

/// The start of `dl_phdr_info`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct LoadedObject {
    pub bias: usize,
    pub name: *const c_char,
    pub segments: *const Segment,
    pub segment_count: u16,
}

/// `Elf64_Phdr`
#[repr(C)]
pub struct Segment {
    pub kind: u32,
    pub flags: u32,
    pub file_offset: usize,
    pub address: usize,
    pub physical_address: usize,
    pub file_size: usize,
    pub size: usize,
    pub alignment: usize,
}

/// `Elf64_Sym`
#[repr(C)]
pub struct Symbol {
    pub name: u32,
    pub info: u8,
    pub other: u8,
    pub section: u16,
    pub address: usize,
    pub size: usize,
}

pub type Visit<T> = unsafe extern "C" fn(*mut T, usize, *mut c_void) -> c_int;

unsafe extern "C" {
    pub safe fn sigaction(
        signal: c_int,
        new: &SignalAction,
        old: Option<&mut SignalAction>,
    ) -> c_int;
    pub fn sigaltstack(new: Option<&SignalStack>, old: Option<&mut SignalStack>) -> c_int;
    pub safe fn raise(signal: c_int) -> c_int;
    pub safe fn getpid() -> c_int;
    pub safe fn gettid() -> c_int;
    pub safe fn getpagesize() -> c_int;
    pub safe fn usleep(microseconds: u32) -> c_int;
    pub safe fn atexit(hook: extern "C" fn()) -> c_int;
    pub fn prctl(option: c_int, ...) -> c_int;
    pub safe fn pthread_key_create(key: &mut u32, destroy: unsafe extern "C" fn(usize)) -> c_int;
    pub safe fn pthread_setspecific(key: u32, value: usize) -> c_int;

    fn getenv(name: *const c_char) -> *const c_char;
    pub fn open(path: *const c_char, flags: c_int, ...) -> c_int;
    pub fn close(file: c_int) -> c_int;
    pub fn read(file: c_int, into: *mut u8, size: usize) -> isize;
    pub fn write(file: c_int, from: *const u8, size: usize) -> isize;
    pub fn pread(file: c_int, into: *mut u8, size: usize, offset: i64) -> isize;
    pub fn pwrite(file: c_int, from: *const u8, size: usize, offset: i64) -> isize;
    pub safe fn flock(file: c_int, operation: c_int) -> c_int;
    pub safe fn ftruncate(file: c_int, length: i64) -> c_int;
    pub fn mkdir(path: *const c_char, mode: u32) -> c_int;
    pub safe fn lseek(file: c_int, offset: i64, whence: c_int) -> i64;
    pub fn access(path: *const c_char, mode: c_int) -> c_int;
    pub fn readlink(path: *const c_char, into: *mut u8, size: usize) -> isize;

    pub fn mmap(
        at: usize,
        size: usize,
        protect: c_int,
        flags: c_int,
        file: c_int,
        offset: i64,
    ) -> isize;
    pub fn munmap(start: usize, size: usize) -> c_int;
    pub fn mprotect(start: usize, size: usize, protect: c_int) -> c_int;

    pub fn dlsym(scope: isize, name: *const c_char) -> usize;
    pub fn dl_iterate_phdr(visit: Visit<LoadedObject>, state: *mut c_void) -> c_int;

    pub fn _Unwind_Backtrace(
        visit: unsafe extern "C" fn(*mut c_void, *mut c_void) -> c_int,
        state: *mut c_void,
    ) -> c_int;
    pub fn _Unwind_GetIPInfo(frame: *mut c_void, interrupted: &mut c_int) -> usize;
}

/// Empty where the variable is not set.
pub fn variable(name: &CStr) -> &'static [u8] {
    // SAFETY: `getenv` gives null or a C string, which glibc never frees.
    unsafe { crate::c::bytes_of(getenv(name.as_ptr())) }
}

/// Negative on failure, which every call that takes the result then refuses.
pub fn open_to_read(path: &CStr) -> c_int {
    // SAFETY: the path is a C string.
    unsafe { open(path.as_ptr(), 0) }
}

/// Fresh zeroes that owe nothing to the heap, which may be what is broken.
pub fn map_zeroes(size: usize) -> Option<usize> {
    // SAFETY: the kernel picks an unused address.
    usize::try_from(unsafe { mmap(0, size, PROT_READ_WRITE, MAP_ZEROES, -1, 0) }).ok()
}

pub fn is_readable(address: usize) -> bool {
    const EFAULT: c_int = 14;
    // SAFETY: the kernel checks the pointer, and says so where it cannot read through it.
    unsafe { access(address as *const c_char, 0) == 0 || crate::c::errno() != EFAULT }
}
