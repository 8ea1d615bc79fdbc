//! Views of coverage.

pub mod cobertura;
pub mod gcov;
mod html;
pub mod lcov;
mod markdown;
mod text;

use nurl_wb_model::coverage::{Coverage, FileCoverage};

pub use html::{section, write_page};
pub use markdown::markdown;
pub use text::{table, uncovered};

/// The folder, with its slash, that all of the files are in. Tables leave it out of each row.
fn common_folder(coverage: &Coverage) -> &str {
    // The files are sorted, so the first and the last differ soonest.
    let (Some(first), Some(last)) = (coverage.files.first(), coverage.files.last()) else {
        return "";
    };
    let shared = first.path.bytes().zip(last.path.bytes()).take_while(|(a, b)| a == b);
    let slashes = shared.enumerate().filter(|(_, (byte, _))| *byte == b'/');
    // A relative path is short already, and can be pasted into a command.
    let end = slashes.last().filter(|&(at, _)| at > 0 && first.path.starts_with('/'));
    &first.path[..end.map_or(0, |(at, _)| at + 1)]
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
