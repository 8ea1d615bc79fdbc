//! One function: its header, its blocks and their statements.

use cranelift_entity::SecondaryMap;
use nurl_mir::*;
use nurl_syntax::Span;

use super::Unit;
use super::abi::{Passing, Signature};
use super::debug::Scopes;
use super::metadata::Node;
use super::places::{Pointer, Stored};
use super::shapes::Scalar;
use super::text::{Commas, Piece, Value};
use crate::usage::{Usage, usage};

/// Kept from one function to the next, for their capacity.
#[derive(Default)]
pub(super) struct Buffers<'a> {
    body: String,
    /// What [`Stored::Leaves`] points into.
    pub values: Vec<Value<'a>>,
    pub locals: SecondaryMap<Local, Option<Stored<'a>>>,
    /// The pointers that came from indexing.
    pub is_element: SecondaryMap<Local, bool>,
}

pub(super) struct Printer<'p, 'a> {
    pub unit: &'p mut Unit<'a>,
    pub buffers: &'p mut Buffers<'a>,
    pub function: &'a Function,
    pub usage: SecondaryMap<Local, Usage>,
    pub scopes: Option<Scopes>,
    /// Of the current statement.
    pub location: Option<Node>,
    /// The variable that the next stack slot is for. ASan's reports quote it.
    pub slot_name: Option<&'a str>,
    registers: u32,
}

/// Prints `type @name(…) attributes`, and gives the count of parameters, which a definition numbers.
fn header(unit: &mut Unit, id: FnId, signature: &Signature, is_definition: bool) -> u32 {
    let function = &unit.module.functions[id];
    let types = signature.result_parameter.iter().chain(&signature.parameter_types);
    let count = types.clone().count() as u32;
    let exclusive = exclusive_parameters(unit, function, signature);
    let params = types.zip(1..).map(|(ty, number)| {
        let size = exclusive.iter().find(|param| param.0 == number).map(|param| param.1);
        let facts = size.map(|size| ("noalias nocapture dereferenceable(", size, ") "));
        (ty, facts, is_definition.then_some(Value::Register(number)))
    });
    let rest = signature.fixed_params.map(|fixed| if fixed == 0 { "..." } else { ", ..." });
    let result = (signature.return_attribute(), &signature.return_type);
    (result, " ", Value::Global(&function.symbol), "(", Commas(params), rest, ")")
        .put(&mut unit.text);

    let Attributes { cold, never_returns, features, .. } = function.attributes;
    let inlining = is_definition.then(|| unit.partition.inlining[id]);
    let attributes = [
        (!function.is_foreign(), " #0"),
        (inlining == Some(Inlining::Always), " alwaysinline"),
        (inlining == Some(Inlining::Never), " noinline"),
        (cold, " cold"),
        (never_returns, " noreturn"),
        (features == Simd::V3, " \"target-cpu\"=\"x86-64-v3\""),
        (features == Simd::V4, " \"target-cpu\"=\"x86-64-v4\""),
        (is_definition && unit.partition.repeats[id], " align 64"),
        (function.is_pure_math(), " nounwind readnone willreturn"),
    ];
    unit.text
        .extend(attributes.iter().filter(|attribute| attribute.0).map(|attribute| attribute.1));
    count
}

/// The number of each, and the size of its variable.
fn exclusive_parameters(
    unit: &Unit,
    function: &Function,
    signature: &Signature,
) -> Vec<(u32, u64)> {
    let (mut number, mut found) = (u32::from(signature.result_parameter.is_some()), Vec::new());
    for (&param, (passing, _)) in function.params.iter().zip(&signature.params) {
        number += match passing {
            Passing::Leaves(leaves, _) | Passing::Words(leaves) => leaves.len() as u32,
            Passing::Address | Passing::Stack => 1,
        };
        if let LocalInfo {
            is_exclusive: true,
            role: Role::Variable(Variable { indirect: true, ty, .. }),
            ..
        } = function.locals[param]
        {
            found.extend(Some((number, unit.program.types.size(ty))).filter(|found| found.1 > 0));
        }
    }
    found
}

pub(super) fn declare(unit: &mut Unit, id: FnId) {
    let signature = unit.signature_of(id);
    let is_hidden = unit.module.functions[id].linkage == Linkage::Internal;
    ("declare ", is_hidden.then_some("hidden ")).put(&mut unit.text);
    header(unit, id, &signature, false);
    unit.text.push('\n');
}

pub(super) fn print<'a>(unit: &mut Unit<'a>, buffers: &mut Buffers<'a>, id: FnId, is_copy: bool) {
    let function = &unit.module.functions[id];
    let linkage = match function.linkage {
        _ if is_copy => "internal ",
        Linkage::Exported => "dso_local ",
        _ if unit.partition.is_shared[id] => "hidden ",
        _ => "internal ",
    };
    let signature = unit.signature_of(id);
    ("define ", linkage).put(&mut unit.text);
    let registers = header(unit, id, &signature, true);
    let scopes = unit.options.debug_info.then(|| unit.subprogram(function));
    // Stack slots go straight to the unit's text, ahead of the body.
    (scopes.as_ref().map(|scopes| (" !dbg ", scopes.subprogram)), " {\nbb0:\n").put(&mut unit.text);

    buffers.body.clear();
    buffers.values.clear();
    buffers.locals.clear();
    buffers.locals.resize(function.locals.len());
    buffers.is_element.clear();
    let usage = usage(function);
    let mut printer = Printer {
        unit,
        buffers,
        function,
        usage,
        scopes,
        location: None,
        slot_name: None,
        registers,
    };
    printer.receive_parameters(&signature);
    for (id, block) in function.blocks.iter() {
        printer.block(id, block, &signature);
    }
    (&buffers.body, "}\n\n").put(&mut unit.text);
}

impl<'a> Printer<'_, 'a> {
    pub fn emit(&mut self, instruction: impl Piece) {
        ("  ", instruction).put(&mut self.buffers.body);
        self.end_line();
    }

    pub fn compute(&mut self, instruction: impl Piece) -> Value<'a> {
        let register = self.start_assignment();
        instruction.put(&mut self.buffers.body);
        self.end_line();
        register
    }

    fn start_assignment(&mut self) -> Value<'a> {
        self.registers += 1;
        ("  %v", self.registers, " = ").put(&mut self.buffers.body);
        Value::Register(self.registers)
    }

    fn end_line(&mut self) {
        (self.location.map(|location| (", !dbg ", location)), "\n").put(&mut self.buffers.body);
    }

    /// Room for `size` bytes in the frame.
    pub fn alloca(&mut self, size: u64, align: u64) -> Pointer<'a> {
        self.reserve(("[", size, " x i8], align ", align))
    }

    /// A slot of a scalar's own type, which LLVM turns into a register in its first pass.
    pub fn scalar_alloca(&mut self, scalar: Scalar) -> Pointer<'a> {
        self.reserve(scalar.in_memory())
    }

    fn reserve(&mut self, ty: impl Piece) -> Pointer<'a> {
        self.registers += 1;
        let slot = match self.slot_name.take() {
            Some(name) => Value::Slot(name, self.registers),
            None => Value::Register(self.registers),
        };
        ("  ", slot, " = alloca ", ty, "\n").put(&mut self.unit.text);
        Pointer::at(slot)
    }

    /// Declares the intrinsic, and gives the text of a call.
    pub fn intrinsic<'t>(
        &mut self,
        result: &'t str,
        name: &'t str,
        args: &'t [(&'t str, &'t dyn Piece)],
    ) -> impl Piece + use<'t> {
        if !self.unit.intrinsics.contains_key(name) {
            let declaration =
                (result, " @llvm.", name, "(", Commas(args.iter().map(|arg| arg.0)), ")");
            self.unit.intrinsics.insert(name.into(), declaration.text());
        }
        (
            "call ",
            result,
            " @llvm.",
            name,
            "(",
            Commas(args.iter().map(|arg| (arg.0, " ", arg.1))),
            ")",
        )
    }

    pub fn call_intrinsic(
        &mut self,
        result: &str,
        name: &str,
        args: &[(&str, &dyn Piece)],
    ) -> Value<'a> {
        let call = self.intrinsic(result, name, args);
        if result != "void" {
            return self.compute(call);
        }
        self.emit(call);
        Value::Word("")
    }

    fn receive_parameters(&mut self, signature: &Signature) {
        let mut incoming = (1..).map(Value::Register);
        if let Passing::Address = signature.result.0 {
            self.buffers.locals[self.function.result] =
                incoming.next().map(|address| Stored::Memory(Pointer::at(address)));
        }
        for (position, (&param, (passing, ty))) in
            self.function.params.iter().zip(&signature.params).enumerate()
        {
            let value = match passing {
                Passing::Leaves(leaves, _) => self.hold(incoming.by_ref().take(leaves.len())),
                Passing::Words(words) => {
                    let (room, held) =
                        (self.room_for_words(), self.hold(incoming.by_ref().take(words.len())));
                    let values = self.in_registers(held, *ty);
                    self.store_leaves(room, words, values);
                    Stored::Memory(room)
                }
                _ => Stored::Memory(Pointer::at(incoming.next().unwrap_or(Value::Word("null")))),
            };
            if matches!(value, Stored::Memory(_))
                && !self.usage[param].is_changed
                && !self.is_shown(param)
            {
                self.buffers.locals[param] = Some(value);
            } else {
                self.set_local(param, value, *ty);
            }
            self.describe_variable(param, Some(position));
        }
    }

    fn block(&mut self, id: BlockId, block: &Block, signature: &Signature) {
        if id != Function::ENTRY {
            (id, ":\n").put(&mut self.buffers.body);
        }
        for statement in &block.statements {
            self.locate(statement.span);
            self.statement(&statement.kind);
        }
        self.locate(if matches!(block.terminator, Terminator::Resume) {
            Span::NONE
        } else {
            block.span
        });
        let is_fallback =
            |next| next <= id && self.function.blocks[next].kind == BlockKind::Fallback;
        let hints = block
            .terminator
            .successors()
            .any(is_fallback)
            .then(|| (", !llvm.loop ", self.unit.plain_loop()));
        match &block.terminator {
            Terminator::Goto(next) => self.emit(("br label %", next, hints)),
            Terminator::Branch { condition, then, otherwise } => {
                let condition = self.scalar_operand(*condition);
                self.emit(("br i1 ", condition, ", label %", then, ", label %", otherwise, hints));
            }
            Terminator::Switch { value, cases, otherwise } => {
                let ty = value.ty(self.function);
                let (scalar, value) = (self.unit.scalar(ty), self.scalar_operand(*value));
                let mut list = String::new();
                for &(case, next) in cases {
                    (" ", scalar, " ", self.unit.integer(case, ty), ", label %", next)
                        .put(&mut list);
                }
                self.emit((
                    ("switch ", scalar, " ", value),
                    ", label %",
                    otherwise,
                    " [",
                    list,
                    " ]",
                ));
            }
            Terminator::Return => self.return_result(signature),
            Terminator::Resume if signature.returned.is_empty() => self.emit("ret void"),
            Terminator::Resume => self.emit(("ret ", &signature.return_type, " zeroinitializer")),
            Terminator::Unreachable => self.emit("unreachable"),
        }
    }

    fn statement(&mut self, statement: &StatementKind) {
        match *statement {
            StatementKind::Assign(ref to, ref value) => self.assign(to, value),
            StatementKind::Call(ref call) => self.call(call),
            StatementKind::Live(local) => self.mark_lifetime("lifetime.start.p0", local),
            StatementKind::Dead(local) => self.mark_lifetime("lifetime.end.p0", local),
            StatementKind::Count(counters, index) => self.count(counters, index),
            // The verifier has seen to it that there are none.
            StatementKind::Drop { .. }
            | StatementKind::Clone { .. }
            | StatementKind::Note(_)
            | StatementKind::Line => {}
        }
        if self.scopes.is_some() {
            statement.for_each_output(|local| self.describe_variable(local, None));
        }
    }

    /// ASan then catches the use of an address after its variable's scope.
    fn mark_lifetime(&mut self, marker: &str, local: Local) {
        if self.usage[local].is_addressed
            && (self.unit.options.optimised || self.unit.options.sanitize_address)
        {
            let (size, slot) =
                (self.unit.program.types.size(self.function.ty(local)), self.slot(local));
            self.call_intrinsic("void", marker, &[("i64", &size), ("ptr", &slot.base)]);
        }
    }

    fn count(&mut self, counters: StaticId, index: u32) {
        let counter = format!(
            "ptr getelementptr inbounds (i64, ptr {}, i64 {index})",
            self.unit.static_name(counters)
        );
        if self.unit.has_threads {
            self.compute(format_args!("atomicrmw add {counter}, i64 1 monotonic"));
        } else {
            let old = self.compute(format_args!("load i64, {counter}"));
            let new = self.compute(format_args!("add i64 {old}, 1"));
            self.emit(format_args!("store i64 {new}, {counter}"));
        }
    }

    fn return_result(&mut self, signature: &Signature) {
        let (result, ty) = (self.function.result, signature.result.1);
        let leaves = match signature.result.0 {
            Passing::Leaves(leaves, _) if !leaves.is_empty() => {
                let stored = self.operand(Operand::Local(result));
                self.in_registers(stored, ty)
            }
            words @ Passing::Words(_) => self.argument(Operand::Local(result), words, ty),
            _ => 0..0,
        };
        let flag = self.function.result_flag.map(|flag| self.scalar_operand(Operand::Local(flag)));
        let (returned, mut whole) = (&signature.return_type, Value::Word("poison"));
        for (index, &scalar) in signature.returned.iter().enumerate() {
            let leaf = leaves.clone().nth(index).map(|at| self.buffers.values[at]);
            let value = leaf.or(flag).unwrap_or(whole);
            whole = match signature.returned.len() {
                1 => value,
                _ => self.compute((
                    ("insertvalue ", returned, " ", whole),
                    ", ",
                    scalar,
                    " ",
                    value,
                    ", ",
                    index,
                )),
            };
        }
        self.emit(("ret ", returned, (!signature.returned.is_empty()).then_some((" ", whole))));
    }
}
