//! Two counts, and what differs between them.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::explain::Shapes;
use super::{Count, Counter, Grown, growth_findings};
use crate::document::serialize_tagged;
use crate::profile::FunctionChange;
use crate::{Check, Document, Verdict, units};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Comparison {
    /// In instructions.
    pub change: i64,
    pub change_percent: f64,
    /// With `--fail-over`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub verdict: Option<Verdict>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fail_over_percent: Option<f64>,
    /// Unknown where a side is a saved run.
    pub outputs_differ: Option<bool>,
    pub notes: Vec<String>,
    /// Those whose own instructions differ, by most first.
    pub functions: Vec<Change>,
    /// The same for the user's own functions, each charged with the library code that it calls.
    /// Empty where that would repeat `functions`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub own_functions: Vec<Change>,
    /// For one NURL program in different numbers of parts.
    pub sweep: Vec<SweepPoint>,
    #[serde(serialize_with = "serialize_tagged")]
    pub base: Count,
    #[serde(serialize_with = "serialize_tagged")]
    pub head: Count,
}

impl Document for Comparison {
    const KIND: &'static str = "compare";
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Change {
    #[serde(flatten)]
    pub function: FunctionChange,
    /// A sentence, where the counts show a reason.
    pub why: Option<String>,
    /// Where the function does most of its work.
    pub file: Option<String>,
    pub line: Option<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct SweepPoint {
    pub parts: usize,
    pub instructions: u64,
    pub build_seconds: f64,
}

impl SweepPoint {
    pub fn of(count: &Count) -> Option<Self> {
        Some(SweepPoint {
            parts: count.parts?,
            instructions: count.instructions,
            build_seconds: count.build_seconds?,
        })
    }
}

#[derive(Debug, thiserror::Error)]
#[error(
    "base was counted by {base} and head by {head}, and different counters give different numbers"
)]
pub struct DifferentCounters {
    pub base: Counter,
    pub head: Counter,
}

impl Comparison {
    pub fn new(base: Count, head: Count) -> Result<Self, DifferentCounters> {
        if base.counter != head.counter {
            return Err(DifferentCounters { base: base.counter, head: head.counter });
        }
        let shapes = Shapes::new(&base.breakdown, &head.breakdown, base.counter != Counter::Pmu);
        let changes = FunctionChange::between(
            &base.breakdown.profile.functions(),
            &head.breakdown.profile.functions(),
        );
        let functions: Vec<Change> =
            changes.into_iter().map(|function| shapes.explain(function)).collect();
        let own_functions = own_changes(&base, &head, &functions);
        let mut notes: Vec<String> =
            base.breakdown.notes.iter().chain(&head.breakdown.notes).cloned().collect();
        notes.sort();
        notes.dedup();
        if base.environment_bytes != head.environment_bytes {
            notes.push("The two sides ran in different environments. Each variable costs some hundred instructions at start-up.".into());
        }
        let (change, change_percent) = head.change_from(base.instructions);
        Ok(Comparison {
            change,
            change_percent,
            verdict: None,
            fail_over_percent: None,
            outputs_differ: None,
            notes,
            functions,
            own_functions,
            sweep: Vec::new(),
            base,
            head,
        })
    }

    pub fn percent_text(&self) -> String {
        units::signed_percent(self.change_percent)
    }

    /// The result in one sentence.
    pub fn summary(&self) -> String {
        let (base, head) = (&self.base, &self.head);
        if self.change == 0 {
            return format!(
                "{} runs the same {} as {}",
                head.target,
                units::plural(head.instructions, "instruction"),
                base.target
            );
        }
        let direction = if self.change > 0 { "more" } else { "fewer" };
        let amount = units::count(self.change.unsigned_abs());
        format!(
            "{} runs {amount} {direction} instructions than {} ({})",
            head.target,
            base.target,
            self.percent_text()
        )
    }

    /// Fails where head has grown by more than `max_percent`, and names the functions that grew most.
    pub fn check(&self, target: &str, gate: &str, max_percent: f64) -> Check {
        let verdict = Verdict::pass_if(self.change_percent <= max_percent);
        let findings = match verdict {
            Verdict::Pass => Vec::new(),
            Verdict::Fail => growth_findings(
                self.change.unsigned_abs(),
                grown(&self.own_functions),
                grown(&self.functions),
            ),
        };
        let summary = format!("{}; the limit is +{max_percent}%", self.summary());
        Check { findings, ..Check::new(target, gate, verdict, summary) }
    }
}

fn own_changes(base: &Count, head: &Count, all: &[Change]) -> Vec<Change> {
    let [base, head] = [base, head].map(|side| side.breakdown.own_functions());
    let places: FxHashMap<&str, _> = head.iter().map(|cost| (cost.name.as_str(), cost)).collect();
    let changes = FunctionChange::between(&base, &head);
    let by_itself: FxHashMap<&str, i64> = all
        .iter()
        .map(|change| (change.function.name.as_str(), change.function.self_change()))
        .collect();
    let is_news = |change: &FunctionChange| {
        by_itself.get(change.name.as_str()) != Some(&change.self_change())
    };
    if base.is_empty() || head.is_empty() || !changes.iter().any(is_news) {
        return Vec::new();
    }
    let located = |function: FunctionChange| {
        let cost = places.get(function.name.as_str());
        let (file, line) = cost.map_or((None, None), |cost| (cost.file.clone(), cost.line));
        Change { function, why: None, file, line }
    };
    changes.into_iter().map(located).collect()
}

fn grown(changes: &[Change]) -> Vec<Grown<'_>> {
    let grown = changes.iter().map(|Change { function, why, file, line }| Grown {
        name: &function.name,
        file: file.as_deref(),
        line: *line,
        more: function.head_self.saturating_sub(function.base_self),
        at_least: false,
        why: why.as_deref(),
    });
    grown.collect()
}
