//! Gate results in the formats that CI systems read.

pub mod github;
pub mod junit;
pub mod markdown;
pub mod sarif;

use std::cmp::Reverse;

use nurl_wb_model::{Check, Finding, Outcome, units};

use crate::{Sources, text};

/// `2 of 5 gates failed, 1 could not measure`
pub fn tally(checks: &[Check]) -> String {
    let count = |outcome| checks.iter().filter(|check| check.outcome == outcome).count();
    let gates = units::plural(checks.len() as u64, "gate");
    match (count(Outcome::Fail), count(Outcome::Unmeasured)) {
        (0, 0) => format!("{gates} passed"),
        (failed, 0) => format!("{failed} of {gates} failed"),
        (0, unmeasured) => format!("{unmeasured} of {gates} could not measure"),
        (failed, unmeasured) => {
            format!("{failed} of {gates} failed, {unmeasured} could not measure")
        }
    }
}

pub(crate) fn worst_first(checks: &[Check]) -> Vec<&Check> {
    let mut sorted: Vec<&Check> = checks.iter().collect();
    sorted.sort_by_key(|check| Reverse(check.outcome));
    sorted
}

/// The part of a summary that fits a table; build errors and quoted output follow it.
pub fn headline(check: &Check) -> &str {
    check.summary.lines().next().unwrap_or_default()
}

/// Where a check is configured, as a short path and a line.
fn origin<'a>(check: &'a Check, sources: &Sources) -> Option<(&'a str, u32)> {
    check.defined_at.as_ref().map(|(file, line)| (sources.short(file), *line))
}

/// The whole summary and the first `limit` findings, as plain text.
fn details(check: &Check, limit: usize, sources: &Sources) -> String {
    let mut out = text::inert_lines(&check.summary) + "\n";
    for finding in check.findings.iter().take(limit) {
        out += &format!("\n{}", plain(finding, sources));
    }
    if check.findings.len() > limit {
        out += &format!("\n... and {} more\n", check.findings.len() - limit);
    }
    out
}

fn plain(finding: &Finding, sources: &Sources) -> String {
    anstream::adapter::strip_str(&text::finding(finding, sources)).to_string()
}
