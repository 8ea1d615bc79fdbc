//! Two profiles laid over one another.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Profile, ProfileBuilder};
use crate::Frame;

/// Both sides by function name, on one tree: a node id means the same stack in each.
#[derive(Clone, Debug)]
pub struct ProfileDiff {
    pub base: Profile,
    pub head: Profile,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct FunctionChange {
    pub name: String,
    pub base_self: u64,
    pub head_self: u64,
    pub base_total: u64,
    pub head_total: u64,
    pub base_calls: u64,
    pub head_calls: u64,
}

impl FunctionChange {
    pub fn self_change(&self) -> i64 {
        self.head_self.wrapping_sub(self.base_self) as i64
    }

    pub fn total_change(&self) -> i64 {
        self.head_total.wrapping_sub(self.base_total) as i64
    }
}

impl ProfileDiff {
    pub fn new(base: &Profile, head: &Profile) -> Self {
        let name_only = |frame: &Frame| Some(Frame::named(&frame.function));
        let mut tree = ProfileBuilder::new(head.unit());
        tree.add_profile(base, name_only);
        tree.add_profile(head, name_only);
        tree.clear_weights();
        let weighted = |side| {
            let mut tree = tree.clone();
            tree.add_profile(side, name_only);
            tree.finish()
        };
        ProfileDiff { base: weighted(base), head: weighted(head) }
    }

    /// The functions whose own weight differs, greatest difference first.
    pub fn functions(&self) -> Vec<FunctionChange> {
        let mut changes = BTreeMap::<String, FunctionChange>::new();
        for cost in self.base.functions() {
            let change = changes.entry(cost.name).or_default();
            (change.base_self, change.base_total, change.base_calls) =
                (cost.own, cost.total, cost.calls);
        }
        for cost in self.head.functions() {
            let change = changes.entry(cost.name).or_default();
            (change.head_self, change.head_total, change.head_calls) =
                (cost.own, cost.total, cost.calls);
        }
        let changes = changes.into_iter().map(|(name, change)| FunctionChange { name, ..change });
        let mut changes: Vec<_> = changes.filter(|change| change.self_change() != 0).collect();
        changes.sort_by_key(|change| {
            Reverse((change.self_change().unsigned_abs(), change.self_change()))
        });
        changes
    }
}
