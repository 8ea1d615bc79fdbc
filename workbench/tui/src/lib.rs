//! The interactive workbench.
//!
//! One thread owns all state, draws it and sleeps until something happens. Workers read files and
//! derive what the views show. A measurement is a job: another `nurl-wb`, which saves a run.

mod app;
mod canvas;
mod data;
mod editor;
mod event_loop;
mod export;
mod job;
mod keys;
mod search;
mod terminal;
#[cfg(test)]
mod tests;
mod theme;
mod views;
mod widgets;
mod workers;

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

use nurl_wb_model::store::Store;
use nurl_wb_process::Launch;

pub use data::Input;
pub use event_loop::run;
pub use job::{Mode, News};

/// What a job can run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Runnable {
    /// A target of `nurl-wb.toml`, by name.
    Configured(String),
    Program {
        path: PathBuf,
        args: Vec<OsString>,
    },
}

/// Describes the process that measures a target. It prints [`News`] on standard output, a line each.
pub type JobCommand = Box<dyn Fn(&Runnable, Mode) -> Launch>;

pub struct Setup {
    /// Paths are shown from here, and exports go here.
    pub folder: PathBuf,
    pub store: Store,
    /// With neither this nor `inputs`, the targets are those of `nurl-wb.toml`, or the programs in `folder`.
    pub target: Option<Runnable>,
    pub inputs: Vec<Input>,
    pub color: bool,
    /// Start with this measurement, in watch mode.
    pub watch: Option<Mode>,
    /// Start the coverage view on the lines changed since this revision.
    pub changed_since: Option<String>,
    pub job_command: JobCommand,
    /// Writes an export.
    pub write: fn(&Path, &[u8]) -> Result<(), String>,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot use the terminal: {0}")]
    Terminal(#[from] io::Error),
    /// None of the inputs could be opened.
    #[error("{0}")]
    Input(String),
}
