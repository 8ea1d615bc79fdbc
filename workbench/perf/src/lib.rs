//! Counts instructions and samples CPU time.
//!
//! Each way to measure takes a [`Launch`] and gives a [`Run`]: one profile for each executable.

#[cfg(target_arch = "x86_64")]
mod exact;
mod frames;
mod functions;
mod module;
mod pmu;
mod programs;
mod sampler;
mod valgrind;

use std::io;

use nurl_wb_model::perf::Counter;
use nurl_wb_process::{Finished, Launch, LaunchError};

pub use programs::{Program, merge};
pub use sampler::{record, sampling_available};

/// One measured run.
#[derive(Debug)]
pub struct Run {
    pub finished: Finished,
    pub programs: Vec<Program>,
    /// What a reader of the figures should know.
    pub notes: Vec<String>,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the {counter} counter does not work here: {reason}")]
    Unavailable { counter: Counter, reason: String },
    #[error("no instruction counter works here:\n{0}")]
    NoCounter(String),
    #[error(
        "the exact counter cannot follow this run: {0}\n`--counter valgrind` or `--counter pmu` may be able to"
    )]
    Refused(String),
    #[error("{0}")]
    Start(String),
    #[error("valgrind could not count this run:\n{0}")]
    Valgrind(String),
    #[error(
        "the hardware counter ran for only {0} of the time, since something else is using it; try `--counter exact`"
    )]
    Multiplexed(String),
    #[error("cannot sample: {0}")]
    Sampling(String),
    #[error("cannot make a folder in {folder}: {0}", folder = std::env::temp_dir().display())]
    NoFolder(io::Error),
    #[error("cannot read the counts: {0}")]
    Io(io::Error),
    #[error(transparent)]
    Launch(#[from] LaunchError),
}

/// Not `#[from]`, which would make the cause a source, and have it printed twice.
impl From<io::Error> for Error {
    fn from(cause: io::Error) -> Self {
        Error::Io(cause)
    }
}

/// Whether the counter works on this machine; if not, why, and what would mend it.
pub fn available(counter: Counter) -> Result<(), String> {
    match counter {
        #[cfg(target_arch = "x86_64")]
        Counter::Exact => exact::available(),
        #[cfg(not(target_arch = "x86_64"))]
        Counter::Exact => Err("it needs an x86-64 CPU".into()),
        Counter::Pmu => pmu::available(),
        Counter::Valgrind => valgrind::available(),
    }
}

/// The counter that was asked for, or else the best one that works.
pub fn choose(asked: Option<Counter>) -> Result<Counter, Error> {
    if let Some(counter) = asked {
        return available(counter)
            .map(|()| counter)
            .map_err(|reason| Error::Unavailable { counter, reason });
    }
    let mut reasons = Vec::new();
    for counter in Counter::BEST_FIRST {
        match available(counter) {
            Ok(()) => return Ok(counter),
            Err(reason) => reasons.push(format!("  {counter}: {reason}")),
        }
    }
    Err(Error::NoCounter(reasons.join("\n")))
}

/// Runs the program once, and counts the user-space instructions of it and all its descendants.
pub fn count(counter: Counter, launch: Launch) -> Result<Run, Error> {
    match choose(Some(counter))? {
        #[cfg(target_arch = "x86_64")]
        Counter::Exact => exact::count(launch),
        Counter::Valgrind => valgrind::count(launch),
        _ => pmu::count(launch),
    }
}
