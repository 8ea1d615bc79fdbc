//! A thread's call tree, in the form that translated code walks.
//!
//! A node is a region reached by one stack of callers. It has a row of links, one for each place
//! that its region can go to, so a call finds its node with two loads. A node of a detailed region
//! also has a row of counters, one for each block. Rows grow as more of the region is translated.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicU64};

use rustc_hash::FxHashMap;

use super::code_map::Mapping;
use super::journal::Journal;
use super::layout::window;
use super::refusal::Refusal;
use super::state::State;
use super::sys;
use crate::exact::ledger::{Crowding, Entry, NODE_WORDS, Stamp, THREADS_WORD, TOTALS};

/// Where translated code finds a node's rows, from the node's offset.
pub const GS_LINK_ROW: i32 = window::NODES;
pub const GS_COUNTER_ROW: i32 = window::NODES + 8;
const NODE_BYTES: u32 = 16;
/// What a node's offset is multiplied by in the table of totals.
pub const TOTALS_SCALE: u32 = 8 * NODE_WORDS as u32 / NODE_BYTES;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RegionId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NodeId(u32);

impl NodeId {
    /// The caller of a thread's first function. No link leads here, so 0 marks a missing link.
    pub const OUTSIDE: NodeId = NodeId(0);

    pub fn from_offset(offset: u32) -> Self {
        NodeId(offset / NODE_BYTES)
    }

    pub fn offset(self) -> u32 {
        self.0 * NODE_BYTES
    }

    /// The index of its first word in the table of rows.
    fn word(self) -> usize {
        2 * self.0 as usize
    }
}

/// A way out of a region.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Transfer {
    /// The callee takes the caller's place on the stack.
    Jump,
    /// From the site that [`Tree::site`] gives.
    Call(u32),
}

pub struct Region {
    pub range: Range<u64>,
    pub detailed: bool,
    links: Row,
    counters: Row,
    nodes: Vec<NodeId>,
}

#[derive(Default)]
struct Row {
    used: u32,
    capacity: u32,
}

impl Row {
    /// A new slot, and whether the row has had to grow for it.
    fn push(&mut self, smallest: u32) -> (u32, bool) {
        let full = self.used == self.capacity;
        if full {
            self.capacity = smallest.max(2 * self.capacity);
        }
        self.used += 1;
        (self.used - 1, full)
    }
}

#[derive(Clone, Copy)]
struct Node {
    parent: NodeId,
    site: u32,
    region: RegionId,
    /// How many different regions its stack holds.
    variety: u32,
}

pub struct Tree {
    pub journal: Journal,
    modules: FxHashMap<(Vec<u8>, Stamp), u32>,
    regions: Vec<Region>,
    region_at: FxHashMap<u64, RegionId>,
    slots: FxHashMap<(RegionId, Transfer, RegionId), u32>,
    nodes: Vec<Node>,
    children: FxHashMap<(NodeId, u32, RegionId), NodeId>,
    /// For each node: the byte offset of its links, then the address of its counters.
    rows: &'static [AtomicU64],
    links: &'static [AtomicU32],
    links_used: usize,
    counters_used: usize,
}

impl Tree {
    pub fn new(state: &State, journal: Journal) -> Self {
        Tree {
            journal,
            modules: FxHashMap::default(),
            regions: Vec::new(),
            region_at: FxHashMap::default(),
            slots: FxHashMap::default(),
            nodes: vec![Node {
                parent: NodeId::OUTSIDE,
                site: 0,
                region: RegionId(u32::MAX),
                variety: 0,
            }],
            children: FxHashMap::default(),
            rows: sys::shared(state.address(window::NODES), TOTALS.bytes),
            links: sys::shared(state.address(window::LINKS), window::LINKS_BYTES),
            links_used: 0,
            counters_used: 0,
        }
    }

    pub fn region(&self, id: RegionId) -> &Region {
        &self.regions[id.0 as usize]
    }

    pub fn region_of(&self, node: NodeId) -> RegionId {
        self.node(node).region
    }

    /// Finds or makes the region around `address`. All generated code is one region.
    pub fn region_around(&mut self, mapping: &Mapping, address: u64) -> RegionId {
        let range = if mapping.is_generated() { 0..0 } else { mapping.region(address) };
        if let Some(&known) = self.region_at.get(&range.start) {
            return known;
        }
        let next = self.modules.len() as u32;
        let module =
            *self.modules.entry((mapping.path.clone(), mapping.stamp)).or_insert_with(|| {
                self.journal.write(&Entry::Module { path: &mapping.path, stamp: mapping.stamp });
                next
            });
        // An unwind entry may begin a little before its function, so a name is best found where code has run.
        let known_by = if mapping.detailed { range.start } else { address };
        self.journal.write(&Entry::Region { module, address: known_by.wrapping_sub(mapping.bias) });
        let id = RegionId(self.regions.len() as u32);
        self.region_at.insert(range.start, id);
        self.regions.push(Region {
            range,
            detailed: mapping.detailed,
            links: Row::default(),
            counters: Row::default(),
            nodes: Vec::new(),
        });
        id
    }

    /// Whatever is mapped there next is other code.
    pub fn forget_regions(&mut self, range: &Range<u64>) {
        self.region_at.retain(|start, _| !range.contains(start));
    }

    /// What tells one call from another. Without source lines, all of a region's calls to one callee are one.
    pub fn site(&self, region: RegionId, return_address: u64) -> u32 {
        let region = self.region(region);
        if region.detailed { (return_address - region.range.start) as u32 } else { 0 }
    }

    /// How a call from `from` to `target` in `to` moves through the tree. One into the middle of its own
    /// function is a trick, such as a retpoline, and makes no frame.
    pub fn call_transfer(
        &self,
        from: RegionId,
        return_address: u64,
        to: RegionId,
        target: u64,
    ) -> Transfer {
        if from == to && target != self.region(to).range.start {
            Transfer::Jump
        } else {
            Transfer::Call(self.site(from, return_address))
        }
    }

    /// The place in the link rows of `from` for this way out.
    pub fn slot(&mut self, from: RegionId, transfer: Transfer, to: RegionId) -> u32 {
        if let Some(&slot) = self.slots.get(&(from, transfer, to)) {
            return slot;
        }
        let (slot, grown) = self.regions[from.0 as usize].links.push(2);
        self.slots.insert((from, transfer, to), slot);
        for index in 0..if grown { self.region(from).nodes.len() } else { 0 } {
            let node = self.region(from).nodes[index];
            let old = self.link_row(node);
            self.give_links(node);
            self.link_row(node)
                .iter()
                .zip(&old[..slot as usize])
                .for_each(|(new, old)| new.store(old.load(Relaxed), Relaxed));
        }
        slot
    }

    /// Takes a way out of `node`, and links it for translated code.
    pub fn follow(&mut self, node: NodeId, transfer: Transfer, to: RegionId, slot: u32) -> NodeId {
        let next = self.step(node, transfer, to);
        self.link_row(node)[slot as usize].store(next.offset(), Relaxed);
        next
    }

    pub fn step(&mut self, node: NodeId, transfer: Transfer, to: RegionId) -> NodeId {
        match transfer {
            Transfer::Jump if self.region_of(node) == to => node,
            Transfer::Jump => self.child(self.node(node).parent, self.node(node).site, to),
            Transfer::Call(site) => self.child(node, site, to),
        }
    }

    /// A counter for what `entry` describes, in every node of a detailed region.
    pub fn add_counter(&mut self, region: RegionId, entry: &Entry) -> u32 {
        self.journal.write(entry);
        let (slot, grown) = self.regions[region.0 as usize].counters.push(8);
        // The old rows stay where they are, and the reader adds them up.
        for index in 0..if grown { self.region(region).nodes.len() } else { 0 } {
            self.give_counters(self.region(region).nodes[index]);
        }
        slot
    }

    pub fn add_instructions(&self, node: NodeId, counter: Option<u32>, change: i64) {
        let cell = match counter {
            None => &self.journal.totals[node.0 as usize * NODE_WORDS + 1],
            Some(slot) => {
                let row = self.rows[node.word() + 1].load(Relaxed)
                    - sys::address_of(self.journal.counters);
                &self.journal.counters[row as usize / 8 + slot as usize]
            }
        };
        cell.fetch_add(change as u64, Relaxed);
    }

    pub fn add_call(&self, node: NodeId) {
        self.journal.totals[node.0 as usize * NODE_WORDS].fetch_add(1, Relaxed);
    }

    pub fn add_thread(&self) {
        self.journal.totals[THREADS_WORD].fetch_add(1, Relaxed);
    }

    fn node(&self, id: NodeId) -> &Node {
        &self.nodes[id.0 as usize]
    }

    fn child(&mut self, parent: NodeId, site: u32, region: RegionId) -> NodeId {
        if let Some(&known) = self.children.get(&(parent, site, region)) {
            return known;
        }
        if self.nodes.len() >= Crowding::NoSites.nodes() && site != 0 {
            return self.child(parent, 0, region);
        }
        if self.nodes.len() >= Crowding::NoCallers.nodes() && parent != NodeId::OUTSIDE {
            return self.child(NodeId::OUTSIDE, 0, region);
        }
        let child = self
            .folded(parent, region)
            .unwrap_or_else(|variety| self.add_node(Node { parent, site, region, variety }));
        self.children.insert((parent, site, region), child);
        child
    }

    /// Recursion returns to an earlier node of the region, if that node's callers already hold every
    /// function on the stack: then no function's total changes. Otherwise gives a new node's variety.
    fn folded(&self, parent: NodeId, region: RegionId) -> Result<NodeId, u32> {
        let variety = self.node(parent).variety;
        let mut id = parent;
        while id != NodeId::OUTSIDE {
            let node = self.node(id);
            if node.region == region {
                return if self.node(node.parent).variety == variety {
                    Ok(id)
                } else {
                    Err(variety)
                };
            }
            id = node.parent;
        }
        Err(variety + 1)
    }

    fn add_node(&mut self, node: Node) -> NodeId {
        let id = NodeId(self.nodes.len() as u32);
        self.nodes.push(node);
        self.journal.write(&Entry::Node {
            parent: node.parent.0,
            site: node.site,
            region: node.region.0,
        });
        for crowding in [Crowding::NoSites, Crowding::NoCallers] {
            if self.nodes.len() == crowding.nodes() {
                self.journal.write(&Entry::Crowded(crowding));
            }
        }
        self.regions[node.region.0 as usize].nodes.push(id);
        self.give_links(id);
        self.give_counters(id);
        id
    }

    fn link_row(&self, node: NodeId) -> &'static [AtomicU32] {
        &self.links[self.rows[node.word()].load(Relaxed) as usize / 4..]
    }

    fn give_links(&mut self, node: NodeId) {
        self.rows[node.word()].store(4 * self.links_used as u64, Relaxed);
        self.links_used += self.region(self.region_of(node)).links.capacity as usize;
        if self.links_used >= self.links.len() {
            Refusal::Limit("1 GiB of call-tree links in one thread").stop();
        }
    }

    fn give_counters(&mut self, node: NodeId) {
        let count = self.region(self.region_of(node)).counters.capacity;
        if count == 0 {
            return;
        }
        self.rows[node.word() + 1]
            .store(sys::address_of(&self.journal.counters[self.counters_used]), Relaxed);
        self.counters_used += count as usize;
        if self.counters_used >= self.journal.counters.len() {
            Refusal::Limit("6 GiB of block counters in one thread").stop();
        }
        self.journal.write(&Entry::Counters { node: node.0, count });
    }
}
