//! Finds recursion in a stack.

/// Of a longer stack, after folding, this many calls are printed from each end.
pub const SHOWN_AT_EACH_END: usize = 40;
/// The longest cycle of mutual recursion that is looked for.
const MAX_CYCLE: usize = 24;
/// Fewer repetitions read better in full.
const MIN_TIMES: usize = 4;

/// Splits a stack into `(calls, times)`: a cycle and how often it occurs in a row, or one call
/// and 1.
pub fn fold<T: PartialEq>(mut stack: &[T]) -> impl Iterator<Item = (&[T], usize)> {
    core::iter::from_fn(move || {
        let repetitions = |length: usize| {
            let later = stack.get(length..).unwrap_or_default();
            (length, 1 + stack.iter().zip(later).take_while(|(a, b)| a == b).count() / length)
        };
        let cycle = (1..=MAX_CYCLE).map(repetitions).find(|&(_, times)| times >= MIN_TIMES);
        let (length, times) = cycle.unwrap_or((1, 1));
        let calls = stack.get(..length)?;
        stack = stack.get(length * times..)?;
        Some((calls, times))
    })
}

#[cfg(test)]
mod tests {
    fn folded(stack: &str) -> Vec<(&str, usize)> {
        let as_text = |(calls, times)| (str::from_utf8(calls).unwrap(), times);
        super::fold(stack.as_bytes()).map(as_text).collect()
    }

    #[test]
    fn cycles_fold_and_short_runs_do_not() {
        assert_eq!(folded(""), []);
        assert_eq!(folded("xaaaaam"), [("x", 1), ("a", 5), ("m", 1)]);
        assert_eq!(folded("ababababam"), [("ab", 4), ("a", 1), ("m", 1)]);
        assert_eq!(folded("aabaabaabaab"), [("aab", 4)]);
        assert_eq!(folded("aaa"), [("a", 1); 3]);
    }
}
