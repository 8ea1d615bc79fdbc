//! Turns a target into a measurement.

pub mod coverage;
pub mod faults;
pub mod memory;
pub mod perf;

pub mod doctor;
pub mod report;
pub mod tests;

mod build;
mod error;
mod options;
mod program;
mod target;

pub use build::{Executable, Mode};
pub use error::MeasureError;
pub use options::{ExpectedExit, Only, ProgramOutput, RunOptions};
pub use program::Program;
pub use target::Target;

/// A temporary folder, removed when dropped or on Ctrl-C.
pub fn scratch() -> Result<nurl_wb_process::Scratch, MeasureError> {
    nurl_wb_process::Scratch::new()
        .map_err(MeasureError::io("make a folder in", std::env::temp_dir()))
}
