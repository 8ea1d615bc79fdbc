//! This process's record file: totals by stack, and the heap over time.

use super::setup::{self, now};
use super::sys::{self, File, PAGE, PATH_MAX, number};
use crate::layout::{
    FIRST_TICK_SHIFT, Header, LeakGroup, NODES_AT, Node, PATHS_AT, RECORD_PREFIX, TICKS, Tick,
};

/// The file is sparse: it takes only the space that is written.
const FILE_BYTES: usize = 1 << 30;
const LARGEST_STEP: usize = 1 << 20;

/// All zero until [`Record::create`] has made one.
pub struct Record {
    address: usize,
    mapped_bytes: usize,
    file_bytes: usize,
    /// The heap's size at the last tick, and how far it may move before it gets another.
    ticked_heap: u64,
    tick_distance: u64,
}

impl Record {
    pub fn create(flags: u64) -> Option<Self> {
        let (pid, started) = (sys::pid() as u64, now());
        let hex = |value: u64| -> [u8; 16] {
            core::array::from_fn(|digit| {
                b"0123456789abcdef"[(value >> (60 - 4 * digit) & 15) as usize]
            })
        };
        let mut buffer = [0; PATH_MAX];
        let parts = [setup::get().folder, RECORD_PREFIX.as_bytes(), &hex(started), &hex(pid)];
        let file = File::open(sys::join(&mut buffer, &parts)?, File::CREATE_NEW)?;
        let file_bytes = FILE_BYTES.min(file_size_limit());
        sys::ask(number::FTRUNCATE, [file.0, file_bytes]);
        // Later the mapping grows without a descriptor, which the program might close or reuse.
        let address = file.map_shared(NODES_AT)?;
        sys::advise(address, NODES_AT, sys::MADV_DONTFORK).ok()?;
        let mut record = Record {
            address,
            mapped_bytes: NODES_AT,
            file_bytes,
            ticked_heap: 0,
            tick_distance: 0,
        };
        record.populate(0, PAGE)?;
        let header = record.header();
        (header.pid, header.started, header.flags) = (pid, started, flags);
        header.tick_shift = FIRST_TICK_SHIFT;
        record.add_path(&[sys::read_link(c"/proc/thread-self/exe", &mut buffer)])?;
        Some(record)
    }

    #[inline]
    pub fn header(&mut self) -> &mut Header {
        // SAFETY: the mapping starts with the header, and only this process writes it.
        unsafe { &mut *(self.address as *mut Header) }
    }

    #[inline]
    pub fn nodes(&mut self) -> &mut [Node] {
        let count = self.header().node_count as usize;
        // SAFETY: `add_node` has mapped and written this many.
        unsafe { core::slice::from_raw_parts_mut((self.address + NODES_AT) as *mut Node, count) }
    }

    pub fn add_node(&mut self, node: Node) -> Option<u32> {
        let index = self.header().node_count;
        self.write_at(NODES_AT + index as usize * size_of::<Node>(), node)?;
        self.header().node_count += 1;
        Some(index as u32)
    }

    /// No node may be added after this.
    pub fn add_leak_group(&mut self, group: LeakGroup) -> Option<()> {
        let start = NODES_AT + size_of_val(self.nodes());
        let index = self.header().leak_group_count as usize;
        self.write_at(start + index * size_of::<LeakGroup>(), group)?;
        self.header().leak_group_count += 1;
        Some(())
    }

    /// Where the path that the parts make up starts among the paths.
    pub fn add_path(&mut self, parts: &[&[u8]]) -> Option<u32> {
        let used = self.header().paths_len as usize;
        let len = parts.iter().map(|part| part.len()).sum::<usize>() + 1;
        // SAFETY: the paths have this part of the mapping to themselves.
        let paths = unsafe {
            core::slice::from_raw_parts_mut(
                (self.address + PATHS_AT) as *mut u8,
                NODES_AT - PATHS_AT,
            )
        };
        let mut start = 0;
        for known in paths[..used].split_inclusive(|&byte| byte == 0) {
            if known.len() == len
                && parts.iter().try_fold(known, |rest, part| rest.strip_prefix(*part)).is_some()
            {
                return Some(start as u32);
            }
            start += known.len();
        }
        self.populate(0, (PATHS_AT + used + len).min(NODES_AT))?;
        sys::join(&mut paths[used..], parts)?;
        self.header().paths_len += len as u64;
        Some(used as u32)
    }

    pub fn footprint(&self) -> usize {
        self.mapped_bytes - NODES_AT + PATHS_AT
    }

    #[inline]
    pub fn count_allocation(&mut self, node: u32, size: u64) {
        let node = self.node_to_change(node);
        node.allocations += 1;
        node.allocated_bytes += size;
        node.live_bytes += size;
        let header = self.header();
        header.live_heap += size;
        header.peak_heap = header.peak_heap.max(header.live_heap);
        self.tick_if_moved();
    }

    #[inline]
    pub fn count_free(&mut self, node: u32, size: u64, short_lived: bool) {
        let node = self.node_to_change(node);
        node.live_bytes -= size;
        node.short_lived += u64::from(short_lived);
        self.header().live_heap -= size;
        self.tick_if_moved();
    }

    /// Saves what the node held at the peak before it first changes, so a new peak costs nothing.
    #[inline]
    fn node_to_change(&mut self, index: u32) -> &mut Node {
        let peak = self.header().peak_heap;
        let node = &mut self.nodes()[index as usize];
        (node.saved_bytes, node.saved_for_peak) = (node.bytes_at_peak(peak), peak);
        node
    }

    /// Reading the clock would double the cost of a call, so small changes get no tick.
    #[inline]
    fn tick_if_moved(&mut self) {
        if self.header().live_heap.abs_diff(self.ticked_heap) > self.tick_distance {
            self.tick();
        }
    }

    #[inline(never)]
    pub fn tick(&mut self) {
        let header = self.header();
        let elapsed = now().saturating_sub(header.started);
        while elapsed >> header.tick_shift >= TICKS as u64 {
            for index in 0..TICKS {
                let pair = header.ticks.get(2 * index..2 * index + 2);
                header.ticks[index] =
                    pair.map_or_else(Tick::default, |pair| merged(pair[0], pair[1]));
            }
            header.tick_shift += 1;
        }
        let (heap, footprint) = (header.live_heap, header.footprint.max(1));
        let tick = &mut header.ticks[(elapsed >> header.tick_shift) as usize];
        *tick = merged(*tick, Tick { most_heap: heap, last_heap: heap, footprint });
        self.tick_distance = (header.peak_heap / 128).max(1024);
        self.ticked_heap = heap;
    }

    /// Our footprint only grows, so the best of these readings is the program's own peak.
    pub fn note_peak_rss(&mut self) {
        let header = self.header();
        File::open(c"/proc/thread-self/status", File::READ).and_then(|status| {
            status.for_lines(|line| {
                let value = line.strip_prefix(b"VmHWM:").and_then(|rest| rest.strip_suffix(b"kB"));
                if let Some(kib) = value.and_then(|kib| sys::parse_number(kib.trim_ascii(), 10)) {
                    let own = (kib as u64 * 1024).saturating_sub(header.footprint);
                    header.peak_rss = header.peak_rss.max(own);
                }
            })
        });
    }

    fn write_at<T>(&mut self, offset: usize, value: T) -> Option<()> {
        if offset + size_of::<T>() > self.mapped_bytes {
            let old = self.mapped_bytes;
            let step = ((old - NODES_AT) / 4).clamp(4 * PAGE, LARGEST_STEP).next_multiple_of(PAGE);
            // SAFETY: the mapping is ours, and `&mut self` rules out references into it.
            self.address = unsafe { sys::remap(self.address, old, old + step) }?;
            self.mapped_bytes += step;
            self.populate(old, step)?;
        }
        // SAFETY: the place is mapped, and every record's size is a multiple of its alignment.
        unsafe { ((self.address + offset) as *mut T).write(value) };
        Some(())
    }

    /// Reserves disk space now, since a store that finds the disk full raises SIGBUS.
    fn populate(&self, offset: usize, bytes: usize) -> Option<()> {
        let populated = sys::advise(self.address + offset, bytes, sys::MADV_POPULATE_WRITE);
        // Linux before 5.14 does not know this advice.
        (offset + bytes <= self.file_bytes && matches!(populated, Ok(()) | Err(sys::EINVAL)))
            .then_some(())
    }
}

fn merged(earlier: Tick, later: Tick) -> Tick {
    let last = if later.footprint == 0 { earlier } else { later };
    Tick { most_heap: earlier.most_heap.max(later.most_heap), ..last }
}

fn file_size_limit() -> usize {
    const RLIMIT_FSIZE: usize = 1;
    let mut limits = [usize::MAX; 2];
    // SAFETY: `limits` is an `rlimit`.
    let _ = unsafe { sys::call(number::GETRLIMIT, [RLIMIT_FSIZE, limits.as_mut_ptr() as usize]) };
    limits[0]
}
