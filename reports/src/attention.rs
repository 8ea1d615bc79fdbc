//! What needs attention: each measurement's result in a sentence, and the places to look first.

use std::cmp::Reverse;

use nurl_wb_model::coverage::{Coverage, FileCoverage, LineState};
use nurl_wb_model::memory::{Heap, LeakGate};
use nurl_wb_model::perf::Breakdown;
use nurl_wb_model::profile::LineWeights;
use nurl_wb_model::report::{Omission, Report, Topic};
use nurl_wb_model::{DeepCopy, Finding, Frame, Measurement, Outcome, Verdict, names, units};
use nurl_wb_symbols::demangle;

use crate::hot_spots::HotSpots;
use crate::{Sources, coverage, faults, memory, perf, text};

/// Of each kind of lead.
const FINDINGS: usize = 3;
const OTHERS: usize = 2;
/// A cost under one part in this many is no lead.
const NOTABLE_COST: u64 = 20;
const NOTABLE_COPY: u64 = 100;
const LONGEST_NAME: usize = 60;

/// What most needs attention compares least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    /// A gate failed, or a fault was found.
    Problem,
    Unmeasured,
    /// Worth a look, such as lines that never ran.
    Attention,
    /// Figures that pass no judgement.
    Measured,
    Fine,
    NotApplicable,
}

impl Status {
    pub fn label(self) -> &'static str {
        match self {
            Status::Problem => "problem",
            Status::Unmeasured => "error",
            Status::Attention => "attention",
            Status::Measured => "measured",
            Status::Fine => "ok",
            Status::NotApplicable => "skipped",
        }
    }

    pub fn style(self) -> anstyle::Style {
        match self {
            Status::Problem | Status::Unmeasured => text::BAD,
            Status::Attention => text::WARN,
            Status::Measured => text::PLACE,
            Status::Fine => text::GOOD,
            Status::NotApplicable => text::DIM,
        }
    }
}

impl From<Outcome> for Status {
    fn from(outcome: Outcome) -> Self {
        match outcome {
            Outcome::Pass => Status::Fine,
            Outcome::Fail => Status::Problem,
            Outcome::Unmeasured => Status::Unmeasured,
        }
    }
}

impl From<Verdict> for Status {
    fn from(verdict: Verdict) -> Self {
        Outcome::from(verdict).into()
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Headline {
    pub status: Status,
    /// One line without a full stop. Code stands between backticks.
    pub text: String,
}

impl Headline {
    /// The first line of `summary`; the rest of one quotes the program's output.
    pub fn new(status: impl Into<Status>, summary: impl AsRef<str>) -> Self {
        let line = summary.as_ref().lines().next().unwrap_or_default();
        Headline { status: status.into(), text: line.trim_end_matches('.').to_owned() }
    }

    /// For a summary that starts with one of our own words, not with a name.
    pub(crate) fn capitalized(mut self) -> Self {
        if let Some(first) = self.text.get_mut(..1) {
            first.make_ascii_uppercase();
        }
        self
    }
}

pub fn headline(measurement: &Measurement, sources: &Sources) -> Headline {
    match measurement {
        Measurement::Crash(run) => faults::crash::headline(run, sources),
        Measurement::Sanitize(run) => faults::sanitize::headline(run, sources),
        Measurement::Coverage(measured) => coverage::headline(measured),
        Measurement::Count(count) => perf::summary::count_headline(count, sources),
        Measurement::Record(recording) => perf::summary::record_headline(recording, sources),
        Measurement::Compare(comparison) => perf::summary::compare_headline(comparison),
        Measurement::Mem(mem) => memory::heap::headline(mem),
        Measurement::MemGate(gate) => memory::memgate::headline(gate),
        Measurement::LeakGate(gate) => memory::leakgate::headline(gate),
    }
}

/// A program that fails is one problem, not one for each measurement that saw it fail.
pub(crate) fn within(report: &Report, measurement: &Measurement, headline: Headline) -> Headline {
    let found_more = match measurement {
        Measurement::Coverage(_) | Measurement::Mem(_) => false,
        Measurement::LeakGate(gate) => !gate.found.leaks.is_empty(),
        _ => true,
    };
    let is_echo = report.run_failed() && !found_more && headline.status == Status::Problem;
    Headline { status: if is_echo { Status::Measured } else { headline.status }, ..headline }
}

pub fn of_omission(omission: &Omission, report: &Report) -> Headline {
    let headline = match omission.outcome {
        Outcome::Pass => {
            let reason: Vec<&str> = (omission.reason.lines().map(str::trim))
                .take_while(|line| !line.starts_with('|'))
                .collect();
            Headline::new(Status::NotApplicable, reason.join(": "))
        }
        Outcome::Fail => {
            Headline::new(Status::NotApplicable, format!("not measured: {}", omission.reason))
        }
        Outcome::Unmeasured => Headline::new(Status::Unmeasured, &omission.reason),
    };
    if headline.text.starts_with(&report.target) { headline } else { headline.capitalized() }
}

/// A place in the program that is worth a look.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Lead {
    pub status: Status,
    /// The view that shows it in full.
    pub topic: Topic,
    /// Its kind, such as `Leak`.
    pub label: &'static str,
    /// One line. Code stands between backticks.
    pub text: String,
    /// A path for [`Sources`], and a line.
    pub place: Option<(String, u32)>,
}

impl Lead {
    /// A crash, a sanitizer's finding or a leak: it needs no figure to be understood.
    pub(crate) fn is_fault(&self) -> bool {
        matches!(self.topic, Topic::Crash | Topic::Sanitize | Topic::LeakGate)
    }

    /// Whether it adds nothing to a lead from an earlier measurement.
    pub(crate) fn repeats(&self, earlier: &Lead) -> bool {
        let same_kind = self.is_fault() && earlier.is_fault() || self.label == earlier.label;
        same_kind && self.place.is_some() && self.place == earlier.place
    }
}

/// Worst first. A fault that two tools found comes once.
pub fn leads<'a>(
    measurements: impl IntoIterator<Item = &'a Measurement>,
    sources: &Sources,
) -> Vec<Lead> {
    let mut leads: Vec<Lead> = Vec::new();
    for measurement in measurements {
        let mut found = of_measurement(measurement, sources);
        found.retain(|new| !leads.iter().any(|earlier| new.repeats(earlier)));
        leads.append(&mut found);
    }
    leads.sort_by_key(|lead| lead.status);
    leads
}

fn of_measurement(measurement: &Measurement, sources: &Sources) -> Vec<Lead> {
    let fault = |topic, label, finding: &Finding| Lead {
        status: Status::Problem,
        topic,
        label,
        text: format!("{}: {}", finding.kind, finding.detail()),
        place: owned(sources.blamed(finding).and_then(Frame::location)),
    };
    match measurement {
        Measurement::Crash(run) => (run.crashes.iter().take(FINDINGS))
            .map(|crash| fault(Topic::Crash, "Crash", &crash.to_finding()))
            .collect(),
        Measurement::Sanitize(run) => (run.findings.iter().take(FINDINGS))
            .map(|finding| fault(Topic::Sanitize, "Sanitizer", finding))
            .collect(),
        Measurement::LeakGate(gate) => leaks(gate, sources),
        Measurement::Coverage(measured) => untested(measured),
        Measurement::Count(count) => costs(&count.breakdown, sources),
        Measurement::Record(recording) => costs(&recording.breakdown, sources),
        Measurement::Compare(comparison) => (comparison.fail_over_percent)
            .map(|limit| growth(&comparison.check("", "", limit).findings))
            .unwrap_or_default(),
        Measurement::Mem(mem) => {
            mem.heap.iter().flat_map(|h| holder(h, Status::Measured)).collect()
        }
        Measurement::MemGate(gate) => {
            let status = if gate.is_over() { Status::Problem } else { Status::Measured };
            gate.explanation.iter().flat_map(|heap| holder(heap, status)).collect()
        }
    }
}

fn leaks(gate: &LeakGate, sources: &Sources) -> Vec<Lead> {
    let any_direct = gate.found.leaks.iter().any(|leak| leak.direct);
    let leaks = gate.found.leaks.iter().filter(|leak| leak.direct || !any_direct);
    let leads = leaks.take(FINDINGS).map(|leak| {
        let culprit = sources.allocator(&leak.stack).or(leak.stack.first());
        let by = culprit.map(|frame| format!(", allocated in {}", code(&frame.function)));
        let amount = nurl_wb_model::memory::amount(leak.bytes, leak.blocks);
        Lead {
            status: Status::Problem,
            topic: Topic::LeakGate,
            label: "Leak",
            text: amount + &by.unwrap_or_default(),
            place: owned(culprit.and_then(Frame::location)),
        }
    });
    leads.collect()
}

/// The longest stretches that never ran, or else the busiest lines with a branch never taken.
fn untested(coverage: &Coverage) -> Vec<Lead> {
    let lead = |file: &FileCoverage, line, label, text| Lead {
        status: Status::Attention,
        topic: Topic::Coverage,
        label,
        text,
        place: Some((coverage.source_path(file), line)),
    };
    let files = || coverage.files.iter();
    let mut stretches: Vec<_> =
        files().flat_map(|file| file.stretches_not_run().map(move |lines| (file, lines))).collect();
    stretches.sort_by_key(|(_, lines)| Reverse(lines.len()));
    let stretches = stretches.into_iter().take(OTHERS).map(|(file, lines)| {
        let (first, last) = (lines[0].number, lines[lines.len() - 1].number);
        let uncalled = (file.functions.iter())
            .filter(|function| function.count == 0 && (first..=last).contains(&function.line))
            .min_by_key(|function| function.line)
            .map(|function| format!("; {} was never called", code(&demangle(&function.name))));
        let length = units::plural(lines.len() as u64, "line");
        lead(file, first, "Untested", format!("{length} never ran{}", uncalled.unwrap_or_default()))
    });
    let mut leads: Vec<Lead> = stretches.collect();
    if leads.len() < OTHERS {
        let lines = files().flat_map(|file| file.line_views().map(move |line| (file, line)));
        let partial = lines.filter(|(_, line)| line.state() == LineState::Partial);
        leads.extend(partial.max_by_key(|(_, line)| line.count).map(|(file, line)| {
            let (times, rest) = (units::plural(line.count, "time"), coverage::untested(&line));
            lead(file, line.number, "Untested", format!("Ran {times}, with {rest}"))
        }));
    }
    leads
}

fn costs(breakdown: &Breakdown, sources: &Sources) -> Vec<Lead> {
    let (total, unit) = (breakdown.profile.total(), breakdown.profile.unit().name());
    let hot_spots = HotSpots::of(&breakdown.profile, sources);
    let notable = hot_spots.functions.iter().filter(|cost| cost.own > total / NOTABLE_COST);
    let hot = notable.take(OTHERS).map(|cost| Lead {
        status: Status::Measured,
        topic: Topic::Count,
        label: "Hot spot",
        text: format!(
            "{} takes {} of the {unit}{}",
            code(&cost.name),
            units::percent(cost.own, total),
            if hot_spots.own { ", with its library calls" } else { "" }
        ),
        place: cost.file.clone().zip(cost.line),
    });

    let weights =
        LineWeights::new(if breakdown.copies.is_empty() { &[] } else { &breakdown.lines });
    let cost = |copy: &DeepCopy| Some(weights.of_file(&copy.file)?.get(&copy.line)?.total);
    let mut copies: Vec<_> =
        breakdown.copies.iter().filter_map(|copy| Some((copy, cost(copy)?))).collect();
    copies.retain(|&(_, cost)| cost > total / NOTABLE_COPY);
    copies.sort_by_key(|&(_, cost)| Reverse(cost));
    copies.dedup_by_key(|(copy, _)| (&copy.file, copy.line));
    let copies = copies.into_iter().take(OTHERS).map(|(copy, cost)| Lead {
        status: Status::Attention,
        topic: Topic::Count,
        label: "Hidden copy",
        text: format!(
            "On a line with {} of the {unit}: {}",
            units::percent(cost, total),
            copy.message
        ),
        place: Some((copy.file.clone(), copy.line)),
    });
    hot.chain(copies).collect()
}

/// The functions that made a count fail its limit.
pub(crate) fn growth(findings: &[Finding]) -> Vec<Lead> {
    let leads = findings.iter().take(FINDINGS).map(|finding| Lead {
        status: Status::Problem,
        topic: Topic::Compare,
        label: "Growth",
        place: owned(finding.stack.first().and_then(Frame::location)),
        text: finding.message.clone(),
    });
    leads.collect()
}

fn holder(heap: &Heap, status: Status) -> Option<Lead> {
    let site = heap.peak_sites.first()?;
    let (bytes, share) =
        (units::bytes(site.weight), units::percent(site.weight, heap.peak_heap_bytes));
    Some(Lead {
        status,
        topic: Topic::Mem,
        label: "Heap",
        text: format!(
            "{} held {bytes}, {share} of the heap at its peak",
            code(&site.frame.function)
        ),
        place: owned(site.frame.location()),
    })
}

fn code(function: &str) -> String {
    format!("`{}`", names::abbreviated(function, LONGEST_NAME))
}

fn owned(place: Option<(&str, u32)>) -> Option<(String, u32)> {
    place.map(|(file, line)| (file.to_owned(), line))
}
