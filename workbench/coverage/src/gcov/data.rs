//! Adds up the `.gcda` files of one object.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::notes::Notes;
use super::words::{FileKind, Words, tag};
use crate::error::FormatError;

/// The counters of each function, over every run added so far.
pub(crate) struct Counters {
    /// Per function, where its two lists are in `values`. A list that is all zero stays empty.
    spans: Vec<[Range<usize>; 2]>,
    values: Vec<u64>,
    by_ident: FxHashMap<u32, usize>,
    pub(super) runs: u32,
}

#[derive(Clone, Copy)]
pub(super) enum CounterKind {
    Arcs,
    Conditions,
}

struct CounterList<'a> {
    function: usize,
    kind: CounterKind,
    values: Words<'a>,
}

impl Counters {
    pub fn new(notes: &Notes) -> Self {
        let functions = notes.functions.iter().enumerate();
        Self {
            spans: vec![[0..0, 0..0]; notes.functions.len()],
            values: Vec::new(),
            by_ident: functions.map(|(index, function)| (function.ident, index)).collect(),
            runs: 0,
        }
    }

    /// Empty where every counter is zero.
    pub(super) fn of(&self, function: usize, kind: CounterKind) -> &[u64] {
        &self.values[self.spans[function][kind as usize].clone()]
    }

    /// Adds all of a data file, or on an error none of it.
    pub fn add(&mut self, notes: &Notes, bytes: &[u8]) -> Result<(), FormatError> {
        let (lists, runs) = self.read(notes, bytes)?;
        self.runs = self.runs.saturating_add(runs);
        for CounterList { function, kind, values } in lists {
            let span = &mut self.spans[function][kind as usize];
            if span.start == span.end {
                let start = self.values.len();
                self.values.extend(values.counters());
                *span = start..self.values.len();
                continue;
            }
            for (sum, value) in self.values[span.clone()].iter_mut().zip(values.counters()) {
                *sum = match kind {
                    CounterKind::Arcs => sum.wrapping_add(value),
                    CounterKind::Conditions => *sum | value,
                };
            }
        }
        Ok(())
    }

    fn read<'a>(
        &self,
        notes: &Notes,
        bytes: &'a [u8],
    ) -> Result<(Vec<CounterList<'a>>, u32), FormatError> {
        let mut words = Words::open(bytes, FileKind::Data)?;
        if words.header != notes.header {
            return Err(FormatError::Stale("their stamps differ"));
        }
        let (mut lists, mut runs, mut current) = (Vec::new(), 0, None);
        while let Some(record) = words.record()? {
            let mut body = record.body;
            let kind = match record.tag {
                tag::ARC_COUNTERS => CounterKind::Arcs,
                tag::CONDITION_COUNTERS => CounterKind::Conditions,
                other => {
                    match other {
                        // An empty record is a function that the linker took from another object.
                        tag::FUNCTION if body.rest.is_empty() => current = None,
                        tag::FUNCTION => current = Some(self.identify(notes, body)?),
                        tag::OBJECT_SUMMARY => runs = body.word()?,
                        tag::PROGRAM_SUMMARY if body.rest.len() >= 12 => {
                            body.rest = &body.rest[8..];
                            runs = body.word()?.saturating_add(runs);
                        }
                        _ => {}
                    }
                    continue;
                }
            };
            let function = current.ok_or(FormatError::Damaged("counters belong to no function"))?;
            if body.counters().all(|counter| counter == 0) {
                continue;
            }
            let known = self.of(function, kind).len();
            if known != 0 && known != body.rest.len() / 8 {
                return Err(FormatError::Stale("a function has other counters"));
            }
            lists.push(CounterList { function, kind, values: body });
        }
        if words.rest.len() > 4 {
            return Err(FormatError::Damaged("it goes on after its end mark"));
        }
        Ok((lists, runs))
    }

    fn identify(&self, notes: &Notes, mut record: Words) -> Result<usize, FormatError> {
        let index = *(self.by_ident.get(&record.word()?))
            .ok_or(FormatError::Stale("it lacks one of their functions, or is truncated"))?;
        if [record.word()?, record.word()?] != notes.functions[index].checksums {
            return Err(FormatError::Stale("a function's checksum differs"));
        }
        Ok(index)
    }
}
