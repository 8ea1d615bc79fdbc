//! Narrows a report to the lines that a git diff adds or changes.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use diffy::patch_set::{FileOperation, ParseOptions, PatchSet};
use nurl_wb_model::coverage::Coverage;
use rustc_hash::FxHashMap;

use crate::error::ReadError;
use crate::line_set::LineSet;

/// The changed lines of each file, by absolute path.
#[derive(Debug, Default)]
pub struct Changes(FxHashMap<PathBuf, LineSet>);

impl Changes {
    /// Reads the output of `git diff --unified=0 --no-prefix` for the work tree at `top`.
    pub fn from_diff(diff: &[u8], top: &Path) -> Result<Self, ReadError> {
        let mut changes = Self::default();
        if diff.is_empty() {
            return Ok(changes);
        }
        for patch in PatchSet::parse_bytes(diff, ParseOptions::gitdiff()) {
            let patch = patch.map_err(|error| ReadError::Patch(error.to_string()))?;
            let path = match patch.operation() {
                FileOperation::Delete(_) => continue,
                FileOperation::Create(path)
                | FileOperation::Modify { modified: path, .. }
                | FileOperation::Rename { to: path, .. }
                | FileOperation::Copy { to: path, .. } => top.join(OsStr::from_bytes(path)),
            };
            let hunks = patch.patch().as_text().map_or(&[][..], |text| text.hunks());
            let added = hunks.iter().map(|hunk| hunk.new_range()).filter(|range| !range.is_empty());
            let lines = added.map(|range| range.start() as u32..=range.end() as u32 - 1);
            changes.0.insert(path, lines.collect());
        }
        Ok(changes)
    }

    pub fn add_new_file(&mut self, path: PathBuf) {
        self.0.insert(path, [1..=u32::MAX].into_iter().collect());
    }

    /// Keeps the changed lines, their branches, and the functions that hold any.
    pub fn narrow(&self, coverage: &mut Coverage) {
        let root = &coverage.root;
        coverage.files.retain_mut(|file| {
            let Some(changed) = self.0.get(&root.join(&file.path)) else { return false };
            file.retain_lines(|line| changed.contains(line));
            file.functions.retain(|function| changed.meets(function.line..=function.end_line));
            !file.lines.is_empty()
        });
    }
}
