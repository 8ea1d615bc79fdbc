//! How the functions of two profiles differ.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::FunctionCost;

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
    /// The functions whose own weight differs, greatest difference first.
    pub fn between(base: &[FunctionCost], head: &[FunctionCost]) -> Vec<Self> {
        let mut changes = BTreeMap::<&str, FunctionChange>::new();
        for cost in base {
            let change = changes.entry(&cost.name).or_default();
            (change.base_self, change.base_total, change.base_calls) =
                (cost.own, cost.total, cost.calls);
        }
        for cost in head {
            let change = changes.entry(&cost.name).or_default();
            (change.head_self, change.head_total, change.head_calls) =
                (cost.own, cost.total, cost.calls);
        }
        let changes = changes.into_iter().filter(|(_, change)| change.self_change() != 0);
        let mut changes: Vec<_> = changes
            .map(|(name, change)| FunctionChange { name: name.to_owned(), ..change })
            .collect();
        changes.sort_by_key(|change| {
            Reverse((change.self_change().unsigned_abs(), change.self_change()))
        });
        changes
    }

    pub fn self_change(&self) -> i64 {
        self.head_self.wrapping_sub(self.base_self) as i64
    }
}
