//! The system calls of tracing. A tracee can be killed at any moment, so any of them may fail.

use std::io;
use std::mem::MaybeUninit;

use libc::{c_int, c_uint, pid_t};
use nurl_wb_symbols::Registers;

fn request(request: c_uint, thread: pid_t, address: usize, data: usize) -> io::Result<()> {
    // SAFETY: the callers in this file pass what each request takes, and no request makes the
    // kernel write to more of our memory than they name.
    match unsafe { libc::ptrace(request, thread, address, data) } {
        -1 => Err(io::Error::last_os_error()),
        _ => Ok(()),
    }
}

pub fn seize(process: pid_t) -> io::Result<()> {
    let options = libc::PTRACE_O_TRACECLONE
        | libc::PTRACE_O_TRACEFORK
        | libc::PTRACE_O_TRACEVFORK
        | libc::PTRACE_O_TRACEEXEC;
    request(libc::PTRACE_SEIZE, process, 0, options as usize)
}

#[derive(Clone, Copy)]
pub enum Resume {
    /// Delivers this signal, unless it is 0.
    Continue(c_int),
    Step,
    /// Leaves it stopped until `SIGCONT`.
    Listen,
    Detach,
}

pub fn resume(thread: pid_t, how: Resume) {
    let (kind, signal) = match how {
        Resume::Continue(signal) => (libc::PTRACE_CONT, signal),
        Resume::Step => (libc::PTRACE_SINGLESTEP, 0),
        Resume::Listen => (libc::PTRACE_LISTEN, 0),
        Resume::Detach => (libc::PTRACE_DETACH, 0),
    };
    request(kind, thread, 0, signal as usize).ok();
}

/// The next thread that stopped or ended, with its status; `None` when no tracee is left.
pub fn wait() -> Option<(pid_t, c_int)> {
    loop {
        let mut status = 0;
        // SAFETY: the pointer is to a local.
        match unsafe { libc::waitpid(-1, &mut status, libc::__WALL | libc::__WNOTHREAD) } {
            -1 if io::Error::last_os_error().kind() == io::ErrorKind::Interrupted => {}
            -1 => return None,
            thread => return Some((thread, status)),
        }
    }
}

/// The `si_code` and `si_addr` of the signal that stopped a thread.
pub fn signal_details(thread: pid_t) -> io::Result<(c_int, usize)> {
    let mut info = MaybeUninit::<libc::siginfo_t>::zeroed();
    request(libc::PTRACE_GETSIGINFO, thread, 0, info.as_mut_ptr() as usize)?;
    // SAFETY: any bytes are a valid `siginfo_t`.
    Ok(unsafe { (info.assume_init().si_code, info.assume_init().si_addr() as usize) })
}

fn transfer_registers(
    kind: c_uint,
    thread: pid_t,
    registers: &mut libc::user_regs_struct,
) -> io::Result<()> {
    let size = size_of_val(registers);
    let mut buffer = libc::iovec { iov_base: std::ptr::from_mut(registers).cast(), iov_len: size };
    request(kind, thread, libc::NT_PRSTATUS as usize, &raw mut buffer as usize)?;
    // A 32-bit process has a shorter set.
    if buffer.iov_len == size { Ok(()) } else { Err(io::ErrorKind::Unsupported.into()) }
}

fn all_registers(thread: pid_t) -> io::Result<libc::user_regs_struct> {
    // SAFETY: the struct is all integers.
    let mut registers = unsafe { std::mem::zeroed() };
    transfer_registers(libc::PTRACE_GETREGSET, thread, &mut registers).map(|()| registers)
}

pub fn registers(thread: pid_t) -> io::Result<Registers> {
    let all = all_registers(thread)?;
    #[cfg(target_arch = "x86_64")]
    return Ok(Registers { pc: all.rip, sp: all.rsp, fp: all.rbp, lr: 0 });
    #[cfg(target_arch = "aarch64")]
    return Ok(Registers { pc: all.pc, sp: all.sp, fp: all.regs[29], lr: all.regs[30] });
}

pub fn set_pc(thread: pid_t, pc: u64) -> io::Result<()> {
    let all = all_registers(thread)?;
    #[cfg(target_arch = "x86_64")]
    let mut all = libc::user_regs_struct { rip: pc, ..all };
    #[cfg(target_arch = "aarch64")]
    let mut all = libc::user_regs_struct { pc, ..all };
    transfer_registers(libc::PTRACE_SETREGSET, thread, &mut all)
}

/// Writes eight bytes, even into code.
pub fn write_word(thread: pid_t, address: u64, word: u64) -> io::Result<()> {
    request(libc::PTRACE_POKETEXT, thread, address as usize, word as usize)
}

/// Reads as many of the bytes as the process itself could.
pub fn read(thread: pid_t, address: u64, length: usize) -> Vec<u8> {
    let mut bytes = vec![0u8; length];
    let ours = libc::iovec { iov_base: bytes.as_mut_ptr().cast(), iov_len: length };
    let theirs = libc::iovec { iov_base: address as *mut _, iov_len: length };
    // SAFETY: our side of the copy is the vector.
    let count = unsafe { libc::process_vm_readv(thread, &ours, 1, &theirs, 1, 0) };
    bytes.truncate(count.max(0) as usize);
    bytes
}

pub fn read_word(thread: pid_t, address: u64) -> Option<u64> {
    read(thread, address, 8).try_into().ok().map(u64::from_le_bytes)
}
