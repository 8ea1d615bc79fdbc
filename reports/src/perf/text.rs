//! For the terminal.

use std::fmt::Write;

use nurl_wb_model::perf::{Breakdown, Comparison, Count, Recording};
use nurl_wb_model::profile::FunctionCost;
use nurl_wb_model::{names, units};

use super::summary;
use crate::Sources;
use crate::text::{BAD, BOLD, Cell, DIM, GOOD, PLACE, Table, WARN, inert, paint};

/// A C++ or Rust name can fill many lines; the JSON and the page have all of it.
const NAME_CHARACTERS: usize = 72;

/// `top` is the length of each table.
pub fn count_text(count: &Count, top: usize, sources: &Sources) -> String {
    let headline = headline(&count.target, summary::count_total(count), &count.breakdown);
    format!(
        "{headline}\n{}{}",
        breakdown(&count.breakdown, top, sources),
        notes(summary::count_notes(count))
    )
}

pub fn record_text(recording: &Recording, top: usize, sources: &Sources) -> String {
    let headline =
        headline(&recording.target, summary::record_total(recording), &recording.breakdown);
    format!(
        "{headline}\n{}{}",
        breakdown(&recording.breakdown, top, sources),
        notes(summary::notes(&recording.breakdown))
    )
}

/// It names the first function of the table below it.
fn headline(target: &str, total: String, breakdown: &Breakdown) -> String {
    let share = |own| units::percent(own, breakdown.profile.total());
    let first = breakdown.functions.first();
    let first =
        first.map(|cost| format!("; {} of them in {}", share(cost.own), shortened(&cost.name)));
    paint(BOLD, format!("{target}: {total}{}", first.unwrap_or_default()))
}

pub fn compare_text(comparison: &Comparison, top: usize, sources: &Sources) -> String {
    let mut out = format!("{}\n\n", paint(BOLD, comparison.summary()));
    let counter = format!("counter: {}", comparison.head.counter);
    let mut sides = Table::new(&[&counter, ">base", ">head", ">change"]);
    summary::sides(comparison).into_iter().for_each(|row| sides.row(row));
    let _ = write!(out, "{sides}");

    for (heading, changes) in summary::changes(comparison).filter(|_| top > 0) {
        let mut table = Table::new(&[">change", ">base", ">head", heading, ""]);
        for change in changes.iter().take(top) {
            let function = &change.function;
            table.row([
                Cell::new(
                    if function.self_change() > 0 { BAD } else { GOOD },
                    units::signed_count(function.self_change()),
                ),
                units::count(function.base_self).into(),
                units::count(function.head_self).into(),
                shortened(&function.name).into(),
                place(change.file.as_deref(), change.line, sources),
            ]);
        }
        let _ = write!(out, "\n{table}");
    }
    let reasons: String = comparison
        .functions
        .iter()
        .take(top)
        .filter_map(|change| change.why.as_ref())
        .map(|why| format!("  {}\n", inert(why)))
        .collect();
    if !reasons.is_empty() {
        let _ = write!(out, "\n{}\n{reasons}", paint(BOLD, "why"));
    }
    if comparison.sweep.len() > 2 {
        let mut table = Table::new(&[">parts", ">instructions", ">build time"]);
        for point in &comparison.sweep {
            table.row([
                point.parts.to_string(),
                units::count(point.instructions),
                units::seconds(point.build_seconds),
            ]);
        }
        let _ = write!(out, "\n{table}");
    }
    out + &notes(summary::compare_notes(comparison))
}

fn breakdown(breakdown: &Breakdown, top: usize, sources: &Sources) -> String {
    let total = breakdown.profile.total();
    let mut out = String::new();
    if top == 0 {
        return out;
    }
    if breakdown
        .programs
        .iter()
        .map(|program| program.threads.unwrap_or(program.processes))
        .sum::<u64>()
        > 1
    {
        let mut table = Table::new(&[">total", "", ">processes", ">threads", "executable"]);
        for program in breakdown.programs.iter().take(top) {
            let threads = program.threads.map(units::count).unwrap_or_default();
            table.row([
                units::count(program.total),
                share(program.total, total),
                units::count(program.processes),
                threads,
                sources.short(&program.executable).into(),
            ]);
        }
        let _ = write!(out, "\n{table}");
    }

    let functions = breakdown.functions.iter().take(top).filter(|cost| cost.own > 0);
    let calls = if functions.clone().any(|cost| cost.calls > 0) { ">calls" } else { "" };
    let mut table = Table::new(&[">self", "", ">total", calls, "function", ""]);
    for cost in functions {
        let figures = [
            units::count(cost.own),
            share(cost.own, total),
            units::percent(cost.total, total),
            summary::calls(cost.calls),
            shortened(&cost.name),
        ];
        table.row(figures.map(Cell::from).into_iter().chain([place(
            cost.file.as_deref(),
            cost.line,
            sources,
        )]));
    }
    let _ = write!(out, "\n{table}");

    out += &own_functions(breakdown, top, sources);

    let mut lines = breakdown.lines.iter().take(top).filter(|cost| cost.own > 0).peekable();
    if lines.peek().is_some() {
        let mut table = Table::new(&[">self", "", "line", ""]);
        for cost in lines {
            let code = sources.get(&cost.file).and_then(|file| {
                file.line(cost.line)
                    .map(|line| crate::text::shortened(line.trim(), NAME_CHARACTERS).into_owned())
            });
            table.row([
                units::count(cost.own).into(),
                share(cost.own, total).into(),
                place(Some(&cost.file), Some(cost.line), sources),
                Cell::new(DIM, code.unwrap_or_default()),
            ]);
        }
        let _ = write!(out, "\n{table}");
    }
    out
}

/// Where libraries do much of the work, this says whose work it is.
fn own_functions(breakdown: &Breakdown, top: usize, sources: &Sources) -> String {
    let total = breakdown.profile.total();
    let charged = sources.own_costs(&breakdown.profile);
    let is_own = |cost: &&FunctionCost| cost.file.as_ref().is_some_and(|file| sources.is_own(file));
    let by_themselves: u64 = breakdown.functions.iter().filter(is_own).map(|cost| cost.own).sum();
    let with_libraries: u64 = charged.iter().map(|cost| cost.own).sum();
    if with_libraries.saturating_sub(by_themselves) <= total / 10 {
        return String::new();
    }
    let mut table = Table::new(&[">with libraries", "", "your function", ""]);
    for cost in charged.iter().take(top) {
        table.row([
            units::count(cost.own).into(),
            share(cost.own, total).into(),
            shortened(&cost.name).into(),
            place(cost.file.as_deref(), cost.line, sources),
        ]);
    }
    format!("\n{table}")
}

fn share(part: u64, whole: u64) -> String {
    format!("{:>6}", units::percent(part, whole))
}

fn place(file: Option<&str>, line: Option<u32>, sources: &Sources) -> Cell {
    Cell::new(
        PLACE,
        file.zip(line)
            .map(|(file, line)| format!("{}:{line}", sources.short(file)))
            .unwrap_or_default(),
    )
}

fn shortened(name: &str) -> String {
    names::abbreviated(name, NAME_CHARACTERS).into_owned()
}

fn notes(notes: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let lines: String = notes
        .into_iter()
        .map(|note| format!("{} {}\n", paint(WARN, "note:"), inert(note.as_ref())))
        .collect();
    if lines.is_empty() { lines } else { format!("\n{lines}") }
}
