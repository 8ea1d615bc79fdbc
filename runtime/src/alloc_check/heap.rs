//! The checked heap: what is known of each block, and the quarantine that delays its reuse.

use core::{ptr, slice};

use super::table::Table;
use super::{Misuse, Stack, real};
use crate::crash::line::Line;
use crate::sys;

/// As a pointer, eight of either fault; as a number, they stand out.
const FREED: u8 = 0xdd;
const PAST_THE_END: u8 = 0xfd;
const ALIGNMENT: usize = 16;

const QUARANTINE_BYTES: usize = 64 << 20;
const QUARANTINE_BLOCKS: usize = 1 << 18;
/// Each takes two of the 65,530 mappings that Linux allows by default.
const GUARDED_BLOCKS: usize = 28_000;
const GUARDED_QUARANTINE_BLOCKS: usize = 8_000;

#[derive(Clone, Copy)]
struct Block {
    size: usize,
    guarded: bool,
    /// Keys of `Heap::stacks`; `freed_by` is 0 while the block is live.
    allocated_by: usize,
    freed_by: usize,
    /// The block that entered the quarantine after this one.
    next_freed: usize,
}

impl Block {
    fn misuse(&self, access: Option<(&'static str, usize)>) -> Misuse {
        let kind = match (access, self.freed_by) {
            (None, _) => "double-free",
            (Some(_), 0) => "heap-buffer-overflow",
            (Some(_), _) => "heap-use-after-free",
        };
        let Self { size, freed_by, allocated_by, .. } = *self;
        Misuse { kind, size, access, freed_by, allocated_by }
    }

    /// The size with the bytes after it that catch an overflow.
    fn padded_size(&self) -> usize {
        self.size.next_multiple_of(ALIGNMENT) + if self.guarded { 0 } else { ALIGNMENT }
    }

    /// The start and size of a guarded block's mapping, whose last page is the guard.
    fn mapping(&self, address: usize) -> (usize, usize) {
        let page = sys::getpagesize() as usize;
        (address & !(page - 1), self.padded_size().next_multiple_of(page) + page)
    }
}

pub struct Heap {
    pub guard_pages: bool,
    blocks: Table<Block>,
    stacks: Table<Stack>,
    guarded_count: usize,
    warned: bool,
    quarantine: Quarantine,
}

struct Quarantine {
    oldest: usize,
    newest: usize,
    bytes: usize,
    count: usize,
}

impl Heap {
    pub const fn new() -> Self {
        Self {
            guard_pages: false,
            blocks: Table::new(),
            stacks: Table::new(),
            guarded_count: 0,
            warned: false,
            quarantine: Quarantine { oldest: 0, newest: 0, bytes: 0, count: 0 },
        }
    }

    pub fn allocate(&mut self, size: usize, stack: &Stack) -> Option<usize> {
        isize::try_from(size).ok()?;
        let allocated_by = self.remember(stack);
        let mut block = Block { size, guarded: true, allocated_by, freed_by: 0, next_freed: 0 };
        let address = self.map_guarded(&block).or_else(|| {
            block.guarded = false;
            real::allocate(block.padded_size())
        })?;
        // SAFETY: the padding is part of what was just obtained.
        unsafe {
            ptr::write_bytes((address + size) as *mut u8, PAST_THE_END, block.padded_size() - size)
        };
        self.blocks.insert(address, block)?;
        Some(address)
    }

    /// The size of a live block; `None` for one that the check did not hand out.
    pub fn size_of(&mut self, address: usize) -> Result<Option<usize>, Misuse> {
        match self.blocks.get(address).copied() {
            Some(block) if block.freed_by != 0 => Err(block.misuse(None)),
            block => Ok(block.map(|block| block.size)),
        }
    }

    pub fn free(&mut self, address: usize, stack: &Stack) -> Result<(), Misuse> {
        self.size_of(address)?;
        let freed_by = self.remember(stack);
        let Some(entry) = self.blocks.get(address) else {
            // SAFETY: the program says that it is a block, and the check has no reason to doubt it.
            unsafe { real::free(address) };
            return Ok(());
        };
        let block = *entry;
        entry.freed_by = freed_by;
        check(address, block)?;
        // SAFETY: the block is ours again. Mapping over it gives its memory back.
        unsafe {
            if block.guarded {
                let (start, size) = block.mapping(address);
                sys::mmap(start, size, sys::PROT_NONE, sys::MAP_ZEROES | sys::MAP_FIXED, -1, 0);
            } else {
                ptr::write_bytes(address as *mut u8, FREED, block.size);
            }
        }
        self.quarantine(address, block.size)
    }

    /// Looks for stray writes in every block.
    pub fn check_all(&mut self) -> Result<(), Misuse> {
        self.blocks.entries().try_for_each(|(address, block)| check(address, block))
    }

    /// What an access that faulted did to a guarded block.
    pub fn explain(&mut self, fault: usize) -> Option<Misuse> {
        let (address, block) = self.blocks.entries().find(|(address, block)| {
            let (start, size) = block.mapping(*address);
            block.guarded && (start..start + size).contains(&fault)
        })?;
        Some(block.misuse(Some(("access", fault.saturating_sub(address)))))
    }

    fn quarantine(&mut self, address: usize, size: usize) -> Result<(), Misuse> {
        match self.blocks.get(self.quarantine.newest) {
            Some(newest) => newest.next_freed = address,
            None => self.quarantine.oldest = address,
        }
        self.quarantine.newest = address;
        self.quarantine.bytes += size;
        self.quarantine.count += 1;
        let limit = if self.guard_pages { GUARDED_QUARANTINE_BLOCKS } else { QUARANTINE_BLOCKS };
        // The newest always stays, however large: an immediate second free is the commonest.
        while self.quarantine.count > 1
            && (self.quarantine.count > limit || self.quarantine.bytes > QUARANTINE_BYTES)
        {
            let oldest = self.quarantine.oldest;
            let Some(&mut block) = self.blocks.get(oldest) else { break };
            check(oldest, block)?;
            self.quarantine.oldest = block.next_freed;
            self.quarantine.bytes -= block.size;
            self.quarantine.count -= 1;
            self.release(oldest, block);
        }
        Ok(())
    }

    fn release(&mut self, address: usize, block: Block) {
        self.blocks.remove(address);
        self.guarded_count -= usize::from(block.guarded);
        let (start, size) = block.mapping(address);
        // SAFETY: the block was obtained this way, and the program has freed it.
        unsafe {
            if block.guarded {
                sys::munmap(start, size);
            } else {
                real::free(address);
            }
        }
    }

    /// A block that ends where an inaccessible page begins.
    fn map_guarded(&mut self, block: &Block) -> Option<usize> {
        if !self.guard_pages {
            return None;
        }
        if self.guarded_count >= GUARDED_BLOCKS {
            if !core::mem::replace(&mut self.warned, true) {
                Line::new("nurl: NURL_ALLOC_CHECK=2 guards ")
                    .number(GUARDED_BLOCKS)
                    .text(" blocks at a time; the others are checked as at level 1");
            }
            return None;
        }
        let (page, (_, size)) = (sys::getpagesize() as usize, block.mapping(0));
        let guard = sys::map_zeroes(size)? + size - page;
        // SAFETY: the page is the last of the new mapping.
        unsafe { sys::mprotect(guard, page, sys::PROT_NONE) };
        self.guarded_count += 1;
        Some(guard - block.padded_size())
    }

    fn remember(&mut self, stack: &Stack) -> usize {
        let mix = |hash: usize, &address: &usize| {
            (hash.rotate_left(23) ^ address).wrapping_mul(0x2545_f491_4f6c_dd1d)
        };
        let key = stack.iter().fold(0, mix) | 1;
        if self.stacks.get(key).is_none() {
            self.stacks.insert(key, *stack);
        }
        key
    }

    pub fn stack(&mut self, key: usize) -> Option<Stack> {
        self.stacks.get(key).copied()
    }
}

/// Finds the first byte that should have been left alone.
fn check(address: usize, block: Block) -> Result<(), Misuse> {
    let is_freed = block.freed_by != 0;
    if is_freed && block.guarded {
        return Ok(());
    }
    let (range, filler) = if is_freed {
        (0..block.size, FREED)
    } else {
        (block.size..block.padded_size(), PAST_THE_END)
    };
    // SAFETY: the range lies in memory that the check holds.
    let bytes = unsafe { slice::from_raw_parts((address + range.start) as *const u8, range.len()) };
    match bytes.iter().position(|&byte| byte != filler) {
        Some(offset) => Err(block.misuse(Some(("earlier write", range.start + offset)))),
        None => Ok(()),
    }
}
