//! Finds, at exit, the blocks that nothing points to.

mod chunk;
mod graph;
mod quarantine;
mod roots;
mod threads;

use core::arch::asm;
use core::ffi::c_int;
use core::hint::black_box;
use core::ops::Range;
use core::sync::atomic::{AtomicUsize, Ordering};

pub use quarantine::{Quarantine, quarantine};
pub use threads::{has_other_threads, own_stack_bytes};

use self::graph::Graph;
use self::roots::Memory;
use self::threads::Thread;
use super::setup::{self, Mode};
use super::sys;
use super::tracker::{self, Tracker};
use crate::layout::flags;

/// The block that we leak on purpose, with its bits inverted so that this does not point to it.
static CANARY: AtomicUsize = AtomicUsize::new(0);

/// Leaks a block through the program's own `malloc`. A check that misses it cannot be trusted.
pub fn plant_canary() {
    #[inline(never)]
    extern "C" fn nurl_wb_canary() {
        CANARY.store(!setup::programs(c"malloc")(1), Ordering::Relaxed);
    }
    // A sanitizer's stack ends at the zero frame pointer, so no suppression matches our callers.
    // SAFETY: a call by the C convention, which restores `rbp` and keeps the stack aligned.
    unsafe {
        asm!("push rbp; push rbp; xor ebp, ebp; call {}; pop rbp; pop rbp", sym nurl_wb_canary, clobber_abi("C"));
    }
    erase_traces::<8192>();
}

/// We leave copies of a block's address on the dead stack and in scratch registers. The gaps in
/// later frames, or a thread that is stopped in one, would bring them to life.
#[inline(never)]
pub fn erase_traces<const STACK_BYTES: usize>() {
    black_box(&mut [0u8; STACK_BYTES]);
    // SAFETY: it changes only registers that a call may change.
    unsafe {
        asm!(
            ".irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15",
            r"xorps xmm\n, xmm\n",
            ".endr",
            ".irp r, ecx,edx,esi,edi,r8d,r9d,r10d,r11d",
            r"xor \r, \r",
            ".endr",
            clobber_abi("C"),
            options(nomem, nostack),
        );
    }
}

/// Zeroes part of a new block, where pointers of its last owner would keep other blocks alive.
///
/// # Safety
/// The range lies within a block of glibc's, and the program has not written it.
pub unsafe fn clear_stale_words(block: usize, range: Range<usize>) {
    // SAFETY: the caller's promise. A block that is a mapping of its own is zero already.
    unsafe {
        if chunk::own_mapping(block).is_none() {
            ((block + range.start) as *mut u8).write_bytes(0, range.len());
        }
    }
}

/// Writes the leaks to the record. If it had to stop other threads it ends the process, since they
/// could not go on without seeing their system calls interrupted.
pub fn check(status: c_int, exit_function: usize) {
    let this_thread = Thread::above(exit_function);
    let Some(mut tracker) = tracker::lock() else { return };
    let others = threads::stop_others();
    let scanned = others.as_deref().and_then(|others| scan(&mut tracker, &this_thread, others));
    scanned.or_else(|| tracker.give_up());
    setup::set_mode(Mode::Forward);
    if others.is_none_or(|others| !others.is_empty()) {
        sys::exit(status);
    }
}

fn scan(tracker: &mut Tracker, this_thread: &Thread, others: &[Thread]) -> Option<()> {
    let memory = Memory::read()?;
    let first_node = tracker.first_node;
    let thread_stacks = core::mem::take(&mut tracker.thread_stacks);
    let mut graph = Graph::new(tracker.blocks(), &memory)?;
    let threads = || others.iter().chain([this_thread]);
    let roots = memory.roots(threads(), &thread_stacks, graph.starts())?;

    let canary = || !CANARY.load(Ordering::Relaxed);
    graph.reach_from_words(threads().flat_map(|thread| thread.registers))?;
    roots.iter().try_for_each(|&(start, end)| graph.reach_from(start..end))?;
    // What a fork inherited is for its parent to free.
    graph.reach_blocks(|start, node| node < first_node && start != canary())?;
    if graph.excuse(canary()) {
        for (_, mut group) in graph.leaks()?.iter() {
            group.node -= first_node;
            group.holder = group.holder.saturating_sub(first_node);
            tracker.record.add_leak_group(group)?;
        }
        tracker.record.header().flags |= flags::CANARY_FOUND;
    }
    Some(())
}
