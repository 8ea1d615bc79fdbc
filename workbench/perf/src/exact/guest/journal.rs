//! A thread's window of the ledger, as that thread writes it.

use std::os::unix::ffi::OsStrExt;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Release;

use super::layout::window;
use super::refusal::{self, Refusal};
use super::state::State;
use super::{Process, sys};
use crate::exact::ledger::{COUNTERS, Entry, LOG, LogHead, MAX_WINDOWS, TOTALS};

pub struct Journal {
    window: u64,
    head: &'static LogHead,
    entries: &'static mut [u8],
    length: usize,
    pub totals: &'static [AtomicU64],
    pub counters: &'static [AtomicU64],
}

impl Journal {
    pub fn new(state: &State, process: &Process) -> Result<Self, Refusal> {
        let window = map_new_window(state, process)?;
        let head_bytes = size_of::<LogHead>() as u64;
        let mut journal = Journal {
            window,
            head: &sys::shared(state.address(window::LOG), head_bytes)[0],
            entries: sys::exclusive(
                state.address(window::LOG) + head_bytes,
                LOG.bytes - head_bytes,
            ),
            length: 0,
            totals: sys::shared(state.address(window::TOTALS), TOTALS.bytes),
            counters: sys::shared(state.address(window::COUNTERS), COUNTERS.bytes),
        };
        let executable = process.exec.executable.as_os_str().as_bytes();
        journal.write(&Entry::Start { executable, first_thread: process.states.is_empty() });
        Ok(journal)
    }

    /// In a forked child: the same addresses now lead to counters of its own, all zero.
    pub fn fork(&mut self, state: &State, process: &Process) -> Result<(), Refusal> {
        let parent = Entry::Fork { window: self.window, bytes: self.length as u64 };
        (self.window, self.length) = (map_new_window(state, process)?, 0);
        self.write(&parent);
        Ok(())
    }

    pub fn write(&mut self, entry: &Entry) {
        match postcard::to_slice(entry, &mut self.entries[self.length..]) {
            Ok(written) => self.length += written.len(),
            Err(_) => Refusal::Limit("1 GiB of call-tree description in one thread").stop(),
        }
        self.head.bytes.store(self.length as u64, Release);
    }
}

fn map_new_window(state: &State, process: &Process) -> Result<u64, Refusal> {
    let ledger = refusal::open_ledger(&process.ledger)?;
    let window = refusal::claim_window();
    if window >= MAX_WINDOWS {
        return Err(Refusal::Limit("16 million processes"));
    }
    for (offset, part) in
        [(window::TOTALS.into(), TOTALS), (window::LOG, LOG), (window::COUNTERS, COUNTERS)]
    {
        sys::map_shared(state.address(offset), part.bytes, &ledger, part.position(window))
            .map_err(Refusal::Memory)?;
    }
    Ok(window)
}
