//! What the scan has to know of glibc's allocator, to tell its memory from the program's.

use core::ops::Range;

use crate::preload::sys::{PAGE, word_at};

/// A thread's arena is made of heaps that are aligned to this size.
pub const ARENA_HEAP_BYTES: usize = 64 << 20;

/// The extent of a block that has a mapping to itself.
///
/// # Safety
/// glibc's `malloc` returned `block`, and it has not been freed.
#[inline]
pub unsafe fn own_mapping(block: usize) -> Option<Range<usize>> {
    const IS_MAPPED: usize = 2;
    // SAFETY: the word before a block holds its chunk's size and three flags.
    let size = unsafe { word_at(block - 8) };
    (size & IS_MAPPED != 0).then_some(block - 16..block - 16 + (size & !7))
}

/// Whether a heap's header is at `address`: its arena, the heap before it, and two sizes.
///
/// # Safety
/// The page at `address` is readable.
pub unsafe fn is_arena_heap(address: usize) -> bool {
    // SAFETY: the caller's promise.
    let [arena, previous, used, writable] =
        [0, 8, 16, 24].map(|at| unsafe { word_at(address + at) });
    (1..256).contains(&(arena % ARENA_HEAP_BYTES))
        && previous.is_multiple_of(ARENA_HEAP_BYTES)
        && (used | writable).is_multiple_of(PAGE)
        && (1..=writable).contains(&used)
        && writable <= ARENA_HEAP_BYTES
}
