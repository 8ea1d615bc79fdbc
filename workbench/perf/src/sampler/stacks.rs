//! Follows processes and their mappings, and unwinds each sample into a profile.

use std::path::PathBuf;

use nurl_wb_model::Unit;
use nurl_wb_symbols::{AddressSpace, Registers, UnwindCache};
use rustc_hash::FxHashMap;

use super::records::{Event, Record, STACK_BYTES};
use crate::Program;
use crate::programs::Programs;

/// Stands for the callers that lay beyond the copied part of a stack.
const DEEPER: &str = "[deeper stack]";
const GENERATED: &str = "[generated code]";

#[derive(Clone)]
struct Process {
    /// The first file that it mapped after `exec`.
    executable: Option<PathBuf>,
    space: AddressSpace,
    threads: u32,
}

pub struct Stacks {
    programs: Programs,
    processes: FxHashMap<u32, Process>,
    cache: UnwindCache,
    lost: u64,
}

impl Stacks {
    pub fn new() -> Self {
        Stacks {
            programs: Programs::new(Unit::Samples),
            processes: FxHashMap::default(),
            cache: UnwindCache::default(),
            lost: 0,
        }
    }

    /// Records come in the order of their times.
    pub fn add(&mut self, Record { pid, event, .. }: Record) {
        match event {
            Event::Sample { registers, stack } => self.add_sample(pid, registers, &stack),
            Event::Exec => {
                let space = AddressSpace::new(self.programs.binaries.clone());
                self.processes.insert(pid, Process { executable: None, space, threads: 1 });
            }
            Event::Mapped(mapping) => {
                let Some(process) = self.processes.get_mut(&pid) else { return };
                process.space.map(&mapping);
                if process.executable.is_none() && mapping.path.is_absolute() {
                    process.executable = Some(mapping.path);
                    self.count_thread(pid, true);
                }
            }
            Event::Started { parent } => {
                let Some(process) = self.processes.get_mut(&parent) else { return };
                if parent == pid {
                    process.threads += 1;
                } else {
                    let child = Process { threads: 1, ..process.clone() };
                    self.processes.insert(pid, child);
                }
                self.count_thread(pid, parent != pid);
            }
            Event::ThreadEnded => {
                let Some(process) = self.processes.get_mut(&pid) else { return };
                process.threads -= 1;
                if process.threads == 0 {
                    self.processes.remove(&pid);
                }
            }
            Event::Lost(count) => self.lost += count,
        }
    }

    /// With the number of records that the kernel dropped.
    pub fn finish(self) -> (Vec<Program>, u64) {
        (self.programs.finish(), self.lost)
    }

    fn count_thread(&mut self, pid: u32, new_process: bool) {
        if let Some(executable) = &self.processes[&pid].executable {
            let (tally, _) = self.programs.of(executable);
            tally.processes += u64::from(new_process);
            *tally.threads.get_or_insert(0) += 1;
        }
    }

    fn add_sample(&mut self, pid: u32, registers: Registers, stack: &[u8]) {
        let Some(Process { executable: Some(executable), space, .. }) = self.processes.get(&pid)
        else {
            self.lost += 1;
            return;
        };
        let mut ran_out = false;
        let read_word = |address: u64| {
            let offset = address.checked_sub(registers.sp)? as usize;
            let word = stack.get(offset..).and_then(<[u8]>::first_chunk);
            ran_out |= word.is_none() && stack.len() == STACK_BYTES as usize;
            word.copied().map(u64::from_ne_bytes)
        };
        let addresses: Vec<u64> = space.unwind(registers, &mut self.cache, read_word).collect();

        let (_, frames) = self.programs.of(executable);
        let mut node = None;
        if ran_out {
            let deeper = frames.named(DEEPER);
            node = Some(frames.tree.child(None, deeper));
        }
        for &address in addresses.iter().rev() {
            node = Some(match space.locate(address) {
                Some((binary, address)) => {
                    let module = frames.module(binary.path());
                    let chain = frames.chain(module, address);
                    frames.descend(node, chain)
                }
                None => {
                    let generated = frames.named(GENERATED);
                    frames.tree.child(node, generated)
                }
            });
        }
        if let Some(node) = node {
            frames.tree.add(node, 1, 0);
        }
    }
}
