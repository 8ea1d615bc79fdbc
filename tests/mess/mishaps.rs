//! What can befall a command while it runs.

use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{io, thread};

use crate::support::Ran;

pub trait Mishaps {
    /// No file grows past `bytes`: the write fails with "File too large".
    fn on_full_disk(&mut self, bytes: u64) -> Ran;

    /// Nobody reads standard output, as after `| head`.
    fn with_closed_pipe(&mut self) -> Ran;

    /// Ctrl-C reaches the whole process group as soon as `ready`, unless the command ends first.
    /// The status is `None` if it died of that.
    fn interrupted_when(&mut self, ready: impl FnMut() -> bool) -> Ran;

    fn interrupted_after(&mut self, delay: Duration) -> Ran {
        let start = Instant::now();
        self.interrupted_when(|| start.elapsed() >= delay)
    }
}

impl Mishaps for Command {
    fn on_full_disk(&mut self, bytes: u64) -> Ran {
        let limit = libc::rlimit { rlim_cur: bytes, rlim_max: bytes };
        // SAFETY: both calls are async-signal-safe, and `limit` outlives them.
        Ran::of(unsafe {
            self.pre_exec(move || {
                libc::signal(libc::SIGXFSZ, libc::SIG_IGN);
                libc::setrlimit(libc::RLIMIT_FSIZE, &limit);
                Ok(())
            })
        })
    }

    fn with_closed_pipe(&mut self) -> Ran {
        let (_, writer) = io::pipe().unwrap();
        Ran::of(self.stdout(writer))
    }

    fn interrupted_when(&mut self, mut ready: impl FnMut() -> bool) -> Ran {
        // A suite that runs in the background inherits an ignored SIGINT.
        // SAFETY: `signal` is async-signal-safe.
        unsafe {
            self.pre_exec(|| {
                libc::signal(libc::SIGINT, libc::SIG_DFL);
                Ok(())
            })
        };
        let child = self.process_group(0).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
        let child = child.unwrap_or_else(|error| panic!("{self:?}: {error}"));
        let group = child.id() as libc::pid_t;
        let output = thread::spawn(|| child.wait_with_output().unwrap());
        while !output.is_finished() && !ready() {
            thread::sleep(Duration::from_millis(1));
        }
        if !output.is_finished() {
            // SAFETY: `kill` touches no memory.
            unsafe { libc::kill(-group, libc::SIGINT) };
        }
        let output = output.join().unwrap();
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Ran {
            status: output.status.code(),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        }
    }
}
