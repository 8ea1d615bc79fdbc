//! Ctrl-C, SIGTERM and SIGHUP: end every program, remove temporary files, die of the same signal.

use std::io::{self, PipeReader, PipeWriter};
use std::os::fd::{AsRawFd, RawFd};
use std::path::PathBuf;
use std::sync::atomic::{AtomicI32, AtomicU32, AtomicUsize, Ordering::SeqCst};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use crate::{removal, sys};

/// The process that installed the handlers. Its forks have them too, until they `exec`.
static OWNER: AtomicU32 = AtomicU32::new(0);
static SIGNAL: AtomicI32 = AtomicI32::new(0);
/// Becomes readable on an interrupt, and stays so. Every supervisor watches it.
static ALARM: OnceLock<(PipeReader, PipeWriter)> = OnceLock::new();
static PROGRAMS: AtomicUsize = AtomicUsize::new(0);
static TEMPORARY: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());
static RESTORE: OnceLock<fn()> = OnceLock::new();

/// Installs the handlers. Call it once, at the start of `main`.
pub fn install() -> io::Result<()> {
    OWNER.store(std::process::id(), SeqCst);
    let pipe = io::pipe()?;
    let alarm = ALARM.get_or_init(|| pipe).0.as_raw_fd();
    thread::Builder::new().spawn(move || {
        sys::readable([alarm], None);
        die();
    })?;
    for signal in [libc::SIGINT, libc::SIGTERM, libc::SIGHUP] {
        // SAFETY: the handler only uses atomics, `getpid` and `write`, which are async-signal-safe.
        unsafe {
            // Under `nohup`, or in the background, an ignored signal has to stay ignored.
            if libc::signal(signal, on_signal as *const () as libc::sighandler_t) == libc::SIG_IGN {
                libc::signal(signal, libc::SIG_IGN);
            }
        }
    }
    Ok(())
}

extern "C" fn on_signal(signal: libc::c_int) {
    if std::process::id() == OWNER.load(SeqCst)
        && let (0, Some((_, alarm))) = (SIGNAL.swap(signal, SeqCst), ALARM.get())
    {
        // SAFETY: the pipe is never closed, and the byte outlives the call.
        unsafe { libc::write(alarm.as_raw_fd(), [1u8].as_ptr().cast(), 1) };
    }
}

/// Makes an interrupt call `restore` first, to give the terminal back. Two threads may call it at once.
pub fn restore_terminal_with(restore: fn()) {
    RESTORE.get_or_init(|| restore);
}

/// Stops our process group as Ctrl-Z does, and returns when it is continued.
pub fn suspend() {
    sys::kill(0, libc::SIGTSTP);
}

pub fn requested() -> bool {
    SIGNAL.load(SeqCst) != 0
}

/// After an interrupt, cleans up and does not return. Call it before `main` reports or exits.
pub fn finish() {
    if requested() {
        die();
    }
}

/// An interrupt takes effect before `step` or after it, never in between. `step` must be short, and neither make nor
/// drop a [`RemovedOnInterrupt`].
pub fn held_off<T>(step: impl FnOnce() -> T) -> T {
    finish();
    let _keeps_die_waiting = temporary();
    step()
}

pub(crate) fn die() -> ! {
    let signal = SIGNAL.load(SeqCst);
    if let Some(restore) = RESTORE.get() {
        restore();
    }
    let give_up = Instant::now() + Duration::from_secs(3);
    while PROGRAMS.load(SeqCst) > 0 && Instant::now() < give_up {
        thread::sleep(Duration::from_millis(2));
    }
    let temporary = temporary();
    temporary.iter().for_each(|path| removal::remove(path));
    sys::restore_default_action(signal);
    sys::kill(std::process::id() as libc::pid_t, signal);
    // The first process of a container is immune to signals that it does not handle.
    std::process::exit(128 + signal);
}

/// While this lives, an interrupt removes the file or folder.
#[derive(Debug)]
pub struct RemovedOnInterrupt(PathBuf);

impl RemovedOnInterrupt {
    pub fn new(path: impl Into<PathBuf>) -> Self {
        let path = path.into();
        temporary().push(path.clone());
        RemovedOnInterrupt(path)
    }
}

impl Drop for RemovedOnInterrupt {
    fn drop(&mut self) {
        temporary().retain(|path| *path != self.0);
    }
}

fn temporary() -> MutexGuard<'static, Vec<PathBuf>> {
    TEMPORARY.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(crate) fn alarm_fd() -> Option<RawFd> {
    ALARM.get().map(|(reader, _)| reader.as_raw_fd())
}

/// While this lives, an interrupt waits for a program to end.
#[derive(Debug)]
pub(crate) struct Awaited(());

impl Awaited {
    /// Take it before the program starts. After an interrupt it does not return.
    pub(crate) fn begin() -> Self {
        PROGRAMS.fetch_add(1, SeqCst);
        let awaited = Awaited(());
        if requested() {
            drop(awaited);
            die();
        }
        awaited
    }
}

impl Drop for Awaited {
    fn drop(&mut self) {
        PROGRAMS.fetch_sub(1, SeqCst);
    }
}
