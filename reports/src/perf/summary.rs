//! The sentences and figures that every view of a measurement shares.

use nurl_wb_model::perf::{Breakdown, Change, Comparison, Count, ProgramCost, Recording};
use nurl_wb_model::{is_system_program, units};

use crate::Sources;
use crate::attention::{Headline, Status};
use crate::hot_spots::HotSpots;

const OUTPUTS_DIFFER: &str =
    "The two sides' outputs differ, so they may not be doing the same work.";

pub fn count_total(count: &Count) -> String {
    format!("{} (counter: {})", units::plural(count.instructions, "instruction"), count.counter)
}

pub fn record_total(recording: &Recording) -> String {
    format!(
        "{} at {} Hz over {} of user time",
        units::plural(recording.samples, "sample"),
        units::count(recording.frequency_hz.into()),
        units::seconds(recording.user_seconds),
    )
}

pub fn count_headline(count: &Count, sources: &Sources) -> Headline {
    with_hot_spot(count_total(count), &count.breakdown, sources)
}

pub fn record_headline(recording: &Recording, sources: &Sources) -> Headline {
    with_hot_spot(record_total(recording), &recording.breakdown, sources)
}

fn with_hot_spot(total: String, breakdown: &Breakdown, sources: &Sources) -> Headline {
    let lead = HotSpots::of(&breakdown.profile, sources).lead();
    Headline::new(Status::Measured, total + &lead.unwrap_or_default())
}

pub fn compare_headline(comparison: &Comparison) -> Headline {
    let status = match comparison.verdict {
        Some(verdict) => verdict.into(),
        None if comparison.outputs_differ == Some(true) => Status::Attention,
        None => Status::Measured,
    };
    // Both sides of a split comparison are named after the one file, which the title names already.
    match comparison.base.target.strip_suffix(" as one module") {
        Some(file) => {
            Headline::new(status, comparison.summary().replace(file, "the build")).capitalized()
        }
        None => Headline::new(status, comparison.summary()),
    }
}

/// Below a tenth of the instructions, the copying is too small to mislead.
fn notable_stores(count: &Count) -> Option<u64> {
    count.repeated_stores.filter(|&stores| stores > count.instructions / 10)
}

pub fn count_notes(count: &Count) -> Vec<String> {
    let stores = notable_stores(count).map(|stores| {
        format!(
            "`rep movs` and `rep stos` count once each, and wrote {}.",
            units::plural(stores, "element")
        )
    });
    notes(&count.breakdown).into_iter().chain(stores).collect()
}

/// The measurement's own notes, and what the build does to the figures.
pub fn notes(breakdown: &Breakdown) -> Vec<String> {
    let ran =
        |names: &[&str]| breakdown.functions.iter().any(|cost| names.contains(&cost.name.as_str()));
    let instrumented = ran(&["__gcov_exit", "__llvm_gcov_writeout", "__asan_init"]).then_some(
        "The figures include the work of `--coverage` or a sanitizer. To judge speed, measure the build that you ship.",
    );
    let is_built_here = |program: &ProgramCost| !is_system_program(&program.executable);
    let no_lines = (breakdown.lines.is_empty() && breakdown.programs.iter().any(is_built_here)).then_some(
        "With debug info you get lines and inlined functions: compile with `-g`, or set `debug = 1` in Cargo's profile.",
    );
    breakdown
        .notes
        .iter()
        .cloned()
        .chain(instrumented.into_iter().chain(no_lines).map(Into::into))
        .collect()
}

/// The rankings that are not empty, each with the heading of its column of names.
pub fn changes(comparison: &Comparison) -> impl Iterator<Item = (&'static str, &[Change])> {
    let own = ("your function, with its library calls", &comparison.own_functions[..]);
    [own, ("function", &comparison.functions[..])]
        .into_iter()
        .filter(|(_, changes)| !changes.is_empty())
}

pub fn compare_notes(comparison: &Comparison) -> impl Iterator<Item = &str> {
    let differ = (comparison.outputs_differ == Some(true)).then_some(OUTPUTS_DIFFER);
    differ.into_iter().chain(comparison.notes.iter().map(String::as_str))
}

/// A row for each figure that either side has: its name, base, head and the change.
pub fn sides(comparison: &Comparison) -> Vec<[String; 4]> {
    type Figure = (&'static str, fn(&Count) -> Option<f64>, fn(f64) -> String);
    let whole = |value| units::count(value as u64);
    let bytes = |value| units::bytes(value as u64);
    let figures: [Figure; 5] = [
        ("rep elements", |count| notable_stores(count).map(|stores| stores as f64), whole),
        ("parts", |count| count.parts.map(|parts| parts as f64), whole),
        ("build time", |count| count.build_seconds, units::seconds),
        ("binary size", |count| count.binary_bytes.map(|size| size as f64), bytes),
        ("peak RSS", |count| count.peak_rss_bytes.map(|size| size as f64), bytes),
    ];
    let (base, head) = (&comparison.base, &comparison.head);
    let mut rows = vec![[
        "instructions".into(),
        units::count(base.instructions),
        units::count(head.instructions),
        comparison.percent_text(),
    ]];
    for (name, figure, show) in figures {
        let (base, head) = (figure(base), figure(head));
        let change = base.zip(head).filter(|&(base, _)| base > 0.0 && name != "parts");
        let change = change.map(|(base, head)| format!("{:+.1}%", 100.0 * (head - base) / base));
        if base.or(head).is_some() {
            rows.push([
                name.into(),
                base.map_or("-".into(), show),
                head.map_or("-".into(), show),
                change.unwrap_or_default(),
            ]);
        }
    }
    rows
}

/// Blank where calls were not counted, or the function was only ever inlined.
pub fn calls(calls: u64) -> String {
    if calls == 0 { String::new() } else { units::count(calls) }
}
