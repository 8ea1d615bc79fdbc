//! The coverage of one source file.

use serde::{Deserialize, Serialize};

use super::records::{self, Branch, Condition, Function, Line, Reach};
use super::summary::{Ratio, Summary};

/// Once normalized, no list repeats an entry; functions are sorted by name and the rest by line.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FileCoverage {
    /// Relative to the root where the file lies below it, else absolute.
    pub path: String,
    #[serde(rename = "line_counts")]
    pub lines: Vec<Line>,
    #[serde(rename = "branch_counts")]
    pub branches: Vec<Branch>,
    #[serde(rename = "function_counts")]
    pub functions: Vec<Function>,
    #[serde(rename = "condition_outcomes", default, skip_serializing_if = "Vec::is_empty")]
    pub conditions: Vec<Condition>,
    #[serde(rename = "line_tests", default, skip_serializing_if = "Vec::is_empty")]
    pub reach: Vec<Reach>,
}

/// A line with all that is known about it.
#[derive(Clone, Copy, Debug)]
pub struct LineView<'a> {
    pub number: u32,
    pub count: u64,
    pub branches: &'a [Branch],
    pub conditions: &'a [Condition],
    pub reach: &'a [Reach],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LineState {
    NotRun,
    /// It ran, but a branch or a condition's outcome did not.
    Partial,
    Covered,
}

impl FileCoverage {
    pub fn summary(&self) -> Summary {
        Summary {
            lines: self.lines.iter().map(|line| line.count > 0).collect(),
            branches: branch_ratio(&self.branches),
            functions: self.functions.iter().map(|function| function.count > 0).collect(),
            conditions: condition_ratio(&self.conditions),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.lines.is_empty() && self.branches.is_empty() && self.functions.is_empty()
    }

    pub fn normalize(&mut self) {
        records::normalize(&mut self.lines);
        records::normalize(&mut self.branches);
        records::normalize(&mut self.functions);
        records::normalize(&mut self.conditions);
        records::normalize(&mut self.reach);
    }

    /// Adds other counts for the same file. Both sides are normalized, and so is the result.
    pub fn merge(&mut self, other: FileCoverage) {
        records::merge(&mut self.lines, other.lines);
        records::merge(&mut self.branches, other.branches);
        records::merge(&mut self.functions, other.functions);
        records::merge(&mut self.conditions, other.conditions);
        records::merge(&mut self.reach, other.reach);
    }

    /// Drops the lines that `keep` refuses, with their branches. Functions are left alone.
    pub fn retain_lines(&mut self, keep: impl Fn(u32) -> bool) {
        self.lines.retain(|line| keep(line.number));
        self.reach.retain(|reach| keep(reach.line));
        self.retain_branches(keep);
    }

    /// Drops the branches and conditions on the lines that `keep` refuses.
    pub fn retain_branches(&mut self, keep: impl Fn(u32) -> bool) {
        self.branches.retain(|branch| keep(branch.site.line));
        self.conditions.retain(|condition| keep(condition.site.line));
    }

    pub fn functions_by_line(&self) -> Vec<&Function> {
        let mut functions: Vec<_> = self.functions.iter().collect();
        functions.sort_by_key(|function| function.line);
        functions
    }

    /// The lines that hold code, in order.
    pub fn line_views(&self) -> impl Iterator<Item = LineView<'_>> {
        let (mut branches, mut conditions, mut reach) =
            (&self.branches[..], &self.conditions[..], &self.reach[..]);
        self.lines.iter().map(move |&Line { number, count }| LineView {
            number,
            count,
            branches: take_line(&mut branches, number, |branch| branch.site.line),
            conditions: take_line(&mut conditions, number, |condition| condition.site.line),
            reach: take_line(&mut reach, number, |reach| reach.line),
        })
    }

    /// Each stretch of code that did not run.
    pub fn stretches_not_run(&self) -> impl Iterator<Item = &[Line]> {
        let stretches = self.lines.chunk_by(|a, b| (a.count == 0) == (b.count == 0));
        stretches.filter(|stretch| stretch[0].count == 0)
    }

    /// The first and last line of each of those.
    pub fn gaps(&self) -> impl Iterator<Item = (u32, u32)> {
        self.stretches_not_run().map(|lines| (lines[0].number, lines[lines.len() - 1].number))
    }

    /// Where "next gap" stops, in order: at each partly tested line, and at the start of each gap.
    pub fn gap_starts(&self) -> impl Iterator<Item = u32> {
        let mut previous = LineState::Covered;
        self.line_views().filter_map(move |line| {
            let starts = match (std::mem::replace(&mut previous, line.state()), line.state()) {
                (_, LineState::Covered) | (LineState::NotRun, LineState::NotRun) => false,
                (_, LineState::NotRun | LineState::Partial) => true,
            };
            starts.then_some(line.number)
        })
    }
}

impl LineView<'_> {
    pub fn branch_ratio(&self) -> Ratio {
        branch_ratio(self.branches)
    }

    pub fn condition_ratio(&self) -> Ratio {
        condition_ratio(self.conditions)
    }

    pub fn state(&self) -> LineState {
        if self.count == 0 {
            LineState::NotRun
        } else if self.branch_ratio().missed() + self.condition_ratio().missed() > 0 {
            LineState::Partial
        } else {
            LineState::Covered
        }
    }
}

fn branch_ratio(branches: &[Branch]) -> Ratio {
    branches.iter().map(|branch| branch.count > 0).collect()
}

fn condition_ratio(conditions: &[Condition]) -> Ratio {
    conditions.iter().flat_map(|condition| condition.outcomes()).map(|(.., seen)| seen).collect()
}

/// Advances `rest` past `line`, and returns the records on it.
fn take_line<'a, R>(rest: &mut &'a [R], line: u32, line_of: impl Fn(&R) -> u32) -> &'a [R] {
    let start = rest.iter().take_while(|record| line_of(record) < line).count();
    let length = rest[start..].iter().take_while(|record| line_of(record) == line).count();
    let (taken, after) = rest[start..].split_at(length);
    *rest = after;
    taken
}
