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
use std::io::Write;
use std::path::Path;

use nurl_wb_model::files;
use nurl_wb_process::Scratch;

pub use build::{Executable, Mode};
pub use error::MeasureError;
pub use options::{ExpectedExit, Only, ProgramOutput, RunOptions};
pub use program::Program;
pub use target::Target;

/// A temporary folder, removed when dropped or on Ctrl-C.
pub fn scratch() -> Result<Scratch, MeasureError> {
    Scratch::new()
        .map_err(files::without_path)
        .map_err(MeasureError::io("make a folder in", env::temp_dir()))
}

/// Call it after a program was to write into `folder`: it may not say that it could not.
fn check_room(folder: &Path) -> Result<(), MeasureError> {
    let probe = tempfile::tempfile_in(folder).map_err(files::without_path);
    probe.and_then(|mut file| file.write_all(b"?")).map_err(MeasureError::io("write into", folder))
}
