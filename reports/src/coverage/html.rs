//! Coverage as a view of the HTML page: a tree of files, and their source with its counts.

use std::cmp::Reverse;
use std::io::{self, Write};

use askama::Template;
use nurl_wb_model::coverage::{
    Coverage, FileCoverage, LineState, LineView, Problem, Ratio, TreeRow,
};
use nurl_wb_model::{Check, Outcome, units};
use nurl_wb_symbols::demangle;
use rayon::prelude::*;

use super::text::untested;
use super::{grade, measured_kinds};
use crate::attention::Headline;
use crate::html::source::{self, Facts};
use crate::html::{self, Section};
use crate::{ReportError, Sources, json};

/// How many files are held in memory while a page is written.
const FILES_AT_ONCE: usize = 64;
const MAX_NOTES: usize = 20;
/// Folders start open down to the depth that shows no more rows than this.
const ROWS_AT_FIRST: usize = 200;

#[derive(Template)]
#[template(path = "coverage/section.html")]
struct Overview<'a> {
    totals: Vec<(&'static str, Ratio)>,
    kinds: Vec<(usize, &'static str)>,
    notes: Vec<(&'static str, &'a Problem)>,
    rows: Vec<TreeRow<'a>>,
    open_depth: usize,
    tests: String,
}

impl Overview<'_> {
    fn grade(&self, ratio: &Ratio) -> &'static str {
        grade(*ratio).label()
    }
}

/// The section, with all of its source.
pub fn section(coverage: &Coverage, sources: &Sources) -> Result<Section, ReportError> {
    let mut section = overview(coverage, sources)?;
    each_source(coverage, sources, |blocks| {
        section.body += blocks;
        Ok(())
    })?;
    Ok(section)
}

/// A page of coverage alone. It is written as it is made, so its memory does not grow with the project.
pub fn write_page(
    out: &mut dyn Write,
    coverage: &Coverage,
    check: &Check,
    sources: &Sources,
) -> io::Result<()> {
    let frame = overview(coverage, sources).and_then(|mut section| {
        if check.outcome != Outcome::Pass {
            section = Section::new(
                "coverage",
                "Coverage",
                Headline::new(check.outcome, &check.summary),
                section.body,
            );
        }
        html::page(&check.target, &[section], sources)
    });
    let frame = frame.map_err(io::Error::other)?;
    let (start, end) = frame.split_at(frame.rfind("</body>").unwrap_or(frame.len()));
    out.write_all(start.as_bytes())?;
    each_source(coverage, sources, |blocks| out.write_all(blocks.as_bytes()))?;
    out.write_all(end.as_bytes())
}

fn overview(coverage: &Coverage, sources: &Sources) -> Result<Section, ReportError> {
    sources.mark_copies(&coverage.copies);
    coverage.files.iter().for_each(|file| sources.mark_stored(&coverage.source_path(file)));
    let rows = coverage.tree(|summary| Reverse(summary.lines.missed()));
    let mut depths: Vec<usize> = rows.iter().map(|row| row.depth).collect();
    depths.sort_unstable();
    let notes =
        [("bad", &coverage.failures), ("bad", &coverage.unreadable), ("warn", &coverage.warnings)];
    let notes =
        notes.into_iter().flat_map(|(class, problems)| problems.iter().map(move |p| (class, p)));
    let body = Overview {
        totals: coverage.summary().measured().collect(),
        kinds: measured_kinds(coverage),
        notes: notes.take(MAX_NOTES).collect(),
        rows,
        open_depth: depths
            .get(ROWS_AT_FIRST)
            .map_or(usize::MAX, |depth| depth.saturating_sub(1).max(1)),
        tests: json::for_script(&coverage.tests)?,
    };
    Ok(Section::new("coverage", "Coverage", super::headline(coverage), body.render()?))
}

fn each_source(
    coverage: &Coverage,
    sources: &Sources,
    mut write: impl FnMut(&str) -> io::Result<()>,
) -> io::Result<()> {
    for files in coverage.files.chunks(FILES_AT_ONCE) {
        let rendered =
            files.par_iter().with_max_len(1).map(|file| source_blocks(coverage, file, sources));
        rendered.collect::<io::Result<Vec<_>>>()?.iter().try_for_each(|blocks| write(blocks))?;
    }
    Ok(())
}

fn source_blocks(
    coverage: &Coverage,
    file: &FileCoverage,
    sources: &Sources,
) -> io::Result<String> {
    let path = coverage.source_path(file);
    let source = sources.read(&path);
    let (text, lines) =
        source.as_ref().map_or(("", 0), |source| (source.text(), source.line_count()));
    let note = match file.lines.last() {
        _ if source.is_none() => "The source was not found. Give --source-dir or --path-map.",
        Some(last) if last.number > lines => "The source is shorter than when it was compiled.",
        _ => "",
    };
    let uncalled = file.functions_by_line().into_iter().filter(|function| function.count == 0);
    let uncalled = uncalled.map(|function| (function.line, demangle(&function.name))).collect();
    let facts =
        Facts { path: &file.path, key: sources.short(&path), counted: true, note, uncalled };
    let mut counted = file.line_views().skip_while(|line| line.number == 0).peekable();
    let mut gap_starts = file.gap_starts().skip_while(|&line| line == 0).peekable();
    let counts = |number, out: &mut String| {
        if let Some(line) = counted.next_if(|line| line.number == number) {
            write_counts(&line, gap_starts.next_if_eq(&number).is_some(), out);
        }
    };
    source::store(&facts, text, |_| true, counts)
}

/// `STATE;COUNT;BRANCH COUNTS;TESTS;CONDITIONS`, where a branch that throws ends in `t`.
fn write_counts(line: &LineView, starts_gap: bool, out: &mut String) {
    let state = match line.state() {
        LineState::NotRun if starts_gap => "N;",
        LineState::NotRun => "n;",
        LineState::Partial => "P;",
        LineState::Covered => "c;",
    };
    let mut number = itoa::Buffer::new();
    out.extend([state, number.format(line.count), ";"]);
    for branch in line.branches {
        out.extend([number.format(branch.count), if branch.throws { "t " } else { " " }]);
    }
    out.push(';');
    line.reach.iter().for_each(|reach| out.extend([number.format(reach.test), " "]));
    out.push(';');
    if line.count > 0 {
        out.push_str(&untested(&LineView { branches: &[], ..*line }).replace(';', ","));
    }
}
