//! Crashes and sanitizer findings.

use serde::{Deserialize, Serialize};

use crate::units::plural;
use crate::{Check, Document, Finding, RelatedStack, Stack, Verdict};

/// One run of a target, watched for crashes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CrashRun {
    pub target: String,
    pub verdict: Verdict,
    /// Completes "the program ...".
    pub ended: String,
    /// The first crash's, or else how the program failed; none after a good run.
    pub reason: Option<String>,
    /// The first crash's.
    pub stack: Stack,
    /// One for each process that died, in order.
    pub crashes: Vec<Crash>,
    /// The last lines that it printed, where it failed without a crash and its output was hidden.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub output: Option<String>,
    /// Why stacks may be missing.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub limitation: Option<String>,
}

impl Document for CrashRun {
    const KIND: &'static str = "crash";
}

/// The death of one process.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Crash {
    /// `panic`, `stack-overflow`, `timeout`, a signal such as `SIGSEGV`, or a sanitizer's word.
    pub kind: String,
    pub message: String,
    pub program: String,
    /// Such as `thread worker`; none for the main thread.
    pub thread: Option<String>,
    /// Recursion appears once; see `folds`.
    pub stack: Stack,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub folds: Vec<Fold>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub related: Vec<RelatedStack>,
}

/// What a stack leaves out, by index into it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "fold", rename_all = "lowercase")]
pub enum Fold {
    /// Frames `first` to `last` occur `times` in a row.
    Repeat { first: usize, last: usize, times: u64 },
    /// This many calls lie just inside frame `before`.
    Gap { before: usize, calls: u64 },
}

impl Crash {
    /// `panic: index 5 is out of bounds`
    pub fn reason(&self) -> String {
        format!("{}: {}", self.kind, self.message)
    }

    pub fn to_finding(&self) -> Finding {
        let finding = Finding::new(&self.kind, &self.message, self.stack.clone());
        Finding { related: self.related.clone(), ..finding }
    }
}

impl CrashRun {
    pub fn summary(&self) -> String {
        match self.crashes.as_slice() {
            [] => format!("the program {}", self.ended),
            [crash] => crash.reason(),
            [first, ..] => format!("{} processes crashed; {}", self.crashes.len(), first.reason()),
        }
    }

    pub fn check(&self) -> Check {
        let findings = self.crashes.iter().map(Crash::to_finding).collect();
        Check { findings, ..Check::new(&self.target, "run", self.verdict, self.summary()) }
    }
}

/// One run of a target under its sanitizers.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sanitized {
    pub target: String,
    pub verdict: Verdict,
    /// Those known to have been live: `address`, `undefined`, `leak`, `thread`, `memory`.
    pub sanitizers: Vec<String>,
    pub findings: Vec<Finding>,
}

impl Document for Sanitized {
    const KIND: &'static str = "sanitize";
}

impl Sanitized {
    pub fn summary(&self) -> String {
        let found = match self.findings.len() {
            0 => "no findings".into(),
            count => plural(count as u64, "finding"),
        };
        format!("{found} (sanitizers: {})", self.sanitizers.join(", "))
    }

    pub fn check(&self) -> Check {
        let check = Check::new(&self.target, "sanitize", self.verdict, self.summary());
        Check { findings: self.findings.clone(), ..check }
    }
}

/// What `symbolize` says of a list of addresses.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Symbolized {
    pub addresses: Vec<ResolvedAddress>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ResolvedAddress {
    pub address: u64,
    pub stack: Stack,
}

impl Document for Symbolized {
    const KIND: &'static str = "symbolize";
}
