//! Removes a temporary file or folder, whatever was done inside it.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

/// After an interrupt, other threads may still be adding files.
const ATTEMPTS: usize = 20;

pub fn remove(path: &Path) {
    for _ in 0..ATTEMPTS {
        let removed = fs::remove_file(path).or_else(|_| fs::remove_dir_all(path));
        if removed.is_ok() || path.symlink_metadata().is_err() {
            return;
        }
        unlock_folders(path);
    }
}

/// Builds and tests leave read-only folders. Links are not followed.
fn unlock_folders(path: &Path) {
    let mut pending = vec![path.to_owned()];
    while let Some(path) = pending.pop() {
        if path.symlink_metadata().is_ok_and(|entry| entry.is_dir()) {
            let _ = fs::set_permissions(&path, Permissions::from_mode(0o700));
            pending.extend(path.read_dir().into_iter().flatten().flatten().map(|it| it.path()));
        }
    }
}
