//! Copies of a repository's files in temporary folders, so that a build leaves the user's tree alone.

use std::fs::{self, File};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use nurl_wb_process::{Scratch, interrupt};

use super::Error;
use crate::MeasureError;
use crate::git::{self, Git};

pub(super) struct TreeCopy(Scratch);

impl TreeCopy {
    pub fn of_revision(top: &Path, revision: &str) -> Result<Self, MeasureError> {
        let copy = TreeCopy(crate::scratch()?);
        check_out(top, revision, &copy.root())?;
        Ok(copy)
    }

    pub fn of_working_tree(top: &Path) -> Result<Self, MeasureError> {
        let copy = TreeCopy(crate::scratch()?);
        copy_files(top, &copy.root())?;
        Ok(copy)
    }

    pub fn root(&self) -> PathBuf {
        self.0.path().join("tree")
    }
}

/// Through an index of its own, which leaves the repository's alone.
fn check_out(repository: &Path, revision: &str, tree: &Path) -> Result<(), MeasureError> {
    interrupt::held_off(|| fs::create_dir_all(tree)).map_err(MeasureError::io("make", tree))?;
    let index = crate::scratch()?;
    let git = Git::at(repository)
        .env("GIT_INDEX_FILE", index.path().join("index"))
        .env("GIT_WORK_TREE", tree);
    let read = ["read-tree", "--no-sparse-checkout", "--end-of-options", revision];
    git.run_on_history(&read)
        .and_then(|_| git.run(&["checkout-index", "--all"]))
        .map_err(Error::Git)?;
    // `160000 COMMIT 0\tPATH` is a submodule. One that was never fetched stays empty, as in the working tree.
    for entry in
        git.run(&["ls-files", "-z", "--stage"]).map_err(Error::Git)?.split(|&byte| byte == 0)
    {
        let Some(entry) = entry.strip_prefix(b"160000 ") else { continue };
        let mut fields = entry.splitn(2, |&byte| byte == b'\t');
        let commit = String::from_utf8_lossy(fields.next().unwrap_or_default());
        let name = std::ffi::OsStr::from_bytes(fields.next().unwrap_or_default());
        if git::is_top(&repository.join(name)) {
            check_out(&repository.join(name), commit.trim_end_matches(" 0"), &tree.join(name))?;
        }
    }
    Ok(())
}

/// Every file that git does not ignore.
fn copy_files(repository: &Path, tree: &Path) -> Result<(), MeasureError> {
    let wanted = ["--cached", "--others", "--exclude-standard", "--deduplicate"];
    for name in Git::at(repository).files(&wanted).map_err(Error::Git)? {
        let (from, to) = (repository.join(&name), tree.join(&name));
        if !from.is_symlink() && git::is_top(&from) {
            copy_files(&from, &to)?;
        } else {
            // Otherwise it would make again the folders that an interrupt has just removed.
            interrupt::held_off(|| copy_file(&from, &to)).map_err(|cause| Error::Copy {
                from,
                to,
                cause,
            })?;
        }
    }
    Ok(())
}

/// With its time, by which a build tool judges what is stale.
fn copy_file(from: &Path, to: &Path) -> io::Result<()> {
    let metadata = match from.symlink_metadata() {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(()),
        metadata => metadata?,
    };
    to.parent().map_or(Ok(()), fs::create_dir_all)?;
    if metadata.is_symlink() {
        std::os::unix::fs::symlink(from.read_link()?, to)
    } else if metadata.is_file() {
        fs::copy(from, to)?;
        File::open(to)?.set_modified(metadata.modified()?)
    } else {
        Ok(())
    }
}
