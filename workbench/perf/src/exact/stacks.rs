//! Adds one thread's counted tree to a profile.
//!
//! A profile has a node for each line of each stack, which in a large program makes millions that no
//! view could show. There the light stacks keep only their functions, and what their lines cost is
//! summed apart, without callers.

use std::ffi::OsStr;
use std::ops::Range;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use nurl_wb_model::profile::NodeId;

use super::blocks::{Blocks, Run};
use super::description::{Description, Node};
use super::ledger::stamp;
use crate::frames::{Chain, Frames, ModuleId};

/// Up to this many block counts, every stack keeps its lines.
const MAX_LINED_COUNTS: usize = 100_000;
/// A stack is light below one part in this many of its thread.
pub const LIGHT: u64 = 10_000;

pub struct BlockCount {
    pub node: u32,
    pub block: u32,
    pub instructions: u64,
}

struct Stacks<'a> {
    description: &'a Description<'a>,
    frames: &'a mut Frames,
    blocks: &'a mut Blocks,
    modules: Vec<ModuleId>,
    /// By region and block, its runs; empty until it is looked up.
    resolved: Vec<Vec<Range<u32>>>,
    /// What the current node has spent in each chain, and the chains where that is not 0.
    weights_by_chain: Vec<u64>,
    gathered: Vec<Chain>,
}

/// `totals` holds each node's instructions outside blocks, and its calls. Says whether lines were dropped.
pub fn add(
    description: &Description,
    totals: &[[u64; 2]],
    mut counted: Vec<BlockCount>,
    frames: &mut Frames,
    blocks: &mut Blocks,
) -> bool {
    let nodes = &description.nodes;
    let mut weights: Vec<u64> = totals.iter().map(|&[instructions, _]| instructions).collect();
    counted.iter().for_each(|count| weights[count.node as usize] += count.instructions);
    let total: u64 = weights.iter().sum();
    // A forked child inherits many nodes that it never visits.
    let mut visited: Vec<bool> =
        weights.iter().zip(totals).map(|(&weight, &[_, calls])| weight > 0 || calls > 0).collect();
    for (index, node) in nodes.iter().enumerate().rev() {
        if let Some(parent) = node.parent {
            weights[parent as usize] += weights[index];
            visited[parent as usize] |= visited[index];
        }
    }
    let lightest = if counted.len() > MAX_LINED_COUNTS { total / LIGHT } else { 0 };

    let module = |&(path, stamp_then)| match Path::new(OsStr::from_bytes(path)) {
        path if stamp(path) == stamp_then => frames.module(path),
        // Names from another file would be wrong ones.
        path => frames.module(
            format!(
                "[{}, since replaced or removed]",
                path.file_name().unwrap_or_default().display()
            )
            .as_ref(),
        ),
    };
    let modules = description.modules.iter().map(module).collect();
    let resolved = vec![Vec::new(); description.regions.len()];
    let (weights_by_chain, gathered) = Default::default();
    let mut stacks =
        Stacks { description, frames, blocks, modules, resolved, weights_by_chain, gathered };
    let mut callers: Vec<Option<NodeId>> = vec![None; nodes.len()];
    counted.sort_by_key(|count| count.node);
    let mut counted = counted.chunk_by(|a, b| a.node == b.node).peekable();
    for (index, &Node { parent, site, region }) in
        nodes.iter().enumerate().filter(|&(index, _)| visited[index])
    {
        let lined = weights[index] >= lightest;
        let caller = parent.map(|parent| {
            stacks.call_site(callers[parent as usize], nodes[parent as usize].region, site, lined)
        });
        callers[index] = caller;
        if let [instructions, calls] = totals[index]
            && (instructions > 0 || calls > 0)
        {
            let function = stacks.call_site(caller, region, 0, lined);
            stacks.frames.tree.add(function, instructions, calls);
        }
        if let Some(counts) = counted.next_if(|counts| counts[0].node as usize == index) {
            stacks.add_blocks(caller, region, counts, lined);
        }
    }
    lightest > 0
}

impl Stacks<'_> {
    /// The place in `region` with this return offset; for 0, just its function.
    fn call_site(&mut self, caller: Option<NodeId>, region: u32, site: u32, lined: bool) -> NodeId {
        let region = &self.description.regions[region as usize];
        let address = region.address.wrapping_add(site.saturating_sub(1).into());
        let chain = self.frames.chain(self.modules[region.module], address);
        let chain = if site == 0 { self.frames.outermost(chain) } else { chain };
        self.frames.descend(caller, if lined { chain } else { self.frames.unlined(chain) })
    }

    fn add_blocks(
        &mut self,
        caller: Option<NodeId>,
        region: u32,
        counts: &[BlockCount],
        lined: bool,
    ) {
        let resolved = &mut self.resolved[region as usize];
        let region = &self.description.regions[region as usize];
        resolved.resize(region.blocks.len(), 0..0);
        for count in counts {
            let (address, lengths) = region.blocks[count.block as usize];
            let runs = &mut resolved[count.block as usize];
            if runs.start == runs.end {
                *runs =
                    self.blocks.resolve(self.frames, self.modules[region.module], address, lengths);
            }
            let times = count.instructions / lengths.len().max(1) as u64;
            for &Run { instructions, mut chain } in
                &self.blocks.runs[runs.start as usize..runs.end as usize]
            {
                let weight = times * u64::from(instructions);
                if !lined {
                    self.frames.add_loose(chain, weight);
                    chain = self.frames.unlined(chain);
                }
                if self.weights_by_chain.len() <= chain.index() {
                    self.weights_by_chain.resize(chain.index() + 1, 0);
                }
                if self.weights_by_chain[chain.index()] == 0 {
                    self.gathered.push(chain);
                }
                self.weights_by_chain[chain.index()] += weight;
            }
        }
        for chain in self.gathered.drain(..) {
            let node = self.frames.descend(caller, chain);
            self.frames.tree.add(
                node,
                std::mem::take(&mut self.weights_by_chain[chain.index()]),
                0,
            );
        }
    }
}
