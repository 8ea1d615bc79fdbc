//! The loop that runs one thread: it translates what is missing, links it, and goes back in.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};

use rustc_hash::FxHashMap;

use super::block::Block;
use super::cache::{Cache, Callee, Exit, Group, Key, Translation};
use super::code_map::Mapping;
use super::emit::{JUMP, JUMP_IF_RCX_ZERO, Mem, Reg, Width};
use super::exec::Command;
use super::journal::Journal;
use super::layout::{self, CODE_BYTES, window};
use super::refusal::Refusal;
use super::signal::ThreadSignals;
use super::state::State;
use super::syscall::Outcome;
use super::translate::{self, DOOR_BYTES};
use super::tree::{NodeId, RegionId, Transfer, Tree};
use super::{Locked, Process, lock, sys};
use crate::exact::ledger::Entry;

/// How far below the stack pointer a catching function's last call may have pushed its arguments.
const MAX_ARGUMENT_BYTES: u64 = 512;

pub struct Thread {
    pub process: &'static Mutex<Process>,
    pub state: &'static State,
    /// What the program runs next.
    pub next: Key,
    /// How the current node gets to `next`, where that is in another region.
    pub arrival: Transfer,
    pub tree: Tree,
    pub signals: ThreadSignals,
    /// Outlives a `vfork` child, which cannot free it.
    pub exec: Option<Command>,
    cache: Cache,
    block: Box<Block>,
    /// The counters of interrupted blocks, by block and instructions done.
    prefixes: FxHashMap<(u32, u8), u32>,
    unloads_seen: usize,
}

/// An executable address.
struct Place {
    region: RegionId,
    /// Its translation, or else its mapping.
    known: Result<u32, Arc<Mapping>>,
}

impl Thread {
    pub fn new(process: &'static Mutex<Process>, shared: &mut Process) -> Result<Self, Refusal> {
        if shared.states.len() >= layout::MAX_THREADS {
            return Err(Refusal::Limit("4,000 threads at once"));
        }
        let (base, code) = layout::thread_addresses(shared.states.len());
        let whole = base - window::BELOW..base - window::BELOW + window::BYTES;
        sys::map(whole.clone(), sys::READ_WRITE, None).map_err(Refusal::Memory)?;
        sys::map(code..code + CODE_BYTES, sys::READ_WRITE | libc::PROT_EXEC, None)
            .map_err(Refusal::Memory)?;
        for advice in [libc::MADV_DONTDUMP, libc::MADV_NOHUGEPAGE] {
            sys::advise(whole.clone(), advice);
            sys::advise(code..code + CODE_BYTES, advice);
        }
        let state = State::new(base, code);
        let tree = Tree::new(state, Journal::new(state, shared)?);
        shared.states.push(state);
        Ok(Thread {
            process,
            state,
            next: Key::plain(0),
            arrival: Transfer::Jump,
            tree,
            signals: ThreadSignals::default(),
            exec: None,
            cache: Cache::new(sys::exclusive(code, CODE_BYTES)),
            block: Box::new(Block::new()),
            prefixes: FxHashMap::default(),
            unloads_seen: shared.unloaded.len(),
        })
    }

    /// Starts a new stack at `address`.
    pub fn begin(&mut self, address: u64) {
        self.set_node(NodeId::OUTSIDE);
        self.go_to(Key::plain(address), Transfer::Call(0));
        self.signals = ThreadSignals::default();
        self.tree.add_thread();
    }

    pub fn node(&self) -> NodeId {
        NodeId::from_offset(self.state.node.get())
    }

    pub fn set_node(&self, node: NodeId) {
        self.state.node.set(node.offset());
    }

    pub fn go_to(&mut self, next: Key, arrival: Transfer) {
        (self.next, self.arrival) = (next, arrival);
    }

    /// Runs until the thread asks to end, and returns its status with signals blocked.
    pub fn run(&mut self) -> u64 {
        self.try_run().unwrap_or_else(|refusal| refusal.stop())
    }

    fn try_run(&mut self) -> Result<u64, Refusal> {
        let mut process = self.lock();
        loop {
            let offset = self.arrive(&mut process)?;
            if self.state.signal.load(Relaxed) != 0 {
                if offset.is_some() && self.next.entered {
                    self.tree.add_call(self.node());
                }
                self.deliver_signal(&mut process);
                continue;
            }
            let Some(offset) = offset else {
                self.fetch_fault(&mut process);
                continue;
            };
            drop(process);
            let exit = self.state.run(offset, &self.cache.points);
            process = self.lock();
            match self.cache.exits[exit as usize] {
                Exit::NotEntered => {}
                Exit::Return | Exit::Unwind => {
                    let target = self.indirect_target();
                    self.unwind_to(&mut process, target)?;
                }
                Exit::Jump => self.indirect_jump(&mut process)?,
                Exit::Call => self.call(&mut process, 8)?,
                Exit::GatedCall => self.call(&mut process, 0)?,
                Exit::Branch { key, end } => self.branch(&mut process, key, end)?,
                Exit::Changed(key) => self.retranslate(&mut process, key)?,
                Exit::Signal => {
                    let point = self.cache.points[self.state.stopped_at.get()];
                    self.state.unspill(
                        (0..16).map(Reg).filter(|register| point.spilled & register.bit() != 0),
                    );
                    self.settle_count(point.block, point.counted, point.done);
                    self.next = Key::plain(
                        self.cache.charges[point.block as usize].key.address
                            + u64::from(point.bytes),
                    );
                }
                Exit::Breakpoint { next } => {
                    self.next = Key::plain(next);
                    self.breakpoint(&mut process);
                }
                Exit::Syscall { block, next } => {
                    self.next = Key::plain(next);
                    let outcome;
                    (process, outcome) = self.syscall(process)?;
                    match outcome {
                        Outcome::Returned(result) => self.return_from_syscall(result),
                        Outcome::Jumped => {}
                        Outcome::PutOff => {
                            self.settle_count(
                                block,
                                true,
                                self.cache.charges[block as usize].instructions - 1,
                            );
                            self.next = Key::plain(next - 2);
                        }
                        Outcome::ThreadEnded(status) => return Ok(status),
                    }
                }
            }
        }
    }

    /// Takes the process lock, and catches up with code that was unloaded meanwhile.
    pub fn lock(&mut self) -> Locked {
        let process = lock(self.process);
        self.forget_unloaded(&process);
        process
    }

    pub fn forget_unloaded(&mut self, process: &Process) {
        for range in &process.unloaded[self.unloads_seen..] {
            self.cache.discard(range);
            self.cache.gates.clear();
            self.tree.forget_regions(range);
        }
        self.unloads_seen = process.unloaded.len();
    }

    pub fn return_from_syscall(&self, result: i64) {
        let registers = &self.state.registers;
        registers.set(Reg::RAX, result as u64);
        registers.set(Reg::RCX, self.next.address);
        registers.set(Reg::R11, registers.flags.get());
    }

    /// Makes the current node one of `next`'s region, and returns its code; `None` if it is not executable.
    fn arrive(&mut self, process: &mut Process) -> Result<Option<u32>, Refusal> {
        let Some(place) = self.find(process, self.next)? else { return Ok(None) };
        let node = self.tree.step(
            self.node(),
            std::mem::replace(&mut self.arrival, Transfer::Jump),
            place.region,
        );
        self.set_node(node);
        self.code_for(self.next, place).map(Some)
    }

    fn find(&mut self, process: &mut Process, key: Key) -> Result<Option<Place>, Refusal> {
        if let Some(known) = self.cache.blocks.get(&key) {
            return Ok(Some(Place { region: known.region, known: Ok(known.offset) }));
        }
        let mapping = process.code.find(key.address)?;
        Ok(mapping.map(|mapping| Place {
            region: self.tree.region_around(&mapping, key.address),
            known: Err(mapping),
        }))
    }

    /// Like `find`, for a jump from the current node: one to another function's start enters it.
    fn find_jump(&mut self, process: &mut Process, mut key: Key) -> Result<Option<Place>, Refusal> {
        let mut place = self.find(process, key)?;
        let enters = |place: &Place| {
            place.region != self.tree.region_of(self.node())
                && self.tree.region(place.region).range.start == key.address
        };
        if place.as_ref().is_some_and(enters) {
            key.entered = true;
            place = self.find(process, key)?;
        }
        self.go_to(key, Transfer::Jump);
        Ok(place)
    }

    fn code_for(&mut self, key: Key, place: Place) -> Result<u32, Refusal> {
        let mapping = match place.known {
            Ok(offset) => return Ok(offset),
            Err(mapping) => mapping,
        };
        if key.entered {
            translate::emit_door(&mut self.cache.code);
        }
        let offset = self.cache.code.position;
        self.cache.blocks.insert(key, Translation { offset, region: place.region });
        self.translate(&mapping, key, place.region)?;
        Ok(offset)
    }

    fn translate(&mut self, mapping: &Mapping, key: Key, region: RegionId) -> Result<(), Refusal> {
        self.cache.check_room()?;
        self.block.decode(mapping, key.address, mapping.region(key.address).end)?;
        translate::translate(
            &mut self.cache,
            &mut self.tree,
            &mut self.block,
            mapping,
            key,
            region,
        );
        Ok(())
    }

    /// Aims the branch that ends at `end` at `next`.
    fn aim(&mut self, end: u32, place: Place) -> Result<(), Refusal> {
        if place.known.is_err() && !self.next.entered {
            self.cache.aim_at_next(end);
            return self.code_for(self.next, place).map(drop);
        }
        let offset = self.code_for(self.next, place)?;
        self.cache.code.aim(end, offset);
        Ok(())
    }

    fn branch(&mut self, process: &mut Process, key: Key, mut end: u32) -> Result<(), Refusal> {
        let Some(place) = self.find_jump(process, key)? else { return Ok(()) };
        let from = self.tree.region_of(self.node());
        if place.region != from {
            let slot = self.tree.slot(from, Transfer::Jump, place.region);
            self.tree.follow(self.node(), Transfer::Jump, place.region, slot);
            self.cache.aim_at_next(end);
            let code = &mut self.cache.code;
            code.spill(Reg::RCX);
            translate::emit_load_node(code, Reg::RCX);
            let missing = translate::emit_follow(code, slot);
            code.unspill(Reg::RCX);
            end = code.jump(0);
            code.aim_short(missing, end);
            translate::emit_as_indirect(code, key.address, self.cache.shared.jump);
        }
        self.aim(end, place)
    }

    fn indirect_target(&self) -> u64 {
        let target = self.state.registers.get(Reg::RAX);
        self.state.unspill([Reg::RAX, Reg::RCX]);
        target
    }

    fn indirect_jump(&mut self, process: &mut Process) -> Result<(), Refusal> {
        let target = self.indirect_target();
        let Some(place) = self.find_jump(process, Key::plain(target))? else { return Ok(()) };
        let from = self.tree.region_of(self.node());
        let slot =
            (place.region != from).then(|| self.tree.slot(from, Transfer::Jump, place.region));
        if let Some(slot) = slot {
            let node = self.tree.follow(self.node(), Transfer::Jump, place.region, slot);
            self.set_node(node);
        }
        self.open_gate(Group::jumps_of(from), place, slot, None)
    }

    /// Finishes a call whose shadow entry is written; `unpushed` bytes are still to go on the stack.
    fn call(&mut self, process: &mut Process, unpushed: u64) -> Result<(), Refusal> {
        let key = Key { address: self.indirect_target(), entered: true };
        let top = self.state.registers.get(Reg::RSP) - unpushed;
        let landing = self.state.shadow(top)[1].load(Relaxed);
        let site = *self
            .cache
            .calls
            .get(&landing)
            .ok_or(Refusal::Behaviour("calls on a stack that is not aligned"))?;
        self.state.registers.set(Reg::RSP, top);
        sys::write_probed(top, site.return_address);
        let from = self.tree.region_of(self.node());
        self.go_to(key, Transfer::Jump);
        let Some(place) = self.find(process, key)? else { return Ok(()) };
        let transfer =
            self.tree.call_transfer(from, site.return_address, place.region, key.address);
        let slot = match site.callee {
            Callee::Direct { slot, .. } => slot,
            Callee::Indirect(_) => self.tree.slot(from, transfer, place.region),
        };
        let node = self.tree.follow(self.node(), transfer, place.region, slot);
        self.set_node(node);
        match site.callee {
            Callee::Indirect(group) => {
                self.open_gate(group, place, Some(slot), Some(site.return_address))
            }
            // Writing to code that has just run costs a pipeline flush, so an aimed call is left alone.
            Callee::Direct { check, .. }
                if self.cache.code.byte_at(check - 2) == JUMP_IF_RCX_ZERO =>
            {
                Ok(())
            }
            Callee::Direct { check, .. } => {
                let door = self.code_for(key, place)? - DOOR_BYTES;
                self.cache.code.aim(landing, door);
                self.cache.code.patch(check - 2, &[JUMP_IF_RCX_ZERO]);
                Ok(())
            }
        }
    }

    /// Lets the indirect branches of `group` reach `next` without the dispatcher. A gate checks the
    /// target, or passes on to the one that had its table entry before.
    fn open_gate(
        &mut self,
        group: Group,
        place: Place,
        slot: Option<u32>,
        return_address: Option<u64>,
    ) -> Result<(), Refusal> {
        let target = self.next.address;
        if !self.cache.gates.insert((group, target)) {
            return Ok(());
        }
        self.cache.check_room()?;
        let dispatcher = if return_address.is_some() {
            self.cache.shared.gated_call
        } else {
            self.cache.shared.jump
        };
        let code = &mut self.cache.code;
        let displaced =
            self.state.table_entry(group.entry(target)).swap(code.address(code.position), Relaxed);
        let otherwise =
            if displaced == 0 { dispatcher } else { (displaced - code.address(0)) as u32 };
        let no_link = code.expect_rax(target, otherwise, |code| code.jump(dispatcher) - 5);
        if let Some(slot) = slot {
            translate::emit_load_node(code, Reg::RCX);
            let missing = translate::emit_follow(code, slot);
            code.aim_short(missing, no_link);
        }
        if let Some(return_address) = return_address {
            code.set(Reg::RAX, return_address);
            code.store(Width::W64, Mem::at(Reg::RSP, 0), Reg::RAX);
        }
        code.unspill(Reg::RAX);
        code.unspill(Reg::RCX);
        let end = code.branch(&[JUMP], 0);
        self.aim(end, place)
    }

    /// The program has changed code that has run: its entry leads to a fresh translation from now on.
    fn retranslate(&mut self, process: &mut Process, key: Key) -> Result<(), Refusal> {
        self.state.unspill([Reg::RAX, Reg::RCX]);
        self.next = key;
        let Some(old) = self.cache.blocks.remove(&key) else { return Ok(()) };
        match self.find(process, key)? {
            Some(Place { region, known: Err(mapping) }) if region == old.region => {
                let fresh = self.cache.code.position;
                self.cache.code.elsewhere(old.offset, |code| _ = code.jump(fresh));
                self.cache.blocks.insert(key, old);
                self.translate(&mapping, key, region)
            }
            _ => {
                self.cache.redirect(key, old);
                Ok(())
            }
        }
    }

    /// Goes to `target` on whatever stack is current. The middle of a function is resumed in the node
    /// that made the last call from there; anything else is a tail call.
    pub fn unwind_to(&mut self, process: &mut Process, target: u64) -> Result<(), Refusal> {
        let Some(place) = self.find_jump(process, Key::plain(target))? else { return Ok(()) };
        if self.tree.region(place.region).range.start != target {
            let top = self.state.registers.get(Reg::RSP);
            let slots = (8..=MAX_ARGUMENT_BYTES).step_by(8).map(|below| top.wrapping_sub(below));
            let mut callers =
                slots.map(|slot| NodeId::from_offset(self.state.shadow(slot)[0].load(Relaxed)));
            if let Some(caller) =
                callers.find(|&caller| self.tree.region_of(caller) == place.region)
            {
                self.set_node(caller);
            }
        }
        Ok(())
    }

    /// Corrects the count of a block that stopped after `done` of its instructions.
    fn settle_count(&mut self, block: u32, counted: bool, done: u8) {
        let (charge, node) = (self.cache.charges[block as usize], self.node());
        if counted {
            self.tree.add_instructions(node, charge.counter, -i64::from(charge.instructions));
        } else if charge.key.entered {
            self.tree.add_call(node);
        }
        if done > 0 {
            let region = self.tree.region_of(node);
            let prefix = charge.counter.map(|whole| {
                let entry = Entry::Prefix { region: region.0, block: whole, instructions: done };
                *self
                    .prefixes
                    .entry((block, done))
                    .or_insert_with(|| self.tree.add_counter(region, &entry))
            });
            self.tree.add_instructions(node, prefix, done.into());
        }
    }
}
