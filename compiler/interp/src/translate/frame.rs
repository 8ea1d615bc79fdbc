//! Where each local of a function lives.

use std::ops::Range;

use cranelift_entity::SecondaryMap;
use nurl_mir::*;
use nurl_sema::Types;

use crate::LoadError;
use crate::code::{Slot, WORD};
use crate::foreign::parameter_slots;
use crate::memory::stacks::MAX_FRAME;

/// The bytes on both sides of a variable whose address is taken, which no pointer may reach.
const GUARD: u64 = 32;

#[derive(Clone, Copy, Default)]
pub struct Usage {
    pub reads: u32,
    pub writes: u32,
    pub is_addressed: bool,
}

impl Usage {
    /// As a whole, before any block that reads it.
    pub fn is_assigned_once(self) -> bool {
        self.writes == 1 && !self.is_addressed
    }

    /// It only carries one value from one statement to another.
    pub fn is_passing(self) -> bool {
        self.reads == 1 && self.is_assigned_once()
    }
}

/// A scalar that needs no operation to fetch it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Word {
    In(Slot),
    Constant(u64),
}

/// Where a copy of a local may be made, and then share its slot for good.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Lasting {
    #[default]
    No,
    /// In the block that assigns it: whenever it changes, so does the copy.
    Within(BlockId),
    Always,
}

pub struct Frame {
    pub usage: SecondaryMap<Local, Usage>,
    pub slots: SecondaryMap<Local, Slot>,
    /// The scalars that were not copied, since their source still has the value when they are read.
    pub sources: SecondaryMap<Local, Option<Word>>,
    pub lasting: SecondaryMap<Local, Lasting>,
    /// Where the caller puts the arguments.
    pub parameters: Vec<Slot>,
    /// The part that has the variables whose addresses are taken.
    pub guarded: Range<Slot>,
    /// Where a callee's frame starts. Between calls, that room holds the values of half-done statements.
    pub end: Slot,
}

/// The local whose own bytes the place is in.
pub fn holder(place: &Place) -> Option<Local> {
    place.local().filter(|_| !place.is_indirect())
}

fn usage(function: &Function) -> SecondaryMap<Local, Usage> {
    let mut usage = SecondaryMap::<Local, Usage>::with_capacity(function.locals.len());
    function.params.iter().for_each(|&param| usage[param].writes += 1);
    // Neither may count as passing.
    for result in [function.result].into_iter().chain(function.result_flag) {
        usage[result].reads += 2;
    }
    for block in function.blocks.values() {
        let read = |usage: &mut SecondaryMap<Local, Usage>, operand: Operand| {
            if let Some(usage) = operand.local().map(|local| &mut usage[local]) {
                // What is read before it is written has its value from an earlier round of a loop.
                (usage.reads, usage.writes) = (usage.reads + 1, usage.writes.max(1));
            }
        };
        for statement in &block.statements {
            statement.kind.for_each_input(|operand| read(&mut usage, operand));
            statement.kind.for_each_output(|local| usage[local].writes += 1);
            let StatementKind::Assign(to, value) = &statement.kind else { continue };
            if let Some(local) = holder(to).filter(|_| !to.path.is_empty()) {
                usage[local].writes += 1;
            }
            if let Rvalue::Address(place) = value
                && let Some(local) = holder(place)
            {
                usage[local].is_addressed = true;
            }
        }
        block.terminator.operand().into_iter().for_each(|operand| read(&mut usage, operand));
    }
    usage
}

impl Frame {
    /// `start` is 0 but for a function that is inlined.
    pub fn lay_out(types: &Types, function: &Function, start: Slot) -> Result<Self, LoadError> {
        let usage = usage(function);
        let params: Vec<_> = function.params.iter().map(|&param| function.ty(param)).collect();
        let (mut parameters, mut end) = parameter_slots(types, &params);
        parameters.iter_mut().for_each(|slot| *slot += start);
        end += u64::from(start);
        let mut lasting = SecondaryMap::with_capacity(function.locals.len());
        for &param in function.params.iter().filter(|&&param| usage[param].is_assigned_once()) {
            lasting[param] = Lasting::Always;
        }
        let mut slots = SecondaryMap::with_capacity(function.locals.len());
        function.params.iter().zip(&parameters).for_each(|(&param, &slot)| slots[param] = slot);
        let size = |local| types.size(function.ty(local)).max(1).next_multiple_of(WORD.into());

        for (local, usage) in usage.iter() {
            if usage.reads + usage.writes > 0 && !usage.is_addressed && slots[local] == 0 {
                slots[local] = end as Slot;
                end += size(local);
            }
        }
        let mut guarded = end..end;
        for (local, _) in usage.iter().filter(|(_, usage)| usage.is_addressed) {
            let start = (end + GUARD).next_multiple_of(16);
            (slots[local], end) = (start as Slot, start + size(local));
            guarded.end = end + GUARD;
        }
        let end = end.max(guarded.end).next_multiple_of(16);
        // The arguments of a call come from the frame, so they rarely need more room than it.
        let outgoing = function.statements().filter_map(|statement| match &statement.kind {
            StatementKind::Call(call) => {
                Some(call.args.iter().map(|arg| types.size(arg.ty(function)) + 8).sum::<u64>())
            }
            _ => None,
        });
        if end + outgoing.max().unwrap_or(0).max(end) > MAX_FRAME - 4096 {
            return Err(LoadError::FrameTooLarge(function.name.clone()));
        }
        let (guarded, end) = (guarded.start as Slot..guarded.end as Slot, end as Slot);
        Ok(Self { usage, slots, sources: SecondaryMap::new(), lasting, parameters, guarded, end })
    }

    /// One of three words for the values of a half-done statement.
    pub fn scratch(&self, index: u32) -> Slot {
        self.end + index * WORD
    }

    /// Room of any size after those.
    pub fn scratch_room(&self) -> Slot {
        self.scratch(4)
    }
}
