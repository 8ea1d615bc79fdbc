//! Calls.

use nurl_mir::*;
use nurl_sema::Ty;

use super::{Translator, Unit};
use crate::code::{Link, Op, WORD};
use crate::foreign::{ForeignCall, Signature, parameter_slots};

impl Unit<'_> {
    fn signature(&mut self, params: Vec<Ty>, result: Ty) -> &'static Signature {
        let types = self.types;
        let make = |key: &(Vec<Ty>, Ty)| crate::leak(Signature::new(types, &key.0, key.1));
        self.signatures.entry((params, result)).or_insert_with_key(make)
    }
}

impl Translator<'_, '_> {
    pub fn call(&mut self, call: &Call) {
        if let Callee::Function(id) = call.callee
            && self.unit.is_inlined[id]
        {
            return self.inline(id, call);
        }
        let (frame, result) = (self.frame.end, self.frame.slots[call.result]);
        let params: Vec<_> = call.args.iter().map(|arg| arg.ty(self.function)).collect();
        for (&arg, slot) in call.args.iter().zip(parameter_slots(self.types, &params).0) {
            self.put(frame + slot, arg);
        }
        let returned = self.function.ty(call.result);
        let op = match call.callee {
            Callee::Function(id) if self.unit.module.functions[id].is_foreign() => {
                let (target, signature) =
                    (self.unit.foreign_address(id), self.unit.signature(params, returned));
                let call =
                    ForeignCall::new(&self.unit.module.functions[id].symbol, target, signature);
                Op::CallForeign { frame, result, call: crate::leak(call) }
            }
            Callee::Function(id) => {
                self.unit.calls.push((self.unit.ops.len(), id));
                Op::Call { by: 0, frame, result }
            }
            Callee::Pointer(code) | Callee::Closure { code, .. } => {
                let (code, signature) =
                    (self.operand_slot(code, 0), self.unit.signature(params, returned));
                Op::CallPointer { code, frame, result, signature }
            }
        };
        self.emit(op);
        if let Some(flag) = call.result_flag {
            self.copy(self.frame.slots[flag], frame + Link::RESULT_FLAG, WORD);
        }
    }
}
