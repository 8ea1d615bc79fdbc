//! The `LCOV_EXCL_` and `GCOVR_EXCL_` markers, by which a source file exempts its own lines.

use std::fs::{self, File, Metadata};
use std::ops::RangeInclusive;
use std::os::unix::fs::FileExt;
use std::path::Path;

use memchr::memmem;
use nurl_wb_model::coverage::{FileCoverage, Problem};
use rayon::prelude::*;

use crate::line_set::LineSet;

const INFIX: &[u8] = b"_EXCL_";
const PIECE_BYTES: usize = 64 << 10;

/// What a marker takes away.
#[derive(Clone, Copy)]
enum Scope {
    Lines,
    Branches,
    ExceptionBranches,
}

/// Applies the markers in the text at `path`, and returns a warning for each one that is unpaired.
/// A file that cannot be read has none.
pub(crate) fn apply(file: &mut FileCoverage, path: &Path) -> Vec<Problem> {
    match has_marker(path).then(|| fs::read(path)) {
        Some(Ok(text)) => apply_text(file, &text),
        _ => Vec::new(),
    }
}

/// Few files have any, so they are searched in overlapping pieces without being kept.
fn has_marker(path: &Path) -> bool {
    let Some(metadata) = path.metadata().ok().filter(Metadata::is_file) else { return false };
    let Ok(source) = File::open(path) else { return false };
    let (size, finder) = (metadata.len() as usize, memmem::Finder::new(INFIX));
    let starts = (0..size).into_par_iter().step_by(PIECE_BYTES - "GCOVR_EXCL_".len());
    let found = starts.with_min_len(8).map_init(
        || vec![0; PIECE_BYTES.min(size)],
        |buffer, start| {
            let piece = &mut buffer[..PIECE_BYTES.min(size - start)];
            source.read_exact_at(piece, start as u64).is_ok()
                && finder.find_iter(piece).any(|at| is_tool_name(&piece[..at]))
        },
    );
    found.any(|found| found)
}

fn is_tool_name(before: &[u8]) -> bool {
    [&b"LCOV"[..], b"GCOV", b"GCOVR"].iter().any(|tool| before.ends_with(tool))
}

fn apply_text(file: &mut FileCoverage, text: &[u8]) -> Vec<Problem> {
    let mut excluded: [Vec<RangeInclusive<u32>>; 3] = Default::default();
    let mut open: [Option<u32>; 3] = [None; 3];
    let mut warnings = Vec::new();
    let mut warn = |line, cause| warnings.push(Problem::new(&file.path, cause).at_line(line));

    for (line, word) in markers(text) {
        let (scope, action) = match (word.strip_prefix(b"BR_"), word.strip_prefix(b"EXCEPTION_BR_"))
        {
            (Some(action), _) => (Scope::Branches, action),
            (_, Some(action)) => (Scope::ExceptionBranches, action),
            _ => (Scope::Lines, word),
        };
        let (excluded, open) = (&mut excluded[scope as usize], &mut open[scope as usize]);
        match action {
            b"LINE" => excluded.push(line..=line),
            b"START" => *open = open.or(Some(line)),
            b"STOP" => match open.take() {
                Some(start) => excluded.push(start..=start.max(line - 1)),
                None => warn(line, "this exclusion marker ends a section that never started"),
            },
            b"FUNCTION" => {
                let here = file.functions.iter().filter(|function| function.line == line);
                excluded.extend(here.map(|function| function.line..=function.end_line));
            }
            _ => {}
        }
    }
    for line in open.into_iter().flatten() {
        warn(line, "this exclusion marker is never stopped, so it excludes nothing");
    }

    let [lines, branches, exceptions] = excluded.map(LineSet::from_iter);
    file.retain_lines(|line| !lines.contains(line));
    file.functions.retain(|function| !lines.contains(function.line));
    file.retain_branches(|line| !branches.contains(line));
    file.branches.retain(|branch| !(branch.throws && exceptions.contains(branch.site.line)));
    warnings
}

/// Each marker's line, and its word after `_EXCL_`.
fn markers(text: &[u8]) -> impl Iterator<Item = (u32, &[u8])> {
    let (mut line, mut counted) = (1, 0);
    memmem::find_iter(text, INFIX).filter(|&at| is_tool_name(&text[..at])).map(move |at| {
        line += memchr::memchr_iter(b'\n', &text[counted..at]).count() as u32;
        counted = at;
        let rest = &text[at + INFIX.len()..];
        let length = rest.iter().take_while(|&&b| b.is_ascii_uppercase() || b == b'_').count();
        (line, &rest[..length])
    })
}
