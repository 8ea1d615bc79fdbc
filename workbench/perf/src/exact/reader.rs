//! Turns the ledger's windows into profiles.
//!
//! The ledger is read, not mapped, since touching a hole through a mapping would fill it.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::mem::offset_of;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileExt;
use std::path::Path;

use nurl_wb_model::profile::NodeId;

use super::ledger::{
    COUNTERS, Entry, Header, LOG, LogHead, NODE_BYTES, REPEATED_WORD, THREADS_WORD, TOTALS,
};
use crate::frames::{Chain, Frames, ModuleId};
use crate::programs::Programs;

pub struct Reader<'a>(&'a File);

pub struct Window {
    pub overflowed: bool,
}

/// A window's log, decoded.
#[derive(Default)]
struct Description<'a> {
    executable: &'a [u8],
    starts_process: bool,
    modules: Vec<&'a [u8]>,
    regions: Vec<Region<'a>>,
    /// From node 1 on.
    nodes: Vec<Node>,
    /// Each row of counters in turn: its node, and its length.
    rows: Vec<(u32, u32)>,
    overflowed: bool,
}

struct Region<'a> {
    module: usize,
    address: u64,
    /// Each counter's first instruction, and the lengths of all that it counts.
    blocks: Vec<(u64, &'a [u8])>,
}

#[derive(Clone, Copy)]
struct Node {
    parent: u32,
    site: u32,
    region: u32,
}

/// The program shares its address space with the ledger, so a stray write can reach it.
fn damaged() -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, "the program has overwritten the counter's memory")
}

impl<'a> Reader<'a> {
    pub fn new(ledger: &'a File) -> Self {
        Reader(ledger)
    }

    /// The number of windows, and why a process gave up if one did.
    pub fn header(&self) -> io::Result<(u64, Option<String>)> {
        let reason = self.bytes(
            offset_of!(Header, reason) as u64,
            (size_of::<Header>() - offset_of!(Header, reason)) as u64,
        )?;
        let reason =
            String::from_utf8_lossy(reason.split(|&byte| byte == 0).next().unwrap_or_default());
        let refused = self.word(offset_of!(Header, refusals) as u64)? > 0;
        Ok((self.word(offset_of!(Header, windows) as u64)?, refused.then(|| reason.into_owned())))
    }

    pub fn add_window(&self, window: u64, programs: &mut Programs) -> io::Result<Window> {
        let logs = self.logs(window)?;
        let mut description = Description::default();
        logs.iter().rev().try_for_each(|log| description.extend(log).ok_or_else(damaged))?;
        if description.executable.is_empty() {
            // Killed before it had written anything.
            return Ok(Window { overflowed: false });
        }
        let totals =
            self.bytes(TOTALS.position(window), (description.nodes.len() as u64 + 1) * NODE_BYTES)?;
        let totals: Vec<u64> =
            totals.as_chunks().0.iter().copied().map(u64::from_le_bytes).collect();
        let (tally, frames) = programs.of(Path::new(OsStr::from_bytes(description.executable)));
        tally.processes += u64::from(description.starts_process);
        *tally.threads.get_or_insert(0) += totals[THREADS_WORD];
        *tally.repeated_stores.get_or_insert(0) += totals[REPEATED_WORD];

        let mut tree = Tree::new(&description, frames);
        for (index, &[instructions, calls]) in totals.as_chunks().0[1..].iter().enumerate() {
            if instructions > 0 || calls > 0 {
                tree.add_totals(index, instructions, calls);
            }
        }
        let mut counters = BufReader::with_capacity(1 << 16, self.0);
        counters.seek(SeekFrom::Start(COUNTERS.position(window)))?;
        let mut row = Vec::new();
        for &(node, count) in &description.rows {
            row.resize(8 * count as usize, 0);
            counters.read_exact(&mut row)?;
            let row = row.as_chunks().0.iter().copied().map(u64::from_le_bytes);
            for (block, instructions) in
                row.enumerate().filter(|&(_, instructions)| instructions > 0)
            {
                tree.add_block(node as usize - 1, block, instructions).ok_or_else(damaged)?;
            }
        }
        Ok(Window { overflowed: description.overflowed })
    }

    /// The window's log, then the part of its parent's that it was forked from, and so on.
    fn logs(&self, window: u64) -> io::Result<Vec<Vec<u8>>> {
        let mut logs = Vec::new();
        let mut next = Some((window, self.word(LOG.position(window))?));
        while let Some((window, bytes)) = next {
            let log = self
                .bytes(LOG.position(window) + size_of::<LogHead>() as u64, bytes.min(LOG.bytes))?;
            next = match postcard::take_from_bytes(&log) {
                Ok((Entry::Fork { window: parent, bytes }, _)) if parent < window => {
                    Some((parent, bytes))
                }
                _ => None,
            };
            logs.push(log);
        }
        Ok(logs)
    }

    fn bytes(&self, position: u64, length: u64) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; length as usize];
        self.0.read_exact_at(&mut bytes, position).map(|()| bytes)
    }

    fn word(&self, position: u64) -> io::Result<u64> {
        let mut bytes = [0; 8];
        self.0.read_exact_at(&mut bytes, position).map(|()| u64::from_le_bytes(bytes))
    }
}

impl<'a> Description<'a> {
    /// `None` if an entry names something that no earlier one has described.
    fn extend(&mut self, mut log: &'a [u8]) -> Option<()> {
        while !log.is_empty() {
            let entry;
            (entry, log) = postcard::take_from_bytes(log).ok()?;
            match entry {
                Entry::Start { executable, first_thread } => {
                    (self.executable, self.starts_process) = (executable, first_thread)
                }
                Entry::Fork { .. } => self.starts_process = true,
                Entry::Module { path } => self.modules.push(path),
                Entry::Region { module, address } => {
                    self.modules.get(module as usize)?;
                    self.regions.push(Region {
                        module: module as usize,
                        address,
                        blocks: Vec::new(),
                    });
                }
                Entry::Block { region, offset, lengths } => {
                    let region = self.regions.get_mut(region as usize)?;
                    region.blocks.push((region.address.wrapping_add(offset.into()), lengths));
                }
                Entry::Prefix { region, block, instructions } => {
                    let blocks = &mut self.regions.get_mut(region as usize)?.blocks;
                    let (address, lengths) = *blocks.get(block as usize)?;
                    blocks.push((address, lengths.get(..instructions.into())?));
                }
                Entry::Node { parent, site, region } => {
                    (parent as usize <= self.nodes.len() && (region as usize) < self.regions.len())
                        .then_some(())?;
                    self.nodes.push(Node { parent, site, region });
                }
                Entry::Counters { node, count } => {
                    self.nodes.get((node as usize).checked_sub(1)?)?;
                    self.rows.push((node, count));
                }
                Entry::Full => self.overflowed = true,
            }
        }
        Some(())
    }
}

/// Adds one window's nodes to a profile. Only those that counted something are ever looked up.
struct Tree<'a> {
    description: &'a Description<'a>,
    frames: &'a mut Frames,
    modules: Vec<ModuleId>,
    /// For each node that has been placed: the profile's node for its call.
    callers: Vec<Option<Option<NodeId>>>,
    /// For each region and block that has been looked up: its runs of instructions with one chain.
    runs: Vec<Vec<Vec<(Chain, u64)>>>,
}

impl<'a> Tree<'a> {
    fn new(description: &'a Description, frames: &'a mut Frames) -> Self {
        let modules = description
            .modules
            .iter()
            .map(|path| frames.module(Path::new(OsStr::from_bytes(path))))
            .collect();
        let runs = description
            .regions
            .iter()
            .map(|region| vec![Vec::new(); region.blocks.len()])
            .collect();
        Tree { description, frames, modules, callers: vec![None; description.nodes.len()], runs }
    }

    fn chain(&mut self, node: usize, offset: u32) -> Chain {
        let region = &self.description.regions[self.description.nodes[node].region as usize];
        self.frames.chain(self.modules[region.module], region.address.wrapping_add(offset.into()))
    }

    fn caller(&mut self, node: usize) -> Option<NodeId> {
        let parent_of = |node: usize| (self.description.nodes[node].parent as usize).checked_sub(1);
        let unplaced = std::iter::successors(Some(node), |&node| parent_of(node))
            .take_while(|&node| self.callers[node].is_none());
        for node in unplaced.collect::<Vec<_>>().into_iter().rev() {
            let Node { parent, site, .. } = self.description.nodes[node];
            self.callers[node] = Some((parent as usize).checked_sub(1).map(|parent| {
                let chain = self.chain(parent, site.saturating_sub(1));
                // A signal handler has no site, and so no inlined callers.
                let known = if site == 0 { &chain[..1] } else { &chain };
                self.frames.descend(self.callers[parent].flatten(), known)
            }));
        }
        self.callers[node].flatten()
    }

    fn add_totals(&mut self, node: usize, instructions: u64, calls: u64) {
        let (caller, chain) = (self.caller(node), self.chain(node, 0));
        let function = self.frames.descend(caller, &chain[..1]);
        self.frames.tree.add(function, instructions, calls);
    }

    fn add_block(&mut self, node: usize, block: usize, instructions: u64) -> Option<()> {
        let caller = self.caller(node);
        let region_index = self.description.nodes[node].region as usize;
        let region = &self.description.regions[region_index];
        let &(mut address, lengths) = region.blocks.get(block)?;
        let runs = &mut self.runs[region_index][block];
        for &length in if runs.is_empty() { lengths } else { &[] } {
            let chain = self
                .frames
                .chain(self.modules[region.module], address.wrapping_sub(u64::from(length == 0)));
            match runs.last_mut() {
                Some((last, count)) if *last == chain => *count += 1,
                _ => runs.push((chain, 1)),
            }
            address = address.wrapping_add(length.into());
        }
        let times = instructions.checked_div(lengths.len() as u64)?;
        for (chain, count) in runs {
            let id = self.frames.descend(caller, chain);
            self.frames.tree.add(id, times * *count, 0);
        }
        Some(())
    }
}
