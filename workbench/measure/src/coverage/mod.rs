//! Which lines, branches and functions ran.

mod changes;
mod gate;
mod only;
mod run;

use std::path::{Path, PathBuf};

use nurl_wb_coverage::{Inputs, ReadError, Sources};
use nurl_wb_model::coverage::{Coverage, Listing, Problem};
use nurl_wb_model::store::{self, StoreError};
use rayon::prelude::*;

pub use changes::changed_part;
pub use gate::{Gate, Percent};
pub use nurl_wb_coverage::{BranchOptions, ReadOptions};
pub(crate) use run::RUST_ADVICE;
pub use run::{run, run_tests};

use crate::MeasureError;
use crate::git::GitError;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Read(#[from] ReadError),
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error("cannot find what changed since {rev}: {cause}")]
    Git { rev: String, cause: GitError },
    #[error("--only has to trace the programs to keep their counts apart, and cannot: {0}")]
    Untraced(std::io::Error),
}

impl From<ReadError> for MeasureError {
    fn from(error: ReadError) -> Self {
        Error::from(error).into()
    }
}

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub read: ReadOptions,
    /// A build folder. All of its objects count, whether or not they run.
    pub objects: Option<PathBuf>,
    /// Where builds and counts are kept; by default they are temporary.
    pub work: Option<PathBuf>,
    /// A git revision: only the lines changed since then count.
    pub changed_since: Option<String>,
}

/// Counts that exist already: folders, gcov files, lcov tracefiles and saved runs.
pub struct Existing {
    inputs: Inputs,
    saved_runs: Vec<PathBuf>,
}

impl Existing {
    pub fn find(paths: &[PathBuf]) -> Result<Self, MeasureError> {
        let (saved_runs, paths): (Vec<PathBuf>, _) =
            paths.iter().cloned().partition(|path| store::is_reference(path));
        let mut inputs = Inputs::default();
        paths.iter().try_for_each(|path| inputs.add(path))?;
        Ok(Existing { inputs, saved_runs })
    }

    /// The files that no report may overwrite.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.inputs.files().chain(self.saved_runs.iter().map(PathBuf::as_path))
    }

    pub fn merge(mut self, options: &Options) -> Result<Coverage, MeasureError> {
        changes::narrowed(options, || {
            let loaded: Vec<_> = self.saved_runs.par_iter().map(store::load).collect();
            for (reference, run) in self.saved_runs.iter().zip(loaded) {
                self.inputs.add_measured(match run {
                    Err(StoreError::Document { cause, .. }) => Coverage {
                        unreadable: vec![Problem::new(reference, cause)],
                        ..Coverage::default()
                    },
                    run => run.map_err(Error::from)?,
                });
            }
            Ok(nurl_wb_coverage::read(self.inputs, &options.read)?)
        })
    }
}

/// The counts of one object, for gcov's annotated listing.
pub fn listing(path: &Path, options: &ReadOptions) -> Result<Listing, MeasureError> {
    Ok(nurl_wb_coverage::listing(path, options)?)
}

/// The NURL files that `--include` names. They count even where no program imports them.
fn included_nurl_files(options: &ReadOptions) -> Result<Vec<PathBuf>, MeasureError> {
    if options.include.is_empty() {
        return Ok(Vec::new());
    }
    let sources = Sources::new(options)?;
    let mut files = nurl_wb_coverage::files_under(sources.root())?;
    files.retain(|file| {
        file.extension().is_some_and(|extension| extension == "nu")
            && file.is_file()
            && sources.select(file).is_some()
    });
    files.sort();
    Ok(files)
}
