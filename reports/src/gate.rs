//! The results of many gates, for the terminal and as sections of a page.

use std::cmp::Reverse;
use std::fmt::Write;

use nurl_wb_model::gate::{GateResult, GateRun};
use nurl_wb_model::{Check, Measurement, Outcome};
use rayon::prelude::*;

use crate::html::{self, Section, Status};
use crate::text::{self, BAD, BOLD, DIM, GOOD, inert, paint};
use crate::{ReportError, Sources, attention, ci, report};

const FINDINGS_IN_TEXT: usize = 3;
const FINDINGS_ON_A_PAGE: usize = 10;
/// The other gates get their summaries and findings.
const MEASUREMENTS_ON_A_PAGE: usize = 50;

/// One line. `name_width` is that of the longest target's name.
pub fn line(check: &Check, name_width: usize) -> String {
    let gap = if check.outcome == Outcome::Unmeasured { " " } else { "  " };
    let name = paint(BOLD, format!("{:name_width$}", check.target));
    format!(
        "{}{gap} {name}  {:12}  {}\n",
        text::outcome(check.outcome),
        inert(&check.gate),
        inert(ci::headline(check))
    )
}

/// What follows the lines: the detail of each check that did not pass, and the tally.
pub fn conclusion(checks: &[Check], sources: &Sources) -> String {
    let mut out = String::new();
    let mut explained = Vec::new();
    for check in checks.iter().filter(|check| check.outcome != Outcome::Pass) {
        // One build error stops every gate of its target.
        let more = check
            .summary
            .split_once('\n')
            .map(|(_, more)| more)
            .filter(|more| !explained.contains(more));
        if more.is_none() && check.findings.is_empty() {
            continue;
        }
        explained.extend(more);
        let _ = writeln!(
            out,
            "\n{}",
            paint(BOLD.underline(), format!("{}: {}", check.target, check.gate))
        );
        out.extend(more.map(|more| text::inert_lines(more) + "\n"));
        out.extend(
            check
                .findings
                .iter()
                .take(FINDINGS_IN_TEXT)
                .map(|finding| text::finding(finding, sources)),
        );
        if check.findings.len() > FINDINGS_IN_TEXT {
            let _ = writeln!(
                out,
                "{}",
                paint(DIM, format!("... and {} more", check.findings.len() - FINDINGS_IN_TEXT))
            );
        }
    }
    let style = if checks.iter().all(|check| check.outcome == Outcome::Pass) { GOOD } else { BAD };
    format!("{out}\n{}\n", paint(style.bold(), ci::tally(checks)))
}

/// One for each check, and one for the coverage of them all.
pub fn sections(run: &GateRun, sources: &Sources) -> Result<Vec<Section>, ReportError> {
    let mut worst_first: Vec<usize> = (0..run.checks.len()).collect();
    worst_first.sort_by_key(|&index| Reverse(run.checks[index].check.outcome));
    worst_first.truncate(MEASUREMENTS_ON_A_PAGE);
    let sections = run.checks.par_iter().enumerate().map(|(index, result)| {
        let GateResult { check, measurement } = result;
        let shown = measurement.as_ref().filter(|_| worst_first.contains(&index));
        let (id, title) =
            (format!("gate-{}", index + 1), format!("{}: {}", check.target, check.gate));
        Ok(Section { id, title, ..section(check, shown, sources)? })
    });
    let mut sections = sections.collect::<Result<Vec<_>, ReportError>>()?;
    if let Some(coverage) = run.coverage() {
        let source = crate::coverage::section(&coverage, sources)?;
        sections.push(Section { status: Status::Measured, ..source });
    }
    Ok(sections)
}

fn section(
    check: &Check,
    measurement: Option<&Measurement>,
    sources: &Sources,
) -> Result<Section, ReportError> {
    let mut section = report::explanation(check.outcome.into(), &check.summary);
    let findings = check
        .findings
        .iter()
        .take(FINDINGS_ON_A_PAGE)
        .map(|finding| html::finding(finding, sources));
    match measurement {
        Some(Measurement::Coverage(_)) => {
            section.body += r##"<p><a href="#coverage">Annotated source</a></p>"##;
        }
        Some(measurement) => {
            let own = report::section(measurement, sources)?;
            if matches!(measurement, Measurement::Count(_)) {
                section.body.extend(findings);
                section.leads = attention::growth(&check.findings);
            } else if check.outcome == Outcome::Fail {
                section.leads = own.leads;
            }
            section.body += &own.body;
        }
        None => section.body.extend(findings),
    }
    Ok(section)
}
