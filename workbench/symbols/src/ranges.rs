//! Finds which of many address ranges hold an address.

use std::ops::Range;

struct Entry<T> {
    start: u64,
    end: u64,
    /// The highest end up to and including this entry, which bounds a search among overlaps.
    reach: u64,
    value: T,
}

pub struct RangeMap<T>(Vec<Entry<T>>);

impl<T> RangeMap<T> {
    /// The values whose range holds the address: latest start first, then latest inserted.
    pub fn find(&self, address: u64) -> impl Iterator<Item = &T> {
        let after = self.0.partition_point(|entry| entry.start <= address);
        self.0[..after]
            .iter()
            .rev()
            .take_while(move |entry| entry.reach > address)
            .filter(move |entry| entry.end > address)
            .map(|entry| &entry.value)
    }
}

impl<T> FromIterator<(Range<u64>, T)> for RangeMap<T> {
    fn from_iter<I: IntoIterator<Item = (Range<u64>, T)>>(ranges: I) -> Self {
        let mut entries: Vec<_> = ranges
            .into_iter()
            .map(|(Range { start, end }, value)| Entry { start, end, reach: end, value })
            .collect();
        entries.sort_by_key(|entry| entry.start);
        let mut reach = 0;
        for entry in &mut entries {
            reach = entry.end.max(reach);
            entry.reach = reach;
        }
        Self(entries)
    }
}

#[cfg(test)]
mod tests {
    use super::RangeMap;

    #[test]
    fn a_long_range_is_found_behind_short_ones() {
        let map: RangeMap<_> = [(20..30, 'b'), (10..100, 'a'), (40..50, 'c')].into_iter().collect();
        let at = |address| map.find(address).collect::<String>();
        assert_eq!([9, 10, 29, 30, 45, 99, 100].map(at), ["", "a", "ba", "a", "ca", "a", ""]);
    }
}
