//! Asks git which lines have changed.

use std::path::Path;

use nurl_wb_coverage::Changes;
use nurl_wb_model::coverage::Coverage;

use super::{Error, Options, ReadOptions};
use crate::MeasureError;
use crate::git::Git;

/// Each overrides a setting of the user's that would change what the diff says.
const DIFF_OPTIONS: [&str; 10] = [
    "--unified=0",
    "--inter-hunk-context=0",
    "--no-prefix",
    "--no-relative",
    "--no-color",
    "--no-ext-diff",
    "--no-textconv",
    "--find-renames",
    "--ignore-cr-at-eol",
    "--ignore-submodules",
];

/// Measures, and keeps the lines that the options ask for. A bad revision fails before the work.
pub(super) fn narrowed(
    options: &Options,
    measure: impl FnOnce() -> Result<Coverage, MeasureError>,
) -> Result<Coverage, MeasureError> {
    let Some(rev) = &options.changed_since else { return measure() };
    let changes = since(rev, options.read.source_dir.as_deref().unwrap_or(Path::new(".")))?;
    let mut coverage = measure()?;
    changes.narrow(&mut coverage);
    coverage.changed_since = Some(rev.clone());
    Ok(coverage)
}

/// The part of `coverage` that has changed since `rev`, in the repository around its root.
pub fn changed_part(coverage: &Coverage, rev: &str) -> Result<Coverage, MeasureError> {
    let read = ReadOptions { source_dir: Some(coverage.root.clone()), ..ReadOptions::default() };
    let options = Options { read, changed_since: Some(rev.to_owned()), ..Options::default() };
    narrowed(&options, || Ok(coverage.clone()))
}

/// What the work tree has changed since it parted from `rev`, new files included.
fn since(rev: &str, folder: &Path) -> Result<Changes, MeasureError> {
    let failed = |cause| Error::Git { rev: rev.to_owned(), cause };
    let top = Git::at(folder).top().map_err(failed)?;
    let git = Git::at(&top);
    let diff = [&["diff"], &DIFF_OPTIONS[..], &["--merge-base", "--end-of-options", rev, "--"]];
    let mut changes =
        Changes::from_diff(&git.run_on_history(&diff.concat()).map_err(failed)?, &top)?;
    for name in git.files(&["--others", "--exclude-standard"]).map_err(failed)? {
        changes.add_new_file(top.join(name));
    }
    Ok(changes)
}
