//! Reads lcov tracefiles, as lcov 1 and 2, grcov, gcovr and `cargo llvm-cov` write them.

use nurl_wb_model::coverage::{Branch, Condition, FileCoverage, Function, Line, Site};
use rustc_hash::FxHashMap;

use crate::BranchOptions;
use crate::error::FormatError;

/// One `SF` record.
#[derive(Default)]
pub(crate) struct Section<'a> {
    pub name: &'a [u8],
    pub file: FileCoverage,
    pub negative_lines: Vec<u32>,
    /// Each function's span, by its name (`FN`) or by its number (`FNL`).
    spans: FxHashMap<&'a [u8], (u32, u32)>,
    /// Counts by name, which may come before the function's span.
    calls: Vec<(&'a [u8], u64)>,
    /// How many branches that have a description in place of a number each block has so far.
    described: FxHashMap<(u32, u32), u32>,
    /// The outcomes of the last condition that have been listed.
    listed: [u64; 2],
}

/// An error comes with its line, where it has one.
pub(crate) fn parse(
    text: &[u8],
    options: BranchOptions,
) -> Result<Vec<Section<'_>>, (FormatError, Option<u32>)> {
    let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text);
    if text.trim_ascii().is_empty() {
        return Err((FormatError::Empty, None));
    }
    let (mut sections, mut current) = (Vec::new(), None::<Section>);
    let mut start = 0;
    for (number, end) in (1..).zip(memchr::memchr_iter(b'\n', text).chain([text.len()])) {
        let line = text[start..end].trim_ascii();
        start = end + 1;
        let (kind, fields) = split_at_byte(line, b':').unwrap_or((line, &[]));
        let bad_record = || (FormatError::Record(kind.escape_ascii().to_string()), Some(number));
        match (kind, &mut current) {
            (b"SF" | b"KF", None) => current = Some(Section { name: fields, ..Default::default() }),
            (b"SF" | b"KF", Some(_)) => return Err((FormatError::Truncated, Some(number))),
            (b"end_of_record", _) => sections.extend(current.take().map(Section::finish)),
            (_, Some(section)) => match section.add(kind, fields, options) {
                Some(()) => {}
                None if end == text.len() => return Err((FormatError::Truncated, Some(number))),
                None => return Err(bad_record()),
            },
            (b"DA" | b"BRDA", None) => return Err(bad_record()),
            _ => {}
        }
    }
    match current {
        Some(_) => Err((FormatError::Truncated, None)),
        None if sections.is_empty() => Err((FormatError::WrongKind(".gcno, .gcda or lcov"), None)),
        None => Ok(sections),
    }
}

impl<'a> Section<'a> {
    /// `None` for a malformed record. Totals and unknown kinds are passed over.
    fn add(&mut self, kind: &[u8], mut fields: &'a [u8], options: BranchOptions) -> Option<()> {
        let fields = &mut fields;
        match kind {
            b"DA" => {
                let number = small_number(field(fields))?;
                let count = self.count(field(fields), number)?;
                self.file.lines.push(Line { number, count });
            }
            b"BRDA" => self.add_branch(fields, options)?,
            b"FN" => {
                let line = small_number(field(fields))?;
                let (end_line, name) = split_at_byte(fields, b',')
                    .and_then(|(end, name)| Some((small_number(end)?, name)))
                    .unwrap_or((line, fields));
                self.spans.entry(name).or_insert((line, end_line));
                self.calls.push((name, 0));
            }
            b"FNDA" => {
                let count = self.count(field(fields), 0)?;
                self.calls.push((fields, count));
            }
            b"FNL" => {
                let (index, line) = (field(fields), small_number(field(fields))?);
                self.spans.insert(index, (line, small_number(fields).unwrap_or(line)));
            }
            b"FNA" => {
                let span = *self.spans.get(field(fields))?;
                let count = self.count(field(fields), span.0)?;
                self.spans.insert(fields, span);
                self.calls.push((fields, count));
            }
            b"MCDC" => self.add_condition_outcome(fields)?,
            _ => {}
        }
        Some(())
    }

    /// `line,[e]block,branch,taken`, where the branch is a number or any text.
    fn add_branch(&mut self, fields: &mut &[u8], options: BranchOptions) -> Option<()> {
        let (line, block) = (small_number(field(fields))?, field(fields));
        let (flags, block) = block.split_at(block.iter().position(u8::is_ascii_digit)?);
        let (block, throws) = (small_number(block)?, flags.contains(&b'e'));
        let comma = memchr::memrchr(b',', fields)?;
        let index = small_number(&fields[..comma]).unwrap_or_else(|| {
            let seen = self.described.entry((line, block)).or_default();
            std::mem::replace(seen, *seen + 1)
        });
        let taken = &fields[comma + 1..];
        let count = if taken == b"-" { 0 } else { self.count(taken, line)? };
        if !(throws && options.without_exceptions) {
            self.file.branches.push(Branch { site: Site { line, block, index }, throws, count });
        }
        Some(())
    }

    /// `line,terms,t|f,taken,term,text`. An outcome that repeats starts the line's next condition.
    fn add_condition_outcome(&mut self, fields: &mut &[u8]) -> Option<()> {
        let line = small_number(field(fields))?;
        let terms = small_number(field(fields)).filter(|&terms| terms <= Condition::MAX_TERMS)?;
        let value = field(fields) == b"t";
        let seen = self.count(field(fields), line)? > 0;
        let bit = 1 << small_number(field(fields)).filter(|&term| term < terms)?;

        let last = self.file.conditions.last().filter(|last| last.site.line == line);
        if !last.is_some_and(|last| last.terms == terms && self.listed[value as usize] & bit == 0) {
            let site = Site { line, block: 0, index: last.map_or(0, |last| last.site.index + 1) };
            self.file.conditions.push(Condition { site, terms, seen_true: 0, seen_false: 0 });
            self.listed = [0; 2];
        }
        self.listed[value as usize] |= bit;
        let condition = self.file.conditions.last_mut()?;
        let outcomes = if value { &mut condition.seen_true } else { &mut condition.seen_false };
        *outcomes |= if seen { bit } else { 0 };
        Some(())
    }

    /// lcov writes very large counts with an exponent, and passes on gcov's negative ones.
    fn count(&mut self, text: &[u8], line: u32) -> Option<u64> {
        whole_number(text).or_else(|| {
            let count: f64 = str::from_utf8(text).ok()?.trim().parse().ok()?;
            if count < 0.0 {
                self.negative_lines.push(line);
            }
            count.is_finite().then_some(count as u64)
        })
    }

    fn finish(mut self) -> Self {
        for (name, count) in std::mem::take(&mut self.calls) {
            let (line, end_line) = self.spans.get(name).copied().unwrap_or_default();
            let name = String::from_utf8_lossy(name).into_owned();
            self.file.functions.push(Function { name, line, end_line, count });
        }
        self.file.normalize();
        self
    }
}

/// Takes the text up to the next comma.
fn field<'a>(fields: &mut &'a [u8]) -> &'a [u8] {
    let (first, rest) = split_at_byte(fields, b',').unwrap_or((fields, &[]));
    *fields = rest;
    first
}

fn split_at_byte(text: &[u8], separator: u8) -> Option<(&[u8], &[u8])> {
    let at = text.iter().position(|&byte| byte == separator)?;
    Some((&text[..at], &text[at + 1..]))
}

fn whole_number(text: &[u8]) -> Option<u64> {
    let digit = |number: u64, byte: &u8| {
        number.checked_mul(10)?.checked_add(char::from(*byte).to_digit(10)?.into())
    };
    text.iter().try_fold(0, digit).filter(|_| !text.is_empty())
}

fn small_number(text: &[u8]) -> Option<u32> {
    whole_number(text)?.try_into().ok()
}
