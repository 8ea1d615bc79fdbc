//! The saved runs' headline figures, and their trends from commit to commit.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::PathBuf;

use rayon::prelude::*;
use serde::de::value::MapAccessDeserializer;
use serde::de::{IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

use crate::coverage::Ratio;
use crate::document::{self, DocumentError, FORMAT};
use crate::store::{self, RunInfo, Store, StoreError};
use crate::{Document, Measurement, Outcome, units};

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
    #[serde(skip)]
    pub file: PathBuf,
    #[serde(skip)]
    pub parts: Vec<Part>,
}

/// A measurement or a gate's verdict that a run holds.
#[derive(Clone, Debug)]
pub struct Part {
    pub subject: String,
    /// A measurement's kind, or a gate's name.
    pub name: String,
    /// A gate's.
    pub outcome: Option<Outcome>,
}

impl Part {
    /// A later part with the same key outdates it.
    pub fn key(&self) -> (&str, &str, bool) {
        (&self.subject, &self.name, self.outcome.is_some())
    }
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
        history.extend([]);
        Ok(history)
    }

    pub fn extend(&mut self, entries: impl IntoIterator<Item = Entry>) {
        self.runs.extend(entries);
        self.runs.sort_by(|a, b| (&a.run.saved_at, &a.file).cmp(&(&b.run.saved_at, &b.file)));
        self.runs.dedup_by(|a, b| a.file == b.file);
        self.trends = trends(&self.runs);
    }

    /// The runs that hold the latest of each part that `wanted` picks, newest first.
    pub fn latest(&self, wanted: impl Fn(&Part) -> bool) -> impl Iterator<Item = &Entry> {
        let mut seen = BTreeSet::new();
        self.runs.iter().rev().filter(move |entry| {
            let known = seen.len();
            seen.extend(entry.parts.iter().filter(|part| wanted(part)).map(Part::key));
            seen.len() > known
        })
    }

    /// The unnamed runs that can go: those behind the newest `keep` of their subject, unless they
    /// stand for a commit in a trend or hold the latest of a part.
    pub fn surplus(&self, keep: usize) -> Vec<&Entry> {
        let points = self.trends.iter().flat_map(|trend| &trend.points);
        let of_commits = points.map(|point| &self.runs[point.run]);
        let of_commits = of_commits.filter(|entry| entry.run.clean_commit().is_some());
        let needed: BTreeSet<_> =
            of_commits.chain(self.latest(|_| true)).map(|entry| &entry.file).collect();
        let mut newer = BTreeMap::<_, usize>::new();
        let unnamed = self.runs.iter().rev().filter(|entry| entry.run.is_unnamed());
        let old = unnamed.filter(|entry| {
            let count = newer.entry((&entry.run.name, &entry.run.subject)).or_default();
            *count += 1;
            *count > keep
        });
        old.filter(|entry| !needed.contains(&entry.file)).collect()
    }
}

/// A commit's newest run stands for it. A run with uncommitted changes is a point of its own.
fn trends(runs: &[Entry]) -> Vec<Trend> {
    let mut trends = BTreeMap::<&Quantity, Vec<Point>>::new();
    let mut positions = BTreeMap::new();
    for (index, entry) in runs.iter().enumerate() {
        for Figure { quantity, value } in &entry.figures {
            let points = trends.entry(quantity).or_default();
            let position = (entry.run.clean_commit())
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
    pub fn read(path: PathBuf) -> Result<Self, StoreError> {
        let mut headline = store::read_with(&path, Headline::parse)?;
        let run = headline.run.take().unwrap_or_default();
        let mut figures = Vec::new();
        headline.collect(&run.subject, &mut figures);
        let parts = headline.parts(&run.subject);
        Ok(Entry {
            path: path.to_string_lossy().into_owned(),
            kind: headline.kind,
            run,
            verdict: headline.verdict,
            figures,
            file: path,
            parts,
        })
    }
}

/// The few fields of any document that a trend follows. Profiles and listings are skipped unparsed.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Headline {
    format: u32,
    kind: String,
    run: Option<RunInfo>,
    verdict: Option<String>,
    failure: Option<IgnoredAny>,
    instructions: Option<u64>,
    counter: String,
    peak_rss_bytes: Option<u64>,
    peak_heap_bytes: Option<u64>,
    leaked_bytes: Option<u64>,
    lines: Lines,
    head: Option<Box<Headline>>,
    checks: Vec<GateHeadline>,
    coverage: Option<Box<Headline>>,
    count: Option<Box<Headline>>,
    mem: Option<Box<Headline>>,
    leakgate: Option<Box<Headline>>,
    crash: Option<Box<Headline>>,
    sanitize: Option<Box<Headline>>,
    compare: Option<Box<Headline>>,
}

/// Coverage has a ratio under that name, and a count a long list, which `untagged` would copy.
#[derive(Default)]
struct Lines(Option<Ratio>);

impl<'de> Deserialize<'de> for Lines {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Lines::default())
    }
}

impl<'de> Visitor<'de> for Lines {
    type Value = Lines;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a ratio or a list")
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Lines, A::Error> {
        Ratio::deserialize(MapAccessDeserializer::new(map)).map(Some).map(Lines)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Lines, A::Error> {
        IgnoredAny.visit_seq(list).map(|_| self)
    }
}

#[derive(Deserialize)]
struct GateHeadline {
    target: String,
    gate: String,
    outcome: Outcome,
    measurement: Option<Headline>,
}

impl Headline {
    fn parse(json: &[u8]) -> Result<Self, DocumentError> {
        match document::from_json::<Headline>(json) {
            Ok(headline) if headline.format == FORMAT && !headline.kind.is_empty() => Ok(headline),
            // The header says best what is wrong.
            parsed => document::header(json).and(parsed),
        }
    }

    fn parts(&self, subject: &str) -> Vec<Part> {
        let part = |subject: &str, name: &str, outcome| Part {
            subject: subject.to_owned(),
            name: name.to_owned(),
            outcome,
        };
        let Headline { coverage, count, mem, leakgate, crash, sanitize, compare, .. } = self;
        let sections = [coverage, count, mem, leakgate, crash, sanitize, compare];
        let own = Some(self).filter(|own| Measurement::KINDS.contains(&own.kind.as_str()));
        let measured = sections.into_iter().filter_map(Option::as_deref).chain(own);
        let mut parts: Vec<_> = measured.map(|one| part(subject, &one.kind, None)).collect();
        for GateHeadline { target, gate, outcome, measurement } in &self.checks {
            parts.push(part(target, gate, Some(*outcome)));
            parts.extend(measurement.iter().flat_map(|measured| measured.parts(target)));
        }
        parts
    }

    fn collect(&self, subject: &str, figures: &mut Vec<Figure>) {
        let mut add = |name: &str, scale, value: Option<f64>| {
            let quantity = Quantity { subject: subject.to_owned(), name: name.to_owned(), scale };
            figures.extend(value.map(|value| Figure { quantity, value }));
        };
        let float = |value: Option<u64>| value.map(|value| value as f64);
        match (self.kind.as_str(), self.lines.0) {
            // The figures of a program that died would read as an improvement.
            _ if self.failure.is_some() => {}
            ("coverage", Some(lines)) => add("lines covered", Scale::Percent, lines.percent()),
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
