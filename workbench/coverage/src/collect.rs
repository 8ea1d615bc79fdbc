//! Reads the inputs in parallel into one set of files.

use std::cmp::Reverse;
use std::fs::{self, File};
use std::io::{self, Read};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use nurl_wb_model::coverage::{Coverage, FileCoverage, Problem};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::discover::{Inputs, Object};
use crate::error::{FormatError, ReadError};
use crate::gcov::{Counters, Notes, count_object};
use crate::sources::Sources;
use crate::{ReadOptions, markers, tracefile};

const PIECE_BYTES: usize = 128 << 10;

pub(crate) fn collect(inputs: Inputs, options: &ReadOptions) -> Result<Coverage, ReadError> {
    inputs.require_counts()?;
    let (objects, unreadable) = inputs.pair();
    let collector = Collector {
        sources: Sources::new(options)?,
        options,
        collected: Mutex::new(Collected { unreadable, ..Default::default() }),
    };
    let families = possible_copies(objects);
    families.into_par_iter().with_max_len(1).for_each(|family| collector.read_family(family));
    inputs.tracefiles.par_iter().for_each(|path| collector.read_tracefile(path));
    let has_counts = collector.collected().has_counts || !inputs.measured.is_empty();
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

/// Groups the objects whose notes have one name and size, the largest first. CI shards and
/// `GCOV_PREFIX` trees each carry a copy of the notes, which need solving only once.
fn possible_copies(objects: Vec<Object>) -> Vec<Vec<Object>> {
    let mut families: FxHashMap<_, Vec<Object>> = FxHashMap::default();
    for object in objects {
        let size = fs::metadata(&object.notes).map_or(0, |metadata| metadata.len());
        let name = object.notes.file_name().map(ToOwned::to_owned);
        families.entry((Reverse(size), name)).or_default().push(object);
    }
    let mut families: Vec<_> = families.into_iter().collect();
    families.sort_unstable_by(|(a, _), (b, _)| a.cmp(b));
    families.into_iter().map(|(_, family)| family).collect()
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

    fn read_family(&self, mut family: Vec<Object>) {
        let mut bytes = Vec::new();
        while let Some(object) = family.pop() {
            let path = object.notes.clone();
            if let Err(error) = self.read_object(object, &mut family, &mut bytes) {
                self.collected().unreadable.push(Problem::new(path, error));
            }
        }
    }

    /// Reads `object`, together with those of `others` that are copies of it.
    fn read_object(
        &self,
        mut object: Object,
        others: &mut Vec<Object>,
        bytes: &mut Vec<u8>,
    ) -> Result<(), FormatError> {
        read_into(&object.notes, bytes)?;
        let notes = Notes::index(bytes)?;
        let locate = |input: &Path, name: &[u8]| self.sources.locate(input, notes.directory, name);
        let names = if others.is_empty() { Vec::new() } else { notes.source_names() };
        let copies = others.extract_if(.., |other| {
            is_copy(&other.notes, &object.notes, bytes).unwrap_or(false)
                && names
                    .iter()
                    .all(|name| locate(&other.notes, name) == locate(&object.notes, name))
        });
        let copied_data: Vec<PathBuf> = copies.flat_map(|copy| copy.data).collect();
        object.data.extend(copied_data);

        let mut counters = Counters::new(&notes);
        let (mut data, mut has_counts) = (Vec::new(), false);
        for path in &object.data {
            let read = read_into(path, &mut data).map_err(FormatError::from);
            match read.and_then(|()| counters.add(&notes, &data)) {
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
            let cause = "a negative count is read as 0; longjmp, fork or threads without \
                         -fprofile-update=atomic unbalance the counters";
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
            let apply = |piece: &mut Vec<u8>, file: &mut FileCoverage| {
                markers::apply(file, &root.join(&file.path), piece)
            };
            warnings.par_extend(
                files.par_iter_mut().map_init(|| vec![0; PIECE_BYTES], apply).flatten_iter(),
            );
        }
        files.retain(|file| !file.is_empty());
        warnings.sort();
        warnings.dedup();
        Coverage { root, files, unreadable, warnings, ..Default::default() }
    }
}

fn read_into(path: &Path, bytes: &mut Vec<u8>) -> io::Result<()> {
    bytes.clear();
    File::open(path)?.read_to_end(bytes).map(drop)
}

/// Whether the file at `path` holds `bytes`, the contents of `original`.
fn is_copy(path: &Path, original: &Path, bytes: &[u8]) -> io::Result<bool> {
    let mut file = File::open(path)?;
    let identity = |metadata: fs::Metadata| (metadata.dev(), metadata.ino());
    if identity(file.metadata()?) == identity(fs::metadata(original)?) {
        return Ok(true);
    }
    // Another build shows in the header's stamp, so that is compared before any more is read.
    let (header, rest) = bytes.split_at(bytes.len().min(16));
    let mut piece = Vec::new();
    for expected in [header].into_iter().chain(rest.chunks(PIECE_BYTES)) {
        piece.resize(expected.len(), 0);
        file.read_exact(&mut piece)?;
        if piece != expected {
            return Ok(false);
        }
    }
    Ok(true)
}
