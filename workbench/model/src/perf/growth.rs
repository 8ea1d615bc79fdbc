//! Names the functions to blame for a count that grew.

use std::cmp::Reverse;

use crate::{Finding, Frame, names, units};

const MAX_FINDINGS: usize = 5;
const LONGEST_NAME: usize = 100;

/// A function that runs more instructions than it did.
#[derive(Clone, Debug)]
pub struct Grown<'a> {
    pub name: &'a str,
    pub file: Option<&'a str>,
    pub line: Option<u32>,
    pub more: u64,
    /// The earlier count is only known to be no higher.
    pub at_least: bool,
    pub why: Option<&'a str>,
}

/// The user's own functions where any grew, each with its library calls: that `free` grew is nothing to act on.
/// What accounts for under a hundredth of `change` is left out.
pub fn growth_findings<'a>(
    change: u64,
    mut own: Vec<Grown<'a>>,
    mut all: Vec<Grown<'a>>,
) -> Vec<Finding> {
    for list in [&mut own, &mut all] {
        list.retain(|grown| grown.more > 0 && grown.more >= change / 100);
        list.sort_by_key(|grown| Reverse(grown.more));
    }
    let by_itself =
        |grown: &Grown| all.iter().any(|it| (it.name, it.more) == (grown.name, grown.more));
    let blamed = if own.is_empty() { &all } else { &own };
    blamed.iter().take(MAX_FINDINGS).map(|grown| grown.finding(!by_itself(grown))).collect()
}

impl Grown<'_> {
    fn finding(&self, with_libraries: bool) -> Finding {
        let mut message = format!(
            "`{}` runs {}{} more instructions{}",
            names::abbreviated(self.name, LONGEST_NAME),
            if self.at_least { "at least " } else { "" },
            units::count(self.more),
            if with_libraries { ", with the libraries that it calls" } else { "" }
        );
        message.extend(self.why.map(|why| format!(": {why}")));
        let frame =
            Frame { file: self.file.map(Into::into), line: self.line, ..Frame::named(self.name) };
        Finding::new("instruction-growth", message, vec![frame])
    }
}
