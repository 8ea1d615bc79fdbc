//! The lines that each block's instructions belong to, looked up once for all threads and processes.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::frames::{Chain, Frames, ModuleId};

/// Neighbouring instructions of one line.
#[derive(Clone, Copy)]
pub struct Run {
    pub instructions: u32,
    pub chain: Chain,
}

/// Its chains are those of one [`Frames`].
#[derive(Default)]
pub struct Blocks {
    pub runs: Vec<Run>,
    known: FxHashMap<(ModuleId, u64, usize), Range<u32>>,
}

impl Blocks {
    /// A block's part of `runs`. It starts at `address`, with instructions of these lengths.
    pub fn resolve(
        &mut self,
        frames: &mut Frames,
        module: ModuleId,
        mut address: u64,
        lengths: &[u8],
    ) -> Range<u32> {
        let known = self.known.entry((module, address, lengths.len())).or_insert_with(|| {
            let first = self.runs.len();
            for &length in lengths {
                let chain = frames.look_up(module, address.wrapping_sub(u64::from(length == 0)));
                match self.runs[first..].last_mut() {
                    Some(last) if last.chain == chain => last.instructions += 1,
                    _ => self.runs.push(Run { instructions: 1, chain }),
                }
                address = address.wrapping_add(length.into());
            }
            first as u32..self.runs.len() as u32
        });
        known.clone()
    }
}
