//! Temporary folders that not even Ctrl-C leaves behind.

use std::fs::{DirBuilder, File};
use std::io::{self, Write};
use std::os::fd::AsRawFd;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use crate::interrupt::{self, RemovedOnInterrupt};
use crate::{LaunchError, removal};

/// A folder that only its owner can enter.
#[derive(Debug)]
pub struct Scratch {
    path: PathBuf,
    /// Its name in `/proc`, and what keeps that valid.
    alias: Option<(PathBuf, File)>,
    _cleanup: RemovedOnInterrupt,
}

impl Scratch {
    /// Every scratch folder's path is absolute and of one length, so it cannot shift a count.
    pub fn new() -> io::Result<Self> {
        let create = |path: &Path| {
            let cleanup = RemovedOnInterrupt::new(path);
            interrupt::held_off(|| DirBuilder::new().mode(0o700).create(path)).map(|()| cleanup)
        };
        let made =
            tempfile::Builder::new().prefix("nurl-wb-").disable_cleanup(true).make(create)?;
        let (path, _cleanup) = (made.path().to_owned(), made.into_file());
        let mut scratch = Scratch { path, alias: None, _cleanup };
        let is_plain = |c: char| c.is_alphanumeric() || "/._-".contains(c);
        if !scratch.path.to_str().is_some_and(|path| path.chars().all(is_plain)) {
            let open = File::open(&scratch.path)?;
            let alias = format!("/proc/{}/fd/{}", std::process::id(), open.as_raw_fd());
            scratch.alias = Some((alias.into(), open));
        }
        Ok(scratch)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The same folder by a name that needs no quoting, whatever `TMPDIR` holds. `LD_PRELOAD`, the
    /// sanitizers' options, gcov and valgrind each give some punctuation a meaning.
    pub fn plain_path(&self) -> &Path {
        self.alias.as_ref().map_or(&self.path, |(alias, _)| alias)
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        removal::remove(&self.path);
    }
}

/// Call it after a program has recorded into `folder`: none of those that do tell of a write that failed.
pub fn check_room(folder: &Path) -> Result<(), LaunchError> {
    let probe = tempfile::tempfile_in(folder).and_then(|mut probe| probe.write_all(&[1; 4096]));
    probe.map_err(|cause| LaunchError::NoRoom {
        folder: folder.canonicalize().unwrap_or_else(|_| folder.to_owned()),
        cause,
    })
}
