//! Every measurement that applies to one target.

use serde::{Deserialize, Serialize};

use crate::{Document, Measurement, Outcome, Verdict};

/// Each measurement is under the name of its kind, or else has an entry in `omitted`.
#[derive(Debug, Serialize, Deserialize)]
pub struct Report {
    pub target: String,
    pub verdict: Outcome,
    /// How often the program was run.
    pub runs: u64,
    pub omitted: Vec<Omission>,
    crash: Option<Measurement>,
    sanitize: Option<Measurement>,
    leakgate: Option<Measurement>,
    mem: Option<Measurement>,
    count: Option<Measurement>,
    compare: Option<Measurement>,
    coverage: Option<Measurement>,
}

impl Document for Report {
    const KIND: &'static str = "report";
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Topic {
    Crash,
    Sanitize,
    LeakGate,
    Coverage,
    Count,
    Compare,
    Mem,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Omission {
    pub kind: Topic,
    /// `Pass` where the measurement does not apply or was not wanted, `Fail` where the program failed.
    pub outcome: Outcome,
    pub reason: String,
}

impl Topic {
    pub const ALL: [Topic; 7] = [
        Topic::Crash,
        Topic::Sanitize,
        Topic::LeakGate,
        Topic::Coverage,
        Topic::Count,
        Topic::Compare,
        Topic::Mem,
    ];

    pub fn name(self) -> &'static str {
        ["crash", "sanitize", "leakgate", "coverage", "count", "compare", "mem"][self as usize]
    }

    pub fn title(self) -> &'static str {
        ["Run", "Sanitizers", "Leaks", "Coverage", "Instructions", "Split build", "Memory"]
            [self as usize]
    }
}

impl Report {
    pub fn new(target: &str) -> Self {
        Report {
            target: target.to_owned(),
            verdict: Outcome::Pass,
            runs: 0,
            omitted: Vec::new(),
            crash: None,
            sanitize: None,
            leakgate: None,
            mem: None,
            count: None,
            compare: None,
            coverage: None,
        }
    }

    pub fn get(&self, topic: Topic) -> Option<&Measurement> {
        [
            &self.crash,
            &self.sanitize,
            &self.leakgate,
            &self.coverage,
            &self.count,
            &self.compare,
            &self.mem,
        ][topic as usize]
            .as_ref()
    }

    pub fn measurements(&self) -> impl Iterator<Item = &Measurement> {
        Topic::ALL.into_iter().filter_map(|topic| self.get(topic))
    }

    /// Whether the program crashed or failed, which explains whatever could not be measured.
    pub fn run_failed(&self) -> bool {
        matches!(&self.crash, Some(Measurement::Crash(run)) if run.verdict == Verdict::Fail)
    }

    pub fn slot(&mut self, topic: Topic) -> &mut Option<Measurement> {
        match topic {
            Topic::Crash => &mut self.crash,
            Topic::Sanitize => &mut self.sanitize,
            Topic::LeakGate => &mut self.leakgate,
            Topic::Coverage => &mut self.coverage,
            Topic::Count => &mut self.count,
            Topic::Compare => &mut self.compare,
            Topic::Mem => &mut self.mem,
        }
    }

    pub fn omission(&self, topic: Topic) -> Option<&Omission> {
        self.omitted.iter().find(|omission| omission.kind == topic)
    }
}
