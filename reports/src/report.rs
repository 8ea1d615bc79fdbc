//! Every measurement of one target: the sections of its page, and its summary for the terminal.

use std::fmt::Write;

use nurl_wb_model::report::{Omission, Report, Topic};
use nurl_wb_model::{Check, Measurement, Outcome};

use rayon::prelude::*;

use crate::attention::{self, Headline};
use crate::hot_spots::HotSpots;
use crate::html::{Section, Status, escape};
use crate::text::{self, BOLD, Cell, DIM, PLACE, Table, paint};
use crate::{ReportError, Sources, coverage, faults, memory, perf};

/// Any measurement's own section.
pub fn section(measurement: &Measurement, sources: &Sources) -> Result<Section, ReportError> {
    let section = match measurement {
        Measurement::Crash(run) => faults::crash::section(run, sources),
        Measurement::Sanitize(run) => faults::sanitize::section(run, sources),
        Measurement::Coverage(measured) => coverage::section(measured, sources),
        Measurement::Count(count) => perf::count_section(count, sources),
        Measurement::Record(recording) => perf::record_section(recording, sources),
        Measurement::Compare(comparison) => perf::compare_section(comparison, sources),
        Measurement::Mem(mem) => memory::heap::section(mem, sources),
        Measurement::MemGate(gate) => memory::memgate::section(gate, sources),
        Measurement::LeakGate(gate) => memory::leakgate::section(gate, sources),
    };
    Ok(Section { leads: attention::leads([measurement], sources), ..section? })
}

/// One for each topic. A section that cannot be drawn says so, and the rest stand.
pub fn sections(report: &Report, sources: &Sources) -> Vec<Section> {
    let drawn = |measurement| {
        let section = section(measurement, sources)?;
        let headline = attention::within(
            report,
            measurement,
            Headline::new(section.status, &section.headline),
        );
        Ok::<_, ReportError>(Section { status: headline.status, ..section })
    };
    let of_topic = |topic: Topic| {
        let drawn = match report.get(topic).map(drawn) {
            Some(Ok(section)) => section,
            Some(Err(error)) => explanation(Status::Unmeasured, &error.to_string()),
            None => omitted(report.omission(topic)?, report),
        };
        Some(Section { id: topic.name().into(), title: topic.title().into(), ..drawn })
    };
    Topic::ALL.into_par_iter().with_max_len(1).filter_map(of_topic).collect()
}

fn omitted(omission: &Omission, report: &Report) -> Section {
    // The run's own section quotes a program that fails.
    let says_it_all = omission.outcome == Outcome::Pass || report.run_failed();
    let body = if says_it_all { String::new() } else { rest(&omission.reason) };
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
    for section in &sections {
        let headline_style =
            if section.status == Status::NotApplicable { DIM } else { text::PLAIN };
        table.row([
            Cell::new(section.status.style(), section.status.label()),
            Cell::new(BOLD, &section.title),
            Cell::new(headline_style, &section.headline),
        ]);
    }
    let mut out = format!("{}\n\n{table}", paint(BOLD, title));
    out += &failed_run(report);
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
    out + &hot_spots(report, sources) + &worth_a_look(&sections, sources)
}

fn hot_spots(report: &Report, sources: &Sources) -> String {
    let Some(Measurement::Count(count)) = report.get(Topic::Count) else { return String::new() };
    let notes = perf::summary::count_notes(count)
        .into_iter()
        .map(|note| format!("  {}\n", paint(DIM, note)));
    HotSpots::of(&count.breakdown.profile, sources).text(sources) + &notes.collect::<String>()
}

fn failed_run(report: &Report) -> String {
    let Some(Measurement::Crash(run)) = report.get(Topic::Crash) else { return String::new() };
    let Some(advice) = faults::crash::advice(run) else { return String::new() };
    let output = run.output.iter().flat_map(|output| output.lines());
    let quoted: String = output.map(|line| format!("  | {}\n", text::inert(line))).collect();
    format!(
        "\n{}\n{quoted}  {}\n",
        paint(BOLD, format!("The program {}", run.ended)),
        paint(DIM, advice)
    )
}

fn worth_a_look(sections: &[&Section], sources: &Sources) -> String {
    let leads = sections.iter().flat_map(|section| &section.leads);
    let mut table = Table::new(&["", "", ""]);
    for lead in leads.filter(|lead| lead.status == Status::Attention) {
        let place =
            lead.place.as_ref().map(|(path, line)| format!("{}:{line}", sources.short(path)));
        let label = format!("  {}", lead.label);
        table.row([
            label.into(),
            Cell::new(PLACE, place.unwrap_or_default()),
            Cell::from(&lead.text),
        ]);
    }
    match table.to_string() {
        table if table.is_empty() => table,
        table => format!("\n{}\n{table}", paint(BOLD, "Worth a look")),
    }
}
