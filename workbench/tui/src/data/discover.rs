//! Finds the programs in a folder that has no `nurl-wb.toml`.

use std::fs::File;
use std::io::Read;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

const MAX_DEPTH: usize = 4;
/// The folder may be someone's home.
const MAX_FILES: usize = 20_000;
const MAX_PROGRAMS: usize = 200;
/// These hold what build tools make for themselves.
const SKIPPED: [&str; 5] = ["node_modules", "CMakeFiles", "deps", "incremental", "meson-private"];

/// NURL files with a `main`, and executables, relative to `folder`; the least deep first.
pub fn programs_in(folder: &Path) -> Vec<PathBuf> {
    let is_wanted = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        let is_cargos = name == "build" && entry.path().with_file_name(".cargo-lock").exists();
        entry.depth() == 0 || !(name.starts_with('.') || SKIPPED.contains(&&*name) || is_cargos)
    };
    // Level by level, so that the limits cut off the deepest.
    let level = |depth| {
        let walk = WalkDir::new(folder).max_depth(depth).sort_by_file_name().into_iter();
        walk.filter_entry(is_wanted).flatten().filter(move |entry| entry.depth() == depth)
    };
    let programs = (1..=MAX_DEPTH).flat_map(level).take(MAX_FILES).filter(is_program);
    let relative = |entry: DirEntry| match (entry.depth(), entry.path().strip_prefix(folder).ok()?)
    {
        // A bare name would be looked up on PATH.
        (1, name) if !is_nurl(name) => Some(Path::new(".").join(name)),
        (_, path) => Some(path.to_owned()),
    };
    programs.take(MAX_PROGRAMS).filter_map(relative).collect()
}

fn is_nurl(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "nu")
}

fn is_program(entry: &DirEntry) -> bool {
    let (path, name) = (entry.path(), entry.file_name().to_string_lossy());
    if !entry.file_type().is_file() || name.ends_with(".so") || name.contains(".so.") {
        return false;
    }
    if is_nurl(path) {
        return nurl_tools::testing::defines_main(path);
    }
    let mut start = [0; 4];
    entry.metadata().is_ok_and(|file| file.permissions().mode() & 0o111 != 0)
        && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && start == *b"\x7fELF"
}
