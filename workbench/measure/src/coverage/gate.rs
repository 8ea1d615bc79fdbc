//! Judges coverage against its thresholds.

use std::cmp::Reverse;
use std::str::FromStr;

use nurl_wb_model::coverage::{Coverage, Ratio};
use nurl_wb_model::{Check, Finding, Frame, Outcome, units};
use serde::Deserialize;

/// The largest gaps become findings; code-scanning services refuse many thousands.
const MAX_FINDINGS: usize = 200;

/// From 0 to 100.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(try_from = "f64")]
pub struct Percent(f64);

impl Percent {
    const EXPECTED: &str = "expected a percentage from 0 to 100";
}

impl TryFrom<f64> for Percent {
    type Error = &'static str;

    fn try_from(value: f64) -> Result<Self, Self::Error> {
        (0.0..=100.0).contains(&value).then_some(Percent(value)).ok_or(Self::EXPECTED)
    }
}

impl FromStr for Percent {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let number: f64 = text.trim_end_matches('%').parse().map_err(|_| Self::EXPECTED)?;
        number.try_into()
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Gate {
    pub lines: Option<Percent>,
    pub branches: Option<Percent>,
    pub functions: Option<Percent>,
    /// Judge what could be read, even where some input could not.
    pub keep_going: bool,
}

impl Gate {
    /// The summary's first line is the verdict; one more follows for each failed program and unread input.
    pub fn check(&self, target: &str, coverage: &Coverage) -> Check {
        let totals = coverage.summary();
        let thresholds = [
            ("line", totals.lines, self.lines),
            ("branch", totals.branches, self.branches),
            ("function", totals.functions, self.functions),
        ];
        let mut faults: Vec<(Outcome, String)> = Vec::new();
        if !(coverage.unreadable.is_empty() || self.keep_going) {
            let inputs = units::plural(coverage.unreadable.len() as u64, "input");
            faults.push((Outcome::Unmeasured, format!("{inputs} could not be used")));
        }
        if !coverage.failures.is_empty() {
            let programs = units::plural(coverage.failures.len() as u64, "program");
            faults.push((Outcome::Fail, format!("{programs} failed")));
        }
        let other_faults = faults.len();
        for (kind, ratio, least) in thresholds {
            let is_diff = coverage.changed_since.is_some();
            faults.extend(least.and_then(|least| shortfall(kind, ratio, least, is_diff)));
        }

        let findings = if faults.len() > other_faults { gaps(coverage) } else { Vec::new() };
        let outcome = faults.iter().map(|(outcome, _)| *outcome).max().unwrap_or(Outcome::Pass);
        let faults: Vec<String> = faults.into_iter().map(|(_, fault)| fault).collect();
        let verdict = if faults.is_empty() { coverage.headline() } else { faults.join("; ") };
        let problems = coverage.failures.iter().chain(&coverage.unreadable);
        let summary = problems.fold(verdict, |summary, problem| format!("{summary}\n{problem}"));
        Check { findings, ..Check::new(target, "coverage", outcome, summary) }
    }
}

/// A change may well touch no code, but a whole program with nothing to count was not measured.
fn shortfall(kind: &str, ratio: Ratio, least: Percent, is_diff: bool) -> Option<(Outcome, String)> {
    match ratio.percent() {
        None if is_diff => None,
        None => Some((Outcome::Unmeasured, format!("the input has no {kind} counts to judge"))),
        Some(percent) if percent >= least.0 => None,
        Some(percent) => {
            // Rounded down, so that it never reads as the threshold that it missed.
            let shown = (percent * 100.0).floor() / 100.0;
            let (fraction, least) = (ratio.fraction(), least.0);
            Some((
                Outcome::Fail,
                format!("{kind} coverage is {shown}% ({fraction}), under {least}%"),
            ))
        }
    }
}

fn gaps(coverage: &Coverage) -> Vec<Finding> {
    let files = coverage.files.iter().enumerate();
    let mut gaps: Vec<_> = files
        .flat_map(|(index, file)| {
            file.gaps().map(move |(first, last)| (Reverse(last - first), index, first))
        })
        .collect();
    if gaps.len() > MAX_FINDINGS {
        gaps.select_nth_unstable(MAX_FINDINGS);
        gaps.truncate(MAX_FINDINGS);
    }
    gaps.sort_unstable();
    let finding = |(Reverse(span), index, first): (Reverse<u32>, usize, u32)| {
        let file = &coverage.files[index];
        let message = match span {
            0 => format!("line {first} never ran"),
            _ => format!("lines {first} to {} never ran", first + span),
        };
        let before = file.functions.iter().filter(|function| function.line <= first);
        let function = before.max_by_key(|function| (function.end_line >= first, function.line));
        let name =
            function.map_or(Frame::UNKNOWN_FUNCTION.into(), |f| nurl_wb_symbols::demangle(&f.name));
        Finding::new(
            "uncovered-lines",
            message,
            vec![Frame::at(name, coverage.source_path(file), first)],
        )
    };
    gaps.into_iter().map(finding).collect()
}
