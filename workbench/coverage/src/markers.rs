//! The `LCOV_EXCL_` and `GCOVR_EXCL_` markers, by which a source file exempts its own lines.

use std::fs::{self, File};
use std::io::{self, Read};
use std::ops::RangeInclusive;
use std::path::Path;

use memchr::memmem;
use nurl_wb_model::coverage::{FileCoverage, Problem};

use crate::line_set::LineSet;

const INFIX: &[u8] = b"_EXCL_";

/// What a marker takes away.
#[derive(Clone, Copy)]
enum Scope {
    Lines,
    Branches,
    ExceptionBranches,
}

/// Applies the markers in the text at `path`, and returns a warning for each one that is unpaired.
/// A file that cannot be read has none.
pub(crate) fn apply(file: &mut FileCoverage, path: &Path, buffer: &mut [u8]) -> Vec<Problem> {
    match has_marker(path, buffer).and_then(|has| has.then(|| fs::read(path)).transpose()) {
        Ok(Some(text)) => apply_text(file, &text),
        _ => Vec::new(),
    }
}

/// Few files have any, so they are searched piece by piece without being kept.
fn has_marker(path: &Path, buffer: &mut [u8]) -> io::Result<bool> {
    if !path.is_file() {
        return Ok(false);
    }
    let (mut source, finder) = (File::open(path)?, memmem::Finder::new(INFIX));
    let mut kept = 0;
    loop {
        let end = kept + source.read(&mut buffer[kept..])?;
        if end == kept {
            return Ok(false);
        }
        if finder.find_iter(&buffer[..end]).any(|at| is_tool_name(&buffer[..at])) {
            return Ok(true);
        }
        kept = end.min("GCOVR_EXCL".len());
        buffer.copy_within(end - kept..end, 0);
    }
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
