//! Reads and merges gcno, gcda and lcov files, from any compiler and with no gcov installed.

mod changes;
mod collect;
mod copies;
mod discover;
mod error;
mod gcov;
mod line_set;
mod markers;
mod sources;
mod tracefile;

use std::fs;
use std::path::{Path, PathBuf};

use nurl_wb_model::coverage::{Coverage, FileCoverage, Listing, Problem};

pub use changes::Changes;
pub use discover::{Inputs, files_under};
pub use error::{FormatError, ReadError};
pub use sources::Sources;

use gcov::{Counters, Notes};

/// Which files are reported, and how they are counted.
#[derive(Clone, Debug, Default)]
pub struct ReadOptions {
    /// Globs; where there are any, a file must match one.
    pub include: Vec<String>,
    pub exclude: Vec<String>,
    /// Report system headers and libraries too.
    pub all: bool,
    /// The root of reported paths, and the first place to look for sources. By default the root is
    /// the working directory.
    pub source_dir: Option<PathBuf>,
    /// Replacements for the leading folders of recorded paths. The first that fits applies.
    pub path_map: Vec<(PathBuf, PathBuf)>,
    pub ignore_markers: bool,
    pub branches: BranchOptions,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct BranchOptions {
    /// Leave out the branches that exist only because a call may throw.
    pub without_exceptions: bool,
    /// Count each instance of a template or generic function on its own.
    pub per_instance: bool,
}

/// Merges the inputs. One that cannot be used is listed in [`Coverage::unreadable`].
pub fn read(inputs: Inputs, options: &ReadOptions) -> Result<Coverage, ReadError> {
    collect::collect(inputs, options)
}

/// Counts the object that `path`, a `.gcda` or `.gcno` file, belongs to, for gcov's listing.
pub fn listing(path: &Path, options: &ReadOptions) -> Result<Listing, ReadError> {
    fn blame<E: ToString>(path: &Path) -> impl Fn(E) -> ReadError {
        move |error| ReadError::Unreadable(Problem::new(path, error))
    }
    let sources = Sources::new(options)?;
    let (notes_path, data_path) = (path.with_extension("gcno"), path.with_extension("gcda"));
    let data_path = Some(data_path).filter(|data| path != notes_path || data.exists());
    let data = data_path.as_deref().map(|path| fs::read(path).map_err(blame(path))).transpose()?;
    let bytes = fs::read(&notes_path).map_err(blame(&notes_path))?;
    let notes = Notes::index(&bytes).map_err(blame(&notes_path))?;
    let mut counters = Counters::new(&notes);
    if let (Some(path), Some(data)) = (&data_path, data) {
        counters.add(&notes, &data).map_err(blame(path))?;
    }
    let absolute = fs::canonicalize(&notes_path).map_err(blame(&notes_path))?;
    let locate = |name: &[u8]| {
        let source = sources.locate(&absolute, notes.directory, name);
        sources.select(&source).map(|_| source.to_path_buf())
    };
    gcov::list(&notes, &counters, (notes_path.clone(), data_path), locate)
        .map_err(blame(&notes_path))
}

/// Counts one object held in memory. Each path is as the compiler wrote it.
pub fn decode_object(
    notes: &[u8],
    runs: &[&[u8]],
    options: BranchOptions,
) -> Result<Vec<FileCoverage>, FormatError> {
    let notes = Notes::index(notes)?;
    let mut counters = Counters::new(&notes);
    runs.iter().try_for_each(|data| counters.add(&notes, data))?;
    let sources = gcov::count_object(&notes, &counters, options)?;
    Ok(sources.into_iter().map(|source| named(source.name, source.file)).collect())
}

/// Reads a tracefile held in memory. Each path is as it is written there.
pub fn decode_tracefile(
    text: &[u8],
    options: BranchOptions,
) -> Result<Vec<FileCoverage>, FormatError> {
    let sections = tracefile::parse(text, options).map_err(|(error, _)| error)?;
    Ok(sections.into_iter().map(|section| named(section.name, section.file)).collect())
}

fn named(name: &[u8], file: FileCoverage) -> FileCoverage {
    FileCoverage { path: String::from_utf8_lossy(name).into_owned(), ..file }
}
