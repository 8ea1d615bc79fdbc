//! Instruction counts, samples and comparisons.

mod comparison;
mod explain;
mod growth;
mod stored;

use std::fmt;

use serde::{Deserialize, Serialize};

pub use comparison::{Change, Comparison, DifferentCounters, SweepPoint};
pub use growth::{Grown, growth_findings};

use crate::profile::{FunctionCost, LineCost};
use crate::{DeepCopy, Document, Profile, is_library_source};

/// What produced a count. Counts of different counters are never compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Counter {
    Exact,
    Pmu,
    Valgrind,
}

impl Counter {
    /// Only the first both repeats and is fast.
    pub const BEST_FIRST: [Counter; 3] = [Counter::Exact, Counter::Pmu, Counter::Valgrind];

    pub fn name(self) -> &'static str {
        match self {
            Counter::Exact => "exact",
            Counter::Pmu => "pmu",
            Counter::Valgrind => "valgrind",
        }
    }
}

impl fmt::Display for Counter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// Where the instructions or samples of a run went.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Breakdown {
    /// What a reader of the figures should know.
    pub notes: Vec<String>,
    /// The heaviest first, as are the functions and lines.
    pub programs: Vec<ProgramCost>,
    pub functions: Vec<FunctionCost>,
    pub lines: Vec<LineCost>,
    pub profile: Profile,
    /// The hidden copies in a NURL target's own source.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub copies: Vec<DeepCopy>,
}

/// As far as its name tells.
fn is_own_file(file: &str) -> bool {
    !is_library_source(file) && !file.ends_with("<generated>")
}

impl Breakdown {
    /// The user's own functions, each charged with the library code that it calls. None without debug info.
    pub fn own_functions(&self) -> Vec<FunctionCost> {
        self.profile.own_functions(is_own_file)
    }

    /// `loose_lines` are the costs of lines in stacks that have no line numbers.
    pub fn new(
        profile: Profile,
        loose_lines: Vec<LineCost>,
        programs: Vec<ProgramCost>,
        notes: Vec<String>,
    ) -> Self {
        let (functions, lines) =
            rayon::join(|| profile.functions(), || profile.lines_with(&loose_lines));
        Breakdown { notes, programs, functions, lines, profile, copies: Vec::new() }
    }
}

/// All the processes that ran one executable.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ProgramCost {
    pub executable: String,
    pub total: u64,
    pub processes: u64,
    pub threads: Option<u64>,
}

/// The user-space instructions of one run.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Count {
    pub target: String,
    pub instructions: u64,
    pub counter: Counter,
    /// The elements that `rep movs` and `rep stos` wrote; each such instruction counts once.
    pub repeated_stores: Option<u64>,
    /// Of a NURL build.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub parts: Option<usize>,
    pub build_seconds: Option<f64>,
    pub binary_bytes: Option<u64>,
    /// From another run, without the counter.
    pub peak_rss_bytes: Option<u64>,
    /// The size of the program's environment, which its start-up reads.
    pub environment_bytes: u64,
    #[serde(flatten)]
    pub breakdown: Breakdown,
}

impl Count {
    /// How many more instructions it has than an earlier count, and how many percent that is.
    pub fn change_from(&self, before: u64) -> (i64, f64) {
        let change = self.instructions.wrapping_sub(before) as i64;
        (change, 100.0 * change as f64 / before.max(1) as f64)
    }
}

impl Document for Count {
    const KIND: &'static str = "count";
}

/// Samples of user-space CPU time.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Recording {
    pub target: String,
    pub samples: u64,
    pub frequency_hz: u32,
    pub user_seconds: f64,
    pub system_seconds: f64,
    pub wall_seconds: f64,
    /// How the program failed, if it did.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failure: Option<String>,
    #[serde(flatten)]
    pub breakdown: Breakdown,
}

impl Recording {
    pub fn outcome(&self) -> crate::Outcome {
        crate::Verdict::pass_if(self.failure.is_none()).into()
    }
}

impl Document for Recording {
    const KIND: &'static str = "record";
}
