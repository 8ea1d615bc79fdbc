//! Totals.

use std::fmt;
use std::ops::Add;

use serde::{Deserialize, Serialize};

use crate::units;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ratio {
    pub total: u64,
    pub covered: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Summary {
    pub lines: Ratio,
    pub branches: Ratio,
    pub functions: Ratio,
    pub conditions: Ratio,
}

impl Ratio {
    pub fn missed(self) -> u64 {
        self.total - self.covered
    }

    /// `3/4`
    pub fn fraction(self) -> String {
        format!("{}/{}", units::count(self.covered), units::count(self.total))
    }

    /// `None` where there is nothing to cover.
    pub fn percent(self) -> Option<f64> {
        (self.total > 0).then(|| self.covered as f64 * 100.0 / self.total as f64)
    }
}

/// A percentage, or `-`.
impl fmt::Display for Ratio {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&units::percent(self.covered, self.total))
    }
}

impl FromIterator<bool> for Ratio {
    fn from_iter<I: IntoIterator<Item = bool>>(items: I) -> Self {
        let one = |covered| Self { total: 1, covered: u64::from(covered) };
        items.into_iter().map(one).fold(Self::default(), Add::add)
    }
}

impl Add for Ratio {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { total: self.total + other.total, covered: self.covered + other.covered }
    }
}

impl Summary {
    /// The kinds that have something to cover, lines first, each with its name.
    pub fn measured(self) -> impl Iterator<Item = (&'static str, Ratio)> {
        self.named().into_iter().filter(|(_, ratio)| ratio.total > 0)
    }

    pub fn named(self) -> [(&'static str, Ratio); 4] {
        [
            ("lines", self.lines),
            ("branches", self.branches),
            ("functions", self.functions),
            ("conditions", self.conditions),
        ]
    }
}

impl std::iter::Sum for Summary {
    fn sum<I: Iterator<Item = Self>>(summaries: I) -> Self {
        summaries.fold(Self::default(), |a, b| Self {
            lines: a.lines + b.lines,
            branches: a.branches + b.branches,
            functions: a.functions + b.functions,
            conditions: a.conditions + b.conditions,
        })
    }
}
