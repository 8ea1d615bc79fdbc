//! Instruction counts, samples and comparisons.

mod compare;
mod copies;
mod count;
mod revision;

use std::path::PathBuf;

use nurl_wb_model::perf::{Counter, DifferentCounters};

pub use compare::{
    CompareOptions, RUNS_OF_A_COMPARISON, Side, SplitOptions, compare, compare_flags, compare_split,
};
pub use count::{CountOptions, count, record};
pub use nurl_wb_perf::sampling_available as sampling;
pub use revision::{Revision, compare_revision};

use crate::git::GitError;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Counter(#[from] nurl_wb_perf::Error),
    #[error(transparent)]
    DifferentCounters(#[from] DifferentCounters),
    #[error(
        "the pmu counter has one total for all processes, so it cannot honour --only; use --counter exact"
    )]
    OnlyWithPmu,
    #[error("cannot use the flags `{flags}`: {cause}")]
    Flags { flags: String, cause: nurl_driver::BuildError },
    #[error("cannot take the base from git: {0}")]
    Git(#[from] GitError),
    #[error("cannot take the base from git: {} is outside the repository {}", path.display(), top.display())]
    OutsideRepository { path: PathBuf, top: PathBuf },
    #[error("cannot take the base from git: say with --build COMMAND how {} is made", .0.display())]
    NoBuildCommand(PathBuf),
    #[error("cannot copy {} to {}: {cause}", from.display(), to.display())]
    Copy { from: PathBuf, to: PathBuf, cause: std::io::Error },
}

impl From<nurl_wb_perf::Error> for crate::MeasureError {
    fn from(error: nurl_wb_perf::Error) -> Self {
        match error {
            nurl_wb_perf::Error::Launch(cause) => cause.into(),
            error => Error::Counter(error).into(),
        }
    }
}

/// Every counter, best first, with why it does not work here where it does not.
pub fn counters() -> Vec<(Counter, Result<(), String>)> {
    Counter::BEST_FIRST.map(|counter| (counter, nurl_wb_perf::available(counter))).into()
}
