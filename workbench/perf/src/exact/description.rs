//! A window's log, decoded and checked.

use super::ledger::{Crowding, Entry, Stamp};

#[derive(Default)]
pub struct Description<'a> {
    pub executable: &'a [u8],
    pub starts_process: bool,
    pub modules: Vec<(&'a [u8], Stamp)>,
    pub regions: Vec<Region<'a>>,
    /// Without the log's node 0, so each is numbered one lower. A parent comes before its children.
    pub nodes: Vec<Node>,
    /// Each row of counters in turn: its node, and its length.
    pub rows: Vec<(u32, u32)>,
    pub crowding: Option<Crowding>,
}

pub struct Region<'a> {
    pub module: usize,
    pub address: u64,
    /// Each counter's first instruction, and the lengths of all that it counts.
    pub blocks: Vec<(u64, &'a [u8])>,
}

#[derive(Clone, Copy)]
pub struct Node {
    pub parent: Option<u32>,
    pub site: u32,
    pub region: u32,
}

impl<'a> Description<'a> {
    /// `None` if an entry names something that no earlier one has described.
    pub fn extend(&mut self, mut log: &'a [u8]) -> Option<()> {
        while !log.is_empty() {
            let entry;
            (entry, log) = postcard::take_from_bytes(log).ok()?;
            match entry {
                Entry::Start { executable, first_thread } => {
                    (self.executable, self.starts_process) = (executable, first_thread)
                }
                Entry::Fork { .. } => self.starts_process = true,
                Entry::Module { path, stamp } => self.modules.push((path, stamp)),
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
                    self.nodes.push(Node { parent: parent.checked_sub(1), site, region });
                }
                Entry::Counters { node, count } => {
                    self.nodes.get((node as usize).checked_sub(1)?)?;
                    self.rows.push((node - 1, count));
                }
                Entry::Crowded(crowding) => self.crowding = Some(crowding),
            }
        }
        Some(())
    }
}
