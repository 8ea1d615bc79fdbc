//! Launches and watches a program.
//!
//! Every program that is measured runs under a supervisor: a fresh copy of this executable that forks it, keeps the
//! time limit and ends whatever it leaves behind. The kernel starts a child's peak RSS at its
//! parent's, so only a parent that has done nothing yet gets a true figure.

mod capture;
mod family;
mod finished;
mod foreground;
pub mod interrupt;
mod launch;
mod locate;
pub mod obstacle;
pub mod reexec;
mod relay;
mod reminder;
mod removal;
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
pub use foreground::run_in_foreground;
pub use launch::{Input, Launch, Output};
pub use locate::{find_program, find_program_in};
pub use replay::Replay;
pub use running::{Held, Running};
pub use scratch::{Scratch, check_room};
pub use tree::descendants;

#[derive(Debug, thiserror::Error)]
pub enum LaunchError {
    #[error("cannot run {}: {cause}", program.display())]
    Start { program: PathBuf, cause: io::Error },
    #[error("cannot open {}: {cause}", path.display())]
    Open { path: PathBuf, cause: io::Error },
    #[error("cannot repeat the program's standard input: {0}")]
    Replay(io::Error),
    #[error("part of what the program recorded is lost, since {} takes no more: {cause}", folder.display())]
    NoRoom { folder: PathBuf, cause: io::Error },
    #[error("lost track of {}: its supervisor was killed", program.display())]
    Lost { program: PathBuf },
}
