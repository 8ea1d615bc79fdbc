//! Linux system calls on x86-64.

use core::arch::asm;
use core::ffi::CStr;

pub const PAGE: usize = 4096;
pub const PATH_MAX: usize = 4096;

pub mod number {
    pub const READ: usize = 0;
    pub const OPEN: usize = 2;
    pub const CLOSE: usize = 3;
    pub const MMAP: usize = 9;
    pub const MUNMAP: usize = 11;
    pub const BRK: usize = 12;
    pub const RT_SIGACTION: usize = 13;
    pub const PREAD: usize = 17;
    pub const WRITEV: usize = 20;
    pub const MREMAP: usize = 25;
    pub const MADVISE: usize = 28;
    pub const NANOSLEEP: usize = 35;
    pub const GETPID: usize = 39;
    pub const FTRUNCATE: usize = 77;
    pub const GETCWD: usize = 79;
    pub const READLINK: usize = 89;
    pub const GETRLIMIT: usize = 97;
    pub const GETTID: usize = 186;
    pub const GETDENTS: usize = 217;
    pub const EXIT_GROUP: usize = 231;
    pub const TGKILL: usize = 234;
}

pub const EINVAL: usize = 22;
pub const MADV_DONTFORK: usize = 10;
pub const MADV_WIPEONFORK: usize = 18;
pub const MADV_POPULATE_WRITE: usize = 23;

/// x86 can read such pages all the same. It marks our memory in `/proc/self/maps`, where the leak
/// scan takes only `rw` mappings as the program's.
const WRITE_ONLY: usize = 2;

/// The result, or the error number.
///
/// # Safety
/// The call must be sound with these arguments.
pub unsafe fn call<const N: usize>(number: usize, given: [usize; N]) -> Result<usize, usize> {
    let arg = |index: usize| given.get(index).copied().unwrap_or(0);
    let result: isize;
    // SAFETY: the kernel's calling convention; the caller vouches for the call.
    unsafe {
        asm!("syscall", inlateout("rax") number => result,
            in("rdi") arg(0), in("rsi") arg(1), in("rdx") arg(2),
            in("r10") arg(3), in("r8") arg(4), in("r9") arg(5),
            lateout("rcx") _, lateout("r11") _, options(nostack));
    }
    if (-4095..0).contains(&result) { Err(result.unsigned_abs()) } else { Ok(result as usize) }
}

/// A call whose arguments are plain numbers, and which changes no memory. 0 if it fails.
pub fn ask<const N: usize>(number: usize, args: [usize; N]) -> usize {
    // SAFETY: as the description requires of every use.
    unsafe { call(number, args) }.unwrap_or(0)
}

pub fn pid() -> usize {
    ask(number::GETPID, [])
}

pub fn exit(status: i32) -> ! {
    loop {
        ask(number::EXIT_GROUP, [status as usize]);
    }
}

pub fn sleep_micros(micros: usize) {
    let time = [micros / 1_000_000, micros % 1_000_000 * 1000];
    // SAFETY: `time` is a `timespec`.
    let _ = unsafe { call(number::NANOSLEEP, [time.as_ptr() as usize]) };
}

/// The address of this thread's descriptor, which is also its `pthread_t`.
pub fn thread() -> usize {
    let descriptor;
    // SAFETY: the ABI keeps the thread pointer at offset 0 of the `fs` segment.
    unsafe { asm!("mov {}, fs:0", out(reg) descriptor, options(nostack, readonly, pure)) };
    descriptor
}

/// # Safety
/// The eight bytes at `address` must be mapped.
pub unsafe fn word_at(address: usize) -> usize {
    // SAFETY: the caller's promise. Volatile, since the memory is the program's and not ours.
    unsafe { (address as *const usize).read_volatile() }
}

/// Zeroed pages that cost nothing until they are touched.
pub fn map_private(bytes: usize) -> Option<usize> {
    const PRIVATE_ANONYMOUS_NORESERVE: usize = 0x4022;
    // SAFETY: a new mapping at an address of the kernel's choice.
    unsafe { call(number::MMAP, [0, bytes, WRITE_ONLY, PRIVATE_ANONYMOUS_NORESERVE, !0]) }.ok()
}

/// # Safety
/// The range must be one of our mappings, with no reference into it, since it may move.
pub unsafe fn remap(address: usize, old_bytes: usize, new_bytes: usize) -> Option<usize> {
    const MAY_MOVE: usize = 1;
    // SAFETY: the caller's promise.
    unsafe { call(number::MREMAP, [address, old_bytes, new_bytes, MAY_MOVE]) }.ok()
}

/// `advice` is one of the `MADV_` constants above, none of which changes this process's memory.
pub fn advise(address: usize, bytes: usize, advice: usize) -> Result<(), usize> {
    // SAFETY: see above.
    unsafe { call(number::MADVISE, [address, bytes, advice]) }.map(drop)
}

/// Writes the parts in one call, so that concurrent appends do not mix.
pub fn write_all<const N: usize>(fd: usize, parts: &[&[u8]; N]) {
    let vectors = parts.map(|part| [part.as_ptr() as usize, part.len()]);
    // SAFETY: `vectors` is an array of `iovec`s over live slices.
    let _ = unsafe { call(number::WRITEV, [fd, vectors.as_ptr() as usize, N]) };
}

pub fn current_folder(buffer: &mut [u8]) -> &[u8] {
    // SAFETY: the kernel writes within `buffer`.
    let with_nul = unsafe { call(number::GETCWD, [buffer.as_mut_ptr() as usize, buffer.len()]) };
    &buffer[..with_nul.unwrap_or(0).saturating_sub(1)]
}

pub fn read_link<'a>(path: &CStr, buffer: &'a mut [u8]) -> &'a [u8] {
    let args = [path.as_ptr() as usize, buffer.as_mut_ptr() as usize, buffer.len()];
    // SAFETY: the kernel writes within `buffer`.
    &buffer[..unsafe { call(number::READLINK, args) }.unwrap_or(0)]
}

/// Copies the parts into `buffer` as one C string.
pub fn join<'a>(buffer: &'a mut [u8], parts: &[&[u8]]) -> Option<&'a CStr> {
    let mut len = 0;
    for part in parts {
        buffer.get_mut(len..len + part.len())?.copy_from_slice(part);
        len += part.len();
    }
    *buffer.get_mut(len)? = 0;
    CStr::from_bytes_with_nul(&buffer[..=len]).ok()
}

pub fn parse_number(digits: &[u8], radix: u32) -> Option<usize> {
    usize::from_str_radix(str::from_utf8(digits).ok()?, radix).ok()
}

pub struct File(pub usize);

impl File {
    pub const READ: usize = 0;
    pub const CREATE_NEW: usize = 0o302;
    pub const APPEND: usize = 0o2101;

    pub fn open(path: &CStr, how: usize) -> Option<File> {
        const CLOSE_ON_EXEC: usize = 0o2000000;
        // SAFETY: `path` is a C string.
        unsafe { call(number::OPEN, [path.as_ptr() as usize, how | CLOSE_ON_EXEC, 0o600]) }
            .ok()
            .map(File)
    }

    /// `READ`, `PREAD` or `GETDENTS`; returns the count of bytes, 0 at the end.
    pub fn fill(&self, number: usize, buffer: &mut [u8], offset: usize) -> Option<usize> {
        // SAFETY: each of these calls writes within `buffer`.
        unsafe { call(number, [self.0, buffer.as_mut_ptr() as usize, buffer.len(), offset]) }.ok()
    }

    /// Calls `each` with every line. One longer than 256 bytes is cut there.
    pub fn for_lines(&self, mut each: impl FnMut(&[u8])) -> Option<()> {
        let (mut chunk, mut line, mut len) = ([0; 1024], [0; 256], 0);
        loop {
            let count = self.fill(number::READ, &mut chunk, 0)?;
            if count == 0 {
                return Some(());
            }
            for &byte in &chunk[..count] {
                if byte == b'\n' {
                    each(&line[..core::mem::take(&mut len)]);
                } else if len < line.len() {
                    line[len] = byte;
                    len += 1;
                }
            }
        }
    }

    pub fn map_shared(&self, bytes: usize) -> Option<usize> {
        const SHARED: usize = 1;
        // SAFETY: a new mapping at an address of the kernel's choice.
        unsafe { call(number::MMAP, [0, bytes, WRITE_ONLY, SHARED, self.0]) }.ok()
    }
}

impl Drop for File {
    fn drop(&mut self) {
        ask(number::CLOSE, [self.0]);
    }
}
