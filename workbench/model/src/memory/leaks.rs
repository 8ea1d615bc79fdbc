//! Blocks that nothing points to at exit, and the gate on them.

use serde::{Deserialize, Serialize};

use super::{Unmeasured, file_name};
use crate::{Check, Document, Finding, Stack, Verdict, units};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LeakGate {
    pub target: String,
    pub verdict: Verdict,
    /// How the program itself failed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failure: Option<String>,
    /// The builds of a NURL target. `found` is from the one that leaked most.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub builds: Vec<BuildLeaks>,
    #[serde(flatten)]
    pub found: Leaks,
}

impl Document for LeakGate {
    const KIND: &'static str = "leakgate";
}

/// What one run leaked.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Leaks {
    pub leaked_bytes: u64,
    pub leaked_blocks: u64,
    /// Direct ones first, and then the largest.
    pub leaks: Vec<Leak>,
    pub checked: Vec<Checked>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unchecked: Vec<Unmeasured>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub suppressions: Vec<Suppression>,
}

/// The leaked blocks of one allocation stack.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Leak {
    pub bytes: u64,
    pub blocks: u64,
    /// False where another leaked block points to these.
    pub direct: bool,
    pub executable: String,
    pub stack: Stack,
}

/// An executable in which a detector ran.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Checked {
    pub executable: String,
    pub detector: Detector,
    pub processes: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Detector {
    /// Our own scan.
    Preload,
    Lsan,
}

/// A rule of a suppression file, and what it suppressed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Suppression {
    pub pattern: String,
    pub line: usize,
    pub bytes: u64,
    pub blocks: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct BuildLeaks {
    pub optimised: bool,
    /// 1 for one module.
    pub parts: usize,
    pub leaked_bytes: u64,
    pub leaked_blocks: u64,
}

impl Leaks {
    pub fn unused_suppressions(&self) -> impl Iterator<Item = &Suppression> {
        self.suppressions.iter().filter(|rule| rule.blocks == 0)
    }

    /// One for each leak, in order.
    pub fn findings(&self) -> impl Iterator<Item = Finding> {
        self.leaks.iter().map(|leak| {
            let mut message = amount(leak.bytes, leak.blocks);
            if self.checked.len() > 1 {
                message += &format!(", in {}", file_name(&leak.executable));
            }
            Finding::new(
                if leak.direct { "direct-leak" } else { "indirect-leak" },
                message,
                leak.stack.clone(),
            )
        })
    }
}

impl LeakGate {
    pub fn summary(&self) -> String {
        let found = &self.found;
        let mut parts = vec![match found.leaks.len() as u64 {
            0 => "no leaks".to_owned(),
            stacks => format!(
                "{} leaked from {}",
                amount(found.leaked_bytes, found.leaked_blocks),
                units::plural(stacks, "stack")
            ),
        }];
        let (bytes, blocks) = found
            .suppressions
            .iter()
            .fold((0, 0), |(bytes, blocks), rule| (bytes + rule.bytes, blocks + rule.blocks));
        parts.extend((blocks > 0).then(|| format!("{} suppressed", amount(bytes, blocks))));
        let unused = found.unused_suppressions().count() as u64;
        parts.extend((unused > 0).then(|| units::plural(unused, "unused suppression")));
        let unchecked = found.unchecked.len() as u64;
        parts.extend(
            (unchecked > 0).then(|| format!("{} not checked", units::plural(unchecked, "program"))),
        );
        parts.extend(self.failure.clone());
        parts.join("; ")
    }

    pub fn check(&self) -> Check {
        let findings = self.found.findings().collect();
        Check { findings, ..Check::new(&self.target, Self::KIND, self.verdict, self.summary()) }
    }
}

/// `1,024 bytes in 2 blocks`
pub fn amount(bytes: u64, blocks: u64) -> String {
    format!("{} in {}", units::plural(bytes, "byte"), units::plural(blocks, "block"))
}
