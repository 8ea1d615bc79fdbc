//! What `/` looks for.

use std::borrow::Cow;
use std::ops::Range;

/// Plain text, since symbols are full of brackets. Without a capital, it ignores ASCII case.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Query(String);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// Forward, the current position included.
    Here,
    Forward,
    Backward,
}

impl Query {
    pub fn new(text: &str) -> Option<Self> {
        (!text.is_empty()).then(|| Query(text.to_owned()))
    }

    pub fn text(&self) -> &str {
        &self.0
    }

    pub fn matches(&self, text: &str) -> bool {
        self.folded(text).contains(&self.0)
    }

    pub fn ranges(&self, text: &str) -> Vec<Range<usize>> {
        let folded = self.folded(text);
        folded.match_indices(&self.0).map(|(start, found)| start..start + found.len()).collect()
    }

    fn folded<'a>(&self, text: &'a str) -> Cow<'a, str> {
        match self.0.contains(char::is_uppercase) {
            true => text.into(),
            false => text.to_ascii_lowercase().into(),
        }
    }
}

impl Direction {
    /// Every position below `len` once, in the order that a search from `from` visits them.
    pub fn positions(self, from: usize, len: usize) -> impl Iterator<Item = usize> {
        let from = from.min(len.saturating_sub(1));
        (0..len).map(move |step| match self {
            Direction::Here => (from + step) % len,
            Direction::Forward => (from + 1 + step) % len,
            Direction::Backward => (from + len - 1 - step) % len,
        })
    }
}
