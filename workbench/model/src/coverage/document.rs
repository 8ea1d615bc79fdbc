//! The JSON form: the counts, with the totals that scripts read written beside them.

use std::borrow::Cow;

use serde::{Serialize, Serializer};

use super::{Coverage, FileCoverage, Problem, Summary};
use crate::DeepCopy;

impl crate::Document for Coverage {
    const KIND: &'static str = "coverage";
}

#[derive(Serialize)]
struct Document<'a> {
    #[serde(flatten)]
    summary: Summary,
    root: Cow<'a, str>,
    changed_since: Option<&'a str>,
    tests: &'a [String],
    failures: &'a [Problem],
    unreadable: &'a [Problem],
    warnings: &'a [Problem],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    copies: &'a [DeepCopy],
    files: Vec<FileDocument<'a>>,
}

#[derive(Serialize)]
struct FileDocument<'a> {
    #[serde(flatten)]
    counts: &'a FileCoverage,
    #[serde(flatten)]
    summary: Summary,
}

impl Serialize for Coverage {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let files: Vec<_> = (self.files.iter())
            .map(|counts| FileDocument { counts, summary: counts.summary() })
            .collect();
        Document {
            summary: files.iter().map(|file| file.summary).sum(),
            root: self.root.to_string_lossy(),
            changed_since: self.changed_since.as_deref(),
            tests: &self.tests,
            failures: &self.failures,
            unreadable: &self.unreadable,
            warnings: &self.warnings,
            copies: &self.copies,
            files,
        }
        .serialize(serializer)
    }
}
