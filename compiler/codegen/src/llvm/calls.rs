//! Calls.

use nurl_mir::*;
use nurl_sema::Ty;

use super::abi::{Passing, Signature};
use super::function::{Printer, Value};
use super::places::{Pointer, Stored};

impl Printer<'_, '_> {
    pub fn call(&mut self, call: &Call) {
        let (function, module) = (self.function, self.unit.module);
        let (callee, code) = match call.callee {
            Callee::Function(id) => {
                (Some(&module.functions[id]), Value::constant(self.unit.function_name(id)))
            }
            Callee::Pointer(code) | Callee::Closure { code, .. } => {
                (None, self.scalar_operand(code))
            }
        };
        let (types, ty): (Vec<_>, _) =
            (call.args.iter().map(|arg| arg.ty(function)).collect(), function.ty(call.result));
        let signature = self.unit.signature(callee, &types, ty, call.result_flag.is_some());

        let mut args = Vec::new();
        if let Some(parameter) = self.unit.result_parameter(&signature) {
            args.push(format!("{parameter}{}", self.slot(call.result).base));
        }
        for (&arg, param) in call.args.iter().zip(&signature.params) {
            let values = self.argument(arg, param);
            args.extend(
                self.unit
                    .parameter_types(param)
                    .into_iter()
                    .zip(values)
                    .map(|(ty, value)| format!("{ty}{value}")),
            );
        }
        // Each failed check keeps its own line in a backtrace.
        let fails = callee.is_some_and(|callee| callee.attributes.cold);
        let (tail, merging) = if fails { ("notail ", " nomerge") } else { ("", "") };
        let instruction = format_args!(
            "{tail}call {}{} {code}({}){merging}",
            signature.return_attribute(),
            self.callee_type(&signature),
            args.join(", ")
        );
        let count = signature.returned().len();
        let mut values = match count {
            0 => return self.emit(instruction),
            1 => vec![self.compute(instruction)],
            _ => {
                let (all, returned) = (self.compute(instruction), signature.return_type());
                (0..count)
                    .map(|index| {
                        self.compute(format_args!("extractvalue {returned} {all}, {index}"))
                    })
                    .collect()
            }
        };
        if let Some(flag) = call.result_flag {
            let value = values.split_off(count - 1);
            self.set_local(flag, Stored::Leaves(value), Ty::BYTE);
        }
        match &signature.result.0 {
            Passing::Leaves(..) => self.set_local(call.result, Stored::Leaves(values), ty),
            Passing::Words(words) => {
                let room = self.room_for_words();
                self.store_leaves(&room, words, values);
                self.set_local(call.result, Stored::Memory(room), ty);
            }
            Passing::Address | Passing::Stack => {}
        }
    }

    /// The result type, with the parameters' too where the callee is variadic.
    fn callee_type(&self, signature: &Signature) -> String {
        let Some(fixed) = signature.fixed_params else { return signature.return_type() };
        let params = self.unit.result_parameter(signature).into_iter().chain(
            signature.params[..fixed].iter().flat_map(|param| self.unit.parameter_types(param)),
        );
        let bare = |param: String| {
            if param.starts_with('<') {
                param
            } else {
                param.split(' ').next().unwrap_or_default().to_owned()
            }
        };
        format!(
            "{} ({})",
            signature.return_type(),
            params.map(bare).chain(["...".into()]).collect::<Vec<_>>().join(", ")
        )
    }

    /// C's words may reach past the end of the struct that they carry.
    pub fn room_for_words(&mut self) -> Pointer {
        self.alloca(16, 8)
    }

    pub fn argument(&mut self, arg: Operand, (passing, ty): &(Passing, Ty)) -> Vec<Value> {
        let stored = self.operand(arg);
        match passing {
            Passing::Leaves(..) => self.in_registers(stored, *ty),
            Passing::Words(words) => {
                let room = self.room_for_words();
                self.store(&room, stored, *ty);
                self.load_leaves(&room, words)
            }
            Passing::Address | Passing::Stack => {
                let pointer = self.in_memory(stored, *ty);
                vec![self.address(&pointer)]
            }
        }
    }
}
