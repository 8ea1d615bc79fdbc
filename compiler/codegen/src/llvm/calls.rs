//! Calls.

use std::ops::Range;

use nurl_mir::*;
use nurl_sema::Ty;

use super::abi::{Passing, Signature};
use super::function::Printer;
use super::places::{Pointer, Stored};
use super::text::{Commas, Piece};

impl<'a> Printer<'_, 'a> {
    pub fn call(&mut self, call: &Call) {
        let (function, module) = (self.function, self.unit.module);
        let (callee, code) = match call.callee {
            Callee::Function(id) => (Some(&module.functions[id]), self.unit.function_name(id)),
            Callee::Pointer(code) | Callee::Closure { code, .. } => {
                (None, self.scalar_operand(code))
            }
        };
        let ty = function.ty(call.result);
        let signature = match call.callee {
            Callee::Function(id) if module.functions[id].params.len() == call.args.len() => {
                self.unit.signature_of(id)
            }
            _ => {
                let types: Vec<_> = call.args.iter().map(|arg| arg.ty(function)).collect();
                self.unit.signature(callee, &types, ty, call.result_flag.is_some())
            }
        };

        let mut values = Vec::with_capacity(signature.parameter_types.len() + 1);
        if signature.result_parameter.is_some() {
            values.push(self.slot(call.result).base);
        }
        for (&arg, &(passing, ty)) in call.args.iter().zip(&signature.params) {
            let leaves = self.argument(arg, passing, ty);
            values.extend(&self.buffers.values[leaves]);
        }
        let args = signature.result_parameter.iter().chain(&signature.parameter_types).zip(&values);
        // Each failed check keeps its own line in a backtrace.
        let fails = callee.is_some_and(|callee| callee.attributes.cold);
        let (head, tail) = if fails { ("notail call ", ") nomerge") } else { ("call ", ")") };
        let result =
            (signature.return_attribute(), &signature.return_type, self.fixed_types(&signature));
        let instruction = (head, result, " ", code, "(", Commas(args), tail);
        let count = signature.returned.len();
        if count == 0 {
            return self.emit(instruction);
        }
        let (all, first) = (self.compute(instruction), self.buffers.values.len());
        // Unlike an attribute, this follows the handle into the functions that it is passed to.
        if signature.returns_control_block
            && matches!(call.callee, Callee::Function(id) if self.unit.partition.inlining[id] == Inlining::Never)
        {
            let is_there = self.compute(("icmp ne ptr ", all, ", null"));
            self.call_intrinsic("void", "assume", &[("i1", &is_there)]);
        }
        for index in 0..count {
            let value = match count {
                1 => all,
                _ => self.compute(("extractvalue ", &signature.return_type, " ", all, ", ", index)),
            };
            self.buffers.values.push(value);
        }
        let leaves = first..first + count - usize::from(call.result_flag.is_some());
        if let Some(flag) = call.result_flag {
            self.set_local(flag, Stored::leaves(leaves.end..leaves.end + 1), Ty::BYTE);
        }
        match signature.result.0 {
            Passing::Leaves(..) => self.set_local(call.result, Stored::leaves(leaves), ty),
            Passing::Words(words) => {
                let room = self.room_for_words();
                self.store_leaves(room, &words, leaves);
                self.set_local(call.result, Stored::Memory(room), ty);
            }
            Passing::Address | Passing::Stack => {}
        }
    }

    /// The parameters' types, which the call of a variadic function repeats.
    fn fixed_types(&self, signature: &Signature) -> Option<String> {
        let fixed = signature.params[..signature.fixed_params?].iter();
        let params = fixed.flat_map(|param| self.unit.parameter_types(param));
        let bare = |param: String| match param.split_once(' ') {
            Some((ty, _)) if !param.starts_with('<') => ty.to_owned(),
            _ => param,
        };
        let types = signature.result_parameter.clone().into_iter().chain(params).map(bare);
        Some((" (", Commas(types.chain(["...".into()])), ")").text())
    }

    /// C's words may reach past the end of the struct that they carry.
    pub fn room_for_words(&mut self) -> Pointer<'a> {
        self.alloca(16, 8)
    }

    pub fn argument(&mut self, arg: Operand, passing: Passing, ty: Ty) -> Range<usize> {
        let stored = self.operand(arg);
        match passing {
            Passing::Leaves(..) => self.in_registers(stored, ty),
            Passing::Words(words) => {
                let room = self.room_for_words();
                self.store(room, stored, ty);
                self.load_leaves(room, &words)
            }
            Passing::Address | Passing::Stack => {
                let pointer = self.in_memory(stored, ty);
                let address = self.address(pointer);
                let held = self.hold([address]);
                self.in_registers(held, Ty::ADDRESS)
            }
        }
    }
}
