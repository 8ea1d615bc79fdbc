//! Translates a small function again at each of its calls. The library is made of such functions.

use cranelift_entity::{EntityRef, SecondaryMap};
use nurl_mir::*;

use super::frame::{Frame, Word, holder};
use super::{Exit, Translator};
use crate::code::{Site, Slot};

/// In statements, with those of the functions that are inlined in turn.
const MAX_WEIGHT: usize = 100;

/// A function whose variables have addresses keeps a frame of its own, which is marked as it comes and goes.
pub fn choose(module: &Module) -> SecondaryMap<FnId, bool> {
    let (mut is_inlined, mut weights) = (SecondaryMap::new(), SecondaryMap::<FnId, usize>::new());
    let mut is_called = SecondaryMap::<FnId, bool>::new();
    for &id in &module.live_functions {
        let (function, mut weight) = (&module.functions[id], 0);
        for statement in function.statements() {
            weight += match &statement.kind {
                StatementKind::Call(call) if let Callee::Function(callee) = call.callee => {
                    is_called[callee] = true;
                    1 + weights[callee]
                }
                StatementKind::Assign(_, Rvalue::Address(of)) if holder(of).is_some() => {
                    MAX_WEIGHT + 1
                }
                _ => 1,
            };
        }
        // Callees come first, so one that has been called already is recursive.
        if weight <= MAX_WEIGHT
            && !is_called[id]
            && !function.is_foreign()
            && !function.attributes.cold
        {
            (is_inlined[id], weights[id]) = (true, weight);
        }
    }
    is_inlined
}

impl Translator<'_, '_> {
    /// The callee's variables lie where its frame would.
    pub fn inline(&mut self, id: FnId, call: &Call) {
        let (types, function) = (self.types, &self.unit.module.functions[id]);
        let mut frame = match Frame::lay_out(types, function, self.frame.end) {
            Ok(frame) => frame,
            Err(failure) => return self.unit.failure = Some(failure),
        };
        let result = self.frame.slots[call.result];
        let result_end = result + self.slot_size(function.ty(function.result));
        let mut is_result_apart = !self.frame.guarded.contains(&result);
        for (&arg, &param) in call.args.iter().zip(&function.params) {
            if let Some(slot) = self.pass(arg, param, &mut frame) {
                is_result_apart &=
                    result_end <= slot || slot + self.slot_size(function.ty(param)) <= result;
            }
        }
        if is_result_apart && !function.params.contains(&function.result) {
            frame.slots[function.result] = result;
        }
        let flag = call.result_flag.map(|flag| self.frame.slots[flag]);
        self.unit.inlined_at.push(self.site);
        let site = Site {
            function: id.index() as u32,
            file: 0,
            line: 0,
            caller: self.unit.inlined_at.len() as u32,
        };
        let (exit, jumps) = (Exit::Inlined { result, flag }, Vec::new());
        Translator { unit: self.unit, types, function, frame, site, exit, jumps }.body();
    }

    /// A parameter that never changes is read where the caller has it, unless a pointer could change it there. Gives
    /// that slot.
    fn pass(&mut self, arg: Operand, param: Local, callee: &mut Frame) -> Option<Slot> {
        let is_addressed = arg.local().is_some_and(|local| self.frame.usage[local].is_addressed);
        match arg {
            _ if is_addressed || !callee.usage[param].is_assigned_once() => {}
            _ if self.types.is_scalar(arg.ty(self.function)) => {
                let word = self.word_via(arg, callee.slots[param]);
                callee.sources[param] = Some(word);
                return if let Word::In(slot) = word { Some(slot) } else { None };
            }
            Operand::Local(local) => {
                callee.slots[param] = self.frame.slots[local];
                return Some(callee.slots[param]);
            }
            _ => {}
        }
        self.put(callee.slots[param], arg);
        None
    }
}
