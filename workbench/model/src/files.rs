//! Finds out that a folder takes no file before a long run, not after it.

use std::io;
use std::path::Path;

/// Whether a file can be made in `folder`, which need not exist yet.
pub fn check_writable(folder: &Path) -> io::Result<()> {
    let existing = folder.ancestors().find(|folder| folder.exists()).unwrap_or(Path::new("."));
    if !existing.is_dir() {
        return Err(io::Error::other(format!("{} is not a folder", existing.display())));
    }
    tempfile::tempfile_in(existing).map(drop).map_err(without_path)
}

/// `tempfile` adds to an error the random name that it tried, which tells the user nothing.
pub fn without_path(error: io::Error) -> io::Error {
    error.kind().into()
}
