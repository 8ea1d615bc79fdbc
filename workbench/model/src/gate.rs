//! The result of running the gates of `nurl-wb.toml`, whole or in shards.

use std::fmt;
use std::ops::Range;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::coverage::Coverage;
use crate::{Check, Document, Measurement, Outcome};

#[derive(Debug, Serialize, Deserialize)]
pub struct GateRun {
    pub verdict: Outcome,
    pub shard: Option<Shard>,
    /// The gates of all shards together, so that a merge can tell when one is missing.
    pub plan: Vec<GateId>,
    pub checks: Vec<GateResult>,
}

impl Document for GateRun {
    const KIND: &'static str = "gate";
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct GateId {
    pub target: String,
    pub gate: String,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct GateResult {
    #[serde(flatten)]
    pub check: Check,
    pub measurement: Option<Measurement>,
}

impl From<Check> for GateResult {
    fn from(check: Check) -> Self {
        GateResult { check, measurement: None }
    }
}

impl GateRun {
    pub fn new(shard: Option<Shard>, plan: Vec<GateId>, checks: Vec<GateResult>) -> Self {
        let verdict =
            checks.iter().map(|result| result.check.outcome).max().unwrap_or(Outcome::Unmeasured);
        GateRun { verdict, shard, plan, checks }
    }

    /// That of all the checks together.
    pub fn coverage(&self) -> Option<Coverage> {
        let mut all: Option<Coverage> = None;
        for result in &self.checks {
            if let Some(Measurement::Coverage(measured)) = &result.measurement {
                all.get_or_insert_default().merge(Coverage::clone(measured));
            }
        }
        all
    }

    pub fn plain_checks(&self) -> Vec<Check> {
        self.checks.iter().map(|result| result.check.clone()).collect()
    }
}

/// `index` counts from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shard {
    pub index: u16,
    pub count: u16,
}

impl Shard {
    /// This shard's stretch of `total` gates. Neighbours stay together, since they share a build.
    pub fn range(self, total: usize) -> Range<usize> {
        let boundary = |index: u16| (usize::from(index) * total).div_ceil(self.count.into());
        boundary(self.index - 1)..boundary(self.index)
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let numbers = text
            .split_once('/')
            .and_then(|(index, count)| index.parse().ok().zip(count.parse().ok()));
        let shard = numbers.map(|(index, count)| Shard { index, count });
        shard
            .filter(|shard| (1..=shard.count).contains(&shard.index))
            .ok_or("expected I/N with I from 1 to N, such as 2/4")
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shards_cover_every_gate_once_and_evenly() {
        for (total, count) in
            (1..20).flat_map(|total| (1..=total).map(move |count| (usize::from(total), count)))
        {
            let ranges: Vec<_> =
                (1..=count).map(|index| Shard { index, count }.range(total)).collect();
            assert!(ranges.iter().cloned().flatten().eq(0..total));
            assert!(ranges.iter().all(|range| {
                range.len().checked_sub(total / usize::from(count)).is_some_and(|extra| extra < 2)
            }));
        }
    }
}
