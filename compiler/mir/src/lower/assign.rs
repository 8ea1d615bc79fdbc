//! `=`: the new value is stored, and only then is the old one dropped.

use nurl_sema::Ty;
use nurl_sema::typed::{ExprId, ExprKind, VarId};
use nurl_syntax::{Code, Diagnostic};

use super::acquire::Purpose;
use super::bindings::{Facts, Kind};
use super::places::{Root, Site};
use super::scopes::{FUNCTION, Owner};
use super::values::{Evaluated, Lender, Own, Value, Want};
use super::{Lowerer, Passing};
use crate::ir::*;

impl Lowerer<'_, '_, '_> {
    pub fn assign(&mut self, target: ExprId, source: ExprId) {
        if let ExprKind::Var(var) = self.body[target].kind
            && self.binding(var).flag.is_some()
        {
            return self.assign_variable(var, source);
        }
        let site = self.site(target);
        if let ExprKind::Var(var) = self.body[source].kind
            && std::mem::take(&mut self.binding_mut(var).puts_back)
        {
            let source = self.variable(var);
            self.vacate(var, Vacancy::Unseen, Lender::Raw);
            return self.builder.assign(site.place, Rvalue::Bits(source.place));
        }
        let is_raw_element = matches!(
            (&site.root, &self.body[target].kind),
            (Root::Raw { .. }, ExprKind::Deref(..))
        );
        let pins = self.spanned(target, |lowerer| lowerer.pin_payloads(target, &site.place));
        let value = self.stored_value(&site, source, is_raw_element);
        pins.into_iter().for_each(|pin| self.builder.note(Note::Use(pin)));
        if let Root::Variable(var) = site.root {
            self.learn_lenders(var, &value.lenders);
        }
        let drops_old = match site.root {
            Root::Raw { fresh, .. } => !fresh && !is_raw_element,
            _ => true,
        };
        if drops_old
            && (self.context.program.needs_drop(site.place.ty) || self.is_captured_text(&site))
        {
            return self.spanned(target, |lowerer| lowerer.replace(&site, value));
        }
        let operand = self.release(&value);
        if let Some(local) = site.place.as_local().filter(|_| self.is_number(site.place.ty)) {
            let computed = self.builder.retract(operand);
            return self
                .spanned(target, |lowerer| lowerer.builder.set_instead(local, operand, computed));
        }
        self.spanned(target, |lowerer| lowerer.builder.assign(site.place, Rvalue::Use(operand)));
    }

    /// A `: ~ s` that a closure assigns, and which therefore always owns its text.
    fn is_captured_text(&self, site: &Site) -> bool {
        let is_capture = matches!(site.root, Root::Variable(var) if matches!(self.binding(var).kind, Kind::ReferenceCapture(_)));
        is_capture && site.place.ty == Ty::TEXT && site.place.path.len() == 1 && !self.is_unsafe
    }

    fn stored_value(&mut self, site: &Site, source: ExprId, is_raw_element: bool) -> Value {
        if self.is_captured_text(site) {
            let evaluated = self.evaluate(source, Want::Any);
            return self.acquire_text_or_value(evaluated, Purpose::Copy);
        }
        if let Root::Variable(var) = site.root
            && site.place.ty == Ty::TEXT
            && self.is_indirect(var)
            && site.place.path.len() == 1
            && !self.is_unsafe
        {
            let error = Diagnostic::error(
                Code::ReplacedBorrow,
                self.builder.span,
                "an `inout s` cannot be assigned: its caller may own the old text",
            );
            self.errors
                .push(error.help("return the new text, or make the parameter an `inout String`"));
        }
        let is_raw = matches!(site.root, Root::Raw { .. });
        let purpose = match site.root {
            Root::Raw { .. } if is_raw_element => Purpose::Keep,
            Root::Variable(var) if self.is_indirect(var) && site.place.path.len() == 1 => {
                Purpose::Store
            }
            Root::Variable(var) if self.is_indirect(var) => Purpose::Keep,
            Root::Held(_) => Purpose::Keep,
            _ => Purpose::Store,
        };
        if is_raw
            && !is_raw_element
            && self.context.program.needs_drop(site.place.ty)
            && let Some(index) = self.parameter_under(source)
        {
            // Behind a raw struct pointer a parameter is only viewed, and a parameter's field is taken.
            let is_field = !matches!(self.body[source].kind, ExprKind::Var(_));
            if is_field {
                return self.value(source, Want::Owned(Purpose::Consume { declared: false }));
            } else if self.convention.params[index].passing == Passing::Lent {
                return self.value(source, Want::Any);
            }
        }
        let value = self.value(source, Want::Owned(purpose));
        if self.is_unsafe && (is_raw || site.place.local().is_none()) && !self.in_library() {
            self.note_retained(&value);
        }
        value
    }

    pub fn in_library(&self) -> bool {
        self.context.program.sources.in_library(self.builder.function.span)
    }

    /// The parameter that the expression is, or is a field of.
    fn parameter_under(&self, id: ExprId) -> Option<usize> {
        match self.body[id].kind {
            ExprKind::Field(object, _) => self.parameter_under(object),
            ExprKind::Var(var)
                if let Kind::Parameter(index) = self.binding(var).kind
                    && !self.is_closure
                    && !self.is_indirect(var) =>
            {
                Some(index)
            }
            _ => None,
        }
    }

    /// Raw code keeps or frees this text, which may be an argument's.
    pub fn note_retained(&mut self, value: &Value) {
        let is_text = self.builder.ty(value.operand) == Ty::TEXT;
        if let Some(index) = self
            .builder
            .function
            .params
            .iter()
            .position(|&param| is_text && Some(param) == value.whole_of)
            && !self.is_closure
        {
            self.convention.params[index].retained = true;
        }
    }

    /// An owning part of the variable is taken or overwritten.
    pub fn note_replaced(&mut self, var: VarId) {
        if let Kind::Parameter(index) = self.binding(var).kind
            && self.is_indirect(var)
        {
            self.convention.params[index].replaced = true;
        }
    }

    /// The place that a write of an owning part must go to, which is the owner's where `site` is in an alias.
    pub fn writable(&mut self, site: &Site) -> Option<Site> {
        let Root::Variable(var) = site.root else { return Some(site.clone()) };
        if self.is_indirect(var) {
            self.note_replaced(var);
            return Some(site.clone());
        }
        let facts = &self.facts[var];
        if !facts.may_own()
            && !facts.may_be(flag::NOT_OWNED)
            && let Some(aliased) = self.aliased(var, site)
            && self.has_owner(&aliased)
        {
            return self.writable(&aliased);
        }
        // A store into a copy of a container's element would silently be lost.
        let is_element = matches!(self.binding(var).alias, Some(Site { root: Root::Held(_), .. }));
        let is_payload = self.binding(var).kind == Kind::Payload && !is_element;
        (self.facts[var].may_own()
            || is_payload
            || self.lifecycle(self.body.vars[var].ty).only_boxes)
            .then(|| {
                self.promote(var);
                site.clone()
            })
    }

    fn has_owner(&self, site: &Site) -> bool {
        match &site.root {
            &Root::Variable(var) => {
                self.is_indirect(var)
                    || self.facts[var].always_owns()
                    || self.aliased(var, site).is_some_and(|aliased| self.has_owner(&aliased))
            }
            Root::Temporary(value) => value.own == Own::Yes,
            Root::Raw { .. } => true,
            Root::Held(_) => false,
        }
    }

    pub fn refuse_write_to_borrow(&mut self, site: &Site, message: &str) {
        let mut error = Diagnostic::error(Code::ReplacedBorrow, self.builder.span, message);
        if let Root::Variable(var) = site.root {
            error = error.label(
                self.body.vars[var].span,
                format!("`{}` only borrows its value", self.name_of(var)),
            );
        }
        self.errors.push(error.help(
            "work on the owner through an `inout` parameter, or on a copy made with `mem_dup`",
        ));
    }

    /// Stores the value, and returns a temporary with the old one.
    pub fn exchange(&mut self, place: &Place, value: &Value) -> Local {
        let old = if self.context.program.needs_drop(place.ty) {
            Rvalue::Take(place.clone(), Vacancy::Evicted)
        } else {
            Rvalue::Read(place.clone())
        };
        let (old, operand) = (self.builder.compute(place.ty, old), self.release(value));
        self.builder.assign(place.clone(), Rvalue::Use(operand));
        old
    }

    fn replace(&mut self, named: &Site, value: Value) {
        let Some(site) = self.writable(named) else {
            return self.refuse_write_to_borrow(named, "this field belongs to a borrowed copy, so its old value is not this code's to drop");
        };
        let old = self.exchange(&site.place, &value);
        let old = self.owned(old, None, Vec::new());
        if site.place != named.place {
            self.builder.assign(named.place.clone(), Rvalue::Read(site.place.clone()));
        }
        self.retire(&site.place, &old, named);
    }

    fn assign_variable(&mut self, var: VarId, source: ExprId) {
        let evaluated = self.evaluate(source, Want::Any);
        let site = self.variable(var);
        if matches!(&evaluated, Evaluated::Place(from) if from.place == site.place) {
            return self.builder.note(Note::Use(site.place));
        }
        let mut value = self.spanned(source, |lowerer| lowerer.assigned_value(var, evaluated));
        let (local, flag) = (self.binding(var).local, self.binding(var).flag);
        if value.owner().is_some()
            && self.borrows_captures(site.place.ty, &value.lenders)
            && value.lenders.contains(&Lender::Variable(var))
        {
            // It captures the closure that it replaces.
            value = self.acquire(Evaluated::Value(value), Purpose::Copy);
        }
        let borrows_itself = value.may_borrow() && value.lenders.contains(&Lender::Variable(var));
        let is_same = borrows_itself && value.whole_of == Some(local);
        let keeps_old = borrows_itself && !is_same && !self.lifecycle(site.place.ty).copyable;
        if borrows_itself && !is_same && !keeps_old {
            value = self.copy_if_owner(var, value);
        }

        let old_flag = self.new_flag(flag.map_or(Operand::flag(flag::NOT_OWNED), Operand::Local));
        let old =
            self.builder.compute(site.place.ty, Rvalue::Take(site.place.clone(), Vacancy::Evicted));
        let old = self.owned(old, Some(old_flag), Vec::new());
        if is_same {
            let was_owner = self.facts[var].always_owns();
            value = self.take_over(
                value,
                &Value { own: if was_owner { Own::Yes } else { old.own }, ..old.clone() },
            );
        }
        let operand = self.release(&value);
        self.builder.set(local, operand);
        self.learn_lenders(var, &value.lenders);
        self.take_state(var, &value);
        if keeps_old {
            self.keep_old_value(var, &value, &old);
        }
        self.retire(&site.place, &old, &site);
    }

    /// What `= y e` stores. A borrow stays one, unless its lender would end first.
    fn assigned_value(&mut self, var: VarId, evaluated: Evaluated) -> Value {
        let (source, inner) = (&self.body.vars[var], self.facts[var].depth + 1);
        let never_moves = |from: VarId| {
            let Facts { depth, lenders, .. } = &self.facts[from];
            self.lifecycle(source.ty).only_boxes
                || self.types().is_closure(source.ty)
                    && !(*depth >= inner && self.borrows_captures(source.ty, lenders))
        };
        if let Evaluated::Place(site @ Site { root: Root::Variable(from), .. }) = &evaluated
            && site.place.path.is_empty()
            && self.facts[*from].always_owns()
            && !never_moves(*from)
            && !self.replaced_soon.contains(from)
            && (source.ty != Ty::TEXT
                || self.binding(var).owns_text
                || self.facts[*from].depth >= inner)
        {
            // Ownership passes, and the source stays readable as a borrow of the target.
            let lenders = self.facts[*from].lenders.clone();
            let target =
                self.builder.compute(source.ty, Rvalue::Take(site.place.clone(), Vacancy::Demoted));
            self.vacate(*from, Vacancy::Demoted, Lender::Variable(var));
            return self.owned(target, None, lenders);
        }
        let is_literal = matches!(
            evaluated,
            Evaluated::Value(Value { operand: Operand::Text(_) | Operand::Int(..), .. })
        );
        let must_own = source.written_by_closure && !self.is_raw_address(&evaluated)
            || self.binding(var).owns_text && !is_literal;
        if must_own || self.lifecycle(source.ty).only_boxes {
            return self.acquire_text_or_value(evaluated, Purpose::Copy);
        }
        let takes_temporary = matches!(
            &evaluated,
            Evaluated::Place(Site { root: Root::Temporary(_), .. }) | Evaluated::Value(_)
        );
        self.secure(
            evaluated,
            inner,
            if takes_temporary { Purpose::HandOut(inner) } else { Purpose::Copy },
        )
    }

    /// The new value is a part of the old one, which is about to be dropped if the variable owns it.
    fn copy_if_owner(&mut self, var: VarId, value: Value) -> Value {
        let Some(flag) = self.binding(var).flag.filter(|_| !self.facts[var].always_owns()) else {
            return self.acquire_text_or_value(Evaluated::Value(value), Purpose::Copy);
        };
        let (operand, target_flag) = (self.release(&value), self.new_flag(value.flag()));
        let target = self.builder.compute(self.builder.ty(operand), Rvalue::Use(operand));
        let copy = |lowerer: &mut Self| {
            let make_copy = |lowerer: &mut Self| {
                let (copy, unwind) =
                    (lowerer.builder.temp(lowerer.builder.ty(operand)), lowerer.cleanup());
                lowerer.builder.emit(StatementKind::Clone {
                    to: copy,
                    from: lowerer.builder.place(target),
                    unwind,
                });
                lowerer.builder.set(target, Operand::Local(copy));
                lowerer.builder.set(target_flag, Operand::flag(flag::OWNED));
            };
            lowerer.either_owned(target, target_flag, |_| {}, make_copy);
        };
        self.either_owned(self.binding(var).local, flag, copy, |_| {});
        self.owned(target, Some(target_flag), value.lenders)
    }

    /// The new value borrows from the old one and has no copy, so the old one lasts as long as the variable.
    fn keep_old_value(&mut self, var: VarId, value: &Value, old: &Value) {
        self.learn_ahead(var, |facts| !std::mem::replace(&mut facts.keeps_old_value, true));
        self.learn_lenders(var, &[Lender::Scope(self.facts[var].depth.max(FUNCTION))]);
        let (Some((kept, kept_flag)), Own::Flag(old_flag), Some(flag)) =
            (self.binding(var).old_value, old.own, self.binding(var).flag)
        else {
            return;
        };
        let keep = |lowerer: &mut Self| {
            let not_owned = lowerer.builder.enter_if_flag(old_flag, flag::OWNED);
            let unwind = lowerer.cleanup();
            lowerer.drop_owner(Owner::new(kept, Some(kept_flag), false), unwind);
            lowerer.builder.set(kept, old.operand);
            lowerer.builder.set(kept_flag, Operand::flag(flag::OWNED));
            lowerer.builder.set(old_flag, Operand::flag(flag::NOT_OWNED));
            let done = lowerer.builder.enter_else(not_owned);
            old.operand
                .local()
                .into_iter()
                .for_each(|old| lowerer.builder.note(Note::Owns(old, false)));
            lowerer.builder.fall_into(done);
        };
        if value.own == Own::No {
            keep(self)
        } else {
            self.either_owned(self.binding(var).local, flag, |_| {}, keep)
        }
    }

    /// Hands a replaced value to the first variable that was bound to its place, or else drops it.
    fn retire(&mut self, place: &Place, old: &Value, writer: &Site) {
        let Some(temp) = old.owner() else { return };
        let overlaps = |alias: &Place| {
            alias.base == place.base && alias.path.iter().zip(&place.path).all(|(a, b)| a == b)
        };
        let readers =
            place.local().and_then(|local| self.aliases.get(&local)).into_iter().flatten().copied();
        let is_writer = |var| matches!(writer.root, Root::Variable(own) if own == var);
        let readers = readers.filter(|&var| self.is_in_scope(var) && !is_writer(var));
        let readers: Vec<_> = readers
            .filter_map(|var| {
                self.binding(var)
                    .alias
                    .as_ref()
                    .filter(|alias| overlaps(&alias.place))
                    .map(|alias| (var, alias.place.path.clone()))
            })
            .collect();
        let mut parts_given: Vec<&[Projection]> = Vec::new();
        for &(var, ref path) in &readers {
            let (Some(rest), Some(flag)) = (path.get(place.path.len()..), self.binding(var).flag)
            else {
                continue;
            };
            let old_flag = self.flag_of_temporary(temp);
            let detached = self.builder.enter_if_flag(flag, flag::ALIASED);
            self.set_state(var, flag::NOT_OWNED);
            let read = rest.iter().fold(self.builder.place(temp), |read, &step| read.project(step));
            let read = Site {
                place: read,
                root: Root::Temporary(Value { own: Own::Flag(old_flag), ..old.clone() }),
            };
            let is_given =
                parts_given.iter().any(|given| given.iter().zip(rest).all(|(a, b)| a == b));
            let only_fields = rest.iter().all(|step| matches!(step, Projection::Field(..)));
            if !is_given && (rest.is_empty() || only_fields && self.can_take(&read, Purpose::Store))
            {
                parts_given.extend((!self.is_whole(&read)).then_some(rest));
                self.either_owned(
                    temp,
                    old_flag,
                    |lowerer| lowerer.hand_over(var, &read, old_flag),
                    |_| {},
                );
            }
            let done = self.builder.enter_else(detached);
            self.builder.note(Note::Detached { alias: self.binding(var).local, from: temp });
            self.builder.fall_into(done);
        }
        if let Some(owner) = self.disown(temp) {
            let unwind = self.cleanup();
            self.drop_owner(owner, unwind);
        }
    }

    /// `read` is the replaced value, or the part of it that the variable was bound to.
    fn hand_over(&mut self, var: VarId, read: &Site, old_flag: Local) {
        let old = read.place.as_local().unwrap_or_else(|| {
            let part = self.builder.temp(read.place.ty);
            self.take(part, read, read, Purpose::Store);
            part
        });
        let local = self.binding(var).local;
        // A callee may have replaced the value since it was bound, so the bits come from the owner.
        let bits = self.snapshot(self.builder.place(local));
        self.builder.assign(self.builder.place(local), Rvalue::Bits(self.builder.place(old)));
        if self.body.vars[var].mutable {
            self.copy_plain_fields(self.builder.place(local), bits);
        }
        self.builder.note(Note::Adopt { from: old, to: local });
        self.set_state(var, flag::OWNED);
        if read.place.path.is_empty() {
            self.builder.set(old_flag, Operand::flag(flag::NOT_OWNED));
        }
    }
}
