//! Counts a whole object, sharing its functions among threads.

use nurl_wb_model::coverage::{Branch, Condition, FileCoverage, Function, Line, Site};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::data::{CounterKind, Counters};
use super::graph::{Arc, ENTRY, Graph};
use super::notes::{Notes, Producer};
use super::order::{Member, counting_order};
use super::tally::{Basis, LineCounter, LineShare, combine};
use crate::BranchOptions;
use crate::error::FormatError;

/// About a tenth of a millisecond of work.
const BATCH_BYTES: usize = 64 << 10;

/// What an object says about one source file.
pub(crate) struct SourceCounts<'a> {
    /// As the compiler wrote it.
    pub name: &'a [u8],
    /// Normalized; its path is not set.
    pub file: FileCoverage,
    /// The lines on which a count came out negative, and was raised to 0.
    pub negative_lines: Vec<u32>,
}

pub(crate) fn count_object<'a>(
    notes: &Notes<'a>,
    counters: &Counters,
    options: BranchOptions,
) -> Result<Vec<SourceCounts<'a>>, FormatError> {
    let members = counting_order(notes);
    let mut bytes = 0;
    let batches: Vec<&[Member]> = members
        .split_inclusive(|member| {
            bytes += notes.functions[member.function].graph.rest.len();
            bytes >= BATCH_BYTES && std::mem::take(&mut bytes) > 0
        })
        .collect();
    let counted: Vec<FxHashMap<&[u8], Shares>> = batches
        .into_par_iter()
        .map_init(Scratch::default, |scratch, batch| {
            let mut counting = Counting { notes, counters, options, sources: Default::default() };
            batch.iter().try_for_each(|member| counting.add_function(member, scratch))?;
            Ok(counting.sources)
        })
        .collect::<Result<_, FormatError>>()?;

    let mut sources: FxHashMap<&[u8], Vec<Shares>> = FxHashMap::default();
    for (name, shares) in counted.into_iter().flatten() {
        sources.entry(name).or_default().push(shares);
    }
    Ok(sources.into_iter().map(|(name, parts)| assemble(name, parts, options)).collect())
}

/// What a batch of functions adds to one source file. Until `assemble` numbers them, the `block`
/// of a site is the function that it belongs to.
#[derive(Default)]
struct Shares {
    lines: Vec<LineShare>,
    branches: Vec<Branch>,
    conditions: Vec<Condition>,
    functions: Vec<Function>,
    negative_lines: Vec<u32>,
}

#[derive(Default)]
struct Scratch<'a> {
    graph: Graph<'a>,
    lines: LineCounter,
    exits: Vec<Arc>,
}

struct Counting<'a, 'b> {
    notes: &'b Notes<'a>,
    counters: &'b Counters,
    options: BranchOptions,
    sources: FxHashMap<&'a [u8], Shares>,
}

impl<'a> Counting<'a, '_> {
    fn add_function(
        &mut self,
        member: &Member,
        Scratch { graph, lines, exits }: &mut Scratch<'a>,
    ) -> Result<(), FormatError> {
        let (function, producer) = (&self.notes.functions[member.function], self.notes.producer);
        let ran = member.load(self.notes, self.counters, graph)?;
        let masks = self.counters.of(member.function, CounterKind::Conditions);
        let owner =
            if self.options.per_instance { name_hash(function.name) } else { member.origin };
        let mut end_line = function.end_line.max(function.line);

        for in_file in graph.mentions.chunk_by(|a, b| a.file() == b.file()) {
            let shares = self.sources.entry(graph.files[in_file[0].file()]).or_default();
            if producer == Producer::Llvm && in_file[0].file() == 0 {
                end_line = end_line.max(in_file[in_file.len() - 1].line());
            }
            for mentions in in_file.chunk_by(|a, b| a.place == b.place) {
                let mut share = lines.count(graph, mentions, producer, ran);
                if member.counts_apart(function, mentions[0]) {
                    share.basis = Basis::Instance;
                }
                shares.lines.push(share);

                let site = |index| Site { line: share.line, block: owner, index };
                let (mut branch_index, mut condition_index) = (0.., 0..);
                for block in mentions.iter().filter(|m| m.owns_block).map(|m| m.block) {
                    if graph.arcs_from(block as usize).len() < 2 {
                        continue;
                    }
                    let is_call = producer == Producer::Gcc && graph.ends_in_call(block as usize);
                    let throws = |arc: &Arc| is_call && !arc.falls_through();
                    exits.clear();
                    exits.extend(graph.arcs_from(block as usize).iter().filter(|arc| {
                        !(arc.is_fake() || self.options.without_exceptions && throws(arc))
                    }));
                    if exits.len() < 2 {
                        continue;
                    }
                    if producer == Producer::Gcc {
                        exits.sort_by_key(|arc| arc.to);
                    }
                    for (arc, index) in exits.iter().zip(&mut branch_index) {
                        let count = not_negative(arc.count, share.line, &mut shares.negative_lines);
                        shares.branches.push(Branch {
                            site: site(index),
                            throws: throws(arc),
                            count,
                        });
                    }
                    let here = graph.conditions_at(block).zip(&mut condition_index);
                    shares.conditions.extend(here.map(|((number, terms), index)| {
                        let mask = |offset| masks.get(2 * number + offset).copied().unwrap_or(0);
                        Condition {
                            site: site(index),
                            terms,
                            seen_true: mask(0),
                            seen_false: mask(1),
                        }
                    }));
                }
            }
        }

        let shares = self.sources.entry(function.file).or_default();
        let calls = graph.blocks[ENTRY].count;
        shares.functions.push(Function {
            name: member.reported_name(function, self.options),
            line: function.line,
            end_line,
            count: not_negative(calls, function.line, &mut shares.negative_lines),
        });
        Ok(())
    }
}

fn assemble(name: &[u8], parts: Vec<Shares>, options: BranchOptions) -> SourceCounts<'_> {
    let mut parts = parts.into_iter();
    let mut all = parts.next().unwrap_or_default();
    all.lines.reserve_exact(parts.as_slice().iter().map(|part| part.lines.len()).sum());
    all.branches.reserve_exact(parts.as_slice().iter().map(|part| part.branches.len()).sum());
    for part in parts {
        all.lines.extend(part.lines);
        all.branches.extend(part.branches);
        all.conditions.extend(part.conditions);
        all.functions.extend(part.functions);
        all.negative_lines.extend(part.negative_lines);
    }
    let Shares { mut lines, branches, conditions, functions, mut negative_lines } = all;

    // Combined in place, and `collect` then reuses the memory.
    lines.sort_by_key(|share| share.line);
    let (mut read, mut written) = (0, 0);
    while let Some(shares) = lines[read..].chunk_by(|a, b| a.line == b.line).next() {
        read += shares.len();
        lines[written] = LineShare { count: combine(shares), ..shares[0] };
        written += 1;
    }
    lines.truncate(written);
    let combined = (lines.into_iter())
        .map(|LineShare { line, count, .. }| Line {
            number: line,
            count: not_negative(count, line, &mut negative_lines),
        })
        .collect();
    let mut file =
        FileCoverage { lines: combined, branches, conditions, functions, ..Default::default() };
    file.normalize();
    if !options.per_instance {
        number_along_lines(file.branches.iter_mut().map(|branch| &mut branch.site));
        number_along_lines(file.conditions.iter_mut().map(|condition| &mut condition.site));
    }
    SourceCounts { name, file, negative_lines }
}

/// Numbers each line's sites from 0 in block 0, as lcov does, so that its tracefiles merge with ours.
fn number_along_lines<'a>(sites: impl Iterator<Item = &'a mut Site>) {
    let mut next = Site { line: 0, block: 0, index: 0 };
    for site in sites {
        if site.line != next.line {
            next = Site { line: site.line, block: 0, index: 0 };
        }
        *site = next;
        next.index += 1;
    }
}

fn not_negative(count: i64, line: u32, negative_lines: &mut Vec<u32>) -> u64 {
    u64::try_from(count).unwrap_or_else(|_| {
        negative_lines.push(line);
        0
    })
}

/// FNV-1a, cut to 31 bits. It is written to tracefiles, so it must be the same in every release.
fn name_hash(name: &[u8]) -> u32 {
    name.iter().fold(0x811c_9dc5, |hash, &byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
        >> 1
}
