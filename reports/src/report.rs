//! Every measurement of one target: the sections of its page, and its summary for the terminal.

use std::fmt::Write;

use nurl_wb_model::perf::Count;
use nurl_wb_model::report::{Omission, Report, Topic};
use nurl_wb_model::{Check, Measurement, Outcome};

use crate::attention::{self, Headline};
use crate::hot_spots::HotSpots;
use crate::html::{Section, Status, escape};
use crate::text::{self, BAD, BOLD, Cell, DIM, GOOD, PLACE, Table, WARN, paint};
use crate::{ReportError, Sources, coverage, faults, memory, perf};

const GAPS: usize = 3;

/// Any measurement's own section.
pub fn section(measurement: &Measurement, sources: &Sources) -> Result<Section, ReportError> {
    match measurement {
        Measurement::Crash(run) => faults::crash::section(run, sources),
        Measurement::Sanitize(run) => faults::sanitize::section(run, sources),
        Measurement::Coverage(measured) => coverage::section(measured, sources),
        Measurement::Count(count) => perf::count_section(count, sources),
        Measurement::Record(recording) => perf::record_section(recording, sources),
        Measurement::Compare(comparison) => perf::compare_section(comparison, sources),
        Measurement::Mem(mem) => memory::heap::section(mem, sources),
        Measurement::MemGate(gate) => memory::memgate::section(gate, sources),
        Measurement::LeakGate(gate) => memory::leakgate::section(gate, sources),
    }
}

/// One for each topic. A section that cannot be drawn says so, and the rest stand.
pub fn sections(report: &Report, sources: &Sources) -> Vec<Section> {
    let section = |measurement: &Measurement| match measurement {
        Measurement::Count(count) => count_section(count, sources),
        _ => section(measurement, sources),
    };
    let of_topic = |topic: Topic| {
        let drawn = match report.get(topic).map(section) {
            Some(Ok(section)) => section,
            Some(Err(error)) => explanation(Status::Unmeasured, &error.to_string()),
            None => omitted(report.omission(topic)?, report),
        };
        Some(Section { id: topic.name().into(), title: topic.title().into(), ..drawn })
    };
    Topic::ALL.into_iter().filter_map(of_topic).collect()
}

/// It leads with the user's own code, and puts each line's cost beside the source.
fn count_section(count: &Count, sources: &Sources) -> Result<Section, ReportError> {
    sources.weigh(&count.breakdown.profile);
    let mut section = perf::count_section(count, sources)?;
    section.body.insert_str(0, &HotSpots::of(&count.breakdown.profile, sources).html(sources));
    Ok(section)
}

fn omitted(omission: &Omission, report: &Report) -> Section {
    let body =
        if omission.outcome == Outcome::Pass { String::new() } else { rest(&omission.reason) };
    Section::new("", "", attention::of_omission(omission, report), body)
}

/// An unnamed section whose headline is the first line of `text`, and whose body is the rest.
pub(crate) fn explanation(status: Status, text: &str) -> Section {
    Section::new("", "", Headline::new(status, text), rest(text))
}

fn rest(text: &str) -> String {
    let rest = text.split_once('\n').map(|(_, rest)| rest).filter(|rest| !rest.is_empty());
    rest.map(|rest| format!("<pre>{}</pre>", escape(rest))).unwrap_or_default()
}

/// What needs attention comes first.
pub fn text(
    title: &str,
    report: &Report,
    sections: &[Section],
    checks: &[Check],
    sources: &Sources,
) -> String {
    let mut sections: Vec<&Section> = sections.iter().collect();
    sections.sort_by_key(|section| section.status);
    let mut table = Table::new(&["", "", ""]);
    for section in sections {
        let style = match section.status {
            Status::Problem | Status::Unmeasured => BAD.bold(),
            Status::Attention => WARN,
            Status::Measured => PLACE,
            Status::Fine => GOOD,
            Status::NotApplicable => DIM,
        };
        let headline_style =
            if section.status == Status::NotApplicable { DIM } else { text::PLAIN };
        table.row([
            Cell::new(style, section.status.label()),
            Cell::new(BOLD, &section.title),
            Cell::new(headline_style, &section.headline),
        ]);
    }
    let mut out = format!("{}\n\n{table}", paint(BOLD, title));
    let mut blamed = Vec::new();
    for check in checks.iter().filter(|check| check.outcome != Outcome::Pass) {
        if check.outcome == Outcome::Unmeasured && check.summary.contains('\n') {
            let _ = writeln!(out, "\n{}", text::inert_lines(&check.summary));
        }
        // Two tools that find the same fault show it once.
        if let Some(finding) =
            check.findings.iter().find(|finding| !blamed.contains(&sources.place(finding)))
        {
            blamed.push(sources.place(finding));
            let mut brief = finding.clone();
            brief.stack.drain(..sources.inner_workings(&finding.stack));
            let _ = write!(out, "\n{}", text::finding(&brief, sources));
        }
    }
    out + &hot_spots(report, sources) + &largest_gaps(report)
}

fn hot_spots(report: &Report, sources: &Sources) -> String {
    let Some(Measurement::Count(count)) = report.get(Topic::Count) else { return String::new() };
    HotSpots::of(&count.breakdown.profile, sources).text(sources)
}

fn largest_gaps(report: &Report) -> String {
    let Some(Measurement::Coverage(coverage)) = report.get(Topic::Coverage) else {
        return String::new();
    };
    let mut gaps: Vec<_> = coverage
        .files
        .iter()
        .flat_map(|file| file.gaps().map(move |gap| (&file.path, gap)))
        .collect();
    gaps.sort_by_key(|&(_, (first, last))| std::cmp::Reverse(last - first));
    let line = |&(path, (first, last)): &(&String, (u32, u32))| {
        let end = if first == last { String::new() } else { format!("-{last}") };
        format!("  {}\n", paint(PLACE, format!("{path}:{first}{end}")))
    };
    let lines: String = gaps.iter().take(GAPS).map(line).collect();
    if lines.is_empty() {
        lines
    } else {
        format!("\n{}\n{lines}", paint(BOLD, "Longest stretches that never ran"))
    }
}
