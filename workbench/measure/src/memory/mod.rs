//! Resident memory, the heap and leaks.

mod leaks;
mod usage;

pub use leaks::{LeakOptions, leakgate, leakgate_builds};
use nurl_wb_memory::{Process, Session};
use nurl_wb_model::memory::Unmeasured;
use nurl_wb_process::{Exit, Finished, Launch};
pub use usage::{Explain, MemGateOptions, MemOptions, mem, memgate};

use crate::{MeasureError, Target};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Recording(#[from] nurl_wb_memory::Error),
    #[error("cannot measure {0}; the RSS of such a program is measured only without --only")]
    Rss(Unmeasured),
    #[error("{0}")]
    Unchecked(String),
    /// The program failed, and in such a way that it could not be checked.
    #[error("{0}")]
    EndedUnchecked(String),
}

impl From<nurl_wb_memory::Error> for MeasureError {
    fn from(error: nurl_wb_memory::Error) -> Self {
        match error {
            nurl_wb_memory::Error::Unsupported => MeasureError::NotApplicable(error.to_string()),
            error => Error::Recording(error).into(),
        }
    }
}

/// How the program failed, unless it was we who stopped it.
fn failure(target: &Target, finished: &Finished) -> Option<String> {
    let error = target.check_exit(finished).err().filter(|_| finished.exit != Exit::Stopped);
    error.map(|error| error.to_string())
}

/// The processes that `--only` picks. Where there is none, a failure of the program may be why.
fn picked(
    target: &Target,
    session: &Session,
    launch: &Launch,
    finished: &Finished,
) -> Result<Vec<Process>, MeasureError> {
    let picked = target.select(session.processes(launch, finished)?, |process| &process.executable);
    picked.map_err(|no_match| match target.check_exit(finished) {
        Err(failed) => Error::Unchecked(format!("{no_match}; {failed}")).into(),
        Ok(()) => no_match,
    })
}
