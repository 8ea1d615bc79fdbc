//! Temporary folders that not even Ctrl-C leaves behind.

use std::fs::{DirBuilder, File};
use std::io::{self, Write};
use std::os::fd::AsRawFd;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use crate::interrupt::RemovedOnInterrupt;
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
        let (path, _cleanup) = RemovedOnInterrupt::create(|| {
            let mut names = tempfile::Builder::new();
            names.prefix("nurl-wb-").disable_cleanup(true);
            let folder = names.make(|path| DirBuilder::new().mode(0o700).create(path))?;
            Ok(folder.path().to_owned())
        })?;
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

    /// Call it after a program has recorded here: none of those that do tell of a write that failed.
    pub fn check_room(&self) -> Result<(), LaunchError> {
        let probe = tempfile::tempfile_in(&self.path);
        probe.and_then(|mut probe| probe.write_all(&[1; 4096])).map_err(LaunchError::NoRoom)
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        removal::remove(&self.path);
    }
}
