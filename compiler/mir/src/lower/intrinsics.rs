//! The calls that the compiler handles itself.

use nurl_sema::typed::{ExprId, ExprKind, Intrinsic, VarId};
use nurl_sema::{Marker, Ty, TyKind};

use super::acquire::Purpose;
use super::bindings::Kind;
use super::places::{Root, Site};
use super::values::{Lender, Value, Want};
use super::{Lowerer, Passing};
use crate::ir::*;

impl Lowerer<'_, '_, '_> {
    pub fn intrinsic(&mut self, intrinsic: &Intrinsic, operands: &[ExprId], ty: Ty) -> Value {
        match *intrinsic {
            Intrinsic::Dup if self.can_own(ty) => {
                let (from, to) = (self.site(operands[0]), self.builder.temp(ty));
                let (lenders, unwind) = (self.lenders_of(&from), self.cleanup());
                self.builder.emit(StatementKind::Clone { to, from: from.place, unwind });
                self.owned(to, None, lenders)
            }
            Intrinsic::Dup | Intrinsic::ElementOf => {
                self.value(operands[operands.len() - 1], Want::Any)
            }
            Intrinsic::Address => {
                let place = self.site(operands[0]).place;
                let address = self.builder.compute(ty, Rvalue::Address(place));
                self.builder.note(Note::Forget(address));
                Value::plain(Operand::Local(address))
            }
            Intrinsic::ViewOf => {
                let (owner, view) = (self.site(operands[0]), self.operand(operands[1]));
                let view = self.builder.compute(ty, Rvalue::Use(view));
                self.builder.note(Note::Loan {
                    value: view,
                    owner: owner.place.clone(),
                    kind: RawLoan::View,
                });
                Value::lent(Operand::Local(view), self.lenders_of_owner(&owner))
            }
            Intrinsic::TakenFrom => {
                let (owner, element) = (self.site(operands[0]), self.site(operands[1]));
                let value = self.builder.compute(ty, Rvalue::Bits(element.place));
                self.builder.note(Note::Loan {
                    value,
                    owner: owner.place.clone(),
                    kind: RawLoan::Taken,
                });
                let lenders = self.lenders_of(&owner);
                if ty == Ty::TEXT {
                    Value::lent(Operand::Local(value), lenders)
                } else {
                    self.owned(value, None, lenders)
                }
            }
            Intrinsic::StoredIn => {
                let (owner, value) =
                    (self.site(operands[0]), self.value(operands[1], Want::Owned(Purpose::Keep)));
                let lifecycle = self.lifecycle(ty);
                if let Some(value) = value.operand.local().filter(|_| lifecycle.is_tracked()) {
                    self.builder.note(Note::Stored { value, owner: owner.place });
                }
                value
            }
            Intrinsic::Exchange => {
                let value = self.value(operands[1], Want::Owned(Purpose::Keep));
                let site = self.site(operands[0]);
                if let Root::Variable(var) = site.root {
                    self.note_replaced(var);
                }
                let lenders = self.lenders_of(&site);
                let old = self.exchange(&site.place, &value);
                if ty == Ty::TEXT {
                    Value::lent(Operand::Local(old), lenders)
                } else {
                    self.owned(old, None, lenders)
                }
            }
            Intrinsic::Catch => self.catch(operands[0]),
            Intrinsic::Unwinds => Value::plain(Operand::Int(self.context.unwinds.into(), Ty::BOOL)),
            Intrinsic::ThreadWords => {
                let words = Operand::Static(self.context.thread_words());
                Value::plain(self.builder.convert(words, ty))
            }
            Intrinsic::FunctionAddress(function) => {
                let address = Operand::Function(self.context.instance(function));
                Value::plain(self.builder.convert(address, ty))
            }
            Intrinsic::Assemble => {
                let mut parts = vec![];
                for (index, &operand) in (0..).zip(operands) {
                    parts.push((
                        Projection::Field(index, self.types().fields(ty)[index as usize].ty),
                        self.operand(operand),
                    ));
                }
                let value = if parts.is_empty() {
                    Rvalue::Use(Operand::Zero(ty))
                } else {
                    Rvalue::Aggregate(parts)
                };
                Value::plain(Operand::Local(self.builder.compute(ty, value)))
            }
            Intrinsic::Machine(ref op) => {
                let operands = operands.iter().map(|&operand| self.operand(operand)).collect();
                Value::plain(Operand::Local(
                    self.builder.compute(ty, Rvalue::Machine(op.clone(), operands)),
                ))
            }
            _ => {
                self.intrinsic_statement(intrinsic, operands);
                Value::plain(Operand::VOID)
            }
        }
    }

    fn intrinsic_statement(&mut self, intrinsic: &Intrinsic, operands: &[ExprId]) {
        let named = operands.first().and_then(|&first| match self.body[first].kind {
            ExprKind::Var(var) => Some(var),
            _ => None,
        });
        match (intrinsic, named) {
            (Intrinsic::Forget, Some(var)) => self.forget(var),
            (Intrinsic::Take, Some(var)) => self.take_from_raw_memory(var),
            (Intrinsic::PutBack, Some(var)) => self.binding_mut(var).puts_back = true,
            (Intrinsic::DropRange | Intrinsic::MoveDrop, _) => {
                let values: Vec<_> =
                    operands.iter().map(|&operand| self.operand(operand)).collect();
                let TyKind::Pointer(element) = self.types()[self.body[operands[0]].ty] else {
                    return;
                };
                match values[..] {
                    [data, from, to] => self.drop_range(element, data, from, to),
                    [first, first_count, second, second_count, word, length] => self.move_and_drop(
                        element,
                        [(first, first_count), (second, second_count)],
                        word,
                        length,
                    ),
                    _ => {}
                }
            }
            (&Intrinsic::Visit(hook), _) => {
                let (place, argument) = (self.site(operands[0]).place, self.operand(operands[1]));
                if self.context.program.is_visited_by(place.ty, hook) {
                    let (glue, unwind) = (Glue::Visit(hook, place.ty), self.cleanup());
                    let value = Operand::Local(self.builder.compute(place.ty, Rvalue::Bits(place)));
                    self.context.call_glue(
                        &mut self.builder,
                        glue,
                        vec![value, argument],
                        Ty::VOID,
                        unwind,
                    );
                }
            }
            (Intrinsic::Reallocates, _) => self.declare_effects(operands[0], &[Effect::Reallocate]),
            (&Intrinsic::Replaces(element), _) if self.context.program.needs_drop(element) => {
                self.declare_effects(operands[0], &[Effect::Replace])
            }
            (Intrinsic::Replaces(_), _) => self.declare_effects(operands[0], &[Effect::Write]),
            (Intrinsic::WritesBytes, _) => self.declare_effects(operands[0], &[Effect::WriteBytes]),
            (&Intrinsic::Removes(element), _) if self.context.program.needs_drop(element) => {
                self.declare_effects(operands[0], &[Effect::Replace, Effect::Reallocate])
            }
            (Intrinsic::Removes(_), _) => self.declare_effects(operands[0], &[Effect::Shrink]),
            (&Intrinsic::Crosses(marker), _) => {
                let site = self.site(operands[0]);
                if let Root::Variable(var) = site.root
                    && let Kind::Parameter(index) = self.binding(var).kind
                    && marker == Marker::Send
                    && !self.is_closure
                {
                    self.convention.params[index].sent = true;
                    if self.context.program.needs_drop(site.place.ty) {
                        self.infer_passing(index, Passing::Kept);
                    }
                }
                self.builder.note(Note::Crosses(marker, site.place));
            }
            (Intrinsic::Unwind, _) => {
                let panicking = self.context.panicking();
                self.builder.assign(panicking, Rvalue::Use(Operand::int(1)));
                let cleanup = self.cleanup();
                self.leave(cleanup.map_or(Terminator::Unreachable, Terminator::Goto));
            }
            _ => {}
        }
    }

    fn declare_effects(&mut self, owner: ExprId, effects: &[Effect]) {
        let owner = self.site(owner).place;
        effects.iter().for_each(|&effect| self.builder.note(Note::Effect(effect, owner.clone())));
    }

    fn forget(&mut self, var: VarId) {
        if let Kind::Parameter(index) = self.binding(var).kind
            && !self.is_closure
            && !self.is_indirect(var)
            && self.context.program.needs_drop(self.body.vars[var].ty)
        {
            self.infer_passing(index, Passing::Kept);
        }
        let site = self.variable(var);
        // A cursor stands for its owner.
        if let Some(aliased) = self.aliased(var, &site)
            && let Root::Variable(owner) = aliased.root
            && self.is_whole(&aliased)
            && !self.body.vars[var].reassigned
        {
            self.forget(owner);
        }
        self.binding_mut(var).is_forgotten = true;
        self.vacate(var, Vacancy::Demoted, Lender::Raw);
        self.builder.note(Note::Forget(self.binding(var).local));
    }

    fn take_from_raw_memory(&mut self, var: VarId) {
        if !self.context.program.needs_drop(self.body.vars[var].ty) {
            return;
        }
        if let Some(source) = self.binding_mut(var).alias.take() {
            self.erase_with_owner(source);
        }
        self.builder.note(Note::Owns(self.binding(var).local, true));
        self.set_state(var, flag::OWNED);
    }

    /// A cursor's owner holds the same bits.
    fn erase_with_owner(&mut self, site: Site) {
        if let Root::Variable(cursor) = site.root
            && let (Some(owner), Some(flag)) =
                (self.aliased(cursor, &site), self.binding(cursor).flag)
        {
            let after = self.builder.enter_if_flag(flag, flag::ALIASED);
            self.erase_with_owner(owner);
            self.builder.fall_into(after);
        }
        self.erase(site.place);
    }

    fn drop_range(&mut self, element: Ty, data: Operand, from: Operand, to: Operand) {
        if self.context.program.needs_drop(element) {
            let first = self.builder.element(&mut self.context.program.types, data, from, element);
            let args =
                vec![self.builder.address(first), self.builder.binary(BinaryOp::Sub, to, from)];
            self.context.call_glue(
                &mut self.builder,
                Glue::DropRange(element),
                args,
                Ty::VOID,
                None,
            );
        }
    }

    /// A destructor may look at the container, so the elements are out of it before any runs.
    fn move_and_drop(
        &mut self,
        element: Ty,
        mut runs: [(Operand, Operand); 2],
        word: Operand,
        length: Operand,
    ) {
        let sets_aside = self.lifecycle(element).drop_runs_code;
        for (data, count) in runs.iter_mut().filter(|_| sets_aside) {
            *data = self.context.duplicate(&mut self.builder, *data, *count, element);
        }
        let word = self.builder.deref(word, Ty::INT);
        self.builder.assign(word, Rvalue::Use(length));
        for (data, count) in runs {
            self.drop_range(element, data, Operand::int(0), count);
            if sets_aside {
                self.context.free(&mut self.builder, data);
            }
        }
    }

    fn catch(&mut self, closure: ExprId) -> Value {
        self.context.catches = true;
        let closure = self.operand(closure);
        let (callee, environment) = self.closure_callee(closure);
        let (panicked, landing, after) = (
            self.builder.temp(Ty::BOOL),
            self.builder.generated_block(),
            self.builder.generated_block(),
        );
        self.builder.call(callee, vec![environment], Ty::VOID, Some(landing));
        self.builder.set(panicked, Operand::Int(0, Ty::BOOL));
        self.builder.terminate(Terminator::Goto(after));
        self.builder.block = landing;
        let panicking = self.context.panicking();
        self.builder.assign(panicking, Rvalue::Use(Operand::int(0)));
        self.builder.set(panicked, Operand::Int(1, Ty::BOOL));
        self.builder.fall_into(after);
        Value::plain(Operand::Local(panicked))
    }
}
