//! The allocation functions that we stand in for. C++'s `new`, Rust's `System` and the rest of
//! the C library come through these.

use core::arch::naked_asm;

use super::blocks::{Entry, SPACING};
use super::leaks;
use super::setup::{self, CALLOC, FREE, MALLOC, Mode, Next, REALLOC};
use super::stacks::Caller;
use super::sys::{self, PAGE};
use super::tracker::{self, Effort, Guard};
use crate::layout::flags;

/// Exports `$name` as a stub that passes `$hook` its first three arguments and the caller's frame.
macro_rules! with_caller {
    ($($name:ident => $hook:ident,)*) => {$(
        #[cfg_attr(embedded, unsafe(no_mangle))]
        #[unsafe(naked)]
        unsafe extern "C" fn $name() {
            naked_asm!(".cfi_startproc", "mov rcx, rsp", "mov r8, rbp", "jmp {}", ".cfi_endproc", sym $hook)
        }
    )*};
}

with_caller! {
    malloc => on_malloc,
    calloc => on_calloc,
    realloc => on_realloc,
    posix_memalign => on_posix_memalign,
    aligned_alloc => on_aligned_alloc,
    memalign => on_memalign,
    valloc => on_valloc,
    pvalloc => on_pvalloc,
}

/// The registers at the entry of a stub.
#[derive(Clone, Copy)]
#[repr(C)]
struct Entered {
    rsp: usize,
    rbp: usize,
}

impl Entered {
    #[inline]
    fn caller(self) -> Caller {
        // SAFETY: on entry, the stack pointer is at the return address.
        Caller { pc: unsafe { sys::word_at(self.rsp) }, rsp: self.rsp + 8, rbp: self.rbp }
    }
}

/// What to ask the allocator for.
#[inline]
fn padded(mode: Mode, size: usize) -> usize {
    match mode {
        // glibc points to a free chunk by its header, which would overlap our block's last word.
        Mode::Leaks => size.saturating_add(8),
        Mode::Heap if setup::get().flags & flags::FOREIGN_MALLOC != 0 => size.max(SPACING),
        _ => size,
    }
}

/// Makes one allocation through `next`, which gets the padded size, and records it.
#[inline(always)]
fn allocate(size: usize, entered: Entered, next: impl FnOnce(usize) -> usize) -> usize {
    let mode = setup::mode();
    if mode == Mode::Forward {
        return next(size);
    }
    let block = next(padded(mode, size));
    if block != 0 {
        if mode == Mode::Leaks {
            // SAFETY: the block is new.
            unsafe { leaks::clear_stale_words(block, 0..size) };
        }
        if let Some(tracker) = tracker::lock() {
            record(mode, tracker, block, size, entered);
        }
    }
    block
}

#[inline(always)]
fn record(mode: Mode, tracker: Guard, block: usize, size: usize, entered: Entered) {
    // SAFETY: the stub's caller is a live frame.
    let effort = unsafe { tracker.allocated(block, size, entered.caller()) };
    match effort.filter(|_| mode == Mode::Leaks) {
        Some(Effort::Routine) => leaks::erase_traces::<384>(),
        Some(Effort::NewSite) => leaks::erase_traces::<3072>(),
        None => {}
    }
}

extern "C" fn on_malloc(size: usize, _: usize, _: usize, entered: Entered) -> usize {
    // SAFETY: the program's own call.
    allocate(size, entered, |size| unsafe { MALLOC.call([size]) })
}

extern "C" fn on_calloc(count: usize, size: usize, _: usize, entered: Entered) -> usize {
    // SAFETY: the program's own call; a product that overflows is still too large.
    allocate(count.saturating_mul(size), entered, |size| unsafe { CALLOC.call([1, size]) })
}

extern "C" fn on_aligned_alloc(alignment: usize, size: usize, _: usize, entered: Entered) -> usize {
    static NEXT: Next = Next::new(c"aligned_alloc");
    // Some allocators insist on a multiple of the alignment, which padding has to keep.
    let keep_multiple = |padded: usize| {
        padded.checked_next_multiple_of(alignment).filter(|_| padded != size).unwrap_or(size)
    };
    // SAFETY: the program's own call.
    allocate(size, entered, |padded| unsafe { NEXT.call([alignment, keep_multiple(padded)]) })
}

extern "C" fn on_memalign(alignment: usize, size: usize, _: usize, entered: Entered) -> usize {
    static NEXT: Next = Next::new(c"memalign");
    // SAFETY: the program's own call.
    allocate(size, entered, |size| unsafe { NEXT.call([alignment, size]) })
}

extern "C" fn on_valloc(size: usize, _: usize, _: usize, entered: Entered) -> usize {
    on_memalign(PAGE, size, 0, entered)
}

extern "C" fn on_pvalloc(size: usize, _: usize, _: usize, entered: Entered) -> usize {
    on_memalign(PAGE, size.checked_next_multiple_of(PAGE).unwrap_or(size), 0, entered)
}

extern "C" fn on_posix_memalign(
    out: &mut usize,
    alignment: usize,
    size: usize,
    entered: Entered,
) -> i32 {
    static NEXT: Next = Next::new(c"posix_memalign");
    let mut error = 0;
    allocate(size, entered, |size| {
        // SAFETY: the program's own call.
        error = unsafe { NEXT.call([core::ptr::from_mut(out) as usize, alignment, size]) } as i32;
        if error == 0 { *out } else { 0 }
    });
    error
}

extern "C" fn on_realloc(old: usize, size: usize, _: usize, entered: Entered) -> usize {
    // SAFETY: the program's own call.
    let next = |size| unsafe { REALLOC.call([old, size]) };
    if old == 0 {
        return allocate(size, entered, next);
    }
    let mode = setup::mode();
    // The lock spans the call: no thread may record the old address anew before we have dropped it.
    let Some(mut tracker) = (mode != Mode::Forward).then(tracker::lock).flatten() else {
        return next(size);
    };
    let new = next(if size == 0 { 0 } else { padded(mode, size) });
    if new == 0 && size != 0 {
        return 0;
    }
    let entry = tracker.remove(old);
    tracker.freed(old, entry);
    if new != 0 {
        if mode == Mode::Leaks && entry.is_live() {
            // SAFETY: the program has not written beyond the old size.
            unsafe { leaks::clear_stale_words(new, entry.size()..size) };
        }
        record(mode, tracker, new, size, entered);
    }
    new
}

#[cfg_attr(embedded, unsafe(no_mangle))]
extern "C" fn free(block: usize) {
    if block == 0 {
        return;
    }
    let mode = setup::mode();
    if let Some(mut tracker) = (mode != Mode::Forward).then(tracker::lock).flatten() {
        let entry = tracker.remove(block);
        tracker.freed(block, entry);
        if mode == Mode::Leaks && entry.is_live() {
            // SAFETY: the program is done with the block.
            return unsafe { leaks::quarantine(&mut tracker, block, entry.size()) };
        }
        if entry == Entry::QUARANTINED {
            // SAFETY: it is not, but the program frees it twice, and glibc has to see both.
            unsafe { FREE.call([block]) };
        }
    }
    // SAFETY: the program's own call.
    unsafe { FREE.call([block]) };
}

/// The leak scan reads only the size that was asked for, so the program may use no more.
#[cfg_attr(embedded, unsafe(no_mangle))]
extern "C" fn malloc_usable_size(block: usize) -> usize {
    static NEXT: Next = Next::new(c"malloc_usable_size");
    let tracker = (setup::mode() == Mode::Leaks).then(tracker::lock).flatten();
    let entry = tracker.and_then(|mut tracker| tracker.blocks().find(block).copied());
    // SAFETY: the program's own call.
    entry.filter(|entry| entry.is_live()).map_or_else(|| unsafe { NEXT.call([block]) }, Entry::size)
}
