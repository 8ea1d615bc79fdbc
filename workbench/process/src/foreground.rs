//! Runs a program as if the user had started it themselves.
//!
//! Nothing watches it: it alone decides what Ctrl-C means, and what it leaves running lives on.

use std::ffi::OsString;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::Path;
use std::process::Command;
use std::sync::atomic::{AtomicI32, Ordering::SeqCst};
use std::{mem, ptr};

use libc::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, c_int};

use crate::{Exit, LaunchError, interrupt, obstacle, sys};

const PASSED_ON: [c_int; 6] = [SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2];

static PROGRAM: AtomicI32 = AtomicI32::new(0);
/// The last signal that came, and one that came before there was a program to give it to.
static RECEIVED: AtomicI32 = AtomicI32::new(0);
static UNDELIVERED: AtomicI32 = AtomicI32::new(0);

/// An interrupt that kills the program then ends us too.
pub fn run_in_foreground(program: &Path, args: &[OsString]) -> Result<Exit, LaunchError> {
    let earlier = PASSED_ON.map(take_over);
    interrupt::finish();
    let mut command = Command::new(program);
    // SAFETY: `prctl` is async-signal-safe.
    unsafe {
        command.args(args).pre_exec(|| {
            libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL);
            Ok(())
        })
    };
    let ended = command.spawn().and_then(|mut child| {
        PROGRAM.store(child.id() as libc::pid_t, SeqCst);
        deliver();
        child.wait()
    });
    PROGRAM.store(0, SeqCst);
    for (signal, action) in PASSED_ON.into_iter().zip(&earlier) {
        // SAFETY: the kernel gave this action.
        unsafe { libc::sigaction(signal, action, ptr::null_mut()) };
    }
    let ended = ended.map_err(|cause| LaunchError::Start {
        program: program.into(),
        cause: obstacle::explain(cause, program, None),
    })?;
    let Some(signal) = ended.signal() else { return Ok(Exit::Code(ended.code().unwrap_or(1))) };
    if signal == RECEIVED.load(SeqCst) && matches!(signal, SIGHUP | SIGINT | SIGTERM) {
        // A shell leaves its loop only if we die of the signal ourselves.
        // SAFETY: takes no pointers.
        unsafe { libc::raise(signal) };
        interrupt::finish();
    }
    Ok(Exit::Signal(signal))
}

/// Gives the earlier action. An ignored signal stays so, for the program to inherit.
fn take_over(signal: c_int) -> libc::sigaction {
    // SAFETY: all zeroes is a valid action, and the handler only uses atomics and `kill`.
    unsafe {
        let [mut earlier, mut ours]: [libc::sigaction; 2] = mem::zeroed();
        libc::sigaction(signal, ptr::null(), &mut earlier);
        if earlier.sa_sigaction != libc::SIG_IGN {
            ours.sa_sigaction = pass_on as *const () as usize;
            ours.sa_flags = libc::SA_SIGINFO | libc::SA_RESTART;
            libc::sigaction(signal, &ours, ptr::null_mut());
        }
        earlier
    }
}

extern "C" fn pass_on(signal: c_int, info: &libc::siginfo_t, _context: usize) {
    RECEIVED.store(signal, SeqCst);
    // The terminal sends a key's signal to the whole job, so a running program has it already.
    let is_from_key = info.si_code == libc::SI_KERNEL && signal != SIGHUP;
    if !is_from_key || PROGRAM.load(SeqCst) == 0 {
        UNDELIVERED.store(signal, SeqCst);
        deliver();
    }
}

fn deliver() {
    if let program @ 1.. = PROGRAM.load(SeqCst)
        && let signal @ 1.. = UNDELIVERED.swap(0, SeqCst)
    {
        sys::kill(program, signal);
    }
}
