//! Temporary folders that not even Ctrl-C leaves behind.

use std::io;
use std::path::Path;

use tempfile::TempDir;

use crate::interrupt::RemovedOnInterrupt;

#[derive(Debug)]
pub struct Scratch {
    folder: TempDir,
    _cleanup: RemovedOnInterrupt,
}

impl Scratch {
    /// Every scratch folder's path is absolute and of one length, so it cannot shift a count.
    pub fn new() -> io::Result<Self> {
        let folder = tempfile::Builder::new().prefix("nurl-wb-").tempdir()?;
        Ok(Scratch { _cleanup: RemovedOnInterrupt::new(folder.path()), folder })
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }
}
