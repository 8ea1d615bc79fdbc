//! Coverage for a pull request or a CI summary.

use std::cmp::Reverse;
use std::fmt::Write;

use nurl_wb_model::coverage::{Coverage, Summary};
use nurl_wb_model::{Check, Outcome, units};

use super::{common_folder, gap_list, measured_kinds};
use crate::ci::markdown::{code_block, escape};

/// A pull-request comment holds 65,536 characters.
const MAX_FILES: usize = 100;
const GAPS_IN_A_ROW: usize = 6;

/// The verdict, and the files with the most lines that did not run.
pub fn markdown(coverage: &Coverage, check: &Check) -> String {
    let mut out = format!("### Coverage\n\n{}\n", escape(&coverage.headline()));
    if check.outcome != Outcome::Pass {
        let _ = write!(out, "\n❌ **Did not pass:**\n\n{}", code_block(&check.summary));
    }
    if coverage.files.is_empty() {
        return out;
    }
    let kinds = measured_kinds(coverage);
    let titles: String = kinds.iter().map(|(_, kind)| format!(" {kind} |")).collect();
    let _ = writeln!(out, "\n| file |{titles} not run |\n|---|{}---|", "--:|".repeat(kinds.len()));
    let mut add_row = |name: &str, summary: Summary, gaps: &str| {
        let cell = |&(index, _): &(usize, _)| match summary.named()[index].1 {
            ratio if ratio.total == 0 => " - |".to_owned(),
            ratio => format!(" {ratio} ({}) |", ratio.fraction()),
        };
        let _ = writeln!(out, "| {name} |{} {gaps} |", kinds.iter().map(cell).collect::<String>());
    };
    add_row("**total**", coverage.summary(), "");

    let mut files: Vec<_> = coverage.files.iter().map(|file| (file, file.summary())).collect();
    files.sort_by_key(|(_, summary)| Reverse(summary.lines.missed()));
    let folder = common_folder(coverage);
    for (file, summary) in files.iter().take(MAX_FILES) {
        add_row(&escape(&file.path[folder.len()..]), *summary, &gap_list(file, GAPS_IN_A_ROW));
    }
    if let Some(more @ 1..) = files.len().checked_sub(MAX_FILES) {
        let _ =
            writeln!(out, "\nNot shown: {} with fewer gaps.", units::plural(more as u64, "file"));
    }
    out
}
