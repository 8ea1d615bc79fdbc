//! Turns the counts of blocks and arcs into the counts of lines, by gcov's and llvm-cov's rules.

use super::graph::{Graph, Mention};
use super::notes::Producer;

/// What one function adds to a line.
#[derive(Clone, Copy)]
pub(super) struct LineShare {
    pub line: u32,
    pub basis: Basis,
    pub count: i64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Basis {
    /// The sum of the blocks that name the line. It stands only where no function has `Flow`.
    Blocks,
    /// How often control entered the line, or went round a loop within it.
    Flow,
    /// Either, counted apart from other functions: a line of a template instance.
    Instance,
}

/// A line's count, from the shares of all the functions on it.
pub(super) fn combine(shares: &[LineShare]) -> i64 {
    if let [only] = shares {
        return only.count;
    }
    let has_flow = shares.iter().any(|share| share.basis == Basis::Flow);
    (shares.iter().filter(|share| !(has_flow && share.basis == Basis::Blocks)))
        .fold(0, |sum, share| share.count.wrapping_add(sum))
}

/// Scratch space, indexed by block, that is clean between lines.
#[derive(Default)]
pub(super) struct LineCounter {
    /// How many times the line holds each block.
    held: Vec<u32>,
    members: Vec<usize>,
    visits: Vec<Visit>,
    /// By arc: the flow that no loop has claimed yet.
    unclaimed: Vec<i64>,
    /// The blocks of the current path, each with the arc that it is trying.
    path: Vec<(usize, usize)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Visit {
    New,
    OnPath,
    /// No loop with flow left passes through it.
    Exhausted,
}

impl LineCounter {
    /// The share of the line that all of `mentions` name.
    #[inline]
    pub fn count(
        &mut self,
        graph: &Graph,
        mentions: &[Mention],
        producer: Producer,
        ran: bool,
    ) -> LineShare {
        let line = mentions[0].line();
        let held = mentions.iter().filter(|m| m.owns_block || producer == Producer::Llvm);
        let basis = if held.clone().next().is_some() { Basis::Flow } else { Basis::Blocks };
        let count = match basis {
            _ if !ran => 0,
            Basis::Flow => self.flow(graph, held.map(|mention| mention.block as usize)),
            _ => (mentions.iter())
                .fold(0, |sum, m| graph.blocks[m.block as usize].count.wrapping_add(sum)),
        };
        LineShare { line, basis, count }
    }

    fn flow(&mut self, graph: &Graph, blocks: impl Iterator<Item = usize>) -> i64 {
        if self.held.len() < graph.blocks.len() {
            self.held.resize(graph.blocks.len(), 0);
        }
        let mut count = 0i64;
        self.members.clear();
        for block in blocks {
            count = count.wrapping_add(graph.blocks[block].count);
            self.held[block] += 1;
            if self.held[block] == 1 {
                self.members.push(block);
            }
        }
        let mut may_loop = false;
        for &block in &self.members {
            for arc in graph.arcs_from(block) {
                let held = i64::from(self.held[arc.to as usize]);
                count = count.wrapping_sub(arc.count.wrapping_mul(held));
                may_loop |= held > 0 && arc.to <= arc.from && arc.count > 0;
            }
        }
        if may_loop {
            count = count.wrapping_add(self.loops(graph));
        }
        self.members.iter().for_each(|&block| self.held[block] = 0);
        count
    }

    /// The turns of the loops within the line. Each cycle found gives up the flow of its
    /// smallest arc, so every search removes an arc, and an exhausted block is never searched again.
    fn loops(&mut self, graph: &Graph) -> i64 {
        self.visits.resize(self.visits.len().max(graph.blocks.len()), Visit::New);
        self.unclaimed.resize(self.unclaimed.len().max(graph.arcs.len()), 0);
        for &block in &self.members {
            self.visits[block] = Visit::New;
            graph.blocks[block].arcs().for_each(|arc| self.unclaimed[arc] = graph.arcs[arc].count);
        }
        let mut turns = 0i64;
        for member in 0..self.members.len() {
            if self.visits[self.members[member]] == Visit::New {
                self.enter(graph, self.members[member]);
            }
            while let Some((block, arc)) = self.path.last_mut() {
                if *arc == graph.blocks[*block].arcs().end {
                    self.visits[*block] = Visit::Exhausted;
                    self.path.pop();
                    continue;
                }
                let to = graph.arcs[*arc].to as usize;
                let is_open = self.held[to] > 0 && self.unclaimed[*arc] > 0;
                match self.visits[to] {
                    Visit::New if is_open => self.enter(graph, to),
                    Visit::OnPath if is_open => turns = turns.wrapping_add(self.claim_cycle(to)),
                    _ => *arc += 1,
                }
            }
        }
        turns
    }

    fn enter(&mut self, graph: &Graph, block: usize) {
        self.visits[block] = Visit::OnPath;
        self.path.push((block, graph.blocks[block].arcs().start));
    }

    /// Takes the flow off the cycle that closes at `head`, and backs the path up to there.
    fn claim_cycle(&mut self, head: usize) -> i64 {
        let start = self.path.iter().rposition(|&(block, _)| block == head).unwrap_or(0);
        let cycle = &self.path[start..];
        let flow = cycle.iter().map(|&(_, arc)| self.unclaimed[arc]).min().unwrap_or(0);
        cycle.iter().for_each(|&(_, arc)| self.unclaimed[arc] -= flow);
        self.path.drain(start + 1..).for_each(|(block, _)| self.visits[block] = Visit::New);
        flow
    }
}
