//! Puts finished files in place, so that a failed build leaves the previous ones as they were.

use std::fs::File;
use std::io::{self, Write};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, fchown};
use std::path::{Path, PathBuf};

use nurl_wb_process::interrupt::{self, RemovedOnInterrupt};
use tempfile::TempPath;

use crate::BuildError;
use crate::error::unwritable;

/// An output must not replace a source. The `sources` are canonical.
pub fn refuse_as_output(out: &Path, sources: &[PathBuf]) -> Result<(), BuildError> {
    let target = out.canonicalize().unwrap_or_else(|_| out.into());
    let reason = match [out, &target].map(|path| path.extension() == Some("nu".as_ref())) {
        _ if sources.contains(&target) => "it is a source of this program",
        [true, _] => "it ends in .nu, like a source file",
        [_, true] => "it is a link to a source file",
        _ => return Ok(()),
    };
    Err(BuildError::Usage(format!("will not write to {}: {reason}", out.display())))
}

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
        new.set_permissions(old.permissions())?;
        // It cannot be made again, and some file systems tell of a full disk only now.
        new.sync_data()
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
            if is_stream(path) {
                return File::options().append(true).open(path)?.write_all(contents);
            }
            let target = path.canonicalize().or_else(|_| std::path::absolute(path))?;
            let create = |temporary: &Path| {
                // In this order, no interrupt finds a file that it does not know of.
                self.cleanups.push(RemovedOnInterrupt::new(temporary));
                let mut options = File::options();
                interrupt::held_off(|| {
                    options.write(true).create_new(true).mode(mode).open(temporary)
                })
            };
            let folder = target.parent().unwrap_or(&target);
            std::fs::create_dir_all(folder)?;
            let made =
                tempfile::Builder::new().prefix(".nurl").suffix(".tmp").make_in(folder, create);
            let mut file = made.map_err(|cause| match cause.kind() {
                io::ErrorKind::PermissionDenied => {
                    io::Error::other(format!("its folder takes no new file: {cause}"))
                }
                _ => cause,
            })?;
            file.as_file_mut().write_all(contents)?;
            finish(file.as_file())?;
            let (file, temporary) = file.into_parts();
            close_everywhere(file, &temporary);
            self.staged.push((temporary, target));
            Ok(())
        };
        write().map_err(unwritable(path))
    }

    /// In the order of their adding. The product comes last, so that after a kill it is the one that `make` finds outdated.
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

/// A file that one of our descriptors stands for is one too: it may hold a log, which renaming would replace.
fn is_stream(path: &Path) -> bool {
    let descriptors = ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc/self/fd"];
    descriptors.iter().any(|start| path.starts_with(start))
        || path.metadata().is_ok_and(|existing| !existing.is_file())
}

/// A child that another thread has just forked shares our descriptor, and the kernel runs no file that is open for
/// writing. A lock lasts until the last of those is closed.
fn close_everywhere(file: File, path: &Path) {
    if file.lock().is_ok() {
        drop(file);
        let _ = File::open(path).and_then(|file| file.lock_shared());
    }
}
