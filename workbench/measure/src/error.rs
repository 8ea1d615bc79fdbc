//! Why a measurement did not happen.

use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use nurl_driver::BuildError;
use nurl_wb_model::Outcome;
use nurl_wb_process::{Exit, LaunchError};

use crate::{coverage, faults, memory, perf};

#[derive(Debug, thiserror::Error)]
pub enum MeasureError {
    #[error("cannot use {} as a target: {reason}", path.display())]
    Target { path: PathBuf, reason: String },
    #[error("cannot {action} {}: {cause}", path.display())]
    Io { action: &'static str, path: PathBuf, cause: io::Error },
    #[error("cannot build {}:\n{cause}", path.display())]
    Build { path: PathBuf, cause: Arc<BuildError> },
    /// There is no test to be found.
    #[error(transparent)]
    Tests(BuildError),
    #[error(transparent)]
    Launch(#[from] LaunchError),
    /// A command of the user's, such as `--prepare`, failed.
    #[error("`{command}` {exit}{}", quoted(.output))]
    Command { command: String, exit: Exit, output: String },
    #[error("{name} {exit}{}{}", expectation(*.expected), quoted(.output))]
    ProgramFailed { name: String, exit: Exit, expected: Option<i32>, output: String },
    #[error("--only {pattern} matches none of the programs that ran ({})", seen.join(", "))]
    NoMatch { pattern: String, seen: Vec<String> },
    /// The target is not of a kind that has this measurement; says why, and what would give it one.
    #[error("{0}")]
    NotApplicable(String),
    #[error(transparent)]
    Coverage(#[from] coverage::Error),
    #[error(transparent)]
    Perf(#[from] perf::Error),
    #[error(transparent)]
    Memory(#[from] memory::Error),
    #[error(transparent)]
    Faults(#[from] faults::Error),
}

impl MeasureError {
    /// For `map_err`: "cannot ACTION PATH: CAUSE".
    pub fn io(action: &'static str, path: impl Into<PathBuf>) -> impl FnOnce(io::Error) -> Self {
        move |cause| MeasureError::Io { action, path: path.into(), cause }
    }

    pub fn outcome(&self) -> Outcome {
        if matches!(self, MeasureError::ProgramFailed { .. }) {
            Outcome::Fail
        } else {
            Outcome::Unmeasured
        }
    }
}

fn expectation(expected: Option<i32>) -> String {
    expected
        .filter(|&code| code != 0)
        .map(|code| format!(" (expected status {code})"))
        .unwrap_or_default()
}

fn quoted(output: &str) -> String {
    output.lines().map(|line| format!("\n  | {line}")).collect()
}
