//! Turns a target into a measurement.

pub mod coverage;
pub mod faults;
pub mod memory;
pub mod perf;

pub mod doctor;
pub mod git;
pub mod report;
pub mod tests;

mod build;
mod error;
mod options;
mod program;
mod target;

use std::env;

use nurl_wb_process::Scratch;

pub use build::{Executable, Mode};
pub use error::MeasureError;
pub use options::{ExpectedExit, Only, ProgramOutput, RunOptions};
pub use program::Program;
pub use target::Target;

/// A temporary folder, removed when dropped or on Ctrl-C.
pub fn scratch() -> Result<Scratch, MeasureError> {
    Scratch::new().map_err(MeasureError::io("make a folder in", env::temp_dir()))
}
