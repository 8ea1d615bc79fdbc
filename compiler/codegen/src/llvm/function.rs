//! One function: its header, its blocks and their statements.

use std::fmt;
use std::rc::Rc;

use cranelift_entity::SecondaryMap;
use nurl_mir::*;
use nurl_syntax::Span;

use super::abi::{Passing, Signature};
use super::debug::Scopes;
use super::places::{Pointer, Stored};
use super::shapes::Scalar;
use super::{Mention, Unit, global};
use crate::usage::{Usage, usage};

/// Functions of libm that programs call for their value alone, so that LLVM may inline or hoist them.
const PURE_MATH: [&str; 22] = [
    "sqrt", "fabs", "floor", "ceil", "round", "rint", "trunc", "log", "log2", "log10", "exp",
    "sin", "cos", "tan", "pow", "atan2", "cbrt", "hypot", "sqrtf", "fabsf", "floorf", "ceilf",
];

#[derive(Clone)]
pub(super) enum Value {
    Register(u32),
    /// Or a stack slot with a name.
    Constant(Rc<str>),
}

impl fmt::Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Register(number) => write!(out, "%v{number}"),
            Self::Constant(text) => out.write_str(text),
        }
    }
}

impl Value {
    pub fn constant(text: impl Into<Rc<str>>) -> Self {
        Self::Constant(text.into())
    }
}

pub(super) struct Printer<'p, 'a> {
    pub unit: &'p mut Unit<'a>,
    pub function: &'a Function,
    pub usage: SecondaryMap<Local, Usage>,
    pub locals: SecondaryMap<Local, Option<Stored>>,
    /// The pointers that came from indexing.
    pub is_element: SecondaryMap<Local, bool>,
    pub scopes: Option<Scopes>,
    /// `, !dbg !N` for the current statement.
    pub location: String,
    /// The variable that the next stack slot is for. ASan's reports quote it.
    pub slot_name: Option<&'a str>,
    allocas: String,
    body: String,
    registers: u32,
}

/// `define … @name(…) attributes`, with a name for each parameter from `name_parameter`.
fn header(
    unit: &Unit,
    function: &Function,
    signature: &Signature,
    mut name_parameter: impl FnMut() -> String,
) -> String {
    let types = unit
        .result_parameter(signature)
        .into_iter()
        .chain(signature.params.iter().flat_map(|param| unit.parameter_types(param)));
    let params: Vec<_> = types
        .map(|ty| ty + &name_parameter())
        .chain(signature.fixed_params.map(|_| "...".into()))
        .collect();
    let Attributes { inline, cold, never_returns, features } = function.attributes;
    let is_main = function.symbol == "nu.main";
    let attributes = [
        (!function.is_foreign(), " #0"),
        (inline && !cold && !is_main, " alwaysinline"),
        (cold, " cold"),
        (cold || is_main, " noinline"),
        (never_returns, " noreturn"),
        (features == Simd::V3, " \"target-cpu\"=\"x86-64-v3\""),
        (features == Simd::V4, " \"target-cpu\"=\"x86-64-v4\""),
        (
            function.is_foreign() && PURE_MATH.contains(&&*function.symbol),
            " nounwind readnone willreturn",
        ),
    ];
    let attributes: String =
        attributes.iter().filter(|attribute| attribute.0).map(|attribute| attribute.1).collect();
    format!(
        "{}{} {}({}){attributes}",
        signature.return_attribute(),
        signature.return_type(),
        global(&function.symbol),
        params.join(", ")
    )
}

pub(super) fn declare(unit: &mut Unit, id: FnId) {
    let function = &unit.module.functions[id];
    let signature = unit.signature_of(function);
    let visibility = if function.linkage == Linkage::Internal { "hidden " } else { "" };
    let header = header(unit, function, &signature, String::new);
    put!(unit.text, "declare {visibility}{header}");
}

/// A copy is only for inlining: its definition is in another part.
pub(super) fn print(unit: &mut Unit, id: FnId, is_copy: bool) {
    let function = &unit.module.functions[id];
    unit.functions[id] = Mention::Defined;
    let linkage = match (&function.linkage, is_copy) {
        (Linkage::Exported, false) => "dso_local",
        (Linkage::Exported, true) => "available_externally dso_local",
        (_, true) => "available_externally hidden",
        _ if unit.partition.is_shared[id] => "hidden",
        _ => "internal",
    };
    let (signature, mut registers) = (unit.signature_of(function), 0);
    let header = header(unit, function, &signature, || {
        registers += 1;
        Value::Register(registers).to_string()
    });
    let scopes = unit.options.debug_info.then(|| unit.subprogram(function));
    let subprogram =
        scopes.as_ref().map_or(String::new(), |scopes| format!(" !dbg {}", scopes.subprogram));
    let (usage, locals, is_element) =
        (usage(function), SecondaryMap::with_capacity(function.locals.len()), SecondaryMap::new());
    let mut printer = Printer {
        unit,
        function,
        usage,
        locals,
        is_element,
        scopes,
        location: String::new(),
        slot_name: None,
        allocas: String::new(),
        body: String::new(),
        registers,
    };
    printer.receive_parameters(&signature);
    for (id, block) in function.blocks.iter() {
        printer.block(id, block, &signature);
    }
    let Printer { allocas, body, .. } = printer;
    put!(unit.text, "define {linkage} {header}{subprogram} {{\nbb0:\n{allocas}{body}}}\n");
}

impl Printer<'_, '_> {
    pub fn emit(&mut self, instruction: fmt::Arguments) {
        put!(self.body, "  {instruction}{}", self.location);
    }

    pub fn compute(&mut self, instruction: fmt::Arguments) -> Value {
        self.registers += 1;
        put!(self.body, "  %v{} = {instruction}{}", self.registers, self.location);
        Value::Register(self.registers)
    }

    /// Room for `size` bytes in the frame.
    pub fn alloca(&mut self, size: u64, align: u64) -> Pointer {
        self.reserve(format_args!("[{size} x i8], align {align}"))
    }

    /// A slot of a scalar's own type, which LLVM turns into a register in its first pass.
    pub fn scalar_alloca(&mut self, scalar: Scalar) -> Pointer {
        self.reserve(format_args!("{}", scalar.in_memory()))
    }

    fn reserve(&mut self, ty: fmt::Arguments) -> Pointer {
        self.registers += 1;
        let slot = match self.slot_name.take() {
            Some(name) => Value::constant(format!("%\"{name}.{}\"", self.registers)),
            None => Value::Register(self.registers),
        };
        put!(self.allocas, "  {slot} = alloca {ty}");
        Pointer::at(slot)
    }

    pub fn call_intrinsic(
        &mut self,
        result: &str,
        name: &str,
        args: &[(&str, &dyn fmt::Display)],
    ) -> Value {
        let types: Vec<_> = args.iter().map(|arg| arg.0).collect();
        self.unit.intrinsics.insert(format!("{result} @llvm.{name}({})", types.join(", ")));
        let args: Vec<_> = args.iter().map(|(ty, value)| format!("{ty} {value}")).collect();
        let call = format_args!("call {result} @llvm.{name}({})", args.join(", "));
        if result != "void" {
            return self.compute(call);
        }
        self.emit(call);
        Value::constant("")
    }

    fn receive_parameters(&mut self, signature: &Signature) {
        let mut incoming = (1..).map(Value::Register);
        if let Passing::Address = signature.result.0 {
            self.locals[self.function.result] =
                incoming.next().map(|address| Stored::Memory(Pointer::at(address)));
        }
        for (position, (&param, (passing, ty))) in
            self.function.params.iter().zip(&signature.params).enumerate()
        {
            let value = match passing {
                Passing::Leaves(leaves, _) => {
                    Stored::Leaves(incoming.by_ref().take(leaves.len()).collect())
                }
                Passing::Words(words) => {
                    let room = self.room_for_words();
                    self.store_leaves(&room, words, incoming.by_ref().take(words.len()).collect());
                    Stored::Memory(room)
                }
                _ => {
                    Stored::Memory(Pointer::at(incoming.next().unwrap_or(Value::constant("null"))))
                }
            };
            if matches!(value, Stored::Memory(_))
                && !self.usage[param].is_changed
                && !self.is_shown(param)
            {
                self.locals[param] = Some(value);
            } else {
                self.set_local(param, value, *ty);
            }
            self.describe_variable(param, Some(position));
        }
    }

    fn block(&mut self, id: BlockId, block: &Block, signature: &Signature) {
        if id != Function::ENTRY {
            put!(self.body, "{id}:");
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
        match &block.terminator {
            Terminator::Goto(next) => self.emit(format_args!("br label %{next}")),
            Terminator::Branch { condition, then, otherwise } => {
                let condition = self.scalar_operand(*condition);
                self.emit(format_args!("br i1 {condition}, label %{then}, label %{otherwise}"));
            }
            Terminator::Switch { value, cases, otherwise } => {
                let ty = value.ty(self.function);
                let (scalar, value) = (self.unit.scalar(ty), self.scalar_operand(*value));
                let cases: String = cases
                    .iter()
                    .map(|&(case, next)| {
                        format!(" {scalar} {}, label %{next}", self.unit.integer(case, ty))
                    })
                    .collect();
                self.emit(format_args!("switch {scalar} {value}, label %{otherwise} [{cases} ]"));
            }
            Terminator::Return => self.return_result(signature),
            Terminator::Resume if signature.returned().is_empty() => {
                self.emit(format_args!("ret void"))
            }
            Terminator::Resume => {
                self.emit(format_args!("ret {} zeroinitializer", signature.return_type()))
            }
            Terminator::Unreachable => self.emit(format_args!("unreachable")),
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
        statement.for_each_output(|local| self.describe_variable(local, None));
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
        let mut values = match signature.result.0 {
            Passing::Leaves(ref leaves, _) if !leaves.is_empty() => {
                let stored = self.operand(Operand::Local(result));
                self.in_registers(stored, ty)
            }
            Passing::Words(_) => self.argument(Operand::Local(result), &signature.result),
            _ => Vec::new(),
        };
        values.extend(
            self.function.result_flag.map(|flag| self.scalar_operand(Operand::Local(flag))),
        );
        let returned = signature.return_type();
        let value = match &values[..] {
            [] => return self.emit(format_args!("ret void")),
            [only] => only.clone(),
            _ => values.iter().zip(signature.returned()).enumerate().fold(
                Value::constant("poison"),
                |so_far, (index, (value, scalar))| {
                    self.compute(format_args!(
                        "insertvalue {returned} {so_far}, {scalar} {value}, {index}"
                    ))
                },
            ),
        };
        self.emit(format_args!("ret {returned} {value}"));
    }
}
