//! Turns the ledger's windows into profiles.
//!
//! The ledger is read, not mapped, since touching a hole through a mapping would fill it.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::mem::offset_of;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileExt;
use std::path::Path;

use rustc_hash::FxHashMap;

use super::blocks::Blocks;
use super::description::Description;
use super::ledger::{
    COUNTERS, Crowding, Entry, Header, LOG, LogHead, NODE_WORDS, REPEATED_WORD, THREADS_WORD,
    TOTALS,
};
use super::stacks::{self, BlockCount};
use crate::programs::Programs;

pub struct Reader<'a> {
    ledger: &'a File,
    /// By executable, as the frames are.
    blocks: FxHashMap<Vec<u8>, Blocks>,
}

/// What was left out of a window's profile.
#[derive(Default)]
pub struct Window {
    pub crowding: Option<Crowding>,
    pub lines_dropped: bool,
}

/// The program shares its address space with the ledger, so a stray write can reach it.
fn damaged() -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, "the program has overwritten the counter's memory")
}

impl<'a> Reader<'a> {
    pub fn new(ledger: &'a File) -> Self {
        Reader { ledger, blocks: FxHashMap::default() }
    }

    /// The number of windows, and why a process gave up if one did.
    pub fn header(&self) -> io::Result<(u64, Option<String>)> {
        let reason = self.bytes(
            offset_of!(Header, reason) as u64,
            (size_of::<Header>() - offset_of!(Header, reason)) as u64,
        )?;
        let reason =
            String::from_utf8_lossy(reason.split(|&byte| byte == 0).next().unwrap_or_default());
        let refused = self.word(offset_of!(Header, refusals) as u64)? > 0;
        Ok((self.word(offset_of!(Header, windows) as u64)?, refused.then(|| reason.into_owned())))
    }

    pub fn add_window(&mut self, window: u64, programs: &mut Programs) -> io::Result<Window> {
        let logs = self.logs(window)?;
        let mut description = Description::default();
        logs.iter().rev().try_for_each(|log| description.extend(log).ok_or_else(damaged))?;
        if description.executable.is_empty() {
            // Killed before it had written anything.
            return Ok(Window::default());
        }
        let totals = self.bytes(
            TOTALS.position(window),
            (description.nodes.len() as u64 + 1) * 8 * NODE_WORDS as u64,
        )?;
        let totals: Vec<u64> =
            totals.as_chunks().0.iter().copied().map(u64::from_le_bytes).collect();
        let (tally, frames) = programs.of(Path::new(OsStr::from_bytes(description.executable)));
        tally.processes += u64::from(description.starts_process);
        *tally.threads.get_or_insert(0) += totals[THREADS_WORD];
        *tally.repeated_stores.get_or_insert(0) += totals[REPEATED_WORD];

        let counted = self.block_counts(window, &description)?;
        let nodes = totals.as_chunks::<NODE_WORDS>().0[1..].iter();
        let totals: Vec<[u64; 2]> = nodes
            .map(|[calls, lanes @ ..]| {
                [lanes.iter().fold(0, |sum: u64, &lane| sum.wrapping_add(lane)), *calls]
            })
            .collect();
        let blocks = self.blocks.entry(description.executable.to_owned()).or_default();
        let lines_dropped = stacks::add(&description, &totals, counted, frames, blocks);
        Ok(Window { crowding: description.crowding, lines_dropped })
    }

    fn block_counts(&self, window: u64, description: &Description) -> io::Result<Vec<BlockCount>> {
        let mut counters = BufReader::with_capacity(1 << 16, self.ledger);
        counters.seek(SeekFrom::Start(COUNTERS.position(window)))?;
        let (mut row, mut counted) = (Vec::new(), Vec::new());
        for &(node, count) in &description.rows {
            let region = &description.regions[description.nodes[node as usize].region as usize];
            row.resize(8 * count as usize, 0);
            counters.read_exact(&mut row)?;
            let row =
                row.as_chunks().0.iter().take(region.blocks.len()).copied().map(u64::from_le_bytes);
            let used = row.zip(0..).filter(|&(instructions, _)| instructions > 0);
            counted.extend(used.map(|(instructions, block)| BlockCount {
                node,
                block,
                instructions,
            }));
        }
        Ok(counted)
    }

    /// The window's log, then the part of its parent's that it was forked from, and so on.
    fn logs(&self, window: u64) -> io::Result<Vec<Vec<u8>>> {
        let mut logs = Vec::new();
        let mut next = Some((window, self.word(LOG.position(window))?));
        while let Some((window, bytes)) = next {
            let log = self
                .bytes(LOG.position(window) + size_of::<LogHead>() as u64, bytes.min(LOG.bytes))?;
            next = match postcard::take_from_bytes(&log) {
                Ok((Entry::Fork { window: parent, bytes }, _)) if parent < window => {
                    Some((parent, bytes))
                }
                _ => None,
            };
            logs.push(log);
        }
        Ok(logs)
    }

    fn bytes(&self, position: u64, length: u64) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; length as usize];
        self.ledger.read_exact_at(&mut bytes, position).map(|()| bytes)
    }

    fn word(&self, position: u64) -> io::Result<u64> {
        let mut bytes = [0; 8];
        self.ledger.read_exact_at(&mut bytes, position).map(|()| u64::from_le_bytes(bytes))
    }
}
