//! System calls and raw memory.
//!
//! These functions can reach any address, as the program itself can. They are sound only as this
//! module's parent uses them: on the ranges that `layout` sets aside, or on the program's memory,
//! to which Rust holds no reference.

use std::arch::asm;
use std::fs::File;
use std::io;
use std::ops::Range;
use std::os::fd::AsRawFd;
use std::sync::atomic::{AtomicU32, AtomicU64};

use libc::{
    MAP_ANONYMOUS, MAP_FIXED, MAP_NORESERVE, MAP_PRIVATE, MAP_SHARED, PROT_EXEC, PROT_READ,
    PROT_WRITE, c_int,
};

use super::layout::{PAGE, page_down};
use crate::exact::ledger::{Header, LogHead};

pub const READ_WRITE: c_int = PROT_READ | PROT_WRITE;

/// An error number, as a system call gives it to the program.
#[derive(Clone, Copy, Debug)]
pub struct Errno(pub c_int);

impl From<io::Error> for Errno {
    fn from(error: io::Error) -> Self {
        Errno(error.raw_os_error().unwrap_or(libc::EINVAL))
    }
}

/// Does not touch `errno`, which all threads share.
pub fn syscall<const N: usize>(number: i64, args: [u64; N]) -> i64 {
    let arg = |index: usize| args.get(index).copied().unwrap_or(0);
    let result;
    // SAFETY: see the module's comment; the instruction changes only the registers named here.
    unsafe {
        asm!("syscall", inlateout("rax") number => result, in("rdi") arg(0), in("rsi") arg(1), in("rdx") arg(2),
             in("r10") arg(3), in("r8") arg(4), in("r9") arg(5), lateout("rcx") _, lateout("r11") _, options(nostack));
    }
    result
}

pub fn address_of<T: ?Sized>(value: &T) -> u64 {
    (&raw const *value).expose_provenance() as u64
}

pub fn address_of_mut<T: ?Sized>(value: &mut T) -> u64 {
    (&raw mut *value).expose_provenance() as u64
}

fn checked(result: i64) -> io::Result<u64> {
    u64::try_from(result).map_err(|_| io::Error::from_raw_os_error(-result as i32))
}

fn mmap(
    range: Range<u64>,
    protection: c_int,
    flags: c_int,
    file: Option<(&File, u64)>,
) -> io::Result<u64> {
    let (fd, offset, flags) = file
        .map_or((-1, 0, flags | MAP_ANONYMOUS), |(file, offset)| (file.as_raw_fd(), offset, flags));
    let args =
        [range.start, range.end - range.start, protection as u64, flags as u64, fd as u64, offset];
    checked(syscall(libc::SYS_mmap, args))
}

/// Replaces whatever is at `range` with a private mapping.
pub fn map(range: Range<u64>, protection: c_int, file: Option<(&File, u64)>) -> io::Result<()> {
    mmap(range, protection, MAP_PRIVATE | MAP_FIXED | MAP_NORESERVE, file).map(drop)
}

pub fn map_shared(start: u64, bytes: u64, file: &File, offset: u64) -> io::Result<()> {
    mmap(
        start..start + bytes,
        READ_WRITE,
        MAP_SHARED | MAP_FIXED | MAP_NORESERVE,
        Some((file, offset)),
    )?;
    advise(start..start + bytes, libc::MADV_DONTDUMP);
    Ok(())
}

pub fn advise(range: Range<u64>, advice: c_int) {
    syscall(libc::SYS_madvise, [range.start, range.end - range.start, advice as u64]);
}

pub fn move_mapping(from: &Range<u64>, to: u64) -> bool {
    let bytes = from.end - from.start;
    syscall(
        libc::SYS_mremap,
        [from.start, bytes, bytes, (libc::MREMAP_MAYMOVE | libc::MREMAP_FIXED) as u64, to],
    ) >= 0
}

/// Memory that is valid with any contents, and may be written through a shared reference.
pub trait Shared {}
impl Shared for AtomicU32 {}
impl Shared for AtomicU64 {}
impl Shared for Header {}
impl Shared for LogHead {}

/// A part of a window, which stays mapped for as long as the process lives.
pub fn shared<T: Shared>(start: u64, bytes: u64) -> &'static [T] {
    // SAFETY: windows are page-aligned and never unmapped, and `T: Shared` allows any contents and writers.
    unsafe { std::slice::from_raw_parts(start as *const T, bytes as usize / size_of::<T>()) }
}

/// Like [`shared`], for a part that is asked for once and has one writer.
pub fn exclusive(start: u64, bytes: u64) -> &'static mut [u8] {
    // SAFETY: as in `shared`; invariant 1 keeps every other thread out.
    unsafe { std::slice::from_raw_parts_mut(start as *mut u8, bytes as usize) }
}

pub fn map_header(start: u64, ledger: &File) -> io::Result<&'static Header> {
    map_shared(start, PAGE, ledger, 0)?;
    Ok(&shared(start, PAGE)[0])
}

/// Bytes that the kernel's map shows to be readable.
pub fn code_bytes(range: Range<u64>, buffer: &mut [u8]) -> &[u8] {
    let length = buffer.len().min((range.end - range.start) as usize);
    // SAFETY: the range was readable when the lock was taken, and is unmapped only under the lock.
    unsafe { std::ptr::copy_nonoverlapping(range.start as *const u8, buffer.as_mut_ptr(), length) };
    &buffer[..length]
}

/// Writes a stack slot that translated code has just written.
pub fn write_probed(address: u64, value: u64) {
    // SAFETY: the same thread stored to this address a few instructions ago.
    unsafe { (address as *mut u64).write_unaligned(value) }
}

fn transfer(number: i64, ours: u64, theirs: u64, bytes: usize) -> Result<(), Errno> {
    let (local, remote) = ([ours, bytes as u64], [theirs, bytes as u64]);
    let thread = syscall(libc::SYS_gettid, []) as u64;
    match syscall(number, [thread, address_of(&local), 1, address_of(&remote), 1, 0]) {
        done if done == bytes as i64 => Ok(()),
        error if error < 0 && error != -i64::from(libc::EFAULT) => {
            super::refusal::stop("this sandbox forbids process_vm_readv and process_vm_writev")
        }
        _ => Err(Errno(libc::EFAULT)),
    }
}

/// Reads the program's memory through the kernel, so that a bad pointer is an error.
pub fn read(address: u64, buffer: &mut [u8]) -> Result<(), Errno> {
    transfer(libc::SYS_process_vm_readv, address_of_mut(buffer), address, buffer.len())
}

pub fn write(address: u64, bytes: &[u8]) -> Result<(), Errno> {
    transfer(libc::SYS_process_vm_writev, address_of(bytes), address, bytes.len())
}

pub fn read_words<const N: usize>(address: u64) -> Result<[u64; N], Errno> {
    let mut words = [0; N];
    transfer(libc::SYS_process_vm_readv, address_of_mut(&mut words), address, 8 * N).map(|()| words)
}

pub fn write_words(address: u64, words: &[u64]) -> Result<(), Errno> {
    transfer(libc::SYS_process_vm_writev, address_of(words), address, size_of_val(words))
}

/// A C string, without its terminator.
pub fn read_string(mut address: u64) -> Result<Vec<u8>, Errno> {
    let mut text = Vec::new();
    loop {
        let mut buffer = [0; 256];
        let chunk = &mut buffer[..(PAGE - (address - page_down(address))).min(256) as usize];
        read(address, chunk)?;
        let end = chunk.iter().position(|&byte| byte == 0);
        text.extend_from_slice(&chunk[..end.unwrap_or(chunk.len())]);
        if end.is_some() {
            return Ok(text);
        }
        address += chunk.len() as u64;
    }
}

/// Shows a whole file for the length of one call, which leaves the program's addresses as they were.
pub fn with_contents<T>(file: &File, read: impl FnOnce(&[u8]) -> T) -> io::Result<T> {
    let bytes = file.metadata()?.len();
    let start = mmap(0..bytes, PROT_READ, MAP_PRIVATE, Some((file, 0)))?;
    // SAFETY: just mapped; the file is running code, which nobody truncates without crashing it anyway.
    let result = read(unsafe { std::slice::from_raw_parts(start as *const u8, bytes as usize) });
    syscall(libc::SYS_munmap, [start, bytes]);
    Ok(result)
}

/// Sets the thread's signal mask, and returns the one before.
pub fn set_signal_mask(mask: u64) -> u64 {
    let mut before = 0;
    syscall(
        libc::SYS_rt_sigprocmask,
        [libc::SIG_SETMASK as u64, address_of(&mask), address_of_mut(&mut before), 8],
    );
    before
}

/// The soft and the hard one.
pub fn limits(resource: u32) -> [u64; 2] {
    let mut limits = [0; 2];
    syscall(libc::SYS_getrlimit, [resource.into(), address_of_mut(&mut limits)]);
    limits
}

pub fn stack_limit() -> u64 {
    limits(libc::RLIMIT_STACK)[0]
}

pub fn set_stack_limit(soft: u64) {
    syscall(
        libc::SYS_setrlimit,
        [libc::RLIMIT_STACK.into(), address_of(&[soft, limits(libc::RLIMIT_STACK)[1]])],
    );
}

pub fn set_thread_name(name: &[u8]) {
    syscall(
        libc::SYS_prctl,
        [libc::PR_SET_NAME as u64, address_of([name, b"\0"].concat().as_slice())],
    );
}

/// Keeps our allocator on its `brk` heap, away from the addresses that the program's mappings get.
pub fn keep_heap_contiguous() {
    for (parameter, value) in
        [(libc::M_MMAP_MAX, 0), (libc::M_TOP_PAD, 4 << 20), (libc::M_TRIM_THRESHOLD, c_int::MAX)]
    {
        // SAFETY: `mallopt` only sets parameters.
        unsafe { libc::mallopt(parameter, value) };
    }
}

pub fn can_write_fs() -> bool {
    const HWCAP2_FSGSBASE: u64 = 2;
    // SAFETY: `getauxval` only reads the auxiliary vector.
    unsafe { libc::getauxval(libc::AT_HWCAP2) & HWCAP2_FSGSBASE != 0 }
}

pub fn can_generate_code() -> bool {
    mmap(0..PAGE, READ_WRITE | PROT_EXEC, MAP_PRIVATE, None)
        .is_ok_and(|page| syscall(libc::SYS_munmap, [page, PAGE]) == 0)
}
