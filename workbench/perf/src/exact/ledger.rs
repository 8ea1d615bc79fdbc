//! The ledger: one sparse file in memory, into which every counted process writes as it runs.
//!
//! It is mapped shared, so a process that is killed loses nothing. After the header, each thread
//! claims a window of three parts: the totals of each call-tree node, a log that describes the tree,
//! and the block counters of code that has line information.

use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::sync::atomic::{AtomicU8, AtomicU64};

use serde::{Deserialize, Serialize};

pub const WINDOW_BYTES: u64 = 8 << 30;
pub const MAX_WINDOWS: u64 = 1 << 24;
pub const LEDGER_BYTES: u64 = (MAX_WINDOWS + 1) * WINDOW_BYTES;

/// A node's totals: its calls, then its instructions in several lanes. Neighbouring blocks take
/// different lanes, so that one addition need not wait for the one before.
pub const LANES: usize = 3;
pub const NODE_WORDS: usize = 1 + LANES;
pub const TOTALS: Part = Part { offset: 0, bytes: 384 << 20 };
/// A [`LogHead`], then the entries.
pub const LOG: Part = Part { offset: 1 << 30, bytes: 1 << 30 };
pub const COUNTERS: Part = Part { offset: 2 << 30, bytes: 6 << 30 };

/// Node 0 stands for the outside, and its totals hold other things.
pub const REPEATED_WORD: usize = 0;
pub const THREADS_WORD: usize = 1;

/// The exit status where the reason in the header is one that the kernel would have had too.
pub const CANNOT_START: i32 = 127;

pub struct Part {
    pub offset: u64,
    pub bytes: u64,
}

impl Part {
    pub fn position(&self, window: u64) -> u64 {
        (window + 1) * WINDOW_BYTES + self.offset
    }
}

/// Tells a file from one that has since taken its place.
pub type Stamp = Option<(u64, i64, i64)>;

pub fn stamp(path: &Path) -> Stamp {
    let file = path.is_absolute().then(|| path.metadata().ok())??;
    Some((file.len(), file.mtime(), file.mtime_nsec()))
}

#[repr(C)]
pub struct Header {
    pub windows: AtomicU64,
    /// Not zero once a process has given up.
    pub refusals: AtomicU64,
    /// The first one's reason, ended by a zero byte.
    pub reason: [AtomicU8; 4080],
}

#[repr(C)]
pub struct LogHead {
    /// The length of the complete entries.
    pub bytes: AtomicU64,
}

/// Modules, regions, nodes and a region's blocks are each numbered in the order of their entries.
#[derive(Debug, Serialize, Deserialize)]
pub enum Entry<'a> {
    /// The window belongs to a thread of this executable; the first one also stands for the process.
    Start {
        executable: &'a [u8],
        first_thread: bool,
    },
    /// The process was forked, and its tree begins as the one in that log, with no counts.
    Fork {
        window: u64,
        bytes: u64,
    },
    /// A file with its [`stamp`], or a name in brackets.
    Module {
        path: &'a [u8],
        stamp: Stamp,
    },
    /// A function, or whatever lies between two. `address` is its start if it has blocks, else any in it.
    Region {
        module: u32,
        address: u64,
    },
    /// A counter for instructions of these lengths; one of length 0 stands at the place of the one before.
    Block {
        region: u32,
        offset: u32,
        lengths: &'a [u8],
    },
    /// A counter for the times that a block was interrupted after its first instructions.
    Prefix {
        region: u32,
        block: u32,
        instructions: u8,
    },
    /// `site` is the offset of the return address in the parent's region, or 0.
    Node {
        parent: u32,
        site: u32,
        region: u32,
    },
    /// The next `count` counters belong to the first blocks of this node's region.
    Counters {
        node: u32,
        count: u32,
    },
    Crowded(Crowding),
}

/// What a tree has given up in order to stay within bounds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Crowding {
    /// A new stack no longer tells the places in a function that it was called from.
    NoSites,
    /// A new stack is counted under its innermost function alone.
    NoCallers,
}

impl Crowding {
    /// The size of the tree from which it applies.
    pub const fn nodes(self) -> usize {
        match self {
            Crowding::NoSites => 1_000_000,
            Crowding::NoCallers => 8_000_000,
        }
    }
}
