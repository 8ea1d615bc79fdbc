//! Which lines, branches and functions ran, and how often.

mod document;
mod file;
mod listing;
mod records;
mod summary;
mod tree;

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

pub use file::{FileCoverage, LineState, LineView};
pub use listing::{Instance, ListedLine, ListedSource, Listing};
pub use records::{Branch, Condition, Function, Line, Reach, Site};
pub use summary::{Ratio, Summary};
pub use tree::{TreeRow, shared_folder};

use crate::DeepCopy;

/// The coverage of a set of source files.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
pub struct Coverage {
    /// The folder that relative paths start from.
    pub root: PathBuf,
    /// Sorted by path.
    pub files: Vec<FileCoverage>,
    /// The names that [`Reach::test`] indexes.
    #[serde(default)]
    pub tests: Vec<String>,
    /// The revision, where only the lines changed since it are counted.
    #[serde(default)]
    pub changed_since: Option<String>,
    /// Programs that did not end as expected. Their counts are included.
    #[serde(default)]
    pub failures: Vec<Problem>,
    /// Inputs that were left out.
    #[serde(default)]
    pub unreadable: Vec<Problem>,
    /// Doubts about counts that are included.
    #[serde(default)]
    pub warnings: Vec<Problem>,
    /// The hidden copies in a NURL target's own source.
    #[serde(default)]
    pub copies: Vec<DeepCopy>,
}

/// Something wrong with a file or a program.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Problem {
    pub path: String,
    pub line: Option<u32>,
    pub cause: String,
}

impl Problem {
    pub fn new(path: impl AsRef<std::path::Path>, cause: impl ToString) -> Self {
        Self { path: path.as_ref().display().to_string(), line: None, cause: cause.to_string() }
    }

    pub fn at_line(self, line: u32) -> Self {
        Self { line: Some(line), ..self }
    }
}

impl std::fmt::Display for Problem {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.line {
            Some(line) => write!(f, "{}:{line}: {}", self.path, self.cause),
            None => write!(f, "{}: {}", self.path, self.cause),
        }
    }
}

impl Coverage {
    pub fn summary(&self) -> Summary {
        self.files.iter().map(FileCoverage::summary).sum()
    }

    /// The totals in one sentence.
    pub fn headline(&self) -> String {
        let since = self.changed_since.as_ref().map(|rev| format!(" changed since {rev}"));
        let since = since.unwrap_or_default();
        let mut parts =
            self.summary().measured().map(|(kind, ratio)| (kind, ratio, ratio.fraction()));
        let Some((kind, ratio, fraction)) = parts.next() else {
            return format!("No code has{since}");
        };
        let rest = parts.map(|(kind, ratio, fraction)| format!(", {ratio} of {kind} ({fraction})"));
        format!("{ratio} of {kind}{since} ran ({fraction}){}", rest.collect::<String>())
    }

    /// Where the text of `file` is.
    pub fn source_path(&self, file: &FileCoverage) -> String {
        self.root.join(&file.path).to_string_lossy().into_owned()
    }

    /// Marks every line that ran as reached by the test `name`.
    pub fn attribute_to_test(&mut self, name: &str) {
        let test = self.test_index(name);
        for file in &mut self.files {
            let ran = file.lines.iter().filter(|line| line.count > 0);
            let reach = ran.map(|line| Reach { line: line.number, test }).collect();
            records::merge(&mut file.reach, reach);
        }
    }

    /// Adds the counts of another run. Files match by their path below each side's root.
    pub fn merge(&mut self, other: Coverage) {
        if self.root.as_os_str().is_empty() {
            self.root = other.root;
        }
        let test_indices: Vec<u32> = other.tests.iter().map(|name| self.test_index(name)).collect();
        let mut files: BTreeMap<String, FileCoverage> =
            self.files.drain(..).map(|file| (file.path.clone(), file)).collect();
        for mut file in other.files {
            file.reach.retain_mut(|reach| {
                test_indices.get(reach.test as usize).map(|&test| reach.test = test).is_some()
            });
            file.normalize();
            match files.get_mut(&file.path) {
                Some(known) => known.merge(file),
                None => drop(files.insert(file.path.clone(), file)),
            }
        }
        self.files = files.into_values().collect();
        self.changed_since = self.changed_since.take().or(other.changed_since);
        self.failures.extend(other.failures);
        self.unreadable.extend(other.unreadable);
        self.warnings.extend(other.warnings);
        self.warnings.sort();
        self.warnings.dedup();
        self.copies.extend(other.copies);
        self.copies.sort();
        self.copies.dedup();
    }

    fn test_index(&mut self, name: &str) -> u32 {
        let known = self.tests.iter().position(|test| test == name);
        known.unwrap_or_else(|| {
            self.tests.push(name.to_owned());
            self.tests.len() - 1
        }) as u32
    }
}
