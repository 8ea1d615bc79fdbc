//! Two counts, and what differs between them.

use serde::{Deserialize, Serialize};

use super::explain::Shapes;
use super::{Count, Counter};
use crate::document::serialize_tagged;
use crate::profile::FunctionChange;
use crate::{Check, Document, Finding, Frame, ProfileDiff, Verdict, units};

const MAX_FINDINGS: usize = 5;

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
        let changes =
            ProfileDiff::new(&base.breakdown.profile, &head.breakdown.profile).functions();
        let functions = changes.into_iter().map(|function| shapes.explain(function)).collect();
        let mut notes: Vec<String> =
            base.breakdown.notes.iter().chain(&head.breakdown.notes).cloned().collect();
        notes.sort();
        notes.dedup();
        if base.environment_bytes != head.environment_bytes {
            notes.push("The two sides ran in different environments. Each variable costs some hundred instructions at start-up.".into());
        }
        let change = head.instructions.wrapping_sub(base.instructions) as i64;
        let change_percent = 100.0 * change as f64 / base.instructions.max(1) as f64;
        Ok(Comparison {
            change,
            change_percent,
            verdict: None,
            fail_over_percent: None,
            outputs_differ: None,
            notes,
            functions,
            sweep: Vec::new(),
            base,
            head,
        })
    }

    /// `+1.25%`, with as many digits as it takes not to read as no change.
    pub fn percent_text(&self) -> String {
        let size = self.change_percent.abs();
        let digits = if size == 0.0 || size >= 0.01 { 2 } else { (-size.log10()).ceil() as usize };
        format!("{:+.digits$}%", self.change_percent)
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
        let grown = self
            .functions
            .iter()
            .filter(|change| verdict == Verdict::Fail && change.function.self_change() > 0);
        let finding = |Change { function, why, file, line }: &Change| {
            let mut message = format!(
                "`{}` runs {} more instructions",
                function.name,
                units::count(function.self_change().unsigned_abs())
            );
            message.extend(why.iter().map(|why| format!(": {why}")));
            Finding::new(
                "instruction-growth",
                message,
                vec![Frame { file: file.clone(), line: *line, ..Frame::named(&function.name) }],
            )
        };
        let summary = format!("{}; the limit is +{max_percent}%", self.summary());
        Check {
            findings: grown.take(MAX_FINDINGS).map(finding).collect(),
            ..Check::new(target, gate, verdict, summary)
        }
    }
}
