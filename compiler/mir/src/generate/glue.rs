//! Drops, copies or visits a value, part by part.

use nurl_sema::{FuncId, Hook, Ty, TyKind};
use nurl_syntax::Span;
use nurl_syntax::{Code, Diagnostic};

use super::ENVIRONMENT_TABLE;
use crate::builder::Builder;
use crate::context::Context;
use crate::ir::*;

pub(super) struct Writer<'w, 'a, 'p> {
    pub context: &'w mut Context<'a, 'p>,
    pub builder: Builder,
    /// What is done to each part. `Hook::Clone` puts a copy in the part's place.
    pub action: Hook,
    /// The second parameter of a visit.
    pub argument: Option<Operand>,
}

pub(crate) fn glue(context: &mut Context, glue: Glue) -> Function {
    let program = &context.program;
    let (action, verb, subject, param) = match glue {
        Glue::Drop(ty) => (Hook::Drop, "drop", program.spell(ty), ty),
        Glue::DropFields(ty) => (Hook::Drop, "drop_fields", program.spell(ty), ty),
        Glue::DropRange(ty) => (Hook::Drop, "drop_range", program.spell(ty), Ty::ADDRESS),
        Glue::Clone(ty) => (Hook::Clone, "clone", program.spell(ty), ty),
        Glue::Visit(hook, ty) => (hook, hook.suffix(), program.spell(ty), ty),
        Glue::Environment(hook, closure) => {
            (hook, hook.suffix(), program.functions[closure].name.clone(), Ty::ADDRESS)
        }
        Glue::Object(hook, table) => (hook, hook.suffix(), context.table_name(table), Ty::ADDRESS),
    };
    let result = if action == Hook::Clone { param } else { Ty::VOID };
    let mut builder = Builder::new(Function::declared(
        Origin::Glue(glue),
        format!("{verb}[{subject}]"),
        Span::NONE,
        result,
    ));
    let value = builder.param(param);
    let argument = match action {
        Hook::Trace => Some(Operand::Local(builder.param(Ty::INT))),
        Hook::SendCheck => Some(Operand::Local(builder.param(Ty::TEXT))),
        _ => None,
    };
    let (place, subject) = (builder.place(value), Operand::Local(value));
    let mut writer = Writer { context, builder, action, argument };
    match glue {
        Glue::DropFields(_) => writer.parts(place),
        Glue::DropRange(ty) => {
            let count = Operand::Local(writer.builder.param(Ty::INT));
            writer.elements(subject, count, ty);
        }
        Glue::Environment(_, closure) => writer.environment(value, closure),
        Glue::Object(_, table) => {
            let boxed = writer.builder.deref(subject, writer.context.program.vtables[table].boxed);
            writer.part(boxed);
        }
        Glue::Clone(ty) if writer.copy_may_panic(ty) => {
            writer.whole(place.clone());
            writer.discard_if_panicking(place);
        }
        _ => writer.whole(place),
    }
    writer.builder.finish(if action == Hook::Clone { subject } else { Operand::VOID })
}

impl Writer<'_, '_, '_> {
    pub fn field(&self, place: &Place, index: u32) -> Place {
        place.clone().field(&self.context.program.types, index)
    }

    fn concerns(&self, ty: Ty) -> bool {
        match self.action {
            Hook::Drop | Hook::Clone => self.context.program.needs_drop(ty),
            hook => self.context.program.is_visited_by(ty, hook),
        }
    }

    /// Acts on a part through its type's own glue. An `s` is a view there.
    pub fn part(&mut self, place: Place) {
        if self.concerns(place.ty) {
            self.owning_part(place);
        }
    }

    pub fn owning_part(&mut self, place: Place) {
        match (self.action, self.argument) {
            (Hook::Drop, _) => self.builder.emit(StatementKind::Drop {
                place,
                flag: None,
                fields_only: false,
                unwind: None,
            }),
            (Hook::Clone, _) => {
                let copy = self.builder.temp(place.ty);
                let clone = StatementKind::Clone { to: copy, from: place.clone(), unwind: None };
                let shields =
                    self.copy_may_panic(self.builder.function.ty(self.builder.function.params[0]));
                self.shielded(shields, |writer| writer.builder.emit(clone));
                self.builder.assign(place, Rvalue::Use(Operand::Local(copy)));
            }
            (hook, Some(argument)) if place.ty != Ty::TEXT => {
                let (glue, value) = (Glue::Visit(hook, place.ty), self.builder.read(place));
                self.context.call_glue(
                    &mut self.builder,
                    glue,
                    vec![value, argument],
                    Ty::VOID,
                    None,
                );
            }
            _ => {}
        }
    }

    pub fn when(&mut self, condition: Operand, then: impl FnOnce(&mut Self)) {
        let after = self.builder.enter_if(condition);
        then(self);
        self.builder.fall_into(after);
    }

    fn when_set(&mut self, pointer: Place, then: impl FnOnce(&mut Self, Operand)) {
        let pointer = self.builder.read(pointer);
        let is_set = self.builder.is_nonzero(pointer);
        self.when(is_set, |writer| then(writer, pointer));
    }

    fn whole(&mut self, place: Place) {
        let (ty, program) = (place.ty, &mut *self.context.program);
        let lifecycle = program.lifecycle(ty);
        let hook = match self.action {
            Hook::Drop => program.finaliser(ty),
            Hook::Clone if lifecycle.is_handle => {
                program.hook(ty, Hook::Share).or_else(|| program.hook(ty, Hook::Clone))
            }
            Hook::Clone => None,
            hook => program.hook(ty, hook),
        };
        match hook {
            Some(hook) if lifecycle.has_destructor => self.call_hook(hook, place),
            Some(hook) => {
                let is_set = self.is_nonzero(place.clone());
                self.when(is_set, |writer| writer.call_hook(hook, place));
            }
            None => self.parts(place),
        }
    }

    /// Whether any scalar in the value is not zero.
    fn is_nonzero(&mut self, place: Place) -> Operand {
        let count = self.context.program.types.fields(place.ty).len() as u32;
        if self.context.program.types.is_scalar(place.ty) {
            let value = self.builder.read(place);
            return self.builder.is_nonzero(value);
        }
        let parts: Vec<_> =
            (0..count).map(|index| self.is_nonzero(self.field(&place, index))).collect();
        parts
            .into_iter()
            .reduce(|any, part| self.builder.binary(BinaryOp::Or, any, part))
            .unwrap_or(Operand::Int(1, Ty::BOOL))
    }

    fn call_hook(&mut self, hook: FuncId, place: Place) {
        let lifecycle = self.context.program.lifecycle(place.ty);
        let shields = self.context.unwinds
            && self.action == Hook::Drop
            && (lifecycle.drop_runs_code || lifecycle.is_shared || !lifecycle.copyable);
        let args: Vec<_> =
            [self.builder.read(place.clone())].into_iter().chain(self.argument).collect();
        let result = self.shielded(shields, |writer| {
            writer.context.call_instance(&mut writer.builder, hook, &args)
        });
        if self.action == Hook::Clone {
            if self.context.convention(hook).result.lent {
                let span = self.context.program.functions[hook].span;
                let error = Diagnostic::error(
                    Code::NoCopy,
                    span,
                    "this hook must return a new value, but it lends its parameter",
                );
                self.context
                    .program
                    .report_in(hook, error.help("build the copy from a `mem_dup` of each field"));
            }
            self.builder.assign(place, Rvalue::Use(result));
        }
    }

    /// A panic may be unwinding, which the code that `call` runs must not take for one of its own.
    fn shielded<T>(&mut self, shields: bool, call: impl FnOnce(&mut Self) -> T) -> T {
        if !shields {
            return call(self);
        }
        let panicking = self.context.panicking();
        let outer = self.builder.read(panicking.clone());
        self.builder.assign(panicking.clone(), Rvalue::Use(Operand::int(0)));
        let result = call(self);
        let own = self.builder.read(panicking.clone());
        self.builder.assign(panicking, Rvalue::Binary(BinaryOp::Or, own, outer));
        result
    }

    /// Whether a copy of some part runs one of the program's own hooks, and something may recover from that.
    fn copy_may_panic(&self, ty: Ty) -> bool {
        let program = &*self.context.program;
        let has_own_hook =
            |part| program.lifecycle(part).is_handle && !program.is_library_type(part);
        self.context.unwinds
            && !program.lifecycle(ty).is_handle
            && program.lifecycle(ty).zero_drops_nothing
            && program.contains(ty, has_own_hook)
    }

    /// A part whose hook panicked is zero, and the others are copies that no caller will drop.
    fn discard_if_panicking(&mut self, copy: Place) {
        let panicking = self.context.panicking();
        let is_panicking = self.is_nonzero(panicking);
        self.when(is_panicking, |writer| {
            writer.builder.emit(StatementKind::Drop {
                place: copy.clone(),
                flag: None,
                fields_only: false,
                unwind: None,
            });
            writer.builder.assign(copy.clone(), Rvalue::Use(Operand::Zero(copy.ty)));
        });
    }

    /// Oldest first: fields as declared, elements by rising index.
    fn parts(&mut self, place: Place) {
        let count = self.context.program.types.fields(place.ty).len() as u32;
        match self.context.program.types[place.ty] {
            TyKind::Option(_) | TyKind::Result(..) => {
                let is_ok = self.builder.read(self.field(&place, 0));
                let failed = self.builder.enter_if(is_ok);
                self.part(self.field(&place, 1));
                let done = self.builder.enter_else(failed);
                (2..count).for_each(|index| self.part(self.field(&place, index)));
                self.builder.fall_into(done);
            }
            TyKind::Enum(_) => self.payloads(place),
            TyKind::Slice(element) => self.when_set(self.field(&place, 0), |writer, data| {
                let length = writer.builder.read(writer.field(&place, 1));
                writer.block(writer.field(&place, 0), data, length, element);
            }),
            TyKind::Closure { .. } => {
                self.when_set(self.field(&place, 1), |writer, environment| {
                    let table = writer.builder.deref(environment, Ty::ADDRESS);
                    let copy = writer.call_through(table, environment);
                    if writer.action == Hook::Clone {
                        writer.builder.assign(writer.field(&place, 1), Rvalue::Use(copy));
                    }
                })
            }
            TyKind::Dyn(_) => self.when_set(self.field(&place, 0), |writer, block| {
                writer.call_through(writer.field(&place, 1), block);
                if writer.action == Hook::Drop {
                    writer.context.free(&mut writer.builder, block);
                }
            }),
            _ => (0..count).for_each(|index| self.part(self.field(&place, index))),
        }
    }

    /// Calls this action's entry of a closure's or trait object's table; the two start alike.
    fn call_through(&mut self, table: Place, subject: Operand) -> Operand {
        let (table, index) = (
            self.builder.read(table),
            ENVIRONMENT_TABLE.iter().position(|&hook| hook == self.action).unwrap_or(0),
        );
        let entry = self.builder.element(
            &mut self.context.program.types,
            table,
            Operand::int(index as i64),
            Ty::ADDRESS,
        );
        let (code, args) =
            (self.builder.read(entry), [subject].into_iter().chain(self.argument).collect());
        self.builder.call(
            Callee::Pointer(code),
            args,
            if self.action == Hook::Clone { Ty::ADDRESS } else { Ty::VOID },
            None,
        )
    }

    fn payloads(&mut self, place: Place) {
        let (value, done, switch) = (
            self.builder.read(self.field(&place, 0)),
            self.builder.generated_block(),
            self.builder.block,
        );
        let mut cases = Vec::new();
        for (tag, variant) in (0..).zip(self.context.program.types.variants(place.ty).to_vec()) {
            if !variant
                .payloads
                .iter()
                .any(|&payload| self.concerns(payload) || self.context.program.is_boxed(payload))
            {
                continue;
            }
            self.builder.block = self.builder.generated_block();
            cases.push((tag, self.builder.block));
            for (position, payload) in (0..).zip(variant.payloads) {
                if self.context.program.is_boxed(payload) {
                    let slot = place.clone().project(Projection::Payload(position, Ty::ADDRESS));
                    self.when_set(slot.clone(), |writer, block| {
                        writer.block(slot, block, Operand::int(1), payload)
                    });
                } else {
                    self.part(place.clone().project(Projection::Payload(position, payload)));
                }
            }
            self.builder.terminate(Terminator::Goto(done));
        }
        self.builder.block = switch;
        self.builder.terminate(Terminator::Switch { value, cases, otherwise: done });
        self.builder.block = done;
    }

    /// Acts on a heap block of `count` values, whose address is in `slot`.
    fn block(&mut self, slot: Place, mut data: Operand, count: Operand, ty: Ty) {
        if self.action == Hook::Clone {
            data = self.context.duplicate(&mut self.builder, data, count, ty);
            self.builder.assign(slot, Rvalue::Use(data));
        }
        if self.concerns(ty) {
            self.elements(data, count, ty);
        }
        if self.action == Hook::Drop {
            self.context.free(&mut self.builder, data);
        }
    }

    fn elements(&mut self, data: Operand, count: Operand, ty: Ty) {
        let (index, open) = self.builder.enter_loop(count);
        let element = self.builder.element(&mut self.context.program.types, data, index, ty);
        self.owning_part(element);
        self.builder.leave_loop(open);
    }
}
