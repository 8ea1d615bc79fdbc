//! Temporary folders, and what to say when `TMPDIR` will not do.

use std::ffi::CString;
use std::fmt::Display;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use nurl_wb_process::Scratch;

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
    if forbids_programs(scratch.path()) {
        return Err(unusable("it is mounted noexec"));
    }
    Ok(scratch)
}

fn forbids_programs(folder: &Path) -> bool {
    let Ok(folder) = CString::new(folder.as_os_str().as_bytes()) else { return false };
    // SAFETY: all zeroes is a valid record, and the path is a C string.
    unsafe {
        let mut mount: libc::statvfs = std::mem::zeroed();
        libc::statvfs(folder.as_ptr(), &mut mount) == 0 && mount.f_flag & libc::ST_NOEXEC != 0
    }
}
