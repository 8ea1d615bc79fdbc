//! Adds one thread's counted tree to a profile.
//!
//! A profile has a node for each line of each stack, which in a large program makes millions that no
//! view could show. There the light stacks keep only their functions, and what their lines cost is
//! summed apart, without callers.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use nurl_wb_model::profile::{FrameId, NodeId};
use rustc_hash::FxHashMap;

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

/// A region's blocks, as far as they have been looked up.
#[derive(Default)]
struct Resolved {
    blocks: Vec<Vec<Run>>,
    /// Each different chain, and the weight that the current node has gathered for it.
    chains: Vec<(Chain, u64)>,
    numbers: FxHashMap<Chain, usize>,
}

/// Neighbouring instructions of one line.
#[derive(Clone)]
struct Run {
    instructions: u64,
    lined: usize,
    unlined: usize,
    line: FrameId,
    /// What light stacks have spent here.
    loose: u64,
}

struct Stacks<'a> {
    description: &'a Description<'a>,
    frames: &'a mut Frames,
    modules: Vec<ModuleId>,
}

/// `totals` holds each node's instructions outside blocks, and its calls. Says whether lines were dropped.
pub fn add(
    description: &Description,
    totals: &[[u64; 2]],
    mut counted: Vec<BlockCount>,
    frames: &mut Frames,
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
    let mut stacks = Stacks { description, frames, modules };
    let mut resolved: Vec<Resolved> =
        description.regions.iter().map(|_| Resolved::default()).collect();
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
            stacks.add_blocks(caller, region, &mut resolved[region as usize], counts, lined);
        }
    }
    for run in resolved
        .iter()
        .flat_map(|region| region.blocks.iter().flatten())
        .filter(|run| run.loose > 0)
    {
        *stacks.frames.loose_lines.entry(run.line).or_default() += run.loose;
    }
    lightest > 0
}

impl Stacks<'_> {
    /// The place in `region` with this return offset; for 0, just its function.
    fn call_site(&mut self, caller: Option<NodeId>, region: u32, site: u32, lined: bool) -> NodeId {
        let region = &self.description.regions[region as usize];
        let address = region.address.wrapping_add(site.saturating_sub(1).into());
        let chain = self.frames.chain(self.modules[region.module], address);
        let mut enter = |parent, frame| {
            let frame = if lined { frame } else { self.frames.unlined(frame) };
            self.frames.tree.child(parent, frame)
        };
        let function = enter(caller, chain[0]);
        let inlined = if site == 0 { &[] } else { &chain[1..] };
        inlined.iter().fold(function, |node, &frame| enter(Some(node), frame))
    }

    fn add_blocks(
        &mut self,
        caller: Option<NodeId>,
        region: u32,
        resolved: &mut Resolved,
        counts: &[BlockCount],
        lined: bool,
    ) {
        let region = &self.description.regions[region as usize];
        resolved.blocks.resize(region.blocks.len(), Vec::new());
        let mut gathered = Vec::new();
        for count in counts {
            let (address, lengths) = region.blocks[count.block as usize];
            if resolved.blocks[count.block as usize].is_empty() {
                resolved.blocks[count.block as usize] =
                    self.runs(resolved, self.modules[region.module], address, lengths);
            }
            let times = count.instructions / lengths.len().max(1) as u64;
            for run in &mut resolved.blocks[count.block as usize] {
                let number = if lined { run.lined } else { run.unlined };
                let weight = &mut resolved.chains[number].1;
                if *weight == 0 {
                    gathered.push(number);
                }
                *weight += times * run.instructions;
                run.loose += if lined { 0 } else { times * run.instructions };
            }
        }
        for number in gathered {
            let (chain, weight) = &mut resolved.chains[number];
            let node = self.frames.descend(caller, chain);
            self.frames.tree.add(node, std::mem::take(weight), 0);
        }
    }

    fn runs(
        &mut self,
        resolved: &mut Resolved,
        module: ModuleId,
        mut address: u64,
        lengths: &[u8],
    ) -> Vec<Run> {
        let mut number = |chain: Chain| {
            *resolved.numbers.entry(chain).or_insert_with_key(|chain| {
                resolved.chains.push((chain.clone(), 0));
                resolved.chains.len() - 1
            })
        };
        let mut runs: Vec<Run> = Vec::new();
        for &length in lengths {
            let at = address.wrapping_sub(u64::from(length == 0));
            let chain = self.frames.chain(module, at);
            let (line, lined) = (chain[chain.len() - 1], number(chain.clone()));
            match runs.last_mut() {
                Some(last) if last.lined == lined => last.instructions += 1,
                _ => runs.push(Run {
                    instructions: 1,
                    lined,
                    unlined: number(
                        chain.iter().map(|&frame| self.frames.unlined(frame)).collect(),
                    ),
                    line,
                    loose: 0,
                }),
            }
            address = address.wrapping_add(length.into());
        }
        runs
    }
}
