//! Safe forms of the system calls that the standard library lacks.

use std::fs::File;
use std::io;
use std::mem::zeroed;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd, RawFd};
use std::time::Instant;

use libc::{c_int, pid_t};

fn checked(result: c_int) -> io::Result<c_int> {
    if result < 0 { Err(io::Error::last_os_error()) } else { Ok(result) }
}

/// A negative `pid` names a process group. A process that is already gone is not an error.
pub fn kill(pid: pid_t, signal: c_int) {
    // SAFETY: takes no pointers.
    unsafe { libc::kill(pid, signal) };
}

pub fn set_close_on_exec(fd: RawFd, close: bool) -> io::Result<()> {
    let flags = if close { libc::FD_CLOEXEC } else { 0 };
    // SAFETY: takes no pointers, and a closed descriptor gives an error.
    checked(unsafe { libc::fcntl(fd, libc::F_SETFD, flags) }).map(drop)
}

/// Waits until one of `fds` can be read or is closed, and says which. None is, at the deadline.
pub fn readable<const N: usize>(fds: [RawFd; N], deadline: Option<Instant>) -> [bool; N] {
    let mut polled = fds.map(|fd| libc::pollfd { fd, events: libc::POLLIN, revents: 0 });
    loop {
        let left = deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()));
        let left = left.map(|left| libc::timespec {
            tv_sec: left.as_secs() as _,
            tv_nsec: left.subsec_nanos().into(),
        });
        let timeout = left.as_ref().map_or(std::ptr::null(), std::ptr::from_ref);
        // SAFETY: `polled` holds N entries, and `timeout` is null or points into `left`.
        let result = unsafe { libc::ppoll(polled.as_mut_ptr(), N as _, timeout, std::ptr::null()) };
        if !checked(result).is_err_and(|error| error.kind() == io::ErrorKind::Interrupted) {
            return polled.map(|entry| entry.revents != 0);
        }
    }
}

fn signal_set(signals: &[c_int]) -> libc::sigset_t {
    // SAFETY: all zeroes is the empty set, and `sigaddset` writes only to it.
    unsafe {
        let mut set = zeroed();
        for &signal in signals {
            libc::sigaddset(&mut set, signal);
        }
        set
    }
}

/// Blocks exactly these signals.
pub fn block_signals(signals: &[c_int]) {
    // SAFETY: the set outlives the call, and the old mask is not asked for.
    unsafe { libc::sigprocmask(libc::SIG_SETMASK, &signal_set(signals), std::ptr::null_mut()) };
}

/// A descriptor that can be read when one of these blocked signals is pending.
pub fn signal_fd(signals: &[c_int]) -> io::Result<OwnedFd> {
    // SAFETY: the set outlives the call.
    let fd = checked(unsafe { libc::signalfd(-1, &signal_set(signals), libc::SFD_CLOEXEC) })?;
    // SAFETY: the descriptor is new, so nothing else owns it.
    Ok(unsafe { OwnedFd::from_raw_fd(fd) })
}

pub fn restore_default_action(signal: c_int) {
    // SAFETY: the default action runs none of our code.
    unsafe { libc::signal(signal, libc::SIG_DFL) };
}

/// Makes orphaned descendants our children instead of init's.
pub fn adopt_orphans() -> io::Result<()> {
    // SAFETY: takes no pointers.
    checked(unsafe { libc::prctl(libc::PR_SET_CHILD_SUBREAPER, 1) }).map(drop)
}

pub fn start_session() -> io::Result<()> {
    // SAFETY: takes no pointers.
    checked(unsafe { libc::setsid() }).map(drop)
}

pub fn disable_address_randomization() -> io::Result<()> {
    const QUERY: libc::c_ulong = 0xffff_ffff;
    // SAFETY: takes no pointers.
    checked(unsafe { libc::personality((libc::personality(QUERY) | libc::ADDR_NO_RANDOMIZE) as _) })
        .map(drop)
}

/// Collects one ended child with its wait status. An error means that no child is left.
pub fn reap() -> io::Result<Option<(pid_t, c_int)>> {
    let mut status = 0;
    // SAFETY: `status` outlives the call.
    let pid = checked(unsafe { libc::waitpid(-1, &mut status, libc::WNOHANG | libc::__WALL) })?;
    Ok((pid > 0).then_some((pid, status)))
}

/// 0 where they cannot be read.
pub fn mount_flags(file: &File) -> libc::c_ulong {
    // SAFETY: all zeroes is a valid `statvfs`, and the call writes only to it.
    unsafe {
        let mut info: libc::statvfs = zeroed();
        libc::fstatvfs(file.as_raw_fd(), &mut info);
        info.f_flag
    }
}

pub fn children_usage() -> libc::rusage {
    // SAFETY: all zeroes is a valid `rusage`, and the call writes only to it.
    unsafe {
        let mut usage = zeroed();
        libc::getrusage(libc::RUSAGE_CHILDREN, &mut usage);
        usage
    }
}
