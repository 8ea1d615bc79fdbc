//! Temporary folders, and what to say when `TMPDIR` will not do.

use std::fmt::Display;

use nurl_wb_process::Scratch;
use nurl_wb_process::obstacle::forbids_execution;

use crate::BuildError;
use crate::error::failed;

pub(crate) fn unusable(cause: impl Display) -> BuildError {
    let folder = std::env::temp_dir();
    failed(format!("cannot work in {}: {cause}; name another folder in TMPDIR", folder.display()))
}

pub(crate) fn scratch() -> Result<Scratch, BuildError> {
    Scratch::new().map_err(unusable)
}

/// For executables that are to be run there.
pub fn scratch_for_programs() -> Result<Scratch, BuildError> {
    let scratch = scratch()?;
    if forbids_execution(scratch.path()) {
        return Err(unusable("it is mounted noexec"));
    }
    Ok(scratch)
}
