//! The things that are counted, and the one way that lists of them merge.

use std::cmp::Ordering;

use serde::{Deserialize, Serialize};

/// A line that holds code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "(u32, u64)", into = "(u32, u64)")]
pub struct Line {
    pub number: u32,
    pub count: u64,
}

/// Tells apart the branches, or the conditions, of one file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Site {
    pub line: u32,
    /// lcov's block number: 0, unless template instances are kept apart.
    pub block: u32,
    pub index: u32,
}

/// One way out of a decision.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "BranchRow", into = "BranchRow")]
pub struct Branch {
    pub site: Site,
    /// Taken when a call throws an exception.
    pub throws: bool,
    pub count: u64,
}

/// A Boolean expression under gcc's `-fcondition-coverage`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Condition {
    #[serde(flatten)]
    pub site: Site,
    /// At most [`Condition::MAX_TERMS`].
    pub terms: u32,
    /// Bit N is set where term N decided the outcome by being true.
    pub seen_true: u64,
    pub seen_false: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Function {
    /// The symbol, as the compiler mangled it.
    pub name: String,
    pub line: u32,
    pub end_line: u32,
    pub count: u64,
}

/// A test ran a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(from = "(u32, u32)", into = "(u32, u32)")]
pub struct Reach {
    pub line: u32,
    pub test: u32,
}

impl Condition {
    pub const MAX_TERMS: u32 = u64::BITS;

    /// Each term's number with each of its two values, and whether that value decided the outcome.
    pub fn outcomes(self) -> impl Iterator<Item = (u32, bool, bool)> {
        (0..self.terms.min(Self::MAX_TERMS)).flat_map(move |term| {
            [(true, self.seen_true), (false, self.seen_false)]
                .map(|(value, seen)| (term, value, seen >> term & 1 == 1))
        })
    }
}

/// Records that are equal in `order` describe the same thing.
pub(super) trait Record {
    fn order(&self, other: &Self) -> Ordering;
    fn add(&mut self, other: &Self);
}

/// Sorts, and adds up the records that describe the same thing.
pub(super) fn normalize<R: Record>(records: &mut Vec<R>) {
    if records.is_sorted_by(|a, b| a.order(b).is_lt()) {
        return;
    }
    // The stable sort is linear on a few sorted runs, which is the usual input.
    records.sort_by(R::order);
    records.dedup_by(|later, kept| {
        let same = kept.order(later).is_eq();
        if same {
            kept.add(later);
        }
        same
    });
}

/// Adds one normalized list to another, in place where nothing is new.
pub(super) fn merge<R: Record>(records: &mut Vec<R>, more: Vec<R>) {
    let known = records.len();
    if known == 0 {
        *records = more;
        return;
    }
    let mut at = 0;
    for record in more {
        if at < known && records[at].order(&record).is_lt() {
            at += records[at..known].partition_point(|other| other.order(&record).is_lt());
        }
        if at < known && records[at].order(&record).is_eq() {
            records[at].add(&record);
            at += 1;
        } else {
            records.push(record);
        }
    }
    if records.len() > known {
        normalize(records);
    }
}

impl Record for Line {
    fn order(&self, other: &Self) -> Ordering {
        self.number.cmp(&other.number)
    }

    fn add(&mut self, other: &Self) {
        self.count = self.count.saturating_add(other.count);
    }
}

impl Record for Branch {
    fn order(&self, other: &Self) -> Ordering {
        self.site.cmp(&other.site)
    }

    fn add(&mut self, other: &Self) {
        self.count = self.count.saturating_add(other.count);
        self.throws |= other.throws;
    }
}

impl Record for Condition {
    fn order(&self, other: &Self) -> Ordering {
        self.site.cmp(&other.site)
    }

    fn add(&mut self, other: &Self) {
        self.terms = self.terms.max(other.terms);
        self.seen_true |= other.seen_true;
        self.seen_false |= other.seen_false;
    }
}

impl Record for Function {
    fn order(&self, other: &Self) -> Ordering {
        self.name.cmp(&other.name)
    }

    /// `#ifdef` can put one function on different lines in different builds: the first stands.
    fn add(&mut self, other: &Self) {
        self.count = self.count.saturating_add(other.count);
        match other.line.cmp(&self.line) {
            Ordering::Less => (self.line, self.end_line) = (other.line, other.end_line),
            Ordering::Equal => self.end_line = self.end_line.max(other.end_line),
            Ordering::Greater => {}
        }
    }
}

impl Record for Reach {
    fn order(&self, other: &Self) -> Ordering {
        self.cmp(other)
    }

    fn add(&mut self, _: &Self) {}
}

// The numerous records are stored as rows, which makes a saved run a quarter of the size.

type BranchRow = (u32, u32, u32, u64, bool);

impl From<BranchRow> for Branch {
    fn from((line, block, index, count, throws): BranchRow) -> Self {
        Self { site: Site { line, block, index }, throws, count }
    }
}

impl From<Branch> for BranchRow {
    fn from(Branch { site, throws, count }: Branch) -> Self {
        (site.line, site.block, site.index, count, throws)
    }
}

impl From<(u32, u64)> for Line {
    fn from((number, count): (u32, u64)) -> Self {
        Self { number, count }
    }
}

impl From<Line> for (u32, u64) {
    fn from(line: Line) -> Self {
        (line.number, line.count)
    }
}

impl From<(u32, u32)> for Reach {
    fn from((line, test): (u32, u32)) -> Self {
        Self { line, test }
    }
}

impl From<Reach> for (u32, u32) {
    fn from(reach: Reach) -> Self {
        (reach.line, reach.test)
    }
}
