//! Cuts a row of items into runs, at places that an edit of one item rarely moves.
//!
//! A run is halved at the best-ranked boundary near its middle. A rank depends on nothing but the item after the
//! boundary, so weights matter only when they push that boundary out of the middle, or a run over the limit.

use std::collections::BinaryHeap;
use std::ops::Range;

pub(super) struct Item {
    pub weight: usize,
    /// Of the boundary before it.
    pub rank: u64,
}

/// Most edits leave this as it was.
pub(super) fn rounded(weight: usize) -> usize {
    weight.min(1 << 32).next_power_of_two()
}

/// Halves the heaviest run until there are `count`, or none is over `limit`. The runs are in order.
pub(super) fn runs(items: &[Item], count: usize, limit: usize) -> Vec<Range<usize>> {
    let mut before = vec![0usize];
    for item in items {
        before.push(before[before.len() - 1] + rounded(item.weight));
    }
    let entry = |start: usize, end: usize| (before[end] - before[start], start, end);
    let (mut open, mut runs) = (BinaryHeap::from([entry(0, items.len())]), Vec::new());
    while let Some((weight, start, end)) = open.pop() {
        if weight <= limit || end - start < 2 || open.len() + runs.len() + 1 >= count {
            runs.push(start..end);
            continue;
        }
        let off_centre = |at: usize| (2 * (before[at] - before[start])).abs_diff(weight);
        let fitness =
            |&at: &usize| (std::cmp::Reverse(off_centre(at).max(weight / 3)), items[at].rank);
        let middle = (start + 1..end).max_by_key(fitness).unwrap_or(start + 1);
        open.extend([entry(start, middle), entry(middle, end)]);
    }
    runs.sort_by_key(|run| run.start);
    runs
}
