//! Coverage as a section of the HTML page: a table of files, and a viewer of their source.
//!
//! The source is stored in inert `<script>` blocks, which `viewer.js` turns into rows only as they
//! scroll into view. That keeps a file of 250,000 lines as light as a short one.

use std::cmp::Reverse;
use std::fmt::Write as _;
use std::io::{self, Write};

use askama::Template;
use nurl_wb_model::coverage::{Coverage, FileCoverage, LineState, LineView, Problem, Ratio};
use nurl_wb_model::{Check, Outcome};
use nurl_wb_symbols::demangle;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use rayon::prelude::*;
use serde::Serialize;

use super::text::untested;
use super::{common_folder, gap_list, measured_kinds};
use crate::highlight::Highlighter;
use crate::html::{self, Section};
use crate::{ReportError, Sources, json};

const BLOCK_LINES: u32 = 100;
/// How many files are held in memory while a page is written.
const FILES_AT_ONCE: usize = 64;
const GAPS_IN_A_ROW: usize = 3;
const MAX_NOTES: usize = 20;
const ESCAPED_IN_LINKS: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

#[derive(Template)]
#[template(path = "coverage/section.html")]
struct Overview<'a> {
    totals: Vec<(&'static str, Ratio)>,
    notes: Vec<(&'static str, &'a Problem)>,
    folder: &'a str,
    rows: Vec<Row<'a>>,
    tests: String,
    block_lines: u32,
}

struct Row<'a> {
    /// The file's position among the stored sources.
    index: usize,
    name: &'a str,
    link: String,
    ratios: Vec<Ratio>,
    missed: u64,
    gaps: String,
}

/// What the viewer needs to know about a file besides its lines.
#[derive(Serialize)]
struct FileFacts<'a> {
    path: &'a str,
    lines: u32,
    note: &'static str,
    uncalled: Vec<(u32, std::borrow::Cow<'a, str>)>,
}

/// The section, with all of its source.
pub fn section(coverage: &Coverage, sources: &Sources) -> Result<Section, ReportError> {
    let mut section = overview(coverage)?;
    each_source(coverage, sources, |blocks| {
        section.body.write_str(blocks).map_err(io::Error::other)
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
    let frame = overview(coverage).and_then(|mut section| {
        if check.outcome != Outcome::Pass {
            let verdict = check.summary.lines().next().unwrap_or_default();
            (section.status, section.headline) = (check.outcome.into(), verdict.to_owned());
        }
        html::page(&check.target, &[section], sources)
    });
    let frame = frame.map_err(io::Error::other)?;
    let (start, end) = frame.split_at(frame.rfind("</body>").unwrap_or(frame.len()));
    out.write_all(start.as_bytes())?;
    each_source(coverage, sources, |blocks| out.write_all(blocks.as_bytes()))?;
    out.write_all(end.as_bytes())
}

fn overview(coverage: &Coverage) -> Result<Section, ReportError> {
    let (summary, kinds, folder) =
        (coverage.summary(), measured_kinds(coverage), common_folder(coverage));
    let rows = coverage.files.iter().enumerate().map(|(index, file)| {
        let summary = file.summary();
        Row {
            index,
            name: &file.path[folder.len()..],
            link: utf8_percent_encode(&file.path, ESCAPED_IN_LINKS).to_string(),
            ratios: kinds.iter().map(|&(index, _)| summary.named()[index].1).collect(),
            missed: summary.lines.missed(),
            gaps: gap_list(file, GAPS_IN_A_ROW),
        }
    });
    let mut rows: Vec<Row> = rows.collect();
    rows.sort_by_key(|row| Reverse(row.missed));
    let notes =
        [("bad", &coverage.failures), ("bad", &coverage.unreadable), ("warn", &coverage.warnings)];
    let notes =
        notes.into_iter().flat_map(|(class, problems)| problems.iter().map(move |p| (class, p)));
    let body = Overview {
        totals: summary.measured().collect(),
        notes: notes.take(MAX_NOTES).collect(),
        folder,
        rows,
        tests: json::for_script(&coverage.tests)?,
        block_lines: BLOCK_LINES,
    };
    Ok(Section {
        style: include_str!("viewer.css"),
        script: include_str!("viewer.js"),
        ..Section::new("coverage", "Coverage", super::headline(coverage), body.render()?)
    })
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

/// Each row is the line's counts, `|`, and its text as HTML, in which `</script` cannot occur.
fn source_blocks(
    coverage: &Coverage,
    file: &FileCoverage,
    sources: &Sources,
) -> io::Result<String> {
    let source = sources.read(&coverage.source_path(file));
    let (text, lines) =
        source.as_ref().map_or(("", 0), |source| (source.text(), source.line_count()));
    let note = match file.lines.last() {
        _ if source.is_none() => "The source was not found. Give --source-dir or --path-map.",
        Some(last) if last.number > lines => "The source is shorter than when it was compiled.",
        _ => "",
    };
    let uncalled = file.functions_by_line().into_iter().filter(|function| function.count == 0);
    let uncalled = uncalled.map(|function| (function.line, demangle(&function.name))).collect();
    let facts = json::for_script(&FileFacts { path: &file.path, lines, note, uncalled })?;

    let mut out = String::with_capacity(text.len() + text.len() / 2);
    let _ =
        write!(out, r#"<div hidden class="cov-source"><script type="application/json">{facts}"#);
    let mut highlighter = Highlighter::for_path(&file.path);
    let mut counted = file.line_views().skip_while(|line| line.number == 0).peekable();
    for (number, line) in (1..).zip(text.lines()) {
        out +=
            if number % BLOCK_LINES == 1 { r#"</script><script type="text/plain">"# } else { "\n" };
        if let Some(line) = counted.next_if(|line| line.number == number) {
            write_counts(&line, &mut out);
        }
        out.push('|');
        highlighter.html(line, &mut out);
    }
    Ok(out + "</script></div>\n")
}

/// `STATE;COUNT;BRANCH COUNTS;TESTS;CONDITIONS`, where a branch that throws ends in `t`.
fn write_counts(line: &LineView, out: &mut String) {
    let state = match line.state() {
        LineState::NotRun => "n;",
        LineState::Partial => "p;",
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
