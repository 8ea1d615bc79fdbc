//! Counts one object for gcov's annotated listing, which also marks blocks and shows instances.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use nurl_wb_model::coverage::{Instance, ListedLine, ListedSource, Listing};

use super::data::Counters;
use super::graph::Graph;
use super::notes::{Notes, Producer};
use super::order::counting_order;
use super::tally::{Basis, LineCounter, LineShare, combine};
use crate::error::FormatError;
use crate::sources::without_dots;

#[derive(Default)]
struct Source {
    lines: BTreeMap<u32, (Vec<LineShare>, Option<ListedLine>)>,
    instances: Vec<Instance>,
}

/// `locate` finds a source's text by its name, or leaves the source out.
pub(crate) fn list(
    notes: &Notes,
    counters: &Counters,
    (notes_path, data_path): (PathBuf, Option<PathBuf>),
    locate: impl Fn(&[u8]) -> Option<PathBuf>,
) -> Result<Listing, FormatError> {
    let mut members = counting_order(notes);
    members.sort_by_key(|member| member.function);
    let is_gcc = notes.producer == Producer::Gcc;
    let (mut graph, mut counter) = (Graph::default(), LineCounter::default());
    let mut sources: Vec<(&[u8], Source)> = Vec::new();
    let mut columns = Vec::new();

    let mut members = members.iter().peekable();
    for (index, function) in notes.functions.iter().enumerate() {
        // gcov lists a file even where all of its functions are the compiler's own.
        index_of(&mut sources, function.file);
        let Some(member) = members.next_if(|member| member.function == index) else { continue };
        let ran = member.load(notes, counters, &mut graph)?;
        let exceptional = graph.exceptional_blocks();
        let indices: Vec<usize> = graph.files.iter().map(|f| index_of(&mut sources, f)).collect();
        let mut own_lines = Vec::new();
        for mentions in graph.mentions.chunk_by(|a, b| a.place == b.place) {
            let mut share = counter.count(&graph, mentions, notes.producer, ran);
            let blocks = mentions.iter().map(|mention| mention.block as usize);
            let mut normal = blocks.filter(|&block| !(is_gcc && exceptional[block])).peekable();
            let line = ListedLine {
                number: share.line,
                count: share.count.max(0) as u64,
                exceptional: normal.peek().is_none(),
                has_unexecuted_block: is_gcc && normal.any(|block| graph.blocks[block].count == 0),
            };
            if member.counts_apart(function, mentions[0]) {
                share.basis = Basis::Instance;
                own_lines.push(line);
            }
            let source = &mut sources[indices[mentions[0].file()]].1;
            let (shares, marks) = source.lines.entry(share.line).or_default();
            shares.push(share);
            let marks = marks.get_or_insert(line);
            marks.exceptional &= line.exceptional;
            marks.has_unexecuted_block |= line.has_unexecuted_block;
            marks.count = combine(shares).max(0) as u64;
        }
        if member.in_group {
            let name = String::from_utf8_lossy(function.name).into_owned();
            let (line, end_line) = (function.line, function.end_line);
            let instance = Instance { name, line, end_line, lines: own_lines };
            columns.push((function.column, indices[0], instance));
        }
    }
    columns.sort_by_key(|(column, _, instance)| (instance.line, *column));
    columns
        .into_iter()
        .for_each(|(_, source, instance)| sources[source].1.instances.push(instance));

    let sources = sources.into_iter().filter_map(|(name, source)| {
        Some(ListedSource {
            name: without_dots(Path::new(OsStr::from_bytes(name))).to_string_lossy().into_owned(),
            path: locate(name)?,
            lines: source.lines.into_values().filter_map(|(_, line)| line).collect(),
            instances: source.instances,
        })
    });
    Ok(Listing {
        programs: (notes.header.major == 4).then_some(data_path.is_some().into()),
        notes: notes_path,
        data: data_path,
        runs: counters.runs,
        sources: sources.collect(),
    })
}

fn index_of<'a>(sources: &mut Vec<(&'a [u8], Source)>, name: &'a [u8]) -> usize {
    sources.iter().rposition(|(known, _)| *known == name).unwrap_or_else(|| {
        sources.push((name, Source::default()));
        sources.len() - 1
    })
}
