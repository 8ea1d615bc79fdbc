//! The files through which the preload library and `nurl-wb` talk.
//!
//! Each process maps one record file and keeps its totals there, so a kill loses nothing. The file
//! holds a [`Header`], NUL-terminated paths from [`PATHS_AT`] (the executable's first), [`Node`]s
//! from [`NODES_AT`], and then [`LeakGroup`]s.

pub const PATHS_AT: usize = size_of::<Header>();
pub const NODES_AT: usize = 1 << 20;
pub const RECORD_PREFIX: &str = "process-";
/// Lists the programs that were started, each as four NUL-terminated fields: the current folder,
/// `PATH` where the program is looked up there, the program, and `1` if it was to preload us.
pub const LAUNCHES_FILE: &str = "launches";
/// LeakSanitizer writes to this name, a dot and the process's id.
pub const LSAN_LOG: &str = "lsan";
/// The function that leaks a block on purpose.
pub const CANARY_FUNCTION: &str = "nurl_wb_canary";
pub const TICKS: usize = 512;
/// A tick starts out `1 << FIRST_TICK_SHIFT` ns long, and doubles whenever the timeline is full.
pub const FIRST_TICK_SHIFT: u64 = 14;

/// What the library does. It tells by its own file name, and records into its own folder.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Job {
    /// Only each process's peak RSS.
    Rss,
    Heap,
    Leaks,
}

impl Job {
    pub const fn file_name(self) -> &'static str {
        match self {
            Job::Rss => "nurl-wb-rss.so",
            Job::Heap => "nurl-wb-heap.so",
            Job::Leaks => "nurl-wb-leaks.so",
        }
    }
}

/// The bits of [`Header::flags`].
pub mod flags {
    /// The process began as a fork, not as an `exec`.
    pub const FORKED: u64 = 1;
    /// It reached its exit.
    pub const ENDED: u64 = 1 << 1;
    /// A sanitizer's runtime owns the heap.
    pub const SANITIZED: u64 = 1 << 2;
    /// It called `exec`.
    pub const CALLED_EXEC: u64 = 1 << 3;
    /// The executable defines `malloc` itself, so no call reaches us.
    pub const OWN_MALLOC: u64 = 1 << 4;
    /// A library other than glibc provides `malloc`.
    pub const FOREIGN_MALLOC: u64 = 1 << 5;
    /// We ran out of memory or disk space, and stopped recording.
    pub const EXHAUSTED: u64 = 1 << 6;
    /// The leak scan ran, and found the block that we leaked on purpose.
    pub const CANARY_FOUND: u64 = 1 << 7;
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Header {
    pub pid: u64,
    pub flags: u64,
    /// On the monotonic clock, in ns.
    pub started: u64,
    pub live_heap: u64,
    pub peak_heap: u64,
    /// Without `footprint`.
    pub peak_rss: u64,
    /// The resident memory that the recording itself takes.
    pub footprint: u64,
    pub node_count: u64,
    pub leak_group_count: u64,
    pub paths_len: u64,
    pub tick_shift: u64,
    pub ticks: [Tick; TICKS],
}

/// One stretch of a process's time. All zero where nothing changed much.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Tick {
    pub most_heap: u64,
    pub last_heap: u64,
    pub footprint: u64,
}

/// One call stack: a call site below the stack `parent`, which is an earlier node.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Node {
    pub parent: u32,
    /// Where the module's path starts among the paths, or [`NO_MODULE`].
    pub module: u32,
    /// An address inside the call instruction, as the module's file has it.
    pub address: u32,
    /// Where its function starts, likewise; 0 where that is not known.
    pub function: u32,
    pub allocations: u64,
    pub allocated_bytes: u64,
    /// Blocks that were freed before their thread allocated another.
    pub short_lived: u64,
    pub live_bytes: u64,
    /// `live_bytes` as it was when the heap last peaked, if that peak was `saved_for_peak`.
    pub saved_bytes: u64,
    pub saved_for_peak: u64,
}

/// The node outside every complete stack.
pub const ROOT: u32 = 0;
/// The node outside every stack that was too deep to keep whole.
pub const TRUNCATED: u32 = 1;
pub const NO_MODULE: u32 = u32::MAX;

impl Node {
    /// A node that has not changed since the peak still holds what it held then.
    pub fn bytes_at_peak(&self, peak_heap: u64) -> u64 {
        if self.saved_for_peak == peak_heap { self.saved_bytes } else { self.live_bytes }
    }
}

/// The leaked blocks of one stack.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct LeakGroup {
    pub node: u32,
    /// The stack of the directly leaked block that points to them; [`ROOT`] for direct leaks.
    pub holder: u32,
    pub bytes: u64,
    pub blocks: u64,
}
