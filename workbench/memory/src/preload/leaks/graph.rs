//! Follows pointers from block to block. One to the inside of a block counts as one to its start.

use core::ops::Range;

use super::roots::Memory;
use crate::layout::{LeakGroup, ROOT};
use crate::preload::blocks::Blocks;
use crate::preload::collections::{PageVec, Table};
use crate::preload::sys::{self, PAGE};

const UNREACHED: u32 = u32::MAX;
const REACHED: u32 = u32::MAX - 1;

#[derive(Clone, Copy)]
struct Block {
    start: usize,
    size: usize,
    node: u32,
    /// `UNREACHED`, `REACHED`, or the index of a leaked block that leads here: its own for a direct leak.
    holder: u32,
}

pub struct Graph<'a> {
    memory: &'a Memory,
    table: &'a mut Blocks,
    /// In order.
    blocks: PageVec<Block>,
    /// From the first block to the end of the last.
    extent: Range<usize>,
    /// Blocks that are marked, and whose contents have not been read yet.
    pending: PageVec<u32>,
    /// What a block that is found now gets as its holder.
    mark: u32,
    exhausted: bool,
}

impl<'a> Graph<'a> {
    pub fn new(table: &'a mut Blocks, memory: &'a Memory) -> Option<Self> {
        let mut blocks = PageVec::default();
        table.number(|start, entry| {
            blocks.push(Block { start, size: entry.size(), node: entry.node(), holder: UNREACHED })
        })?;
        let ends = blocks.first().zip(blocks.last());
        let extent = ends.map_or(0..0, |(first, last)| first.start..last.start + last.size + 1);
        let pending = PageVec::default();
        Some(Graph { memory, table, blocks, extent, pending, mark: REACHED, exhausted: false })
    }

    pub fn starts(&self) -> impl Iterator<Item = usize> {
        self.blocks.iter().map(|block| block.start)
    }

    pub fn reach_from_words(&mut self, words: impl Iterator<Item = usize>) -> Option<()> {
        words.for_each(|word| self.follow(word));
        self.drain()
    }

    pub fn reach_from(&mut self, range: Range<usize>) -> Option<()> {
        self.memory.for_used_parts(range, |part| self.read(part));
        self.drain()
    }

    /// Takes the blocks that `is_root` picks, by start and node, as reachable.
    pub fn reach_blocks(&mut self, is_root: impl Fn(usize, u32) -> bool) -> Option<()> {
        for index in 0..self.blocks.len() {
            if is_root(self.blocks[index].start, self.blocks[index].node) {
                self.mark_block(index);
            }
        }
        self.drain()
    }

    /// Keeps a block out of the leaks, and says whether it was one.
    pub fn excuse(&mut self, start: usize) -> bool {
        let index = self.blocks.binary_search_by_key(&start, |block| block.start);
        let block = index.map(|index| &mut self.blocks[index]);
        block.is_ok_and(|block| core::mem::replace(&mut block.holder, REACHED) == UNREACHED)
    }

    /// Groups what is still unreached. Of a cycle, the block with the lowest address is the direct leak.
    pub fn leaks(mut self) -> Option<Table<LeakGroup>> {
        for index in 0..self.blocks.len() {
            if self.blocks[index].holder == UNREACHED {
                self.mark = index as u32;
                self.mark_block(index);
                self.drain()?;
            }
        }
        // A block that led others is only ever taken over by a later one, so going backwards settles
        // those in one pass, and their followers in a second.
        for index in (0..self.blocks.len()).rev().chain(0..self.blocks.len()) {
            if let Some(holder) = self.blocks.get(self.blocks[index].holder as usize) {
                self.blocks[index].holder = holder.holder;
            }
        }
        let mut groups = Table::default();
        for (index, block) in self.blocks.iter().enumerate() {
            let Some(holder) = self.blocks.get(block.holder as usize) else { continue };
            let holder = if block.holder as usize == index { ROOT } else { holder.node };
            let key = u64::from(block.node) << 32 | u64::from(holder);
            let LeakGroup { bytes, blocks, .. } = groups.get(key).copied().unwrap_or_default();
            let bytes = bytes + block.size as u64;
            groups
                .insert(key, LeakGroup { node: block.node, holder, bytes, blocks: blocks + 1 })?;
        }
        Some(groups)
    }

    fn drain(&mut self) -> Option<()> {
        while let Some(index) = self.pending.pop() {
            let Block { start, size, .. } = self.blocks[index as usize];
            if size < PAGE {
                self.read(start..start + size);
            } else {
                self.memory.for_used_parts(start..start + size, |part| self.read(part));
            }
        }
        (!self.exhausted).then_some(())
    }

    fn read(&mut self, range: Range<usize>) {
        for word in range.start.div_ceil(8)..range.end / 8 {
            // SAFETY: the range is in a readable mapping, or in a block too small to be protected.
            self.follow(unsafe { sys::word_at(word * 8) });
        }
    }

    #[inline]
    fn follow(&mut self, word: usize) {
        if self.extent.contains(&word) {
            // Most pointers are to a block's start, which the table finds without a search.
            let near = self.table.number_near(word).filter(|&near| self.blocks[near].start <= word);
            let index = near
                .unwrap_or_else(|| self.blocks.partition_point(|block| block.start <= word) - 1);
            if word - self.blocks[index].start < self.blocks[index].size.max(1) {
                self.mark_block(index);
            }
        }
    }

    fn mark_block(&mut self, index: usize) {
        let holder = &mut self.blocks[index].holder;
        if *holder == UNREACHED {
            *holder = self.mark;
            self.exhausted |= self.pending.push(index as u32).is_none();
        } else if *holder as usize == index {
            *holder = self.mark;
        }
    }
}
