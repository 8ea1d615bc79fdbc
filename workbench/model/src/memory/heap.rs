//! The heap by call stack.

use serde::{Deserialize, Serialize};

use super::{Rss, Timeline, Unmeasured};
use crate::{DeepCopy, Document, Finding, Frame, Outcome, Profile, Stack, units};

/// How many of the places that held the heap become findings.
const HOLDERS: usize = 5;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mem {
    pub target: String,
    /// How the program itself failed. The figures hold up to that moment.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failure: Option<String>,
    /// The programs whose heap is not part of `heap`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unmeasured: Vec<Unmeasured>,
    /// The hidden copies in a NURL target's own source.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub copies: Vec<DeepCopy>,
    /// Without what the recording took.
    #[serde(flatten)]
    pub rss: Rss,
    #[serde(flatten)]
    pub heap: Option<Heap>,
}

impl Document for Mem {
    const KIND: &'static str = "mem";
}

/// Sizes are those that the program asked for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Heap {
    /// Of the process whose heap grew largest.
    pub peak_heap_bytes: u64,
    pub peak_executable: String,
    /// Of all processes, as are the next two. A `realloc` counts as one.
    pub allocations: u64,
    pub allocated_bytes: u64,
    /// Blocks that were freed before their thread allocated another.
    pub short_lived_allocations: u64,
    pub processes: u64,
    /// Of the largest heap at each moment.
    pub heap_timeline: Timeline,
    /// The places with the most bytes at the peak, allocations, and short-lived allocations.
    pub peak_sites: Vec<Site>,
    pub allocation_sites: Vec<Site>,
    pub short_lived_sites: Vec<Site>,
    pub at_peak: Profile,
    /// Its `calls` are allocations.
    pub allocated: Profile,
    pub short_lived: Profile,
}

/// A line of the user's code, with all that is allocated below it outside the user's code.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Site {
    /// In the unit of its profile.
    pub weight: u64,
    /// 0 except in `allocation_sites`.
    pub allocations: u64,
    pub frame: Frame,
    /// The one of its stacks that counts most.
    pub stack: Stack,
}

impl Heap {
    /// The places that held the most at the peak, down to a hundredth of it.
    pub fn holders(&self) -> impl Iterator<Item = Finding> {
        let sites = self.peak_sites.iter().filter(|site| site.weight >= self.peak_heap_bytes / 100);
        sites.take(HOLDERS).map(|site| {
            let (bytes, share) =
                (units::bytes(site.weight), units::percent(site.weight, self.peak_heap_bytes));
            let message =
                format!("{} held {bytes}, {share} of the heap at its peak", site.frame.function);
            Finding::new("heap-at-peak", message, site.stack.clone())
        })
    }
}

impl Mem {
    pub fn outcome(&self) -> Outcome {
        match &self.failure {
            _ if self.heap.is_none() => Outcome::Unmeasured,
            Some(_) => Outcome::Fail,
            None if self.unmeasured.is_empty() => Outcome::Pass,
            None => Outcome::Unmeasured,
        }
    }

    pub fn summary(&self) -> String {
        let heap = self.heap.as_ref().map_or_else(
            || "the heap was not measured".to_owned(),
            |heap| {
                format!(
                    "peak heap {}, {}",
                    units::bytes(heap.peak_heap_bytes),
                    units::plural(heap.allocations, "allocation")
                )
            },
        );
        let failure =
            self.failure.as_ref().map(|failure| format!("; {failure}")).unwrap_or_default();
        format!("peak RSS {}, {heap}{failure}", units::bytes(self.rss.peak_rss_bytes))
    }
}
