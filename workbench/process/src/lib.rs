//! Launches and watches a program.
//!
//! Every program runs under a supervisor: a fresh copy of this executable that forks it, keeps the
//! time limit and ends whatever it leaves behind. The kernel starts a child's peak RSS at its
//! parent's, so only a parent that has done nothing yet gets a true figure.

mod capture;
mod finished;
pub mod interrupt;
mod launch;
mod locate;
pub mod reexec;
mod replay;
mod running;
mod scratch;
mod supervisor;
mod sys;
mod tree;

use std::io;
use std::path::PathBuf;

pub use capture::Captured;
pub use finished::{Exit, Finished, Usage, signal_name};
pub use launch::{Input, Launch, Output};
pub use locate::find_program;
pub use replay::Replay;
pub use running::{Held, Running};
pub use scratch::Scratch;
pub use tree::descendants;

#[derive(Debug, thiserror::Error)]
pub enum LaunchError {
    #[error("cannot run {}: {cause}", program.display())]
    Start { program: PathBuf, cause: io::Error },
    #[error("cannot open {}: {cause}", path.display())]
    Open { path: PathBuf, cause: io::Error },
    #[error("cannot repeat the program's standard input: {0}")]
    Replay(io::Error),
    #[error("lost track of {}: its supervisor was killed", program.display())]
    Lost { program: PathBuf },
}
