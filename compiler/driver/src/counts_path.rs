//! The path of a coverage build's counts, which is built into the program.
//!
//! The program is compiled with a blank for it, which is filled in as it is published. So the cache serves a build
//! wherever it goes, and the workbench's always go somewhere new.

use std::path::{Path, PathBuf};

use crate::BuildError;

const MARK: &str = "/nurl/the place of the counts/";
/// A blank's length is a multiple of this.
const STEP: usize = 256;

/// It has room for `path`.
pub(crate) fn blank_for(path: &Path) -> PathBuf {
    format!("{MARK:#<0$}", path.as_os_str().len().next_multiple_of(STEP)).into()
}

pub(crate) fn fill_in(program: &mut [u8], path: &Path) -> Result<(), BuildError> {
    let blank = blank_for(path);
    let [blank, path] = [&blank, path].map(|path| path.as_os_str().as_encoded_bytes());
    let missing = || BuildError::Internal("the program has no place for its counts".into());
    let start = memchr::memmem::find(program, blank).ok_or_else(missing)?;
    let room = &mut program[start..start + blank.len()];
    room.fill(0);
    room[..path.len()].copy_from_slice(path);
    Ok(())
}
