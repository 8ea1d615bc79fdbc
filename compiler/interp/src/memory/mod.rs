//! The program's heap, stacks and statics, and the checks on each access to them.
//!
//! They lie in one arena, and each of its bytes has a shadow byte that says what may be done with it. A zero there
//! allows nothing without a closer look: it is an uninitialised byte of a block, or belongs to no value at all.
//! Memory outside the arena is C's, and is not checked.

pub mod heap;
mod misuse;
pub mod stacks;

use std::io;
use std::sync::OnceLock;

use heap::Block;
pub use misuse::{Access, Kind, Misuse};

use crate::code::Shape;

pub const READABLE: u8 = 1;
pub const WRITABLE: u8 = 2;
pub const USABLE: u8 = READABLE | WRITABLE;
/// A variable whose scope has ended.
pub const EXPIRED: u8 = 4;

const ARENA_BITS: u32 = 43;
const ARENA_SIZE: u64 = 1 << ARENA_BITS;
/// Far from where Linux puts anything. The shadow follows it.
const ARENA: u64 = 2 * ARENA_SIZE;

/// Only the pages that a program touches take memory.
pub fn reserve() -> io::Result<()> {
    static FAILURE: OnceLock<Option<i32>> = OnceLock::new();
    // SAFETY: the kernel refuses to replace another mapping, and the advice is for this one.
    let map = || unsafe {
        let (start, size) = (ARENA as *mut libc::c_void, 2 * ARENA_SIZE as usize);
        let flags = libc::MAP_PRIVATE
            | libc::MAP_ANONYMOUS
            | libc::MAP_NORESERVE
            | libc::MAP_FIXED_NOREPLACE;
        if libc::mmap(start, size, libc::PROT_READ | libc::PROT_WRITE, flags, -1, 0) != start {
            return io::Error::last_os_error().raw_os_error().or(Some(libc::ENOMEM));
        }
        libc::madvise(start, size, libc::MADV_DONTDUMP);
        libc::madvise(start, size, libc::MADV_NOHUGEPAGE);
        libc::pthread_atfork(Some(before_fork), Some(after_fork), Some(after_fork));
        None
    };
    FAILURE.get_or_init(map).map_or(Ok(()), |code| Err(io::Error::from_raw_os_error(code)))
}

extern "C" fn before_fork() {
    heap::HEAP.acquire();
    stacks::STACKS.acquire();
}

unsafe extern "C" fn after_fork() {
    // SAFETY: `before_fork` took both.
    unsafe {
        stacks::STACKS.release();
        heap::HEAP.release();
    }
}

#[inline(always)]
pub fn is_in_arena(address: u64) -> bool {
    address >> ARENA_BITS == ARENA >> ARENA_BITS
}

#[inline(always)]
fn shadow(address: u64) -> *mut u8 {
    (address + ARENA_SIZE) as *mut u8
}

/// Cut short at the end of the arena.
fn states<'a>(address: u64, size: usize) -> &'a [u8] {
    let size = size.min((ARENA + ARENA_SIZE - address) as usize);
    // SAFETY: all of the shadow is mapped. It changes under a reader only where the program has a race.
    unsafe { std::slice::from_raw_parts(shadow(address), size) }
}

fn all_allow(address: u64, size: usize, right: u8) -> bool {
    // Whole chunks are tested a vector at a time.
    states(address, size).chunks(256).all(|chunk| chunk.iter().fold(right, |all, s| all & s) != 0)
}

/// # Safety
/// The bytes are in the arena.
#[inline(always)]
pub unsafe fn mark(address: u64, size: usize, state: u8) {
    // SAFETY: the caller's promise.
    unsafe {
        match size {
            1 => shadow(address).write(state),
            8 => shadow(address).cast::<[u8; 8]>().write([state; 8]),
            _ => shadow(address).write_bytes(state, size),
        }
    }
}

/// The common case, for at most eight bytes.
#[inline(always)]
pub fn plainly_allows<const SIZE: usize>(address: u64, right: u8) -> bool {
    let wanted = u64::from_le_bytes([right; 8]) >> (64 - 8 * SIZE);
    // SAFETY: all of the shadow is mapped, and no value lies in the arena's last word.
    is_in_arena(address) && unsafe { load_states::<SIZE>(address) } & wanted == wanted
}

/// The same for any size, a word at a time.
#[inline(always)]
pub fn plainly_allows_all(address: u64, size: usize, right: u8) -> bool {
    let allows = |offset: usize| plainly_allows::<8>(address.wrapping_add(offset as u64), right);
    match size {
        2 => plainly_allows::<2>(address, right),
        4 => plainly_allows::<4>(address, right),
        8..=128 => (0..(size - 1) / 8).all(|word| allows(8 * word)) && allows(size - 8),
        _ => false,
    }
}

#[inline(always)]
unsafe fn load_states<const SIZE: usize>(address: u64) -> u64 {
    let mut word = [0; 8];
    // SAFETY: the caller passes an address in the arena.
    unsafe { word.as_mut_ptr().copy_from_nonoverlapping(shadow(address), SIZE) };
    u64::from_le_bytes(word)
}

/// The live block that holds all of the bytes. Any other access that the shadow does not allow is a misuse.
#[inline]
fn block_holding(access: Access) -> Block {
    let Access { address, size, is_write } = access;
    let block = Block::around(address);
    let kind = match block {
        Some(block) if !block.holds(address, size) => Kind::OutOfBounds,
        Some(block) if block.is_freed() => Kind::UseAfterFree,
        Some(block) if is_write && block.is_constant() => Kind::Constant,
        Some(block) => return block,
        None if states(address, 1) == [EXPIRED] => Kind::UseAfterScope,
        None => Kind::OutOfBounds,
    };
    Misuse { kind, access, block }.report()
}

pub fn check_read(address: u64, size: usize) {
    if is_in_arena(address) && !all_allow(address, size, READABLE) {
        let access = Access { address, size, is_write: false };
        report_uninitialised(access, block_holding(access));
    }
}

/// Padding may be uninitialised.
pub fn check_value(address: u64, shape: &Shape) {
    let size = shape.size as usize;
    if is_in_arena(address) && !all_allow(address, size, READABLE) {
        let access = Access { address, size, is_write: false };
        let block = block_holding(access);
        let mut parts = shape.data.iter();
        if !parts.all(|part| all_allow(address + u64::from(part.start), part.len(), READABLE)) {
            report_uninitialised(access, block);
        }
    }
}

fn report_uninitialised(access: Access, block: Block) {
    if block.was_written_by_c() {
        return block.take_as_initialised();
    }
    Misuse { kind: Kind::Uninitialised, access, block: Some(block) }.report()
}

/// The bytes count as initialised from now on.
pub fn check_write(address: u64, size: usize) {
    if is_in_arena(address) && !all_allow(address, size, WRITABLE) {
        block_holding(Access { address, size, is_write: true });
        // SAFETY: a block holds the bytes.
        unsafe { mark(address, size, USABLE) };
    }
}

/// Only that the bytes are there. Gives their block if some are uninitialised.
pub fn check_bounds(access: Access) -> Option<Block> {
    let right = if access.is_write { WRITABLE } else { READABLE };
    (is_in_arena(access.address) && !all_allow(access.address, access.size, right))
        .then(|| block_holding(access))
}

/// For an index that leads so far from its block that it might reach another.
#[cold]
pub fn check_distant(base: u64, element: u64, size: usize) {
    if let Some(block) = Block::around(base) {
        let access = Access { address: element, size, is_write: false };
        Misuse { kind: Kind::DistantIndex, access, block: Some(block) }.report()
    }
}

/// Copies bytes, which need not be initialised, and what is known of them.
///
/// # Safety
/// As for `memmove`, outside the arena.
pub unsafe fn copy(to: u64, from: u64, size: usize) {
    let has_gaps = check_bounds(Access { address: from, size, is_write: false }).is_some();
    let gapped_target = Block::around(to).filter(|_| has_gaps);
    // SAFETY: both ranges have been checked.
    unsafe {
        if let Some(block) = gapped_target {
            check_bounds(Access { address: to, size, is_write: true });
            shadow(to).copy_from(shadow(from), size);
            block.take_as_watched();
        } else {
            check_write(to, size);
        }
        (to as *mut u8).copy_from(from as *const u8, size);
    }
}
