//! Builds a function's graph from its line marks and source blocks, and puts the counters in.

use cranelift_entity::SecondaryMap;
use nurl_sema::Program;

use super::{ENTRY, EXIT, Graph};
use crate::ir::*;

/// Where an arc's counter goes.
#[derive(Clone, Copy)]
enum Site {
    Entry,
    /// In place of this line mark.
    Statement(BlockId, usize),
    Edge(BlockId, BlockId),
    Return(BlockId),
    /// No path leads there.
    Nowhere,
}

/// `function` must be as it was lowered: its dead code has lines too.
pub(crate) fn instrument(
    program: &Program,
    function: &mut Function,
    counters: StaticId,
    first_counter: u32,
) -> Graph {
    let mut graph = Graph::new(program, function.name.clone(), function.span);
    let mut first_nodes = SecondaryMap::<BlockId, Option<u32>>::new();
    let is_source = |block: BlockId| function.blocks[block].kind == BlockKind::Source;
    let sources: Vec<_> = function.blocks.keys().filter(|&block| is_source(block)).collect();
    sources.iter().for_each(|&block| first_nodes[block] = Some(graph.node(None)));
    let mut arcs = vec![(ENTRY, first_nodes[Function::ENTRY].unwrap_or(EXIT), Site::Entry)];

    // The generated blocks that follow a source block carry its node on, up to the next mark.
    let mut seen = SecondaryMap::<BlockId, bool>::new();
    for &start in &sources {
        let mut pending = Vec::from_iter(first_nodes[start].map(|node| (start, node)));
        while let Some((id, mut node)) = pending.pop() {
            let block = &function.blocks[id];
            for (index, mark) in block
                .statements
                .iter()
                .enumerate()
                .filter(|(_, statement)| matches!(statement.kind, StatementKind::Line))
            {
                let line = Some(program.sources.line(mark.span));
                let is_first = id == start
                    && block.statements[..index].iter().all(is_bookkeeping)
                    && graph.lines[node as usize].is_none();
                if is_first {
                    graph.lines[node as usize] = line;
                } else {
                    let next = graph.node(line);
                    arcs.push((
                        std::mem::replace(&mut node, next),
                        next,
                        Site::Statement(id, index),
                    ));
                }
            }
            let mut targets: Vec<_> = block.terminator.successors().collect();
            targets.sort();
            targets.dedup();
            for target in targets {
                match (function.blocks[target].kind, first_nodes[target]) {
                    (BlockKind::Source, Some(next)) => {
                        arcs.push((node, next, Site::Edge(id, target)))
                    }
                    (BlockKind::Generated, _) if !std::mem::replace(&mut seen[target], true) => {
                        pending.push((target, node))
                    }
                    _ => {}
                }
            }
            if matches!(block.terminator, Terminator::Return) {
                arcs.push((node, EXIT, Site::Return(id)));
            }
        }
    }
    inherit_lines(&mut graph, &arcs);
    let mut has_way_out = vec![false; graph.lines.len()];
    arcs.iter().for_each(|arc| has_way_out[arc.0 as usize] = true);
    arcs.extend(
        (EXIT + 1..graph.lines.len() as u32)
            .filter(|&node| !has_way_out[node as usize])
            .map(|node| (node, EXIT, Site::Nowhere)),
    );
    arcs.sort_by_key(|arc| arc.0);
    graph.arcs = arcs.iter().map(|arc| (arc.0, arc.1)).collect();
    place_counters(function, arcs.iter().map(|arc| arc.2), counters, first_counter);
    graph
}

/// Whether control is sure to get past it.
fn is_bookkeeping(statement: &Statement) -> bool {
    !matches!(
        statement.kind,
        StatementKind::Call(_) | StatementKind::Drop { .. } | StatementKind::Clone { .. }
    )
}

/// A line counts each entry from outside it, so a node between two of its parts must be on it too.
fn inherit_lines(graph: &mut Graph, arcs: &[(u32, u32, Site)]) {
    let mut predecessors = vec![Vec::new(); graph.lines.len()];
    let mut successor_counts = vec![0; graph.lines.len()];
    for &(from, to, _) in arcs {
        predecessors[to as usize].push(from as usize);
        successor_counts[from as usize] += 1;
    }
    // A node that decides and has no line of its own tests whether a defer was reached, which is no branch of the user's.
    let mut pending: Vec<_> = (2..graph.lines.len())
        .filter(|&node| graph.lines[node].is_none() && successor_counts[node] < 2)
        .collect();
    loop {
        let before = pending.len();
        pending.retain(|&node| {
            let is_dead = |from: usize| {
                graph.lines[from].is_none()
                    && predecessors[from].is_empty()
                    && from != ENTRY as usize
            };
            let mut lines = predecessors[node]
                .iter()
                .filter(|&&from| !is_dead(from))
                .map(|&from| graph.lines[from]);
            let line =
                lines.next().flatten().filter(|&first| lines.all(|line| line == Some(first)));
            graph.lines[node] = line;
            line.is_none()
        });
        if pending.len() == before {
            break;
        }
    }
}

fn place_counters(
    function: &mut Function,
    sites: impl Iterator<Item = Site>,
    counters: StaticId,
    first_counter: u32,
) {
    let mut entry = None;
    for (counter, site) in (first_counter..).zip(sites) {
        let kind = StatementKind::Count(counters, counter);
        match site {
            Site::Entry => entry = Some(Statement { kind, span: function.span }),
            Site::Statement(block, index) => function.blocks[block].statements[index].kind = kind,
            Site::Return(block) | Site::Edge(block, _)
                if function.blocks[block].terminator.operand().is_none() =>
            {
                let block = &mut function.blocks[block];
                block.statements.push(Statement { kind, span: block.span });
            }
            Site::Edge(from, to) => {
                let span = function.blocks[from].span;
                let edge = Block {
                    kind: BlockKind::Generated,
                    statements: vec![Statement { kind, span }],
                    terminator: Terminator::Goto(to),
                    span,
                };
                let edge = function.blocks.push(edge);
                function.blocks[from]
                    .terminator
                    .retarget(|next| if next == to { edge } else { next });
            }
            Site::Return(_) | Site::Nowhere => {}
        }
    }
    function.blocks[Function::ENTRY].statements.splice(0..0, entry);
}
