//! Finds and reads the source files that a tool is pointed at.

use std::fmt::Display;
use std::io::Read;
use std::path::{Path, PathBuf};

use nurl_driver::BuildError;
use nurl_syntax::{FileId, SourceMap};
use walkdir::{DirEntry, WalkDir};

/// Each file that is named, and the `.nu` files below each folder, sorted by name.
pub fn sources_in(paths: &[PathBuf]) -> Result<Vec<PathBuf>, BuildError> {
    files_in(paths, &["nu"])
}

/// The same for other extensions. A folder's own path starts those below it, but `.` is left out.
pub fn files_in(paths: &[PathBuf], extensions: &[&str]) -> Result<Vec<PathBuf>, BuildError> {
    let (mut found, mut seen) = (Vec::new(), std::collections::HashSet::new());
    for path in paths {
        let entries = WalkDir::new(path).sort_by_file_name().into_iter();
        for entry in entries.filter_entry(|entry| entry.depth() == 0 || is_projects_own(entry)) {
            let entry = entry.map_err(|error| match error.io_error() {
                Some(cause) => unreadable(error.path().unwrap_or(path), cause),
                None => unreadable(path, &error),
            })?;
            let file = entry.path();
            let is_wanted = match entry.depth() {
                0 => !file.is_dir(),
                _ => extensions.iter().any(|it| has_extension(file, it)) && file.is_file(),
            };
            if is_wanted && seen.insert(file.canonicalize().unwrap_or_else(|_| file.to_owned())) {
                found.push(file.strip_prefix(".").unwrap_or(file).to_owned());
            }
        }
    }
    if found.is_empty() {
        let paths: Vec<_> = paths.iter().map(|path| path.display().to_string()).collect();
        let (kinds, paths) = (extensions.join(" or ."), paths.join(", "));
        return Err(BuildError::Usage(format!("there is no .{kinds} file in {paths}")));
    }
    Ok(found)
}

pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|own| own == extension)
}

/// Hidden files, fetched packages and build output are someone else's.
fn is_projects_own(entry: &DirEntry) -> bool {
    let name = entry.file_name();
    let is_foreign = || name == "deps" || entry.path().join("CACHEDIR.TAG").exists();
    !(name.as_encoded_bytes().starts_with(b".") || entry.file_type().is_dir() && is_foreign())
}

pub fn read(path: &Path) -> Result<String, BuildError> {
    read_from(path, std::fs::File::open(path).map_err(|cause| unreadable(path, cause))?)
}

/// Stops one byte past the limit on sources, which is enough for [`alone`] to refuse it.
pub fn read_from(name: &Path, source: impl Read) -> Result<String, BuildError> {
    std::io::read_to_string(source.take(SourceMap::MAX_BYTES as u64 + 1))
        .map_err(|cause| unreadable(name, cause))
}

/// A source map of one file, for the tools that follow no imports.
pub fn alone(
    path: &Path,
    text: String,
    is_library: bool,
) -> Result<(SourceMap, FileId), BuildError> {
    let mut sources = SourceMap::default();
    let file = sources.add(path.display().to_string(), path.to_owned(), text.into(), is_library);
    let too_large = || unreadable(path, format!("it is over {} MiB", SourceMap::MAX_BYTES >> 20));
    Ok((sources, file.ok_or_else(too_large)?))
}

fn unreadable(path: &Path, cause: impl Display) -> BuildError {
    BuildError::Unreadable(format!("{}: {cause}", path.display()))
}
