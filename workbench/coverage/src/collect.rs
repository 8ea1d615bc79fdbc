//! Reads the inputs in parallel into one set of files.

use std::cell::RefCell;
use std::fs::{self, File};
use std::io::Read;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};

use nurl_wb_model::coverage::{Coverage, FileCoverage, Problem};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::discover::{Inputs, Object};
use crate::error::{FormatError, ReadError};
use crate::gcov::{Counters, Notes, count_object};
use crate::sources::Sources;
use crate::{ReadOptions, copies, markers, tracefile};

pub(crate) fn collect(inputs: Inputs, options: &ReadOptions) -> Result<Coverage, ReadError> {
    inputs.require_counts()?;
    let (objects, unreadable) = inputs.pair();
    let collector = Collector {
        sources: Sources::new(options)?,
        options,
        collected: Mutex::new(Collected { unreadable, ..Default::default() }),
    };
    let groups = copies::by_name_and_size(objects).into_par_iter().with_max_len(1);
    groups.flat_map(copies::by_stamp).for_each(|group| collector.read_group(group));
    inputs.tracefiles.par_iter().for_each(|path| collector.read_tracefile(path));
    let has_counts =
        collector.collected().has_counts || inputs.measured.iter().any(|run| !run.files.is_empty());
    let mut coverage = collector.finish();
    for earlier in inputs.measured {
        coverage.merge(collector.relocated(earlier));
    }
    match coverage.files.iter().any(|file| !file.lines.is_empty()) {
        true if has_counts => Ok(coverage),
        false if coverage.unreadable.is_empty() => Err(ReadError::NothingSelected),
        _ => Err(ReadError::NothingUsable(coverage.unreadable)),
    }
}

struct Collector<'a> {
    sources: Sources,
    options: &'a ReadOptions,
    collected: Mutex<Collected>,
}

#[derive(Default)]
struct Collected {
    files: FxHashMap<String, FileCoverage>,
    has_counts: bool,
    unreadable: Vec<Problem>,
    warnings: Vec<Problem>,
}

impl Collector<'_> {
    fn collected(&self) -> MutexGuard<'_, Collected> {
        self.collected.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Reads objects that are likely to be copies of one another. Any that are not are read singly.
    fn read_group(&self, mut group: Vec<Object>) {
        let Some(object) = group.pop() else { return };
        let path = object.notes.clone();
        if let Err(error) = with_file(&path, |bytes| self.read_object(object, bytes, &mut group)) {
            self.collected().unreadable.push(Problem::new(path, error));
        }
        group.into_par_iter().for_each(|other| self.read_group(vec![other]));
    }

    /// Reads `object`, together with its copies, which it takes out of `others`.
    fn read_object(
        &self,
        mut object: Object,
        bytes: &[u8],
        others: &mut Vec<Object>,
    ) -> Result<(), FormatError> {
        let notes = Notes::index(bytes)?;
        let locate = |input: &Path, name: &[u8]| self.sources.locate(input, notes.directory, name);
        if !others.is_empty() {
            let names = notes.source_names();
            let own: Vec<_> = names.iter().map(|name| locate(&object.notes, name)).collect();
            let copies: Vec<Object>;
            (copies, *others) = std::mem::take(others).into_par_iter().partition(|other| {
                names.iter().map(|name| locate(&other.notes, name)).eq(own.iter().cloned())
                    && copies::holds(&other.notes, bytes)
            });
            object.data.extend(copies.into_iter().flat_map(|copy| copy.data));
        }

        let mut counters = Counters::new(&notes);
        let mut has_counts = false;
        for path in &object.data {
            match with_file(path, |data| counters.add(&notes, data)) {
                Ok(()) => has_counts = true,
                Err(error) => self.collected().unreadable.push(Problem::new(path, error)),
            }
        }
        // It ran, but how much is unknown: reporting it as 0% would be false.
        if !has_counts && !object.data.is_empty() {
            return Ok(());
        }
        for source in count_object(&notes, &counters, self.options.branches)? {
            self.add(&locate(&object.notes, source.name), source.file, source.negative_lines);
        }
        self.collected().has_counts |= has_counts;
        Ok(())
    }

    fn read_tracefile(&self, path: &Path) {
        let reject = |error: FormatError, line| {
            self.collected().unreadable.push(Problem { line, ..Problem::new(path, error) });
        };
        let text = match fs::read(path) {
            Ok(text) => text,
            Err(error) => return reject(error.into(), None),
        };
        match tracefile::parse(&text, self.options.branches) {
            Err((error, line)) => reject(error, line),
            Ok(sections) => {
                self.collected().has_counts = true;
                for section in sections {
                    let source = self.sources.locate(path, &[], section.name);
                    self.add(&source, section.file, section.negative_lines);
                }
            }
        }
    }

    fn add(&self, source: &Path, mut file: FileCoverage, negative_lines: Vec<u32>) {
        let Some(path) = self.sources.select(source) else { return };
        let mut collected = self.collected();
        collected.warnings.extend(negative_lines.into_iter().map(|line| {
            let cause = "a negative count is read as 0: the counters here do not balance, as after \
                         longjmp, fork or a race between threads";
            Problem::new(&path, cause).at_line(line)
        }));
        match collected.files.get_mut(&path) {
            Some(known) => known.merge(file),
            None => {
                file.path = path.clone();
                collected.files.insert(path, file);
            }
        }
    }

    /// Finds an earlier result's files here: at the same place below the root, if they exist there.
    fn relocated(&self, mut earlier: Coverage) -> Coverage {
        earlier.files.retain_mut(|file| {
            let here = self.sources.root().join(&file.path);
            let there = self.sources.locate(
                &here,
                earlier.root.as_os_str().as_bytes(),
                file.path.as_bytes(),
            );
            let moved = Path::new(&file.path).is_relative() && (here.is_file() || !there.is_file());
            self.sources
                .select(if moved { &here } else { &there })
                .map(|path| file.path = path)
                .is_some()
        });
        earlier
    }

    fn finish(&self) -> Coverage {
        let Collected { files, mut unreadable, mut warnings, .. } =
            std::mem::take(&mut *self.collected());
        unreadable.sort();
        let root = self.sources.root().to_owned();
        let mut files: Vec<FileCoverage> = files.into_values().collect();
        files.sort_unstable_by(|a, b| a.path.cmp(&b.path));
        if !self.options.ignore_markers {
            let apply = |file: &mut FileCoverage| markers::apply(file, &root.join(&file.path));
            warnings.par_extend(files.par_iter_mut().flat_map_iter(apply));
        }
        files.retain(|file| !file.is_empty());
        warnings.sort();
        warnings.dedup();
        Coverage { root, files, unreadable, warnings, ..Default::default() }
    }
}

/// Reads a file into a buffer that its thread keeps: fresh memory costs more than the reading does.
fn with_file(
    path: &Path,
    read: impl FnOnce(&[u8]) -> Result<(), FormatError>,
) -> Result<(), FormatError> {
    thread_local!(static SPARE: RefCell<Vec<Vec<u8>>> = const { RefCell::new(Vec::new()) });
    let mut bytes = SPARE.with_borrow_mut(Vec::pop).unwrap_or_default();
    bytes.clear();
    File::open(path)?.read_to_end(&mut bytes)?;
    let result = read(&bytes);
    SPARE.with_borrow_mut(|spare| spare.push(bytes));
    result
}
