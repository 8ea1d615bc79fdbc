//! Puts finished files in place, so that a failed build leaves the previous ones as they were.

use std::fs::{File, Permissions};
use std::io::Write;
use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};
use std::path::Path;

use nurl_wb_process::interrupt::RemovedOnInterrupt;

use crate::BuildError;
use crate::error::unwritable;

/// Replaces the file by renaming, so a running program keeps its binary. A device or pipe is written to instead.
pub fn publish(path: &Path, contents: &[u8], executable: bool) -> Result<(), BuildError> {
    replace(path, contents, if executable { 0o777 } else { 0o666 }, |_| Ok(()))
}

/// Replaces a file of the user's own, if they may write to it. It keeps its mode, and its owner where the system allows.
pub fn rewrite(path: &Path, contents: &[u8]) -> Result<(), BuildError> {
    let old = File::options().write(true).open(path).and_then(|old| old.metadata());
    let old = old.map_err(unwritable(path))?;
    replace(path, contents, 0o600, |new| {
        let _ = fchown(new, Some(old.uid()), Some(old.gid()));
        new.set_permissions(old.permissions())
    })
}

fn replace(
    path: &Path,
    contents: &[u8],
    mode: u32,
    finish: impl Fn(&File) -> std::io::Result<()>,
) -> Result<(), BuildError> {
    let write = || {
        if path.metadata().is_ok_and(|existing| !existing.is_file()) {
            return File::options().write(true).open(path)?.write_all(contents);
        }
        let target = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        let mut file = tempfile::Builder::new()
            .prefix(".nurl")
            .permissions(Permissions::from_mode(mode))
            .tempfile_in(target.parent().unwrap_or(&target))?;
        let _cleanup = RemovedOnInterrupt::new(file.path());
        file.write_all(contents)?;
        finish(file.as_file())?;
        file.into_temp_path().persist(target).map_err(|failure| failure.error)
    };
    write().map_err(unwritable(path))
}
