//! Peak resident memory, and the gate on it.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Heap, Timeline, file_name};
use crate::{Check, Document, Finding, Verdict, units};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Rss {
    /// Of the largest single process.
    pub peak_rss_bytes: u64,
    /// The most that the processes were seen to hold at once, each shared page counted once. It is
    /// sampled, and so a lower bound. Absent where no two were seen together.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub together_peak_bytes: Option<u64>,
    pub seconds: f64,
    /// Under `--only`, each executable that was judged; largest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub programs: Vec<ProgramPeak>,
    /// Of the largest process at each moment.
    pub rss_timeline: Timeline,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub together_timeline: Timeline,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ProgramPeak {
    pub executable: String,
    pub peak_rss_bytes: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct MemLimits {
    pub budget_bytes: Option<u64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub growth: Option<Growth>,
    /// The program is killed when it holds more.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub limit_bytes: Option<u64>,
}

/// One limit, with the figure that it binds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bound {
    pub name: &'static str,
    pub most_bytes: u64,
    pub held_bytes: u64,
}

impl Rss {
    /// The most that the run is known to have held at once.
    pub fn held_bytes(&self) -> u64 {
        self.peak_rss_bytes.max(self.together_peak_bytes.unwrap_or(0))
    }
}

impl MemLimits {
    /// Growth is judged on the largest process, whose peak is exact; the others on all together.
    pub fn bounds(&self, rss: &Rss) -> impl Iterator<Item = Bound> + use<> {
        let bounds = [
            ("budget", self.budget_bytes, rss.held_bytes()),
            ("growth limit", self.growth.map(|growth| growth.allowed_bytes()), rss.peak_rss_bytes),
            ("limit", self.limit_bytes, rss.held_bytes()),
        ];
        bounds.into_iter().filter_map(|(name, most, held_bytes)| {
            Some(Bound { name, most_bytes: most?, held_bytes })
        })
    }
}

impl Bound {
    pub fn is_broken(&self) -> bool {
        self.held_bytes > self.most_bytes
    }
}

impl fmt::Display for Bound {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Bound { name, most_bytes: most, held_bytes: held } = *self;
        match self.is_broken() {
            true => write!(f, "{} over", units::bytes(held - most)),
            false => write!(f, "{} of", units::percent(held, most)),
        }?;
        write!(f, " the {name} of {}", units::bytes(most))
    }
}

/// How far the peak of the largest process may rise over an earlier one.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Growth {
    pub baseline_bytes: u64,
    pub max_percent: f64,
    /// A rise of this much is noise, whatever its percentage.
    pub tolerance_bytes: u64,
}

impl Growth {
    /// The kernel counts RSS in batches, and address randomisation moves it by about 300 KiB.
    pub const DEFAULT_TOLERANCE_BYTES: u64 = 1 << 20;

    pub fn allowed_bytes(&self) -> u64 {
        let by_percent = (self.baseline_bytes as f64 * self.max_percent / 100.0) as u64;
        self.baseline_bytes.saturating_add(by_percent.max(self.tolerance_bytes))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MemGate {
    pub target: String,
    pub verdict: Verdict,
    #[serde(flatten)]
    pub limits: MemLimits,
    /// It was killed at `limit_bytes`, so its true peak is higher.
    pub stopped: bool,
    /// How the program itself failed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failure: Option<String>,
    #[serde(flatten)]
    pub rss: Rss,
    /// The heap of a second run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub explanation: Option<Heap>,
    /// Why the explanation that was asked for is missing, or misses a program.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unexplained: Option<String>,
}

impl Document for MemGate {
    const KIND: &'static str = "memgate";
}

impl MemGate {
    pub fn judge(
        target: &str,
        rss: Rss,
        limits: MemLimits,
        stopped: bool,
        failure: Option<String>,
    ) -> Self {
        let mut gate = MemGate {
            target: target.to_owned(),
            verdict: Verdict::Pass,
            limits,
            stopped,
            failure,
            rss,
            explanation: None,
            unexplained: None,
        };
        gate.verdict = Verdict::pass_if(!gate.is_over() && gate.failure.is_none());
        gate
    }

    /// Whether it took too much memory, as opposed to failing otherwise.
    pub fn is_over(&self) -> bool {
        self.stopped || self.limits.bounds(&self.rss).any(|bound| bound.is_broken())
    }

    pub fn summary(&self) -> String {
        let (peak, held) = (self.rss.peak_rss_bytes, self.rss.held_bytes());
        let mut parts = vec![format!("peak RSS {}", units::bytes(peak))];
        if let Some(program) = self.rss.programs.first() {
            parts[0] += &format!(" in {}", file_name(&program.executable));
        }
        if held > peak {
            parts.push(format!("{} in all processes together", units::bytes(held)));
        }
        let budget = MemLimits { budget_bytes: self.limits.budget_bytes, ..MemLimits::default() };
        parts.extend(budget.bounds(&self.rss).map(|bound| bound.to_string()));
        parts.extend(self.limits.growth.map(|growth| {
            let change = (peak as f64 / growth.baseline_bytes.max(1) as f64 - 1.0) * 100.0;
            let [baseline, allowed] =
                [growth.baseline_bytes, growth.allowed_bytes()].map(units::bytes);
            format!("{change:+.1}% on the baseline of {baseline} ({allowed} allowed)")
        }));
        if let Some(limit) = self.limits.limit_bytes.filter(|&limit| self.stopped || held > limit) {
            parts.push(format!(
                "{} the limit of {}",
                if self.stopped { "stopped at" } else { "over" },
                units::bytes(limit)
            ));
        }
        let summary = parts.join(", ");
        self.failure.as_ref().map_or(summary.clone(), |failure| format!("{summary}; {failure}"))
    }

    pub fn check(&self) -> Check {
        let holders = self.explanation.iter().filter(|_| self.is_over()).flat_map(Heap::holders);
        let findings: Vec<Finding> = holders.collect();
        Check { findings, ..Check::new(&self.target, Self::KIND, self.verdict, self.summary()) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MIB: u64 = 1 << 20;

    fn passes(peak_rss_bytes: u64, together_peak_bytes: Option<u64>, limits: MemLimits) -> bool {
        let rss = Rss { peak_rss_bytes, together_peak_bytes, ..Rss::default() };
        MemGate::judge("t", rss, limits, false, None).verdict == Verdict::Pass
    }

    #[test]
    fn a_budget_binds_the_largest_process_and_all_together() {
        let limits = MemLimits { budget_bytes: Some(100), ..MemLimits::default() };
        assert!(passes(100, Some(100), limits));
        assert!(!passes(101, None, limits));
        assert!(!passes(60, Some(101), limits));
    }

    #[test]
    fn growth_may_reach_the_percentage_or_the_tolerance_whichever_is_more() {
        for (baseline_bytes, allowed) in [(100 * MIB, 105 * MIB), (2 * MIB, 3 * MIB)] {
            let growth = Some(Growth { baseline_bytes, max_percent: 5.0, tolerance_bytes: MIB });
            let limits = MemLimits { growth, ..MemLimits::default() };
            assert!(passes(allowed, None, limits));
            assert!(!passes(allowed + 1, None, limits));
        }
    }
}
