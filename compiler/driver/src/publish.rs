//! Puts finished files in place, so that a failed build leaves the previous ones as they were.

use std::fs::{File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};
use std::path::{Path, PathBuf};

use nurl_wb_process::interrupt::{self, RemovedOnInterrupt};
use tempfile::TempPath;

use crate::error::unwritable;
use crate::{BuildError, Compiled};

/// Replaces the file by renaming, so a running program keeps its binary. A device or pipe is written to instead.
pub fn publish(path: &Path, contents: &[u8], executable: bool) -> Result<(), BuildError> {
    let mut publication = Publication::default();
    publication.add(path, contents, executable)?;
    publication.commit()
}

/// Replaces a file of the user's own, if they may write to it. It keeps its mode, and its owner where the system allows.
pub fn rewrite(path: &Path, contents: &[u8]) -> Result<(), BuildError> {
    let old = File::options().write(true).open(path).and_then(|old| old.metadata());
    let old = old.map_err(unwritable(path))?;
    let mut publication = Publication::default();
    publication.stage(path, contents, 0o600, |new| {
        let _ = fchown(new, Some(old.uid()), Some(old.gid()));
        new.set_permissions(old.permissions())
    })?;
    publication.commit()
}

/// Files that belong together. All are written beside their places before the first is renamed into its own.
#[derive(Default)]
pub(crate) struct Publication {
    staged: Vec<(TempPath, PathBuf)>,
    outdated: Option<PathBuf>,
    cleanups: Vec<RemovedOnInterrupt>,
}

impl Publication {
    pub fn add(
        &mut self,
        path: &Path,
        contents: &[u8],
        executable: bool,
    ) -> Result<(), BuildError> {
        self.stage(path, contents, if executable { 0o777 } else { 0o666 }, |_| Ok(()))
    }

    /// The `.gcno` file goes beside `data`, whose counts are of an earlier build and so are removed.
    pub fn add_coverage_notes(&mut self, data: &Path, notes: &[u8]) -> Result<PathBuf, BuildError> {
        let path = data.with_extension("gcno");
        self.outdated = Some(data.to_owned());
        self.add(&path, notes, false).map(|()| path)
    }

    fn stage(
        &mut self,
        path: &Path,
        contents: &[u8],
        mode: u32,
        finish: impl Fn(&File) -> io::Result<()>,
    ) -> Result<(), BuildError> {
        let mut write = || {
            if path.metadata().is_ok_and(|existing| !existing.is_file()) {
                return File::options().write(true).open(path)?.write_all(contents);
            }
            let target = path.canonicalize().or_else(|_| std::path::absolute(path))?;
            let mut file = tempfile::Builder::new()
                .prefix(".nurl")
                .permissions(Permissions::from_mode(mode))
                .tempfile_in(target.parent().unwrap_or(&target))?;
            self.cleanups.push(RemovedOnInterrupt::new(file.path()));
            file.write_all(contents)?;
            finish(file.as_file())?;
            let (file, temporary) = file.into_parts();
            close_everywhere(file, &temporary);
            self.staged.push((temporary, target));
            Ok(())
        };
        write().map_err(unwritable(path))
    }

    pub fn commit(self) -> Result<(), BuildError> {
        interrupt::held_off(|| {
            if let Some(outdated) = &self.outdated
                && let Err(cause) = std::fs::remove_file(outdated)
                && cause.kind() != io::ErrorKind::NotFound
            {
                return Err(unwritable(outdated)(cause));
            }
            self.staged.into_iter().try_for_each(|(temporary, target)| {
                temporary.persist(&target).map_err(|failure| unwritable(&target)(failure.error))
            })
        })
    }
}

/// A child that another thread has just forked shares our descriptor, and the kernel runs no file that is open for
/// writing. A lock lasts until the last of those is closed.
fn close_everywhere(file: File, path: &Path) {
    if file.lock().is_ok() {
        drop(file);
        let _ = File::open(path).and_then(|file| file.lock_shared());
    }
}

impl Compiled<'_> {
    /// Writes the `.gcno` file beside `data`, and removes that.
    pub fn publish_coverage_notes(&self, data: &Path) -> Result<(), BuildError> {
        let mut publication = Publication::default();
        publication
            .add_coverage_notes(data, self.module.coverage_notes.as_deref().unwrap_or_default())?;
        publication.commit()
    }
}
