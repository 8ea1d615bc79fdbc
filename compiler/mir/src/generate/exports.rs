//! The functions through which a host calls a shared library. Each converts its values, and stops a panic.

use nurl_sema::{FuncId, Ty, TyKind};
use nurl_syntax::{Code, Diagnostic, Span, flat_name};

use crate::builder::Builder;
use crate::context::Context;
use crate::ir::*;
use crate::library::{Crossing, Export, Library, identifier};
use crate::lower::{Convention, Parameter, Passing};
use crate::passes::expand_ownership;

/// Fills in the module's library, and gives the functions that it exports.
pub(crate) fn exports(context: &mut Context) -> Vec<FnId> {
    let sources = &context.program.sources;
    let root = sources.file_of(context.program.root_span());
    let stem = sources[root].path.file_stem().unwrap_or_default().to_string_lossy();
    let mut library = Library { name: identifier(&stem), ..Library::default() };
    let mut functions = Vec::new();
    for id in context.program.roots().to_vec() {
        let (program, source) = (&context.program, &context.program.functions[id]);
        let is_wanted = program.sources.file_of(source.span) == root && program.is_public(id)
            || context.options.keeps(&source.name);
        if !is_wanted || Some(id) == program.main() {
            continue;
        }
        let convention = context.conventions[id].clone().unwrap_or_default();
        match describe(context, id, &convention) {
            Ok(export) => {
                functions.push(Gate::open(context, &export.symbol, &export.result).call(
                    id,
                    &export,
                    &convention,
                ));
                library.exports.push(export);
            }
            Err(warning) => context.program.report(warning),
        }
    }
    let crossings = library.exports.iter().flat_map(|export| {
        export.params.iter().map(|param| &param.1).chain(export.result.leaves())
    });
    let mut handles: Vec<(Ty, String)> = Vec::new();
    for crossing in crossings {
        if let &Crossing::Handle { ty, .. } = crossing
            && handles.iter().all(|known| known.0 != ty)
        {
            let mut name = library.type_name(context.program, ty);
            while handles.iter().any(|known| known.1 == name) {
                name.push('_');
            }
            handles.push((ty, name));
        }
    }
    for (ty, name) in &handles {
        let gate = Gate::open(context, &Library::dropper(name), &Crossing::Value(Ty::VOID));
        functions.push(gate.drop_handle(*ty));
    }
    library.handles = handles;
    functions.extend([last_panic(context, &library), free_text(context, &library)]);
    context.module.library = Some(library);
    let declare = |(index, function)| {
        let origin = Origin::Export(index);
        let id = context.function(origin);
        context.module.functions[id] = expand_ownership(context, Function { origin, ..function });
        id
    };
    (0..).zip(functions).map(declare).collect()
}

/// Or says why it is not exported.
fn describe(context: &Context, id: FuncId, convention: &Convention) -> Result<Export, Diagnostic> {
    let (program, source) = (&*context.program, &context.program.functions[id]);
    let left_out = |span: Span, reason: String| {
        Diagnostic::warning(Code::NotExported, span, format!("`{}` is not exported: {reason}", source.name))
            .help("docs/embedding.md lists what can cross; mark the functions for the host `pub`, and the rest are private")
    };
    let mut params = Vec::new();
    for (param, taken) in source.params.iter().zip(&convention.params) {
        // Where only the body consumes a value, it gets a copy, so that an edit there changes nothing for the host.
        let is_given = taken.passing == Passing::Sink
            || consumes(taken) && !program.lifecycle(param.ty).copyable;
        let is_inout = taken.passing == Passing::Inout;
        let crossing =
            Crossing::inwards(program, param.ty, is_inout, is_given).ok_or_else(|| {
                left_out(param.span, format!("C cannot pass this `{}`", program.spell(param.ty)))
            })?;
        params.push((program.names[param.name].to_owned(), crossing));
    }
    // The copies that the host's arguments needed are gone once the call returns.
    let makes_copies = (params.iter().zip(&convention.params)).any(|(param, taken)| {
        matches!(param.1, Crossing::Text(ty) if ty != Ty::TEXT) || consumes(taken)
    });
    let is_sound = |leaf: &&Crossing| match **leaf {
        Crossing::Value(ty) => !makes_copies || !program.contains(ty, |part| part == Ty::TEXT),
        Crossing::Handle { ty, .. } => !convention.result.lent || program.lifecycle(ty).copyable,
        _ => true,
    };
    let result = Crossing::outwards(program, source.result)
        .filter(|result| result.leaves().iter().all(is_sound))
        .ok_or_else(|| {
            left_out(source.span, format!("C cannot own this `{}`", program.spell(source.result)))
        })?;
    Ok(Export { symbol: flat_name(&source.name), span: source.span, params, result })
}

fn consumes(param: &Parameter) -> bool {
    param.passing.takes_ownership() || param.unwrapped || param.retained
}

fn exported(name: &str, result: Ty) -> Builder {
    let function = Function::declared(Origin::Export(0), name.into(), Span::NONE, result);
    Builder::new(Function { linkage: Linkage::Exported, ..function })
}

fn last_panic(context: &mut Context, library: &Library) -> Function {
    let mut builder = exported(&library.last_panic(), Ty::ADDRESS);
    let message = context.call_library(&mut builder, "__last_message", &[], None);
    builder.finish(message)
}

fn free_text(context: &mut Context, library: &Library) -> Function {
    let mut builder = exported(&library.free_text(), Ty::VOID);
    let text = Operand::Local(builder.param(Ty::TEXT));
    context.free(&mut builder, text);
    builder.finish(Operand::VOID)
}

/// The type that C sees.
fn outer_type(context: &mut Context, crossing: &Crossing) -> Ty {
    match crossing {
        &Crossing::Value(ty) => ty,
        Crossing::Fallible(_, payloads) => {
            let payloads = payloads.iter().map(|payload| outer_type(context, payload));
            let fields = [Ty::BOOL].into_iter().chain(payloads).collect();
            context.program.types.intern(TyKind::Record(fields))
        }
        _ => Ty::ADDRESS,
    }
}

/// An exported function as it is written.
struct Gate<'g, 'a, 'p> {
    context: &'g mut Context<'a, 'p>,
    builder: Builder,
    /// Where a panic goes.
    landing: BlockId,
    /// What `__recovery_start` gave.
    outer: Operand,
    /// To drop however the call ends. Each is zero until it is made.
    temporaries: Vec<Local>,
}

impl<'g, 'a, 'p> Gate<'g, 'a, 'p> {
    fn open(context: &'g mut Context<'a, 'p>, symbol: &str, result: &Crossing) -> Self {
        let mut builder = exported(symbol, outer_type(context, result));
        let outer = context.call_library(&mut builder, "__recovery_start", &[], None);
        let landing = builder.generated_block();
        Self { context, builder, landing, outer, temporaries: Vec::new() }
    }

    fn close(mut self) -> Function {
        let (result, panicked) =
            (self.builder.function.result, self.builder.function.add_local(Ty::BOOL, Role::Hidden));
        self.builder.set(panicked, Operand::Int(0, Ty::BOOL));
        // The function may have recovered from a panic of its own.
        self.context.call_library(
            &mut self.builder,
            "__set_last_message",
            &[Operand::int(0)],
            None,
        );
        let end = self.builder.enter_else(self.landing);
        let panicking = self.context.panicking();
        self.builder.assign(panicking, Rvalue::Use(Operand::int(0)));
        self.builder.set(panicked, Operand::Int(1, Ty::BOOL));
        self.builder.set(result, Operand::Zero(self.builder.function.ty(result)));
        self.builder.fall_into(end);
        for temporary in std::mem::take(&mut self.temporaries) {
            self.drop(self.builder.place(temporary), None);
        }
        let args = [self.outer, Operand::Local(panicked)];
        self.context.call_library(&mut self.builder, "__recovery_end", &args, None);
        self.builder.terminate(Terminator::Return);
        self.builder.function
    }

    fn drop(&mut self, place: Place, unwind: Option<BlockId>) {
        self.builder.emit(StatementKind::Drop { place, flag: None, fields_only: false, unwind });
    }

    fn copy(&mut self, from: Place) -> Operand {
        let to = self.builder.temp(from.ty);
        self.builder.emit(StatementKind::Clone { to, from, unwind: Some(self.landing) });
        Operand::Local(to)
    }

    /// Moves the value out of a handle's block, and frees that.
    fn unbox(&mut self, handle: Operand, ty: Ty) -> Operand {
        let held = self.builder.deref(handle, ty);
        let value = self.builder.read(held);
        self.context.free(&mut self.builder, handle);
        value
    }

    fn drop_handle(mut self, ty: Ty) -> Function {
        let handle = Operand::Local(self.builder.param(Ty::ADDRESS));
        let is_there = self.builder.is_nonzero(handle);
        let after = self.builder.enter_if(is_there);
        let value = self.unbox(handle, ty);
        let value = self.builder.in_local(value);
        self.drop(self.builder.place(value), Some(self.landing));
        self.builder.fall_into(after);
        self.close()
    }

    fn call(mut self, id: FuncId, export: &Export, convention: &Convention) -> Function {
        let mut received = Vec::new();
        for (_, crossing) in &export.params {
            let ty = outer_type(self.context, crossing);
            let temporary = match *crossing {
                Crossing::Text(ty) if ty != Ty::TEXT => {
                    let temporary = self.builder.function.add_local(ty, Role::Hidden);
                    self.builder.set(temporary, Operand::Zero(ty));
                    Some(temporary)
                }
                _ => None,
            };
            received.push((self.builder.param(ty), temporary));
        }
        for ((name, crossing), &(param, _)) in export.params.iter().zip(&received) {
            if let Crossing::Handle { .. } | Crossing::Inout(_) = crossing {
                self.refuse_null(param, &format!("`{name}` of `{}` is null", export.symbol));
            }
        }
        let args = (export.params.iter().zip(received).zip(&convention.params))
            .map(|(((_, crossing), received), taken)| self.argument(crossing, received, taken))
            .collect();
        let callee = self.context.instance(id);
        let function = &self.context.module.functions[callee];
        let (result, result_flag) = (
            self.builder.temp(function.ty(function.result)),
            function.result_flag.map(|_| self.builder.temp(Ty::BYTE)),
        );
        let (callee, unwind) = (Callee::Function(callee), Some(self.landing));
        self.builder.emit(StatementKind::Call(Box::new(Call {
            callee,
            args,
            result,
            result_flag,
            unwind,
        })));
        let flag = result_flag.unwrap_or_else(|| {
            let state = if convention.result.lent { flag::NOT_OWNED } else { flag::OWNED };
            self.builder.in_local(Operand::flag(state))
        });
        let to = self.builder.place(self.builder.function.result);
        self.hand_out(&export.result, self.builder.place(result), flag, to);
        self.close()
    }

    fn refuse_null(&mut self, param: Local, message: &str) {
        let is_null =
            self.builder.binary(BinaryOp::Eq, Operand::Local(param), Operand::Zero(Ty::ADDRESS));
        let (passed, message) = (
            self.builder.enter_if(is_null),
            Operand::Text(self.context.program.names.intern(message)),
        );
        self.context.call_library(&mut self.builder, "nurl_panic", &[message], Some(self.landing));
        self.builder.block = passed;
    }

    fn argument(
        &mut self,
        crossing: &Crossing,
        (param, temporary): (Local, Option<Local>),
        taken: &Parameter,
    ) -> Operand {
        let given = Operand::Local(param);
        let place = match *crossing {
            _ if taken.passing == Passing::Inout => return given,
            Crossing::Handle { ty, changes_hands: true } => return self.unbox(given, ty),
            Crossing::Handle { ty, .. } => self.builder.deref(given, ty),
            _ if let Some(temporary) = temporary => {
                let string =
                    self.context.call_library(&mut self.builder, "string_from", &[given], None);
                if consumes(taken) {
                    return string;
                }
                self.builder.set(temporary, string);
                self.temporaries.push(temporary);
                return string;
            }
            Crossing::Text(_) => {
                let text = self.builder.compute(Ty::TEXT, Rvalue::Convert(given));
                self.builder.place(text)
            }
            _ => self.builder.place(param),
        };
        if consumes(taken) { self.copy(place) } else { self.builder.read(place) }
    }

    /// Writes to `to` what the host gets of the result `from`, which is ours to drop if `flag` says so.
    fn hand_out(&mut self, crossing: &Crossing, from: Place, flag: Local, to: Place) {
        let value = match *crossing {
            Crossing::Value(Ty::VOID) | Crossing::Inout(_) => return,
            Crossing::Value(_) => self.builder.read(from),
            // Inside an option or a result, an `s` is a view.
            Crossing::Text(Ty::TEXT) if !from.path.is_empty() => self.copy(from),
            Crossing::Text(Ty::TEXT) => self.owned(from, flag),
            Crossing::Text(_) => {
                let string = self.builder.read(from.clone());
                let data =
                    self.context.call_library(&mut self.builder, "string_data", &[string], None);
                let text =
                    self.context.call_library(&mut self.builder, "nurl_strdup", &[data], None);
                let after = self.builder.enter_if_flag(flag, flag::OWNED);
                self.drop(from, None);
                self.builder.fall_into(after);
                text
            }
            Crossing::Handle { ty, .. } => {
                let value = self.owned(from, flag);
                let block = self.context.allocate(&mut self.builder, ty, Operand::int(1));
                let held = self.builder.deref(block, ty);
                self.builder.assign(held, Rvalue::Use(value));
                block
            }
            Crossing::Fallible(_, ref payloads) => {
                let part = |gate: &Self, of: &Place, index| {
                    of.clone().field(&gate.context.program.types, index)
                };
                let tag = self.builder.read(part(self, &from, 0));
                self.builder.assign(to.clone(), Rvalue::Use(Operand::Zero(to.ty)));
                self.builder.assign(part(self, &to, 0), Rvalue::Use(tag));
                let otherwise = self.builder.enter_if(tag);
                self.hand_out(&payloads[0], part(self, &from, 1), flag, part(self, &to, 1));
                let after = self.builder.enter_else(otherwise);
                if let Some(error) = payloads.get(1) {
                    self.hand_out(error, part(self, &from, 2), flag, part(self, &to, 2));
                }
                return self.builder.fall_into(after);
            }
        };
        self.builder.assign(to, Rvalue::Use(value));
    }

    /// The value itself if it is ours, or else a copy.
    fn owned(&mut self, from: Place, flag: Local) -> Operand {
        let value = self.builder.function.add_local(from.ty, Role::Hidden);
        self.builder.assign(self.builder.place(value), Rvalue::Bits(from.clone()));
        if self.context.program.lifecycle(from.ty).copyable {
            let is_lent = self.builder.binary(
                BinaryOp::NotEq,
                Operand::Local(flag),
                Operand::flag(flag::OWNED),
            );
            let after = self.builder.enter_if(is_lent);
            let copy = self.copy(from);
            self.builder.set(value, copy);
            self.builder.fall_into(after);
        }
        Operand::Local(value)
    }
}
