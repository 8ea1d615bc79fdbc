//! The program's allocator.
//!
//! Each block has a chunk whose size is a power of two, and each size has a region of the arena, so an address alone
//! tells its block. A chunk is a header, the block, and room that nothing may touch. Freed chunks wait a while before
//! they are used again.

use std::ptr;

use super::{ARENA, Access, Kind, Misuse, READABLE, USABLE, is_in_arena, mark, shadow, states};
use crate::activation::own_call;
use crate::code::Op;
use crate::lock::Lock;

const REGION_BITS: u32 = 36;
/// Region `n` has the chunks of `2^n` bytes.
const REGIONS: usize = REGION_BITS as usize;
pub(super) const END: u64 = ARENA + (64 << REGION_BITS);
const HEADER: u64 = size_of::<Header>() as u64;
const GUARD: u64 = 16;
/// The bytes of freed chunks that wait.
const QUARANTINE: u64 = 16 << 20;
/// The pages of a freed chunk of this size or more go back to the kernel at once.
const LARGE: u64 = 256 << 10;
const PAGE: u64 = 4096;

#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u8)]
pub enum State {
    /// No header has been written here.
    #[expect(dead_code, reason = "it is what untouched memory reads as")]
    Unused,
    /// Some of its bytes may be uninitialised.
    Watched,
    Initialised,
    Global,
    Constant,
    Freed,
}

#[repr(C, align(16))]
struct Header {
    size: u64,
    /// In the quarantine, or among the chunks of its size that are ready.
    next: Option<Block>,
    allocated_at: *const Op,
    freed_at: *const Op,
    state: State,
}

#[derive(Clone, Copy)]
pub struct Block(ptr::NonNull<Header>);

// SAFETY: the lists change under the heap's lock, and the rest of a header only where the program uses its block.
unsafe impl Send for Block {}

pub struct Heap {
    /// How much of each region has ever been used.
    used: [u64; REGIONS],
    ready: [Option<Block>; REGIONS],
    /// The oldest and the newest.
    quarantine: Option<(Block, Block)>,
    quarantined: u64,
}

pub static HEAP: Lock<Heap> = Lock::new(Heap {
    used: [0; REGIONS],
    ready: [None; REGIONS],
    quarantine: None,
    quarantined: 0,
});

#[inline(always)]
fn region_of(address: u64) -> u64 {
    address.wrapping_sub(ARENA) >> REGION_BITS
}

/// Whether `base` is in the heap, and `other` is not in the same chunk.
#[inline(always)]
pub fn are_apart(base: u64, other: u64) -> bool {
    let region = region_of(base);
    region < REGIONS as u64 && (base ^ other) >> region != 0
}

impl Block {
    /// The block of the chunk that the address is in.
    #[inline]
    pub fn around(address: u64) -> Option<Block> {
        let region = region_of(address);
        let chunk = (6..REGIONS as u64).contains(&region).then(|| address >> region << region)?;
        // SAFETY: all of the arena is mapped.
        let state = unsafe { (&raw const (*(chunk as *const Header)).state).cast::<u8>().read() };
        let is_used = (State::Watched as u8..=State::Freed as u8).contains(&state);
        ptr::NonNull::new(chunk as *mut Header).filter(|_| is_used).map(Block)
    }

    fn header(self) -> &'static Header {
        // SAFETY: the arena stays mapped.
        unsafe { self.0.as_ref() }
    }

    fn change(mut self, change: impl FnOnce(&mut Header)) {
        // SAFETY: as for `Send`.
        change(unsafe { self.0.as_mut() })
    }

    pub fn start(self) -> u64 {
        self.0.as_ptr() as u64 + HEADER
    }

    pub fn size(self) -> usize {
        self.header().size as usize
    }

    fn chunk_size(self) -> u64 {
        1 << region_of(self.start())
    }

    pub fn holds(self, address: u64, size: usize) -> bool {
        let room = self.header().size.checked_sub(address.wrapping_sub(self.start()));
        room.is_some_and(|room| room >= size as u64)
    }

    pub fn is_freed(self) -> bool {
        self.header().state == State::Freed
    }

    pub fn is_constant(self) -> bool {
        self.header().state == State::Constant
    }

    pub fn allocated_at(self) -> *const Op {
        self.header().allocated_at
    }

    pub fn freed_at(self) -> *const Op {
        self.header().freed_at
    }

    pub fn noun(self) -> &'static str {
        match self.header().state {
            State::Global => "a global",
            State::Constant => "a literal",
            State::Freed => "a freed block",
            _ => "a block",
        }
    }

    /// C has been given the block, and may write to any of it.
    pub fn take_as_initialised(self) {
        if self.header().state == State::Watched {
            // SAFETY: a block is in the arena.
            unsafe { mark(self.start(), self.size(), USABLE) };
            self.change(|header| header.state = State::Initialised);
        }
    }

    pub fn take_as_watched(self) {
        if self.header().state == State::Initialised {
            self.change(|header| header.state = State::Watched);
        }
    }

    /// C can reach a block through pointers that the interpreter never sees. Blocks start as zeros, so that shows.
    pub fn was_written_by_c(self) -> bool {
        // SAFETY: a block is in the arena.
        let bytes = unsafe { std::slice::from_raw_parts(self.start() as *const u8, self.size()) };
        let mut pairs = bytes.iter().zip(states(self.start(), self.size()));
        pairs.any(|(&byte, &state)| state == 0 && byte != 0)
    }

    /// Of a large chunk, only the first page stays in memory.
    fn weight(self) -> u64 {
        if self.chunk_size() >= LARGE { LARGE / 4 } else { self.chunk_size() }
    }

    /// Clears the block's bytes, or with `shadow` what is known of them.
    fn clear(self, locate: fn(u64) -> *mut u8) {
        let is_large = self.chunk_size() >= LARGE;
        let by_hand = if is_large { (PAGE - HEADER) as usize } else { self.size() };
        // SAFETY: the chunk is this block's alone, and a large one is made of whole pages.
        unsafe {
            locate(self.start()).write_bytes(0, by_hand);
            if is_large {
                let rest = locate(self.start()).add(by_hand).cast();
                libc::madvise(rest, (self.chunk_size() - PAGE) as usize, libc::MADV_DONTNEED);
            }
        }
    }
}

impl Heap {
    fn take(&mut self, region: usize) -> Option<Block> {
        if let Some(block) = self.ready[region] {
            self.ready[region] = block.header().next;
            return Some(block);
        }
        let offset = Some(self.used[region]).filter(|&used| used < 1 << REGION_BITS)?;
        self.used[region] += 1 << region;
        ptr::NonNull::new((ARENA + ((region as u64) << REGION_BITS) + offset) as _).map(Block)
    }

    fn put_back(&mut self, block: Block) {
        let mut oldest = self.quarantine.map_or(block, |(oldest, newest)| {
            newest.change(|header| header.next = Some(block));
            oldest
        });
        self.quarantined += block.weight();
        while self.quarantined > QUARANTINE
            && let Some(next) = oldest.header().next
        {
            let ready = &mut self.ready[region_of(oldest.start()) as usize];
            oldest.change(|header| header.next = ready.replace(oldest));
            self.quarantined -= oldest.weight();
            oldest = next;
        }
        self.quarantine = Some((oldest, block));
    }
}

/// A block of zeros, or null.
pub fn allocate(size: usize, state: State) -> u64 {
    let region = (size as u64).saturating_add(HEADER + GUARD - 1).ilog2() as usize + 1;
    let Some(block) = (region < REGIONS).then(|| HEAP.with(|heap| heap.take(region))).flatten()
    else {
        // SAFETY: libc gives the address of this thread's errno.
        unsafe { *libc::__errno_location() = libc::ENOMEM };
        return 0;
    };
    let (allocated_at, freed_at) = (own_call(), ptr::null());
    let header = Header { size: size as u64, next: None, allocated_at, freed_at, state };
    // SAFETY: the chunk is ours, in the arena, and large enough.
    unsafe {
        block.0.write(header);
        match state {
            State::Watched => {}
            State::Constant => mark(block.start(), size, READABLE),
            _ => mark(block.start(), size, USABLE),
        }
    }
    block.start()
}

/// A block that is never freed, with these bytes at its start.
pub fn allocate_static(bytes: &[u8], size: usize, state: State) -> u64 {
    let address = allocate(size.max(bytes.len()), state);
    assert!(address != 0, "no room for a static of {size} bytes");
    // SAFETY: the block is new, and large enough.
    unsafe { (address as *mut u8).copy_from(bytes.as_ptr(), bytes.len()) };
    address
}

fn releasable(address: u64) -> Block {
    let block = Block::around(address);
    let kind = match block.filter(|block| block.start() == address) {
        Some(block) => match block.header().state {
            State::Watched | State::Initialised => return block,
            State::Freed => Kind::DoubleFree,
            _ => Kind::InvalidFree,
        },
        None => Kind::InvalidFree,
    };
    Misuse { kind, access: Access { address, size: 0, is_write: true }, block }.report()
}

/// # Safety
/// An address outside the arena is null, or came from libc's allocator.
pub unsafe fn free(address: u64) {
    if !is_in_arena(address) {
        // SAFETY: the caller's promise.
        return unsafe { __libc_free(address) };
    }
    let (block, freed_at) = (releasable(address), own_call());
    block.change(|header| (header.state, header.freed_at) = (State::Freed, freed_at));
    block.clear(shadow);
    block.clear(|address| address as *mut u8);
    HEAP.with(|heap| heap.put_back(block));
}

/// The added bytes get the state `added`. An address outside the arena stays libc's business.
///
/// # Safety
/// As for [`free`], but not null.
pub unsafe fn reallocate(address: u64, size: usize, added: State) -> u64 {
    if !is_in_arena(address) {
        // SAFETY: the caller's promise.
        return unsafe { __libc_realloc(address, size) };
    }
    let old = releasable(address);
    let kept = old.size().min(size);
    // A small block always moves, so that a stale pointer shows. A larger one may not, or growth would be quadratic.
    let stays = kept == old.size()
        && kept as u64 >= PAGE
        && size as u64 <= old.chunk_size() - HEADER - GUARD;
    let new = match size {
        0 => 0,
        _ if stays => address,
        _ => allocate(size, State::Watched),
    };
    // SAFETY: both blocks hold the bytes that are kept.
    unsafe {
        if let Some(block) = Block::around(new) {
            block.change(|header| (header.size, header.state) = (size as u64, State::Watched));
            if !stays {
                (new as *mut u8).copy_from(address as *const u8, kept);
                shadow(new).copy_from(shadow(address), kept);
            }
            if added == State::Initialised {
                mark(new + kept as u64, size - kept, USABLE);
            }
        }
        if !stays && (new != 0 || size == 0) {
            free(address);
        }
    }
    new
}

// glibc's own names for its allocator, which nothing redirects.
unsafe extern "C" {
    fn __libc_free(address: u64);
    fn __libc_realloc(address: u64, size: usize) -> u64;
}
