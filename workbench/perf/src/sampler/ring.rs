//! The buffer through which the kernel hands over one CPU's records.

use std::io;
use std::os::fd::AsRawFd;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use memmap2::{MmapOptions, MmapRaw};
use perf_event::Counter;

/// Offsets in `struct perf_event_mmap_page`.
const DATA_HEAD: usize = 1024;
const DATA_TAIL: usize = 1032;

pub struct Ring {
    /// One page for the positions, then the data.
    map: MmapRaw,
    data_bytes: usize,
    wrapped: Vec<u8>,
    _counter: Counter,
}

impl Ring {
    /// `data_bytes` is a power of two.
    pub fn map(counter: Counter, data_bytes: usize) -> io::Result<Self> {
        // SAFETY: `sysconf` has no preconditions.
        let page = unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as usize;
        let map = MmapOptions::new().len(page + data_bytes).map_raw(counter.as_raw_fd())?;
        Ok(Ring { map, data_bytes, wrapped: Vec::new(), _counter: counter })
    }

    /// Calls `take` with each new record, header included.
    pub fn drain(&mut self, mut take: impl FnMut(&[u8])) {
        // SAFETY: both are aligned words of the mapping, which the kernel too uses atomically.
        let [head, tail] = [DATA_HEAD, DATA_TAIL]
            .map(|offset| unsafe { AtomicU64::from_ptr(self.map.as_mut_ptr().add(offset).cast()) });
        let data = |start: usize, length: usize| {
            // SAFETY: callers stay within the data and between tail and head, where the kernel does not write.
            unsafe {
                std::slice::from_raw_parts(
                    self.map.as_ptr().add(self.map.len() - self.data_bytes + start),
                    length,
                )
            }
        };
        let (end, mut position) = (head.load(Acquire), tail.load(Relaxed));
        while position < end {
            // Records are aligned to 8 bytes, so a header never wraps.
            let start = position as usize % self.data_bytes;
            let header = data(start, 8);
            let length = usize::from(u16::from_ne_bytes([header[6], header[7]]));
            let before_wrap = length.min(self.data_bytes - start);
            if before_wrap == length {
                take(data(start, length));
            } else {
                self.wrapped.clear();
                self.wrapped.extend_from_slice(data(start, before_wrap));
                self.wrapped.extend_from_slice(data(0, length - before_wrap));
                take(&self.wrapped);
            }
            position += length as u64;
        }
        tail.store(position, Release);
    }
}
