//! Holds freed blocks back for a while. If an address were reused at once, a dangling pointer to it
//! would make the new block look reachable.

use super::chunk;
use crate::preload::blocks::Entry;
use crate::preload::setup::FREE;
use crate::preload::stacks;
use crate::preload::tracker::Tracker;

const MOST_BLOCKS: usize = 1024;
const MOST_BYTES: usize = 1 << 20;

/// A ring of addresses and sizes. Valid and empty when all zero.
pub struct Quarantine {
    oldest: usize,
    len: usize,
    bytes: usize,
    ring: [(usize, usize); MOST_BLOCKS],
}

impl Quarantine {
    #[inline]
    fn lacks_room_for(&self, size: usize) -> bool {
        self.len == MOST_BLOCKS || self.bytes + size > MOST_BYTES
    }
}

/// # Safety
/// The program has just freed `block`.
#[inline]
pub unsafe fn quarantine(tracker: &mut Tracker, block: usize, size: usize) {
    // SAFETY: glibc has not seen it freed. One with a mapping of its own would be scanned as a root.
    if size > MOST_BYTES || unsafe { chunk::own_mapping(block) }.is_some() {
        // SAFETY: the program's own call.
        unsafe { FREE.call([block]) };
        return;
    }
    // One for all threads would hand each the others' blocks, and so their cache lines and arenas.
    let lane = stacks::lane();
    while tracker.quarantines[lane].lacks_room_for(size) {
        let held = &mut tracker.quarantines[lane];
        let (oldest, oldest_size) = held.ring[held.oldest];
        held.oldest = (held.oldest + 1) % MOST_BLOCKS;
        held.len -= 1;
        held.bytes -= oldest_size;
        if let Some(entry) =
            tracker.blocks().find(oldest).filter(|entry| **entry == Entry::QUARANTINED)
        {
            *entry = Entry::default();
            // SAFETY: the program's own call, made late.
            unsafe { FREE.call([oldest]) };
        }
    }
    if let Some(entry) = tracker.blocks().find(block) {
        *entry = Entry::QUARANTINED;
    }
    let held = &mut tracker.quarantines[lane];
    held.ring[(held.oldest + held.len) % MOST_BLOCKS] = (block, size);
    held.len += 1;
    held.bytes += size;
    let (soon_freed, _) = held.ring[(held.oldest + 4) % MOST_BLOCKS];
    tracker.blocks().prefetch(soon_freed);
}
