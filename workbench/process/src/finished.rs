//! How a program ended, and what it used.

use std::fmt;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::Captured;

#[derive(Clone, Debug)]
pub struct Finished {
    pub pid: u32,
    pub exit: Exit,
    pub usage: Usage,
    /// The processes that outlived the program, and that we ended.
    pub leftovers: Vec<u32>,
    /// Empty unless the launch captured it.
    pub stdout: Captured,
    pub stderr: Captured,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Exit {
    Code(i32),
    Signal(i32),
    /// Killed at this time limit.
    TimedOut(Duration),
    /// Killed by [`Running::stop`](crate::Running::stop).
    Stopped,
}

/// What the program and all its descendants used.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Usage {
    pub wall: Duration,
    pub user: Duration,
    pub system: Duration,
    /// Of the largest single process, not the sum.
    pub peak_rss_bytes: u64,
}

impl Exit {
    pub fn success(self) -> bool {
        self == Exit::Code(0)
    }
}

/// Completes "the program ...".
impl fmt::Display for Exit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Exit::Code(code) => write!(f, "exited with status {code}"),
            Exit::Signal(signal) => write!(f, "was killed by {}", signal_name(signal)),
            Exit::TimedOut(limit) => {
                write!(f, "ran past its time limit of {} s", limit.as_secs_f64())
            }
            Exit::Stopped => f.write_str("was stopped"),
        }
    }
}

/// `SIGSEGV` for 11.
pub fn signal_name(signal: i32) -> String {
    macro_rules! named {
        ($($name:ident)*) => {
            match signal {
                $(libc::$name => stringify!($name).to_owned(),)*
                _ => format!("signal {signal}"),
            }
        };
    }
    named!(SIGHUP SIGINT SIGQUIT SIGILL SIGTRAP SIGABRT SIGBUS SIGFPE SIGKILL SIGUSR1 SIGSEGV SIGUSR2
           SIGPIPE SIGALRM SIGTERM SIGXCPU SIGXFSZ SIGVTALRM SIGPROF SIGSYS)
}
