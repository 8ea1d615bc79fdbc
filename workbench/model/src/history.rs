//! The saved runs' headline figures, and their trends from commit to commit.

use std::collections::BTreeMap;
use std::path::PathBuf;

use rayon::prelude::*;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use crate::store::{RunFile, RunInfo, Store, StoreError};
use crate::{Document, units};

#[derive(Debug, Default, Serialize)]
pub struct History {
    /// Oldest first.
    pub runs: Vec<Entry>,
    pub trends: Vec<Trend>,
    /// The files that could not be read, each with its cause.
    pub skipped: Vec<String>,
}

impl Document for History {
    const KIND: &'static str = "history";
}

#[derive(Debug, Serialize)]
pub struct Entry {
    pub path: String,
    pub kind: String,
    #[serde(flatten)]
    pub run: RunInfo,
    pub verdict: Option<String>,
    pub figures: Vec<Figure>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Figure {
    #[serde(flatten)]
    pub quantity: Quantity,
    pub value: f64,
}

/// Only figures of the same quantity are ever put on one line.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Quantity {
    pub subject: String,
    pub name: String,
    pub scale: Scale,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Scale {
    Count,
    Bytes,
    Percent,
}

impl Scale {
    pub fn show(self, value: f64) -> String {
        match self {
            Scale::Count => units::count(value as u64),
            Scale::Bytes => units::bytes(value as u64),
            Scale::Percent => units::percent((value * 1e6) as u64, 100_000_000),
        }
    }
}

#[derive(Debug, Serialize)]
pub struct Trend {
    #[serde(flatten)]
    pub quantity: Quantity,
    pub points: Vec<Point>,
}

#[derive(Debug, Serialize)]
pub struct Point {
    /// The position in `runs`.
    pub run: usize,
    pub value: f64,
}

impl History {
    /// The newest `limit` runs, of those called `name` if that is given.
    pub fn read(store: &Store, name: Option<&str>, limit: usize) -> Result<Self, StoreError> {
        let mut history = History::default();
        let mut unread =
            name.map_or_else(|| store.paths(), |name| store.paths_that_may_be(name))?;
        while history.runs.len() < limit && !unread.is_empty() {
            let newest = unread.split_off(unread.len().saturating_sub(limit - history.runs.len()));
            for entry in newest.into_par_iter().map(Entry::read).collect::<Vec<_>>() {
                match entry {
                    Ok(entry) if name.is_none_or(|name| entry.run.name == name) => {
                        history.runs.push(entry)
                    }
                    Ok(_) => {}
                    Err(error) => history.skipped.push(error.to_string()),
                }
            }
        }
        history.runs.sort_by(|a, b| a.run.saved_at.cmp(&b.run.saved_at));
        history.trends = trends(&history.runs);
        Ok(history)
    }
}

/// A commit's newest run stands for it. A run with uncommitted changes is a point of its own.
fn trends(runs: &[Entry]) -> Vec<Trend> {
    let clean_commit =
        |index: usize| runs[index].run.commit.as_deref().filter(|_| !runs[index].run.dirty);
    let mut trends = BTreeMap::<&Quantity, Vec<Point>>::new();
    let mut positions = BTreeMap::new();
    for (index, entry) in runs.iter().enumerate() {
        for Figure { quantity, value } in &entry.figures {
            let points = trends.entry(quantity).or_default();
            let position = clean_commit(index)
                .map(|commit| *positions.entry((quantity, commit)).or_insert(points.len()));
            let point = Point { run: index, value: *value };
            match position.and_then(|position| points.get_mut(position)) {
                Some(earlier) => *earlier = point,
                None => points.push(point),
            }
        }
    }
    trends
        .into_iter()
        .map(|(quantity, points)| Trend { quantity: quantity.clone(), points })
        .collect()
}

impl Entry {
    fn read(path: PathBuf) -> Result<Self, StoreError> {
        let file = RunFile::read(&path)?;
        let headline: Headline = file.fields()?;
        let run = file.run.unwrap_or_default();
        let mut figures = Vec::new();
        headline.collect(&run.subject, &mut figures);
        Ok(Entry {
            path: path.to_string_lossy().into_owned(),
            kind: file.kind,
            run,
            verdict: headline.verdict,
            figures,
        })
    }
}

/// The few fields of any document that a trend follows. Profiles and listings are skipped unparsed.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Headline {
    kind: String,
    verdict: Option<String>,
    failure: Option<IgnoredAny>,
    instructions: Option<u64>,
    counter: String,
    peak_rss_bytes: Option<u64>,
    peak_heap_bytes: Option<u64>,
    leaked_bytes: Option<u64>,
    lines: Option<Lines>,
    head: Option<Box<Headline>>,
    checks: Vec<GateHeadline>,
    coverage: Option<Box<Headline>>,
    count: Option<Box<Headline>>,
    mem: Option<Box<Headline>>,
    leakgate: Option<Box<Headline>>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Lines {
    Coverage { total: u64, covered: u64 },
    Other(IgnoredAny),
}

#[derive(Deserialize)]
struct GateHeadline {
    target: String,
    measurement: Option<Headline>,
}

impl Headline {
    fn collect(&self, subject: &str, figures: &mut Vec<Figure>) {
        let mut add = |name: &str, scale, value: Option<f64>| {
            let quantity = Quantity { subject: subject.to_owned(), name: name.to_owned(), scale };
            figures.extend(value.map(|value| Figure { quantity, value }));
        };
        let float = |value: Option<u64>| value.map(|value| value as f64);
        match (self.kind.as_str(), &self.lines) {
            // The figures of a program that died would read as an improvement.
            _ if self.failure.is_some() => {}
            ("coverage", &Some(Lines::Coverage { total: total @ 1.., covered })) => {
                add("lines covered", Scale::Percent, Some(100.0 * covered as f64 / total as f64));
            }
            ("count", _) => add(
                &format!("instructions ({})", self.counter),
                Scale::Count,
                float(self.instructions),
            ),
            ("compare", _) => {
                let Some(head) = &self.head else { return };
                add(
                    &format!("head's instructions ({})", head.counter),
                    Scale::Count,
                    float(head.instructions),
                );
            }
            ("mem" | "memgate", _) => {
                add("peak RSS", Scale::Bytes, float(self.peak_rss_bytes));
                add("peak heap", Scale::Bytes, float(self.peak_heap_bytes));
            }
            ("leakgate", _) => add("leaked", Scale::Bytes, float(self.leaked_bytes)),
            _ => {}
        }
        for part in [&self.coverage, &self.count, &self.mem, &self.leakgate].into_iter().flatten() {
            part.collect(subject, figures);
        }
        for check in &self.checks {
            check
                .measurement
                .iter()
                .for_each(|measurement| measurement.collect(&check.target, figures));
        }
    }
}
