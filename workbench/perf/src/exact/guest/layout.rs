//! Where everything lies in the counted process.
//!
//! The program gets the same addresses on every run, even in a container that forbids turning
//! address randomisation off: all free space above [`TOP`] is fenced off, so the kernel hands out
//! mappings downwards from there.

use std::ops::Range;

use super::procfs::{self, MapLine};
use super::refusal::Refusal;
use super::sys;

pub const PAGE: u64 = 4096;
const MIB: u64 = 1 << 20;
const GIB: u64 = 1 << 30;

/// Above any place where the kernel puts our own executable, and below any for our libraries.
const TOP: u64 = 0x6800_0000_0000;
/// In the kernel's order, because the program's loader sorts by address.
pub const EXECUTABLE: u64 = TOP - 2 * GIB;
/// A larger one goes after the heap, clear of the first code cache.
pub const MAX_NEAR_EXECUTABLE: u64 = 1000 * MIB;
const VDSO: u64 = TOP;
pub const INTERPRETER: u64 = TOP + 4 * MIB;
pub const STACK_TOP: u64 = TOP + 2 * GIB - PAGE;
pub const MAX_STACK: u64 = GIB;
pub const HEAP: Range<u64> = 0x5000_0000_0000..0x5400_0000_0000;
const OWN_EXECUTABLE_AND_HEAP: Range<u64> = 0x5500_0000_0000..0x6600_0000_0000;

/// Above AddressSanitizer's shadow memory.
pub const HEADER: u64 = 0x1100_0000_0000;
pub const OWN_WINDOWS: Range<u64> = HEADER..HEAP.start;
pub const MAX_THREADS: usize = 4000;

pub const CODE_BYTES: u64 = 512 * MIB;
/// The first thread's cache is within reach of the program's `rip`-relative operands.
const FIRST_CODE: u64 = TOP - GIB;

/// A thread's window, as offsets from its `gs` base. From 0 on lie 4 GiB that shadow its stacks.
pub mod window {
    use super::{GIB, MIB};

    pub const BELOW: u64 = 4 * GIB;
    pub const BYTES: u64 = 16 * GIB;
    pub const CODE: i64 = -3 * GIB as i64;
    // Tables that are used together start at different offsets within 256 MiB and within a page. A CPU
    // tells addresses apart by those bits first, and takes a slow path where they are equal.
    pub const SHADOW_SKEW: i32 = 0x3_5840;
    pub const LINKS: i32 = i32::MIN + 0x7_1000;
    pub const LINKS_BYTES: u64 = GIB - MIB;
    pub const TOTALS: i32 = -(GIB as i32);
    pub const NODES: i32 = -512 * MIB as i32 + 0x1_3440;
    pub const JUMP_TABLES: i32 = -128 * MIB as i32;
    pub const CALL_TABLES: i32 = -96 * MIB as i32;
    pub const TABLES_BYTES: u64 = 64 * MIB;
    pub const STACK_TOP: i32 = -8 * MIB as i32;
    pub const SIGNAL_STACK: i32 = -4 * MIB as i32;
    pub const SIGNAL_STACK_BYTES: u64 = MIB;
    pub const STATE: i32 = -8192;
    pub const SHADOW_BYTES: u64 = 4 * GIB + 8;
    pub const LOG: i64 = 5 * GIB as i64;
    pub const COUNTERS: i64 = 6 * GIB as i64;
}

/// The `gs` base and the code cache of the thread with this number.
pub fn thread_addresses(number: usize) -> (u64, u64) {
    let base = HEADER + (number as u64 + 1) * window::BYTES + window::BELOW;
    (base, if number == 0 { FIRST_CODE } else { base.wrapping_add_signed(window::CODE) })
}

/// Whether a mapping is the program's, and not the counter's.
pub fn belongs_to_program(line: &MapLine) -> bool {
    let start = line.range.start;
    let fence = start >= TOP && !line.readable;
    let own = OWN_WINDOWS.contains(&start)
        || OWN_EXECUTABLE_AND_HEAP.contains(&start)
        || start == FIRST_CODE;
    !(own || fence || start >= STACK_TOP)
}

/// Fixes the program's addresses, and says where the vDSO now is.
pub fn fence_off_host() -> Result<Option<u64>, Refusal> {
    let maps = procfs::read_maps()?;
    let lines: Vec<MapLine> = procfs::parse_maps(&maps).collect();
    let own_stack = lines.iter().find(|line| line.path == b"[stack]");
    let end = own_stack.map_or(TOP, |stack| stack.range.start - 64 * MIB);
    let mut free = TOP;
    for used in lines.iter().map(|line| line.range.clone()).filter(|used| used.start >= TOP) {
        fence(free..used.start.min(end))?;
        free = used.end;
    }

    let kernel_pages: Vec<&MapLine> = lines
        .iter()
        .filter(|line| line.path.starts_with(b"[vvar") || line.path == b"[vdso]")
        .collect();
    let Some(vdso) = kernel_pages.iter().find(|line| line.path == b"[vdso]") else {
        return Ok(None);
    };
    let moved = |line: &MapLine| VDSO + (line.range.start - kernel_pages[0].range.start);
    for line in &kernel_pages {
        // A kernel that seals these pages refuses the first of them, and they all stay.
        if !sys::move_mapping(&line.range, moved(line)) {
            return Ok(Some(vdso.range.start));
        }
        fence(line.range.clone())?;
    }
    Ok(Some(moved(vdso)))
}

fn fence(range: Range<u64>) -> Result<(), Refusal> {
    if range.is_empty() {
        Ok(())
    } else {
        sys::map(range, libc::PROT_NONE, None).map_err(Refusal::Memory)
    }
}

pub fn page_down(address: u64) -> u64 {
    address & !(PAGE - 1)
}

pub fn page_up(address: u64) -> u64 {
    page_down(address.saturating_add(PAGE - 1))
}
