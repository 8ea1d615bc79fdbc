//! Judgements of measurements.

use serde::{Deserialize, Serialize};

use crate::Finding;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Pass,
    Fail,
}

impl Verdict {
    pub fn pass_if(fine: bool) -> Self {
        if fine { Verdict::Pass } else { Verdict::Fail }
    }
}

/// A verdict, or the lack of one. The worst compares greatest, and is a command's exit status.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Pass = 0,
    /// A gate failed, something was found, or the program itself failed.
    Fail = 1,
    Unmeasured = 2,
}

impl From<Verdict> for Outcome {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Pass => Outcome::Pass,
            Verdict::Fail => Outcome::Fail,
        }
    }
}

/// One gate's result on one target: all that the CI formats need.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Check {
    pub target: String,
    /// Such as `memgate` or `coverage`.
    pub gate: String,
    pub outcome: Outcome,
    /// The figure against its limit, or why there is no figure.
    pub summary: String,
    /// Worst first.
    #[serde(default)]
    pub findings: Vec<Finding>,
    /// The file and line that ask for this gate.
    #[serde(default)]
    pub defined_at: Option<(String, u32)>,
    /// How long it took.
    #[serde(default)]
    pub seconds: f64,
}

impl Check {
    pub fn new(
        target: &str,
        gate: &str,
        outcome: impl Into<Outcome>,
        summary: impl Into<String>,
    ) -> Self {
        Check {
            target: target.into(),
            gate: gate.into(),
            outcome: outcome.into(),
            summary: summary.into(),
            findings: Vec::new(),
            defined_at: None,
            seconds: 0.0,
        }
    }
}
