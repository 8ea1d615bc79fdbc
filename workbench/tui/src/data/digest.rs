//! What a target's measurements say together: headlines, leads, faults, and notes for the source.

use std::collections::BTreeMap;
use std::sync::Arc;

use nurl_wb_model::faults::Fold;
use nurl_wb_model::{Finding, Frame, Measurement};
use nurl_wb_reports::Sources;
use nurl_wb_reports::attention::{self, Headline, Lead};
use nurl_wb_reports::faults::crash;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::job::Mode;

pub struct Digest {
    pub headlines: Vec<(Mode, Headline)>,
    pub leads: Vec<Lead>,
    pub faults: Vec<Fault>,
    /// By file and line.
    pub notes: FxHashMap<String, BTreeMap<u32, Vec<Note>>>,
    /// Of the files in the faults' stacks.
    pub own_files: FxHashSet<String>,
}

/// A crash, a sanitizer's report or a leak.
pub struct Fault {
    pub finding: Finding,
    /// The frame to blame.
    pub culprit: Option<Frame>,
    pub folds: Vec<Fold>,
    pub remarks: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Note {
    Fault(String),
    Copy(String),
}

impl Digest {
    pub fn of(mut measurements: Vec<Arc<Measurement>>, sources: &Sources) -> Self {
        let position = |mode| Mode::ALL.iter().position(|known| *known == mode);
        measurements.sort_by_key(|measurement| position(Mode::of(measurement)));
        let measurements = || measurements.iter().map(|measurement| &**measurement);
        let headline = |one| (Mode::of(one), attention::headline(one, sources));

        // A sanitizer's leak check finds what ours does.
        let has_leaks = measurements().any(
            |measured| matches!(measured, Measurement::LeakGate(gate) if gate.found.leaked_blocks > 0),
        );
        let mut all = Vec::new();
        for measurement in measurements() {
            let repeats = has_leaks && matches!(measurement, Measurement::Sanitize(_));
            let is_new = |fault: &Fault| !(repeats && fault.finding.is_leak());
            all.extend(faults(measurement).into_iter().filter(is_new));
        }

        let mut notes = FxHashMap::<String, BTreeMap<u32, Vec<Note>>>::default();
        let mut note = |(file, line): (&str, u32), note: Note| {
            let known = notes.entry(file.to_owned()).or_default().entry(line).or_default();
            if let Err(position) = known.binary_search(&note) {
                known.insert(position, note);
            }
        };
        let mut files = FxHashSet::default();
        for Fault { finding, culprit, .. } in &mut all {
            *culprit = sources.blamed(finding).or(finding.stack.first()).cloned();
            if let Some(place) = culprit.as_ref().and_then(Frame::location) {
                note(place, Note::Fault(format!("{}: {}", finding.kind, finding.detail())));
            }
            for related in &finding.related {
                if let Some(place) = sources.culprit(&related.stack).and_then(Frame::location) {
                    note(place, Note::Fault(format!("{}: {}", finding.kind, related.label)));
                }
            }
            let related = finding.related.iter().flat_map(|related| &related.stack);
            files.extend(finding.stack.iter().chain(related).filter_map(|f| f.file.clone()));
        }
        files.retain(|file| sources.is_own(file));
        for copy in measurements().flat_map(Measurement::copies) {
            note((&copy.file, copy.line), Note::Copy(copy.message.clone()));
        }
        Digest {
            headlines: measurements().map(headline).collect(),
            leads: attention::leads(measurements(), sources),
            faults: all,
            notes,
            own_files: files,
        }
    }
}

/// With no culprit yet.
pub(super) fn faults(measurement: &Measurement) -> Vec<Fault> {
    let plain = |finding| Fault { finding, culprit: None, folds: Vec::new(), remarks: Vec::new() };
    match measurement {
        Measurement::Crash(run) => {
            let notes = || crash::notes(run).map(str::to_owned);
            let crashes = run.crashes.iter().map(|death| Fault {
                folds: death.folds.clone(),
                remarks: [crash::whereabouts(death)].into_iter().chain(notes()).collect(),
                ..plain(death.to_finding())
            });
            let failure = run.reason.iter().filter(|_| run.crashes.is_empty());
            crashes
                .chain(failure.map(|why| plain(Finding::new("failed", why, Vec::new()))))
                .collect()
        }
        Measurement::Sanitize(run) => run.findings.iter().cloned().map(plain).collect(),
        Measurement::LeakGate(gate) => gate.found.findings().map(plain).collect(),
        _ => Vec::new(),
    }
}
