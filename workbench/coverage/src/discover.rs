//! Finds the input files, and pairs each data file with its notes.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use nurl_wb_model::coverage::{Coverage, Problem};
use rustc_hash::FxHashMap;

use crate::error::{FormatError, ReadError};
use crate::gcov::Header;

/// The files to read.
#[derive(Debug, Default)]
pub struct Inputs {
    notes: BTreeSet<PathBuf>,
    data: BTreeSet<PathBuf>,
    /// For data under a `GCOV_PREFIX`, the notes at the place that it was diverted from.
    diverted: FxHashMap<PathBuf, PathBuf>,
    pub(crate) tracefiles: BTreeSet<PathBuf>,
    pub(crate) measured: Vec<Coverage>,
}

/// A notes file, with the data of every run of it.
pub(crate) struct Object {
    pub notes: PathBuf,
    pub data: Vec<PathBuf>,
}

impl Inputs {
    /// Adds a folder of `.gcno` and `.gcda` files, one such file with its partner, or a tracefile.
    /// A folder's `.info` and `.lcov` files count only where it has no `.gcda` files, since
    /// otherwise they are likely to be made from those.
    pub fn add(&mut self, path: &Path) -> Result<(), ReadError> {
        let metadata = fs::metadata(path).map_err(ReadError::io(path))?;
        if metadata.is_dir() {
            let files = build_files_under(path)?;
            let has_data = files.iter().any(|file| has_extension(file, "gcda"));
            for file in files {
                match file.extension().and_then(OsStr::to_str) {
                    Some("gcno") => self.notes.insert(file),
                    Some("gcda") => self.data.insert(file),
                    Some("info" | "lcov") if !has_data => self.tracefiles.insert(file),
                    _ => false,
                };
            }
        } else if has_extension(path, "gcno") || has_extension(path, "gcda") {
            let path = fs::canonicalize(path).map_err(ReadError::io(path))?;
            self.notes.extend(Some(path.with_extension("gcno")).filter(|notes| notes.exists()));
            self.data.extend(Some(path.with_extension("gcda")).filter(|data| data.exists()));
        } else {
            // A pipe has no canonical path.
            self.tracefiles.insert(fs::canonicalize(path).unwrap_or_else(|_| path.to_owned()));
        }
        Ok(())
    }

    /// Adds a folder's notes, and none of the counts that lie beside them.
    pub fn add_notes(&mut self, folder: &Path) -> Result<(), ReadError> {
        self.notes
            .extend(build_files_under(folder)?.into_iter().filter(|f| has_extension(f, "gcno")));
        Ok(())
    }

    /// Adds the counts written under `GCOV_PREFIX=prefix` with nothing stripped, and their notes.
    pub fn add_diverted_counts(&mut self, prefix: &Path) -> Result<(), ReadError> {
        let prefix = fs::canonicalize(prefix).map_err(ReadError::io(prefix))?;
        for data in files_under(&prefix)?.into_iter().filter(|f| has_extension(f, "gcda")) {
            let original = Path::new("/").join(data.strip_prefix(&prefix).unwrap_or(&data));
            if let Ok(notes) = fs::canonicalize(original.with_extension("gcno")) {
                self.notes.insert(notes.clone());
                self.diverted.insert(data.clone(), notes);
            }
            self.data.insert(data);
        }
        Ok(())
    }

    /// The counts that have been written beside these notes since `start`. Where a run's counts
    /// were diverted, those are of a process that had lost `GCOV_PREFIX`.
    pub fn written_in_place(&self, start: SystemTime) -> impl Iterator<Item = PathBuf> {
        self.notes.iter().map(|notes| notes.with_extension("gcda")).filter(move |data| {
            data.metadata().and_then(|file| file.modified()).is_ok_and(|time| time > start)
        })
    }

    /// Adds an earlier result, such as a CI shard's saved run.
    pub fn add_measured(&mut self, coverage: Coverage) {
        self.measured.push(coverage);
    }

    /// Every file that will be read.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.notes.iter().chain(&self.data).chain(&self.tracefiles).map(PathBuf::as_path)
    }

    pub(crate) fn require_counts(&self) -> Result<(), ReadError> {
        match self.notes.len() {
            _ if !(self.data.is_empty()
                && self.tracefiles.is_empty()
                && self.measured.is_empty()) =>
            {
                Ok(())
            }
            0 => Err(ReadError::NothingFound),
            notes => Err(ReadError::NeverRan(notes)),
        }
    }

    /// The objects, and the data files that belong to none.
    pub(crate) fn pair(&self) -> (Vec<Object>, Vec<Problem>) {
        let notes: Vec<&PathBuf> = self.notes.iter().collect();
        let by_path: FxHashMap<&OsStr, usize> =
            notes.iter().enumerate().map(|(index, path)| (path.as_os_str(), index)).collect();
        let mut by_stem: FxHashMap<_, Vec<usize>> = FxHashMap::default();
        for (index, path) in notes.iter().enumerate() {
            by_stem.entry(path.file_stem()).or_default().push(index);
        }

        let mut objects: Vec<Object> =
            notes.iter().map(|&notes| Object { notes: notes.clone(), data: Vec::new() }).collect();
        let mut orphans = Vec::new();
        for data in &self.data {
            let beside = data.with_extension("gcno");
            let expected = self.diverted.get(data).unwrap_or(&beside);
            let owner = by_path.get(expected.as_os_str()).copied().or_else(|| {
                let namesakes = by_stem.get(&data.file_stem())?;
                best_namesake(data, namesakes.iter().map(|&index| (index, notes[index].as_path())))
            });
            match owner {
                Some(index) => objects[index].data.push(data.clone()),
                None => orphans.push(Problem::new(data, FormatError::NoNotes)),
            }
        }
        (objects, orphans)
    }
}

/// The notes with the data's stamp that share the most folder names with it. Where no stamp
/// matches, the nearest, so that the data is reported as stale.
fn best_namesake<'a>(
    data: &Path,
    namesakes: impl Iterator<Item = (usize, &'a Path)>,
) -> Option<usize> {
    let mut ranked: Vec<_> = namesakes.collect();
    ranked.sort_by_cached_key(|(_, notes)| {
        let folders = notes.iter().rev().zip(data.iter().rev()).skip(1);
        std::cmp::Reverse(folders.take_while(|(a, b)| a == b).count())
    });
    let stamp = Header::of_file(data);
    let same_build = ranked.iter().find(|(_, notes)| Header::of_file(notes) == stamp);
    same_build.or(ranked.first()).map(|&(index, _)| index)
}

/// Without those of the programs by which CMake, Autoconf and Meson try the compiler.
fn build_files_under(folder: &Path) -> Result<Vec<PathBuf>, ReadError> {
    let is_probe = |file: &PathBuf| {
        let stem = file.file_stem().unwrap_or_default().to_string_lossy();
        let folder = file.parent().and_then(Path::file_name).unwrap_or_default().to_string_lossy();
        matches!(&*stem, "conftest" | "a-conftest")
            || folder == "meson-private"
            || folder.starts_with("CompilerId") && file.iter().any(|part| part == "CMakeFiles")
    };
    let mut files = files_under(folder)?;
    files.retain(|file| !is_probe(file));
    Ok(files)
}

/// Every file below `folder`, by its canonical folder. Links to folders are not followed.
pub fn files_under(folder: &Path) -> Result<Vec<PathBuf>, ReadError> {
    let mut files = Vec::new();
    let mut pending = vec![fs::canonicalize(folder).map_err(ReadError::io(folder))?];
    while let Some(folder) = pending.pop() {
        for entry in fs::read_dir(&folder).map_err(ReadError::io(&folder))? {
            let entry = entry.map_err(ReadError::io(&folder))?;
            if !entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                files.push(entry.path());
            } else if entry.file_name() != ".git" {
                pending.push(entry.path());
            }
        }
    }
    Ok(files)
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension() == Some(OsStr::new(extension))
}
