//! Views of coverage.

pub mod cobertura;
pub mod gcov;
mod html;
pub mod lcov;
mod markdown;
mod text;

use nurl_wb_model::coverage::{Coverage, FileCoverage, Ratio, shared_folder};

pub use html::{section, write_page};
pub use markdown::markdown;
pub use text::{table, uncovered, untested};

use crate::attention::{Headline, Status};

pub(crate) fn headline(coverage: &Coverage) -> Headline {
    let status = match coverage.summary().measured().any(|(_, ratio)| ratio.missed() > 0) {
        _ if !coverage.failures.is_empty() => Status::Problem,
        _ if !coverage.unreadable.is_empty() => Status::Unmeasured,
        true => Status::Attention,
        false => Status::Fine,
    };
    Headline::new(status, coverage.headline())
}

/// How good a share is, for its colour.
pub fn grade(ratio: Ratio) -> Status {
    match ratio.percent() {
        None => Status::NotApplicable,
        Some(90.0..) => Status::Fine,
        Some(60.0..) => Status::Attention,
        Some(_) => Status::Problem,
    }
}

/// The folder, with its slash, that all of the files are in. Tables leave it out of each row.
fn common_folder(coverage: &Coverage) -> &str {
    // The files are sorted, so the first and the last differ soonest.
    let (Some(first), Some(last)) = (coverage.files.first(), coverage.files.last()) else {
        return "";
    };
    // A relative path is short already, and can be pasted into a command.
    let folder = shared_folder(&first.path, &last.path);
    if folder.len() > 1 && folder.starts_with('/') { folder } else { "" }
}

/// The file's first `limit` gaps, as in `3-5, 9, …`.
fn gap_list(file: &FileCoverage, limit: usize) -> String {
    let shown = file.gaps().take(limit + 1).enumerate().map(|(index, gap)| match gap {
        _ if index == limit => "…".to_owned(),
        (first, last) if first == last => first.to_string(),
        (first, last) => format!("{first}-{last}"),
    });
    shown.collect::<Vec<_>>().join(", ")
}

/// The positions in `Summary::named` of the kinds that have something to cover.
fn measured_kinds(coverage: &Coverage) -> Vec<(usize, &'static str)> {
    let kinds = coverage.summary().named().into_iter().enumerate();
    kinds
        .filter(|(_, (_, ratio))| ratio.total > 0)
        .map(|(index, (kind, _))| (index, kind))
        .collect()
}
