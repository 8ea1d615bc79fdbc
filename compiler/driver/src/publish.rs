//! Puts finished files in place, so that a failed build leaves the previous ones as they were.

use std::fs::{File, Permissions};
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use nurl_wb_process::interrupt::RemovedOnInterrupt;

use crate::BuildError;
use crate::error::unwritable;

/// Replaces the file by renaming, so a running program keeps its binary. A device or pipe is written to instead.
pub fn publish(path: &Path, contents: &[u8], executable: bool) -> Result<(), BuildError> {
    let write = || {
        if path.metadata().is_ok_and(|existing| !existing.is_file()) {
            return File::options().write(true).open(path)?.write_all(contents);
        }
        let target = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        let permissions = Permissions::from_mode(if executable { 0o777 } else { 0o666 });
        let mut file = tempfile::Builder::new()
            .prefix(".nurl")
            .permissions(permissions)
            .tempfile_in(target.parent().unwrap_or(&target))?;
        let _cleanup = RemovedOnInterrupt::new(file.path());
        file.write_all(contents)?;
        file.into_temp_path().persist(target).map_err(|failure| failure.error)
    };
    write().map_err(unwritable(path))
}
