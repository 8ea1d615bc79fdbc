//! The memory in which the program may keep a pointer: all that it can write, except for the heap
//! and the dead parts of stacks.

use core::ops::Range;

use super::chunk::{self, ARENA_HEAP_BYTES};
use super::threads::Thread;
use crate::preload::collections::{PageVec, Table};
use crate::preload::setup;
use crate::preload::sys::{self, File, PAGE, number};

const SCAN_STACK_BYTES: usize = 4096;

/// Start and end.
type Span = (usize, usize);

#[derive(Clone, Copy)]
struct Mapping {
    start: usize,
    end: usize,
    writable: bool,
    anonymous: bool,
    main_stack: bool,
}

/// The readable mappings, in order.
pub struct Memory {
    mappings: PageVec<Mapping>,
    page_map: Option<File>,
}

impl Memory {
    pub fn read() -> Option<Self> {
        let mut mappings = PageVec::default();
        let mut complete = true;
        File::open(c"/proc/thread-self/maps", File::READ)?.for_lines(|line| {
            complete &= parse_mapping(line).is_none_or(|mapping| mappings.push(mapping).is_some());
        })?;
        let page_map = File::open(c"/proc/thread-self/pagemap", File::READ);
        complete.then_some(Memory { mappings, page_map })
    }

    /// `blocks` are the starts of the live blocks.
    pub fn roots<'a>(
        &self,
        threads: impl Iterator<Item = &'a Thread>,
        thread_stacks: &Table<usize>,
        blocks: impl Iterator<Item = usize>,
    ) -> Option<PageVec<Span>> {
        let mut holes = PageVec::default();
        self.add_heap(&mut holes, blocks)?;
        self.add_dead_stacks(&mut holes, threads, thread_stacks)?;
        holes.sort_unstable();

        let mut roots = PageVec::default();
        let mut holes = holes.iter().peekable();
        let mut covered = 0;
        for mapping in self.mappings.iter().filter(|mapping| mapping.writable) {
            covered = covered.max(mapping.start);
            while let Some(&(start, end)) = holes.next_if(|(start, _)| *start < mapping.end) {
                roots.push((covered, start))?;
                covered = covered.max(end);
            }
            roots.push((covered, mapping.end))?;
        }
        Some(roots)
    }

    fn add_heap(
        &self,
        holes: &mut PageVec<Span>,
        blocks: impl Iterator<Item = usize>,
    ) -> Option<()> {
        holes.push((setup::get().first_break, sys::ask(number::BRK, []).next_multiple_of(PAGE)))?;
        for mapping in self.mappings.iter().filter(|mapping| mapping.writable && mapping.anonymous)
        {
            let first = mapping.start.next_multiple_of(ARENA_HEAP_BYTES);
            for start in (first..mapping.end).step_by(ARENA_HEAP_BYTES) {
                // SAFETY: the mapping is readable.
                if unsafe { chunk::is_arena_heap(start) } {
                    holes.push((start, start + ARENA_HEAP_BYTES))?;
                }
            }
        }
        let arenas = holes.len();
        let mut known = 0..0;
        for block in blocks {
            if !known.contains(&block) {
                let arena =
                    holes[..arenas].iter().find(|&&(start, end)| (start..end).contains(&block));
                known = arena.map_or(0..0, |&(start, end)| start..end);
            }
            if known.is_empty()
                && let Some(mapping) = self.holding(block - 8)
            {
                // SAFETY: the block is live. If it has no mapping of its own, `brk` had failed, and
                // the main arena has gone on in this one.
                let hole =
                    unsafe { chunk::own_mapping(block) }.unwrap_or(mapping.start..mapping.end);
                holes.push((hole.start, hole.end))?;
            }
        }
        Some(())
    }

    fn add_dead_stacks<'a>(
        &self,
        holes: &mut PageVec<Span>,
        threads: impl Iterator<Item = &'a Thread>,
        thread_stacks: &Table<usize>,
    ) -> Option<()> {
        let mut live_from = Table::default();
        for thread in threads {
            live_from.insert(thread.descriptor as u64, thread.live_from)?;
            // Whatever stack this is, the scan's own frames are on it.
            if thread.descriptor == sys::thread() {
                holes.push((&raw const live_from as usize - SCAN_STACK_BYTES, thread.live_from))?;
            }
            if let Some(stack) = self.holding(thread.live_from).filter(|mapping| mapping.main_stack)
            {
                holes.push((stack.start, thread.live_from))?;
            }
        }
        // glibc keeps a thread's descriptor at the top of its stack, and both for reuse once it ends.
        for (key, stack_bytes) in thread_stacks.iter().filter(|&(_, bytes)| bytes != 0) {
            let descriptor = key as usize;
            let Some(mapping) = self.holding(descriptor) else { continue };
            // SAFETY: the mapping is readable. A descriptor starts with its own address.
            if !descriptor.is_multiple_of(8) || unsafe { sys::word_at(descriptor) } != descriptor {
                continue;
            }
            let top = descriptor.next_multiple_of(PAGE);
            let bottom = top.saturating_sub(stack_bytes).max(mapping.start);
            match live_from.get(key) {
                Some(&live) if (bottom..top).contains(&live) => holes.push((bottom, live))?,
                // It is on a stack of the program's making, and may come back to this one.
                Some(_) => {}
                None => {
                    // The second word points to the thread's table of thread-local storage.
                    holes.push((bottom, descriptor))?;
                    holes.push((descriptor + 16, top))?;
                }
            }
        }
        Some(())
    }

    fn holding(&self, address: usize) -> Option<&Mapping> {
        let index = self.mappings.partition_point(|mapping| mapping.end <= address);
        self.mappings.get(index).filter(|mapping| mapping.start <= address)
    }

    /// Visits the parts of `range` that can be read and have ever been written. A program may
    /// protect part of a block, reserve terabytes, or map a file beyond its end.
    pub fn for_used_parts(&self, range: Range<usize>, mut each: impl FnMut(Range<usize>)) {
        const BATCH: usize = 256;
        let first = self.mappings.partition_point(|mapping| mapping.end <= range.start);
        for mapping in self.mappings[first..].iter().take_while(|mapping| mapping.start < range.end)
        {
            let (start, end) = (range.start.max(mapping.start), range.end.min(mapping.end));
            let is_cheap = mapping.anonymous && end.saturating_sub(start) < 16 * PAGE;
            let Some(page_map) = self.page_map.as_ref().filter(|_| !is_cheap) else {
                each(start..end);
                continue;
            };
            for batch in (start / PAGE..end.div_ceil(PAGE)).step_by(BATCH) {
                let mut states = [[0xbf; 8]; BATCH];
                let states = &mut states[..BATCH.min(end.div_ceil(PAGE) - batch)];
                page_map.fill(number::PREAD, states.as_flattened_mut(), batch * 8);
                for (page, _) in
                    (batch..).zip(states).filter(|(_, state)| is_used(u64::from_le_bytes(**state)))
                {
                    each(start.max(page * PAGE)..end.min((page + 1) * PAGE));
                }
            }
        }
    }
}

/// Reads an entry of `pagemap`. A guard page counts as swapped there.
fn is_used(state: u64) -> bool {
    let [present, swapped, guard] = [63, 62, 58].map(|bit| state >> bit & 1 != 0);
    present || (swapped && !guard)
}

/// `None` for a mapping that must not be read: a protected one, ours, or a device's.
fn parse_mapping(line: &[u8]) -> Option<Mapping> {
    let mut fields = line.split(|&byte| byte == b' ').filter(|field| !field.is_empty());
    let mut bounds =
        fields.next()?.split(|&byte| byte == b'-').map(|hex| sys::parse_number(hex, 16));
    let (start, end) = (bounds.next()??, bounds.next()??);
    let permissions = fields.next()?;
    let name = fields.nth(3).unwrap_or_default();
    let is_device =
        name.starts_with(b"/dev/") && name != b"/dev/zero" && !name.starts_with(b"/dev/shm/");
    (permissions.starts_with(b"r") && !is_device).then_some(Mapping {
        start,
        end,
        writable: permissions.starts_with(b"rw"),
        anonymous: !name.starts_with(b"/"),
        main_stack: name == b"[stack]",
    })
}
