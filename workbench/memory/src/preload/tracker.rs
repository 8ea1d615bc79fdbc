//! The state of the recording, and the one lock around it.

use core::cell::UnsafeCell;
use core::ops::{Deref, DerefMut};
use core::sync::atomic::{AtomicUsize, Ordering};

use super::blocks::{Blocks, Entry, NODE_LIMIT};
use super::collections::Table;
use super::leaks::Quarantine;
use super::record::Record;
use super::setup::{self, Mode};
use super::stacks::{self, Caller, PerLane, Place, Stacks, Unfinished};
use super::sys;
use crate::layout::{Node, flags};

/// How much our footprint may grow between two readings of the peak RSS.
const FOOTPRINT_STEP: usize = 256 << 10;

/// The kernel zeroes this in a forked child, however the fork was made. The child so finds the
/// lock free, and starts a record of its own.
struct PerProcess {
    /// The thread that holds the lock, or 0.
    owner: AtomicUsize,
    /// 0 until the tracker has a record.
    pid: AtomicUsize,
    tracker: UnsafeCell<Tracker>,
}

/// What a forked child keeps.
pub struct Inherited {
    /// Above every node in `blocks`.
    node_ceiling: u32,
    pub blocks: Blocks,
}

pub struct Tracker {
    pub record: Record,
    inherited: Option<&'static mut Inherited>,
    /// Added to a node's index in `blocks`, so that lower ones are blocks from before the fork.
    pub first_node: u32,
    next_footprint_step: usize,
    /// The size of each thread's stack, by its descriptor.
    pub thread_stacks: Table<usize>,
    last_block: PerLane<usize>,
    pub stacks: Stacks,
    pub quarantines: PerLane<Quarantine>,
}

static PER_PROCESS: AtomicUsize = AtomicUsize::new(0);
static INHERITED: AtomicUsize = AtomicUsize::new(0);

/// How much work a block took to record, and so how much of the stack.
#[derive(Clone, Copy)]
pub enum Effort {
    Routine,
    NewSite,
}

pub struct Guard(&'static PerProcess);

/// `None` where nothing can be recorded, or a signal handler has interrupted this thread in a hook.
#[inline]
pub fn lock() -> Option<Guard> {
    let shared = match per_process() {
        Some(shared) => shared,
        None => map_state()?,
    };
    let thread = sys::thread();
    if shared.owner.compare_exchange(0, thread, Ordering::Acquire, Ordering::Relaxed).is_err() {
        wait_for_lock(&shared.owner, thread)?;
    }
    let mut guard = Guard(shared);
    if shared.pid.load(Ordering::Relaxed) == 0 {
        guard.begin()?;
    }
    Some(guard)
}

/// False in the child of a `vfork`, which runs in its parent's memory, and in a fork that has
/// recorded nothing yet.
pub fn has_record() -> bool {
    recorded_pid() == sys::pid()
}

/// Whether the state belongs to another process.
pub fn is_borrowed() -> bool {
    recorded_pid() != 0 && !has_record()
}

fn recorded_pid() -> usize {
    per_process().map_or(0, |shared| shared.pid.load(Ordering::Relaxed))
}

#[inline]
fn per_process() -> Option<&'static PerProcess> {
    // SAFETY: it is 0 or the mapping of `map_state`, which is valid when zero and never unmapped.
    unsafe { (PER_PROCESS.load(Ordering::Relaxed) as *const PerProcess).as_ref() }
}

/// Runs while there is one thread: see `setup`.
#[cold]
fn map_state() -> Option<&'static PerProcess> {
    let address = sys::map_private(size_of::<PerProcess>())?;
    sys::advise(address, size_of::<PerProcess>(), sys::MADV_WIPEONFORK).ok()?;
    INHERITED.store(sys::map_private(size_of::<Inherited>())?, Ordering::Relaxed);
    PER_PROCESS.store(address, Ordering::Relaxed);
    per_process()
}

#[cold]
fn wait_for_lock(owner: &AtomicUsize, thread: usize) -> Option<()> {
    let mut attempts = 0;
    loop {
        match owner.load(Ordering::Relaxed) {
            0 if owner
                .compare_exchange(0, thread, Ordering::Acquire, Ordering::Relaxed)
                .is_ok() =>
            {
                return Some(());
            }
            holder if holder == thread => return None,
            // A waiter that sleeps lets the holder go on with its caches warm, which beats taking turns.
            _ if attempts < 4 => core::hint::spin_loop(),
            _ => sys::sleep_micros(200),
        }
        attempts += 1;
    }
}

impl Guard {
    #[cold]
    fn begin(&mut self) -> Option<()> {
        // SAFETY: `map_state` made it, it is valid when zero, and the lock guards it.
        let inherited = unsafe { &mut *(INHERITED.load(Ordering::Relaxed) as *mut Inherited) };
        let forked = if inherited.node_ceiling == 0 { 0 } else { flags::FORKED };
        inherited.node_ceiling = inherited.node_ceiling.max(1);
        let record = Record::create(setup::get().flags | forked).and_then(|mut record| {
            let mut root_and_truncated = [Node::default(); 2].into_iter();
            if root_and_truncated.any(|node| record.add_node(node).is_none()) {
                record.header().flags |= flags::EXHAUSTED;
                return None;
            }
            Some(record)
        });
        let Some(record) = record else {
            setup::set_mode(Mode::Forward);
            return None;
        };
        self.record = record;
        self.first_node = inherited.node_ceiling;
        self.inherited = Some(inherited);
        self.0.pid.store(sys::pid(), Ordering::Relaxed);
        Some(())
    }

    /// Records a new block.
    ///
    /// # Safety
    /// `caller` is a live frame of this thread.
    #[inline(never)]
    pub unsafe fn allocated(
        mut self,
        address: usize,
        size: usize,
        caller: Caller,
    ) -> Option<Effort> {
        let mut effort = Effort::Routine;
        self.blocks().prefetch(address);
        loop {
            let tracker = &mut *self;
            // SAFETY: the caller's promise.
            let recorded = match unsafe { tracker.stacks.node(caller, &mut tracker.record) } {
                Ok(node) => tracker.add_block(address, size, node),
                Err(Unfinished::Exhausted) => None,
                Err(Unfinished::Unknown(pc)) => {
                    (self, effort) = (self.learn(pc)?, Effort::NewSite);
                    continue;
                }
            };
            return recorded.or_else(|| self.give_up()).map(|()| effort);
        }
    }

    #[cold]
    fn learn(self, pc: usize) -> Option<Self> {
        drop(self);
        let place = Place::of(pc);
        let mut guard = lock()?;
        let tracker = &mut *guard;
        tracker.stacks.learn(&place, &mut tracker.record).or_else(|| tracker.give_up())?;
        Some(guard)
    }
}

impl Tracker {
    #[inline]
    pub fn blocks(&mut self) -> &mut Blocks {
        &mut self.inherited().blocks
    }

    #[inline]
    fn inherited(&mut self) -> &mut Inherited {
        self.inherited.as_deref_mut().expect("a guard is given out only after `begin`")
    }

    #[inline]
    fn add_block(&mut self, address: usize, size: usize, node: u32) -> Option<()> {
        let numbered = Some(self.first_node + node).filter(|&numbered| numbered < NODE_LIMIT)?;
        let entry = Entry::new(address, size, numbered);
        let inherited = self.inherited();
        inherited.node_ceiling = inherited.node_ceiling.max(numbered + 1);
        // One is there if a library that binds straight to glibc has freed it.
        let stale = core::mem::replace(inherited.blocks.make(address)?, entry);
        self.freed(0, stale);
        self.record.count_allocation(node, entry.size() as u64);
        self.last_block[stacks::lane()] = address;
        if self.footprint() >= self.next_footprint_step {
            self.next_footprint_step = self.footprint() + FOOTPRINT_STEP;
            self.note_usage();
        }
        Some(())
    }

    /// Takes a block out of the table; the entry is not live where we never saw the block.
    #[inline]
    pub fn remove(&mut self, address: usize) -> Entry {
        let known = self.blocks().find(address).filter(|entry| **entry != Entry::default());
        known.map(core::mem::take).unwrap_or_default()
    }

    /// Counts the end of a block that is no longer in the table.
    #[inline]
    pub fn freed(&mut self, address: usize, entry: Entry) {
        if let Some(node) = entry.node().checked_sub(self.first_node) {
            let short_lived = self.last_block[stacks::lane()] == address;
            self.record.count_free(node, entry.size() as u64, short_lived);
        }
    }

    #[cold]
    pub fn note_usage(&mut self) {
        self.record.header().footprint = self.footprint() as u64;
        self.record.note_peak_rss();
        self.record.tick();
    }

    #[inline]
    fn footprint(&mut self) -> usize {
        self.blocks().footprint + self.stacks.footprint() + self.record.footprint()
    }

    /// The program runs on, and its record says that it is incomplete.
    #[cold]
    pub fn give_up(&mut self) -> Option<()> {
        self.record.header().flags |= flags::EXHAUSTED;
        setup::set_mode(Mode::Forward);
        None
    }
}

impl Deref for Guard {
    type Target = Tracker;

    #[inline]
    fn deref(&self) -> &Tracker {
        // SAFETY: we hold the lock.
        unsafe { &*self.0.tracker.get() }
    }
}

impl DerefMut for Guard {
    #[inline]
    fn deref_mut(&mut self) -> &mut Tracker {
        // SAFETY: we hold the lock.
        unsafe { &mut *self.0.tracker.get() }
    }
}

impl Drop for Guard {
    #[inline]
    fn drop(&mut self) {
        self.0.owner.store(0, Ordering::Release);
    }
}
