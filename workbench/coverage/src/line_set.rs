//! A set of line numbers.

use std::ops::RangeInclusive;

/// Sorted ranges that do not overlap.
#[derive(Clone, Debug, Default)]
pub(crate) struct LineSet(Vec<(u32, u32)>);

impl LineSet {
    pub fn contains(&self, line: u32) -> bool {
        self.meets(line..=line)
    }

    /// Whether any of `lines` is in the set.
    pub fn meets(&self, lines: RangeInclusive<u32>) -> bool {
        let next = self.0.partition_point(|(_, last)| last < lines.start());
        self.0.get(next).is_some_and(|(first, _)| first <= lines.end())
    }
}

impl FromIterator<RangeInclusive<u32>> for LineSet {
    fn from_iter<I: IntoIterator<Item = RangeInclusive<u32>>>(ranges: I) -> Self {
        let ranges = ranges.into_iter().filter(|range| !range.is_empty());
        let mut ranges: Vec<_> = ranges.map(RangeInclusive::into_inner).collect();
        ranges.sort_unstable();
        ranges.dedup_by(|(first, last), (_, kept_last)| {
            let overlaps = first <= kept_last;
            if overlaps {
                *kept_last = (*last).max(*kept_last);
            }
            overlaps
        });
        Self(ranges)
    }
}
