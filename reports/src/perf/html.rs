//! Sections of the HTML page.

use nurl_wb_model::perf::{Breakdown, Change, Comparison, Count, Recording};
use nurl_wb_model::profile::CallTree;
use nurl_wb_model::units;

use super::{chart, differential, summary};
use crate::hot_spots::HotSpots;
use crate::html::call_tables::{self, change_cell, function_cell};
use crate::html::profile::{self, Sums};
use crate::html::{Section, escape, figures, note, number_cell, prose, share_cell, table, tabs};
use crate::{ReportError, Sources, flame};

/// The JSON has the rest.
const PROGRAMS: usize = 30;
const CHANGED_FUNCTIONS: usize = 100;
const CHANGED_STACKS: usize = 400;

pub fn count_section(count: &Count, sources: &Sources) -> Result<Section, ReportError> {
    let mut shown = vec![
        ("Instructions", units::count(count.instructions)),
        ("Counter", count.counter.to_string()),
    ];
    shown.extend(count.parts.map(|parts| ("Parts", parts.to_string())));
    shown.extend(count.binary_bytes.map(|bytes| ("Binary size", units::bytes(bytes))));
    let body =
        figures(shown) + &breakdown(&count.breakdown, &summary::count_notes(count), sources)?;
    Ok(Section::new("instructions", "Instructions", summary::count_headline(count, sources), body))
}

pub fn record_section(recording: &Recording, sources: &Sources) -> Result<Section, ReportError> {
    let shown = [
        ("Samples", units::count(recording.samples)),
        ("User time", units::seconds(recording.user_seconds)),
        ("System time, not sampled", units::seconds(recording.system_seconds)),
        ("Wall time", units::seconds(recording.wall_seconds)),
    ];
    let body = figures(shown)
        + &breakdown(&recording.breakdown, &summary::notes(&recording.breakdown), sources)?;
    Ok(Section::new("cpu-time", "CPU time", summary::record_headline(recording, sources), body))
}

fn breakdown(
    breakdown: &Breakdown,
    notes: &[String],
    sources: &Sources,
) -> Result<String, ReportError> {
    sources.mark_copies(&breakdown.copies);
    let Breakdown { profile, programs, functions, lines, .. } = breakdown;
    let mut out: String = notes.iter().map(|text| note("note", text)).collect();
    out +=
        &profile::html(profile, profile.unit().name(), Some(Sums { functions, lines }), sources)?;
    out += &HotSpots::of(profile, sources).html(sources);
    if programs.len() > 1 {
        let rows = programs.iter().take(PROGRAMS).map(|program| {
            format!("<tr>{}", function_cell(sources.short(&program.executable), None, sources))
                + &number_cell(program.processes, &units::count(program.processes))
                + &number_cell(program.total, &units::count(program.total))
                + &share_cell(program.total, profile.total())
        });
        out += "<h3>Executables</h3>";
        out += &table(
            "",
            &["Executable", ">Processes", ">Total", ">Share"],
            &rows.collect::<String>(),
        );
    }
    Ok(out)
}

pub fn compare_section(comparison: &Comparison, sources: &Sources) -> Result<Section, ReportError> {
    sources.mark_copies(&comparison.head.breakdown.copies);
    let mut body: String =
        summary::compare_notes(comparison).map(|text| note("warn", text)).collect();
    body += &sides(comparison);
    let tree = differential::tree(comparison);
    let graph = |count: &Count| flame::html(&CallTree::new(&count.breakdown.profile), sources);
    let changed =
        |table: String| if comparison.functions.is_empty() { String::new() } else { table };
    let panels = vec![
        ("Difference", differential::html(&tree, sources)?),
        ("Top down", changed(call_tables::by_change(&tree, CHANGED_STACKS, sources))),
        ("Base", graph(&comparison.base)?),
        ("Head", graph(&comparison.head)?),
    ];
    body += &profile::explorer("", panels, "");
    body += &changed("<h3>What changed most</h3>".into());
    body += &changed(tabs(summary::changes(comparison).map(|(heading, changes)| {
        (
            if heading == "function" { "All functions" } else { "Your functions" },
            changed_functions(heading, changes, sources),
        )
    })));
    if comparison.sweep.len() > 2 {
        body += "<h3>By number of parts</h3>";
        body += &chart::svg(&comparison.sweep)?;
    }
    let title = if comparison.sweep.is_empty() { "Comparison" } else { "Splitting" };
    Ok(Section::new("compare", title, summary::compare_headline(comparison), body))
}

fn sides(comparison: &Comparison) -> String {
    let [base, head] = [&comparison.base, &comparison.head].map(|side| escape(&side.target));
    let mut out = format!(
        r#"<div class="scroll"><table class="data"><thead><tr><th>Counter: {}<th class=num>Base: {base}<th class=num>Head: {head}<th class=num>Change<tbody>"#,
        comparison.head.counter
    );
    for [name, base, head, change] in summary::sides(comparison) {
        out += &format!(
            "<tr><td>{name}<td class=num>{base}<td class=num>{head}<td class=num>{change}"
        );
    }
    out + "</table></div>"
}

fn changed_functions(heading: &str, changes: &[Change], sources: &Sources) -> String {
    let rows = changes.iter().take(CHANGED_FUNCTIONS).map(|change| {
        let (function, place) = (&change.function, change.file.as_deref().zip(change.line));
        let why =
            change.why.as_ref().map(|why| format!(r#"<div class="note">{}</div>"#, prose(why)));
        format!("<tr>{}{}", function_cell(&function.name, place, sources), why.unwrap_or_default())
            + &number_cell(function.base_self, &units::count(function.base_self))
            + &number_cell(function.head_self, &units::count(function.head_self))
            + &change_cell(function.self_change())
    });
    table("", &[heading, ">Base", ">Head", ">Change"], &rows.collect::<String>())
}
