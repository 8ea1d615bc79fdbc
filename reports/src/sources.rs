//! Finds the source text behind a frame or a coverage record.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use nurl_wb_model::profile::{CallTree, FunctionCost};
use nurl_wb_model::{DeepCopy, Finding, Frame, Profile, is_library_source, names};
use rustc_hash::FxHashMap;
use serde::Serialize;

/// Larger files are not shown. SQLite's amalgamation is a thirtieth of this.
const MAX_SOURCE_BYTES: u64 = 256 << 20;
const MAX_REMARKS: usize = 4;

#[derive(Debug)]
pub struct SourceFile {
    text: String,
    line_starts: Vec<usize>,
}

impl SourceFile {
    pub fn new(text: &str) -> Self {
        let text = text.strip_prefix('\u{feff}').unwrap_or(text).to_owned();
        let line_starts = text
            .split_inclusive('\n')
            .scan(0, |next, line| Some(std::mem::replace(next, *next + line.len())));
        SourceFile { line_starts: line_starts.collect(), text }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn line_count(&self) -> u32 {
        self.line_starts.len() as u32
    }

    /// Counted from 1, without its line end.
    pub fn line(&self, number: u32) -> Option<&str> {
        let start = *self.line_starts.get(number.checked_sub(1)? as usize)?;
        self.text[start..].lines().next()
    }
}

/// Source files, on disk or in the embedded library, and the lines that a page links to.
#[derive(Debug)]
pub struct Sources {
    root: PathBuf,
    /// Where the root was when the run was made, if that was elsewhere.
    recorded_in: Option<PathBuf>,
    files: Mutex<FxHashMap<String, Option<Arc<SourceFile>>>>,
    /// What `is_own` has found.
    own: Mutex<FxHashMap<String, bool>>,
    marks: Mutex<BTreeMap<String, Marks>>,
}

/// What a page has to say about one file.
#[derive(Clone, Debug, Default)]
pub(crate) struct Marks {
    pub linked: BTreeSet<u32>,
    /// Sorted, so that the order in which sections are drawn does not show.
    pub remarks: BTreeMap<u32, BTreeSet<Remark>>,
    /// A section holds the whole file already.
    pub stored: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub(crate) struct Remark {
    /// The class that the page draws it in.
    kind: &'static str,
    text: String,
}

impl Default for Sources {
    fn default() -> Self {
        Sources::new(std::env::current_dir().unwrap_or_default())
    }
}

impl Sources {
    /// Paths are shown relative to `root`, and relative ones are looked up there.
    pub fn new(root: impl Into<PathBuf>) -> Self {
        let root: PathBuf = root.into();
        Sources {
            // Frames spell a root that is not UTF-8 with replacement characters.
            recorded_in: root
                .to_str()
                .is_none()
                .then(|| root.to_string_lossy().into_owned().into()),
            root,
            files: Mutex::default(),
            own: Mutex::default(),
            marks: Mutex::default(),
        }
    }

    /// For a run that was made in another checkout: the paths below `folder` are taken to be below the root.
    pub fn recorded_in(self, folder: impl Into<PathBuf>) -> Self {
        Sources { recorded_in: Some(folder.into()), ..self }
    }

    pub fn on_disk(&self, path: &str) -> PathBuf {
        self.root.join(self.recorded(path).unwrap_or(path))
    }

    fn recorded<'a>(&self, path: &'a str) -> Option<&'a str> {
        below(path, self.recorded_in.as_deref()?).filter(|_| !is_library_source(path))
    }

    /// Reads a file without keeping it.
    pub fn read(&self, path: &str) -> Option<SourceFile> {
        if let Some(text) = nurl_driver::library_source(Path::new(path)) {
            return Some(SourceFile::new(text));
        }
        let path = self.on_disk(path);
        path.metadata().ok().filter(|file| file.is_file() && file.len() <= MAX_SOURCE_BYTES)?;
        Some(SourceFile::new(&String::from_utf8_lossy(&std::fs::read(path).ok()?)))
    }

    /// Reads a file once.
    pub fn get(&self, path: &str) -> Option<Arc<SourceFile>> {
        lock(&self.files)
            .entry(path.to_owned())
            .or_insert_with(|| self.read(path).map(Arc::new))
            .clone()
    }

    /// The path as it is shown.
    pub fn short<'a>(&self, path: &'a str) -> &'a str {
        if path.starts_with(nurl_driver::LIBRARY_PREFIX) {
            Path::new(nurl_driver::LIBRARY_PREFIX).parent().and_then(|folder| below(path, folder))
        } else if let Some(rest) = path.strip_prefix("/rustc/") {
            rest.split_once('/').map(|(_commit, path)| path)
        } else if let Some((_, rest)) =
            path.split_once("/registry/src/").filter(|_| is_library_source(path))
        {
            rest.split_once('/').map(|(_registry, path)| path)
        } else {
            self.recorded(path).or_else(|| self.root.parent().and_then(|_| below(path, &self.root)))
        }
        .unwrap_or(path)
    }

    /// Whether the file is the user's own, rather than a library's or the system's.
    pub fn is_own(&self, path: &str) -> bool {
        if let Some(&known) = lock(&self.own).get(path) {
            return known;
        }
        let is_own = !is_library_source(path) && self.on_disk(path).is_file();
        lock(&self.own).insert(path.to_owned(), is_own);
        is_own
    }

    /// The profile with the user's own frames alone, each charged with the library code that it calls.
    pub fn own_code(&self, profile: &Profile) -> Profile {
        profile.own_code(|file| self.is_own(file))
    }

    /// The user's own functions that cost anything, each charged in that way. Heaviest first.
    pub fn own_costs(&self, profile: &Profile) -> Vec<FunctionCost> {
        let mut functions = profile.own_functions(|file| self.is_own(file));
        functions.retain(|cost| cost.own > 0);
        functions
    }

    /// For each of the tree's functions, whether it is the user's own. Where none has source, all are.
    pub fn own_functions(&self, tree: &CallTree) -> Vec<bool> {
        let places = tree.functions().map(|function| tree.function_place(function));
        let own: Vec<bool> =
            places.map(|place| place.is_some_and(|(file, _)| self.is_own(file))).collect();
        if own.contains(&true) { own } else { vec![true; own.len()] }
    }

    /// How many of a stack's innermost frames are a library's inner workings, if enough to be worth hiding.
    pub fn inner_workings(&self, stack: &[Frame]) -> usize {
        let is_own = |frame: &Frame| frame.location().is_some_and(|(file, _)| self.is_own(file));
        // The library function that the user called stays.
        stack.iter().position(is_own).filter(|&own| own > 3).map_or(0, |own| own - 1)
    }

    /// The innermost frame in the user's own code, or else the innermost with a line.
    pub fn culprit<'a>(&self, stack: &'a [Frame]) -> Option<&'a Frame> {
        let mut located = stack.iter().filter(|frame| frame.location().is_some());
        located
            .clone()
            .find(|frame| frame.location().is_some_and(|(file, _)| self.is_own(file)))
            .or(located.next())
    }

    /// The same for the stack of an allocation, where `xmalloc` and its like only act for their caller.
    pub fn allocator<'a>(&self, stack: &'a [Frame]) -> Option<&'a Frame> {
        let is_own = |frame: &Frame| frame.location().is_some_and(|(file, _)| self.is_own(file));
        let owner =
            stack.iter().find(|frame| is_own(frame) && !names::wraps_allocator(&frame.function));
        owner.or_else(|| self.culprit(stack))
    }

    /// The frame that a finding is best shown at.
    pub fn blamed<'a>(&self, finding: &'a Finding) -> Option<&'a Frame> {
        match finding.is_leak() || finding.kind == "heap-at-peak" {
            true => self.allocator(&finding.stack),
            false => self.culprit(&finding.stack),
        }
    }

    /// Where a finding is best shown: a short path and a line.
    pub fn place<'a>(&self, finding: &'a Finding) -> Option<(&'a str, u32)> {
        self.blamed(finding)?.location().map(|(file, line)| (self.short(file), line))
    }

    /// Adds a line to the source that a page holds. False where there is no such line.
    pub(crate) fn include(&self, path: &str, line: u32) -> bool {
        let exists = self.get(path).is_some_and(|file| file.line(line).is_some());
        if exists {
            self.mark(path, |marks| _ = marks.linked.insert(line));
        }
        exists
    }

    pub(crate) fn mark_finding(&self, path: &str, line: u32, text: String) {
        self.remark(path, line, Remark { kind: "finding", text });
    }

    pub(crate) fn mark_copies(&self, copies: &[DeepCopy]) {
        for DeepCopy { file, line, message } in copies {
            self.remark(file, *line, Remark { kind: "copy", text: message.replace('`', "") });
        }
    }

    pub(crate) fn mark_stored(&self, path: &str) {
        self.mark(path, |marks| marks.stored = true);
    }

    pub(crate) fn marked(&self) -> BTreeMap<String, Marks> {
        lock(&self.marks).clone()
    }

    fn remark(&self, path: &str, line: u32, remark: Remark) {
        self.mark(path, |marks| {
            let remarks = marks.remarks.entry(line).or_default();
            remarks.insert(remark);
            // Findings sort behind copies, and matter more.
            if remarks.len() > MAX_REMARKS {
                remarks.pop_first();
            }
        });
    }

    fn mark(&self, path: &str, change: impl FnOnce(&mut Marks)) {
        change(lock(&self.marks).entry(path.to_owned()).or_default());
    }
}

fn below<'a>(path: &'a str, folder: &Path) -> Option<&'a str> {
    Path::new(path).strip_prefix(folder).ok()?.to_str()
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_are_shown_from_the_project_or_their_library() {
        let paths = [
            "/app/src/a.c",
            "/apple/a.c",
            "/nurl/stdlib/core/vec.nu",
            "/rustc/5980/library/core/src/fmt.rs",
            "/usr/local/cargo/registry/src/index.crates.io-1949/itoa-1.0.1/src/lib.rs",
        ];
        let shown = paths.map(|path| Sources::new("/app").short(path));
        assert_eq!(
            shown,
            [
                "src/a.c",
                "/apple/a.c",
                "stdlib/core/vec.nu",
                "library/core/src/fmt.rs",
                "itoa-1.0.1/src/lib.rs"
            ]
        );
        assert_eq!(Sources::new("/").short("/app/a.c"), "/app/a.c");
    }

    #[test]
    fn a_file_saved_on_windows_has_the_same_lines() {
        let file = SourceFile::new("\u{feff}é\r\n\r\nlast");
        assert_eq!(
            [0, 1, 2, 3, 4].map(|number| file.line(number)),
            [None, Some("é"), Some(""), Some("last"), None]
        );
    }
}
