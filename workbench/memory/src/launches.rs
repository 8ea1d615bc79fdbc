//! Reads the list of the programs that the processes of a run tried to start.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use nurl_wb_process::find_program_in;

use crate::layout::LAUNCHES_FILE;

pub struct Launched {
    pub executable: PathBuf,
    /// Its environment named our library.
    pub preloads: bool,
}

/// Those that are executable files.
pub fn read(folder: &Path) -> Vec<Launched> {
    let list = std::fs::read(folder.join(LAUNCHES_FILE)).unwrap_or_default();
    let fields: Vec<&OsStr> = list.split(|&byte| byte == 0).map(OsStr::from_bytes).collect();
    let distinct: BTreeSet<&[&OsStr; 4]> = fields.as_chunks().0.iter().collect();
    let locate = |&[folder, search_path, program, preloads]: &[&OsStr; 4]| {
        let places = std::env::split_paths(search_path).map(|place| Path::new(folder).join(place));
        let executable = find_program_in(places, program)?.canonicalize().ok()?;
        Some(Launched { executable, preloads: !preloads.is_empty() })
    };
    distinct.into_iter().filter_map(locate).collect()
}
