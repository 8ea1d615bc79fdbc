//! Coverage in the terminal.

use std::fmt::Write;

use nurl_wb_model::coverage::{Coverage, FileCoverage, LineState, LineView, Summary};

use super::{common_folder, gap_list, grade, measured_kinds};
use crate::Sources;
use crate::text::{BAD, BOLD, Cell, DIM, PLACE, PLAIN, Table, WARN, inert, paint};

const GAPS_IN_A_ROW: usize = 3;

/// A row for each file, and the total.
pub fn table(coverage: &Coverage) -> String {
    if coverage.files.is_empty() {
        return format!("{}\n", inert(&coverage.headline()));
    }
    let kinds = measured_kinds(coverage);
    let titles: Vec<String> = kinds.iter().map(|(_, kind)| format!(">{kind}")).collect();
    let figures = titles.iter().flat_map(|title| [title.as_str(), ">"]);
    let mut table = Table::new(&[&["file"], &*figures.collect::<Vec<_>>(), &["not run"]].concat());
    let mut add_row = |name: Cell, summary: Summary, gaps: String| {
        let figures = kinds.iter().map(|&(index, _)| summary.named()[index].1).flat_map(|ratio| {
            let fraction = if ratio.total > 0 { ratio.fraction() } else { String::new() };
            [Cell::new(grade(ratio).style(), ratio), Cell::new(DIM, fraction)]
        });
        table.row([name].into_iter().chain(figures).chain([gaps.into()]));
    };
    let folder = common_folder(coverage);
    for file in &coverage.files {
        add_row(file.path[folder.len()..].into(), file.summary(), gap_list(file, GAPS_IN_A_ROW));
    }
    add_row(Cell::new(BOLD, "total"), coverage.summary(), String::new());

    let place = Some(format!("Files in {folder}")).filter(|_| !folder.is_empty());
    let since = coverage.changed_since.as_ref().map(|rev| format!("Lines changed since {rev}"));
    let captions = place.into_iter().chain(since).map(|caption| paint(DIM, caption) + "\n");
    captions.collect::<String>() + &table.to_string()
}

/// The source of each line that did not run, or left a branch or condition untested.
pub fn uncovered(coverage: &Coverage, file: &FileCoverage, sources: &Sources) -> String {
    let mut out = String::new();
    let is_gap = |line: &LineView| line.state() != LineState::Covered;
    if !file.line_views().any(|line| is_gap(&line)) {
        return out;
    }
    let text = sources.read(&coverage.source_path(file));
    let mut in_gap = false;
    for line in file.line_views() {
        let starts_gap = !std::mem::replace(&mut in_gap, is_gap(&line));
        if !in_gap {
            continue;
        }
        if starts_gap {
            let _ = writeln!(out, "{}", paint(PLACE, format!("{}:{}", file.path, line.number)));
        }
        let (mark, note) = match line.state() {
            LineState::NotRun => (paint(BAD, '-'), String::new()),
            _ => (paint(WARN, '~'), paint(WARN, format!("  <- {}", untested(&line)))),
        };
        let source = text.as_ref().and_then(|text| text.line(line.number)).unwrap_or_default();
        let number = paint(DIM, format!("{:>6} |", line.number));
        let _ = writeln!(out, "{mark} {number} {}{note}", paint(PLAIN, source));
    }
    out + "\n"
}

/// What a line that ran has left untested.
pub fn untested(line: &LineView) -> String {
    let branches = Some(line.branch_ratio()).filter(|ratio| ratio.missed() > 0);
    let branches =
        branches.map(|ratio| format!("{} of {} branches taken", ratio.covered, ratio.total));
    let outcomes = line.conditions.iter().flat_map(|condition| condition.outcomes());
    let terms = outcomes
        .filter(|(.., seen)| !seen)
        .map(|(term, value, _)| format!("term {} never decided by being {value}", term + 1));
    branches.into_iter().chain(terms).collect::<Vec<_>>().join("; ")
}
