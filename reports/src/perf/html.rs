//! Sections of the HTML page.

use askama::Template;
use nurl_wb_model::perf::{Breakdown, Comparison, Count, Recording};
use nurl_wb_model::units;

use super::{chart, differential, summary};
use crate::html::{Section, frame_link, prose};
use crate::{ReportError, Sources, flame};

/// The JSON has the rest.
const ROWS: usize = 30;

#[derive(Template)]
#[template(path = "perf/breakdown.html")]
struct BreakdownView<'a> {
    breakdown: &'a Breakdown,
    total: u64,
    figures: Vec<(&'static str, String)>,
    notes: Vec<String>,
    graph: String,
    sources: &'a Sources,
}

impl BreakdownView<'_> {
    fn bar(&self, part: u64) -> u64 {
        (100.0 * part as f64 / self.total as f64).round() as u64
    }

    fn code(&self, file: &str, line: &u32) -> String {
        self.sources
            .get(file)
            .and_then(|file| file.line(*line).map(|line| line.trim().to_owned()))
            .unwrap_or_default()
    }
}

#[derive(Template)]
#[template(path = "perf/comparison.html")]
struct ComparisonView<'a> {
    comparison: &'a Comparison,
    difference: String,
    graphs: [String; 2],
    chart: Option<String>,
    sources: &'a Sources,
}

fn place(file: &Option<String>, line: &Option<u32>, sources: &Sources) -> String {
    file.as_deref()
        .zip(*line)
        .map(|(file, line)| frame_link(file, line, sources))
        .unwrap_or_default()
}

pub fn count_section(count: &Count, sources: &Sources) -> Result<Section, ReportError> {
    let mut figures = vec![
        ("Instructions", units::count(count.instructions)),
        ("Counter", count.counter.to_string()),
    ];
    figures.extend(count.parts.map(|parts| ("Parts", parts.to_string())));
    figures.extend(count.binary_bytes.map(|bytes| ("Binary size", units::bytes(bytes))));
    let body = breakdown(&count.breakdown, figures, summary::count_notes(count), sources)?;
    Ok(Section::new("instructions", "Instructions", summary::count_headline(count, sources), body))
}

pub fn record_section(recording: &Recording, sources: &Sources) -> Result<Section, ReportError> {
    let figures = vec![
        ("Samples", units::count(recording.samples)),
        ("User time", summary::seconds(recording.user_seconds)),
        ("System time, not sampled", summary::seconds(recording.system_seconds)),
        ("Wall time", summary::seconds(recording.wall_seconds)),
    ];
    let body =
        breakdown(&recording.breakdown, figures, recording.breakdown.notes.clone(), sources)?;
    Ok(Section::new("cpu-time", "CPU time", summary::record_headline(recording, sources), body))
}

pub fn compare_section(comparison: &Comparison, sources: &Sources) -> Result<Section, ReportError> {
    let graph = |count: &Count| flame::html(&count.breakdown.profile, &count.target, sources);
    let view = ComparisonView {
        comparison,
        difference: differential::html(comparison, sources)?,
        graphs: [graph(&comparison.base)?, graph(&comparison.head)?],
        chart: (comparison.sweep.len() > 2).then(|| chart::svg(&comparison.sweep)).transpose()?,
        sources,
    };
    let title = if comparison.sweep.is_empty() { "Comparison" } else { "Splitting" };
    Ok(Section::new("compare", title, summary::compare_headline(comparison), view.render()?))
}

fn breakdown(
    breakdown: &Breakdown,
    figures: Vec<(&'static str, String)>,
    notes: Vec<String>,
    sources: &Sources,
) -> Result<String, ReportError> {
    let graph = flame::html(&breakdown.profile, "", sources)?;
    Ok(BreakdownView {
        breakdown,
        total: breakdown.profile.total(),
        figures,
        notes,
        graph,
        sources,
    }
    .render()?)
}
