//! The live blocks, in a table indexed by address.
//!
//! No two blocks start within 32 bytes, so each has a word of its own, and blocks that are
//! neighbours on the heap are neighbours here. A forked child keeps the table: every change is a
//! single store, so it is whole whatever other threads were doing.

use core::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};

use super::sys::{self, PAGE};

pub const SPACING: usize = 32;
pub const NODE_LIMIT: u32 = 1 << NODE_BITS;

const NODE_BITS: u32 = 25;
const LARGEST_SIZE: usize = (1 << (63 - NODE_BITS)) - 1;
const LEAF_WORDS: usize = 1 << 16;
const FAN_OUT: usize = 1 << 13;
const WORDS_PER_PAGE: usize = PAGE / 8;

/// A block's size and stack, and bit 4 of its address. Zero for no block.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
#[repr(transparent)]
pub struct Entry(u64);

impl Entry {
    /// A block that the program has freed and we have not.
    pub const QUARANTINED: Entry = Entry(1 << NODE_BITS);

    pub fn new(address: usize, size: usize, node: u32) -> Self {
        let size_and_bit = size.min(LARGEST_SIZE) << 1 | (address >> 4 & 1);
        Entry((size_and_bit as u64) << NODE_BITS | u64::from(node))
    }

    pub fn is_live(self) -> bool {
        self.node() != 0
    }

    pub fn node(self) -> u32 {
        self.0 as u32 & (NODE_LIMIT - 1)
    }

    pub fn size(self) -> usize {
        (self.0 >> (NODE_BITS + 1)) as usize
    }

    fn address(self, word_index: usize) -> usize {
        word_index * SPACING + ((self.0 >> NODE_BITS & 1) << 4) as usize
    }
}

struct Leaf {
    words: Option<&'static mut [Entry; LEAF_WORDS]>,
    /// One bit for each page of `words` that has been written.
    touched: [u64; 2],
}

type Branch = [Leaf; FAN_OUT];

/// Valid and empty when all zero.
pub struct Blocks {
    branches: [Option<&'static mut Branch>; FAN_OUT],
    /// The resident size of the table.
    pub footprint: usize,
}

impl Blocks {
    #[inline]
    pub fn find(&mut self, address: usize) -> Option<&mut Entry> {
        let [branch, leaf, word] = split(address);
        Some(&mut self.branches[branch].as_mut()?[leaf].words.as_mut()?[word])
    }

    /// Starts to load an entry that will be needed shortly.
    #[inline]
    pub fn prefetch(&mut self, address: usize) {
        if let Some(entry) = self.find(address) {
            // SAFETY: a prefetch has no effect but on time.
            unsafe { _mm_prefetch::<_MM_HINT_T0>(core::ptr::from_mut(entry).cast()) };
        }
    }

    /// As `find`, but `None` only when memory has run out.
    #[inline]
    pub fn make(&mut self, address: usize) -> Option<&mut Entry> {
        let [branch, leaf, word] = split(address);
        let leaf = &mut filled(&mut self.branches[branch])?[leaf];
        let page = word / WORDS_PER_PAGE;
        if leaf.touched[page / 64] >> (page % 64) & 1 == 0 {
            leaf.touched[page / 64] |= 1 << (page % 64);
            self.footprint += PAGE;
        }
        Some(&mut filled(&mut leaf.words)?[word])
    }

    /// Visits the live blocks in the order of their addresses, until `each` gives `None`. From then
    /// on the table serves only for [`Blocks::number_near`].
    pub fn number(&mut self, mut each: impl FnMut(usize, Entry) -> Option<()>) -> Option<()> {
        let mut count = 0;
        for (branch_index, branch) in self.branches.iter_mut().enumerate() {
            for (leaf_index, leaf) in
                branch.iter_mut().flat_map(|leaves| leaves.iter_mut()).enumerate()
            {
                let Some(words) = &mut leaf.words else { continue };
                let first = (branch_index * FAN_OUT + leaf_index) * LEAF_WORDS;
                let touched =
                    (0..128).filter(|page| leaf.touched[page / 64] >> (page % 64) & 1 != 0);
                for word in
                    touched.flat_map(|page| page * WORDS_PER_PAGE..(page + 1) * WORDS_PER_PAGE)
                {
                    let entry = core::mem::take(&mut words[word]);
                    if entry.is_live() {
                        each(entry.address(first + word), entry)?;
                        count += 1;
                        words[word] = Entry(count);
                    }
                }
            }
        }
        Some(())
    }

    /// The place in that order of a block that starts in the same 32 bytes as `address`.
    #[inline]
    pub fn number_near(&mut self, address: usize) -> Option<usize> {
        (self.find(address)?.0 as usize).checked_sub(1)
    }
}

/// Linux gives out addresses of 47 bits unless it is asked for more, which `malloc` never does.
#[inline]
fn split(address: usize) -> [usize; 3] {
    let word = address / SPACING;
    [word / LEAF_WORDS / FAN_OUT % FAN_OUT, word / LEAF_WORDS % FAN_OUT, word % LEAF_WORDS]
}

#[inline]
fn filled<'a, T>(place: &'a mut Option<&'static mut T>) -> Option<&'a mut T> {
    if place.is_none() {
        // SAFETY: both kinds of table are valid when all zero, and are never unmapped.
        *place = Some(unsafe { &mut *(sys::map_private(size_of::<T>())? as *mut T) });
    }
    place.as_deref_mut()
}
