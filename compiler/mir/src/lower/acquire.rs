//! Serves every position that needs an owner: by moving, by taking a part, or by copying.

use nurl_sema::Ty;
use nurl_sema::typed::VarId;
use nurl_syntax::{Code, Diagnostic};

use super::bindings::Kind;
use super::places::{Root, Site};
use super::scopes::{Depth, FUNCTION};
use super::values::{Evaluated, Lender, Own, Value};
use super::{Lowerer, Passing};
use crate::ir::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Purpose {
    /// For a parameter that ends the value's life. `declared` if it says `sink`.
    Consume { declared: bool },
    /// For a parameter that stores it, which passes the duty on to this function's callers.
    Keep,
    /// As `Keep`, on another thread.
    Send,
    /// For a literal, a field or a global.
    Store,
    /// For `: y x`.
    Rebind,
    /// To outlast the scope at this depth, whose own variables can be taken apart.
    HandOut(Depth),
    /// The source stays as it is wherever a copy can be made.
    Copy,
}

/// How a value leaves its place.
enum Removal {
    /// The whole variable or temporary stops owning.
    Whole,
    /// This place, which holds it, becomes zero.
    Zero(Place),
    /// This slot's box is freed.
    Unbox(Place),
}

impl Lowerer<'_, '_, '_> {
    /// An owned value. An `s` is owned only by a `sink` parameter; anywhere else it is stored as a view.
    pub fn acquire(&mut self, evaluated: Evaluated, purpose: Purpose) -> Value {
        if self.type_of(&evaluated) != Ty::TEXT
            || matches!(purpose, Purpose::Consume { .. } | Purpose::HandOut(_))
        {
            return self.acquire_text_or_value(evaluated, purpose);
        }
        let value = self.materialise(evaluated);
        let Some(fresh) = value.owner() else { return value };
        if !self.is_unsafe {
            let error = Diagnostic::error(
                Code::OwnerlessText,
                self.builder.span,
                "this fresh text would be owned by nothing",
            );
            self.errors.push(
                error
                    .note("an `s` inside a value is only a view")
                    .help("bind it to a name that outlives the value, or store a `String`"),
            );
        }
        self.disown(fresh);
        self.builder.note(Note::Forget(fresh));
        self.builder.function.locals[fresh].may_own = false;
        Value::plain(value.operand)
    }

    pub fn acquire_text_or_value(&mut self, evaluated: Evaluated, purpose: Purpose) -> Value {
        let ty = self.type_of(&evaluated);
        match evaluated {
            _ if !self.can_own(ty) => self.materialise(evaluated),
            Evaluated::Value(value)
                if !value.may_borrow() && !self.must_copy_captures(ty, &value.lenders, purpose) =>
            {
                value
            }
            _ => {
                let site = self.site_of(evaluated);
                if let Root::Temporary(Value {
                    own: Own::Flag(_),
                    operand: Operand::Local(temp),
                    ..
                }) = site.root
                {
                    self.flag_of_temporary(temp);
                }
                let (target, lenders) = (self.builder.temp(ty), self.lenders_of(&site));
                self.acquire_into(target, &site, &site, purpose);
                let owns_captures = self.must_copy_captures(ty, &lenders, purpose);
                let viewed = lenders.into_iter().filter(|&lender| match lender {
                    Lender::Variable(var) => {
                        !matches!(site.root, Root::Variable(own) if own == var)
                    }
                    Lender::Environment(..) => !owns_captures,
                    _ => true,
                });
                self.owned(target, None, viewed.collect())
            }
        }
    }

    /// A closure that borrows its captures may change hands within its function. Any other owner gets a copy.
    fn must_copy_captures(&self, ty: Ty, lenders: &[Lender], purpose: Purpose) -> bool {
        self.borrows_captures(ty, lenders)
            && !matches!(purpose, Purpose::HandOut(depth) if depth > FUNCTION)
    }

    /// `named` is what the program wrote, and `site` the place that it may be an alias of.
    fn acquire_into(&mut self, target: Local, site: &Site, named: &Site, purpose: Purpose) {
        match site.root {
            Root::Variable(var) => self.acquire_variable(target, var, site, named, purpose),
            Root::Temporary(ref value)
                if let Some(temp) = value.owner()
                    && self.can_take(site, purpose) =>
            {
                // Through an alias this may run on only some paths of the temporary's life.
                if value.own == Own::Yes && std::ptr::eq(site, named) {
                    return self.take(target, site, named, purpose);
                }
                let flag = self.flag_of_temporary(temp);
                self.either_owned(
                    temp,
                    flag,
                    |lowerer| lowerer.take(target, site, named, purpose),
                    |lowerer| lowerer.copy(target, named, purpose),
                );
            }
            Root::Raw { .. } if self.can_take(site, purpose) => {
                self.take(target, site, named, purpose)
            }
            _ => self.copy(target, named, purpose),
        }
    }

    pub fn either_owned(
        &mut self,
        local: Local,
        flag: Local,
        owned: impl FnOnce(&mut Self),
        unowned: impl FnOnce(&mut Self),
    ) {
        let otherwise = self.builder.enter_if_flag(flag, flag::OWNED);
        self.builder.note(Note::Owns(local, true));
        owned(self);
        let done = self.builder.enter_else(otherwise);
        self.builder.note(Note::Owns(local, false));
        unowned(self);
        self.builder.fall_into(done);
    }

    fn acquire_variable(
        &mut self,
        target: Local,
        var: VarId,
        site: &Site,
        named: &Site,
        purpose: Purpose,
    ) {
        let (binding, copyable) =
            (self.binding(var).clone(), self.lifecycle(site.place.ty).copyable);
        if self.is_indirect(var) {
            return if self.can_take(site, purpose) {
                self.take(target, site, named, purpose)
            } else {
                self.copy(target, named, purpose)
            };
        }
        match binding.kind {
            Kind::Parameter(index) if !self.is_closure => self.infer_from_use(index, site, purpose),
            Kind::Capture if !copyable && self.is_whole(site) => {
                self.learn_ahead(var, |facts| !std::mem::replace(&mut facts.is_consumed, true))
            }
            _ if binding.closure_literal.is_some_and(|function| {
                purpose == Purpose::Send || self.captures_uncopyable(function)
            }) =>
            {
                let purpose = if purpose == Purpose::Send { purpose } else { Purpose::Store };
                self.learn_ahead(var, |facts| {
                    facts.escapes != Some(Purpose::Send)
                        && facts.escapes.replace(purpose) != Some(purpose)
                });
            }
            _ => {}
        }
        let unowned = |lowerer: &mut Self| match lowerer
            .aliased(var, site)
            .filter(|aliased| lowerer.can_take_through(aliased, var, purpose))
        {
            Some(aliased) => lowerer.acquire_through_alias(target, var, &aliased, named, purpose),
            None => lowerer.copy(target, named, purpose),
        };
        match binding.flag.filter(|_| self.facts[var].may_own() && self.can_take(site, purpose)) {
            Some(_) if self.facts[var].always_owns() => self.take(target, site, named, purpose),
            Some(flag) => self.either_owned(
                binding.local,
                flag,
                |lowerer| lowerer.take(target, site, named, purpose),
                unowned,
            ),
            None => unowned(self),
        }
    }

    /// The same part of the place that the variable was bound to.
    pub fn aliased(&self, var: VarId, site: &Site) -> Option<Site> {
        Some(
            site.place
                .path
                .iter()
                .fold(self.binding(var).alias.clone()?, |aliased, &step| aliased.project(step)),
        )
    }

    fn can_take_through(&self, aliased: &Site, alias: VarId, purpose: Purpose) -> bool {
        // A cursor that may have moved on is copied, so that its first source stays usable.
        if self.body.vars[alias].reassigned && self.lifecycle(aliased.place.ty).copyable {
            return false;
        }
        match aliased.root {
            Root::Variable(var)
                if self
                    .aliased(var, aliased)
                    .is_some_and(|further| self.can_take_through(&further, var, purpose)) =>
            {
                true
            }
            Root::Variable(var) => {
                self.binding(var).kind == Kind::Capture || self.can_take(aliased, purpose)
            }
            _ => self.can_take(aliased, purpose),
        }
    }

    fn acquire_through_alias(
        &mut self,
        target: Local,
        var: VarId,
        aliased: &Site,
        named: &Site,
        purpose: Purpose,
    ) {
        let Some(flag) = self.binding(var).flag else { return };
        let stale = self.builder.enter_if_flag(flag, flag::ALIASED);
        self.builder.note(Note::Use(named.place.clone()));
        let alias_value = self.body.vars[var].mutable.then(|| self.snapshot(named.place.clone()));
        self.acquire_into(target, aliased, named, purpose);
        if let Some(alias_value) = alias_value {
            self.copy_plain_fields(self.builder.place(target), alias_value);
        }
        let done = self.builder.enter_else(stale);
        self.copy(target, named, purpose);
        self.builder.fall_into(done);
    }

    /// The bits of a place, with no loan.
    pub fn snapshot(&mut self, place: Place) -> Place {
        let bits = self.builder.compute(place.ty, Rvalue::Bits(place));
        self.builder.place(bits)
    }

    /// An alias is a shallow copy, whose numbers the program may have changed.
    pub fn copy_plain_fields(&mut self, to: Place, from: Place) {
        let lifecycle = self.lifecycle(to.ty);
        if !lifecycle.is_tracked() {
            return self.builder.assign(to, Rvalue::Bits(from));
        }
        if matches!(self.types()[to.ty], nurl_sema::TyKind::Struct(..)) && !lifecycle.is_handle {
            for index in 0..self.types().fields(to.ty).len() as u32 {
                self.copy_plain_fields(
                    to.clone().field(self.types(), index),
                    from.clone().field(self.types(), index),
                );
            }
        }
    }

    /// A lent parameter becomes the function's own when the body consumes any of it, or keeps all of it.
    fn infer_from_use(&mut self, index: usize, site: &Site, purpose: Purpose) {
        let (ty, is_all) = (site.place.ty, site.place.path.is_empty());
        let lifecycle = self.lifecycle(ty);
        self.convention.params[index].sent |= purpose == Purpose::Send;
        if ty == Ty::TEXT || self.removal(site).is_none() {
            return;
        }
        match purpose {
            Purpose::Consume { .. } if !lifecycle.only_boxes => {
                self.infer_passing(index, Passing::Consumed)
            }
            Purpose::Consume { .. } | Purpose::Keep | Purpose::Send if is_all => {
                self.infer_passing(index, Passing::Kept)
            }
            _ if !lifecycle.copyable => self.infer_passing(index, Passing::Kept),
            _ => {}
        }
    }

    /// Whether the value would leave the place for this purpose, supposing that its root owns it.
    pub fn can_take(&self, site: &Site, purpose: Purpose) -> bool {
        let (ty, is_whole) = (site.place.ty, self.is_whole(site));
        let lifecycle = self.lifecycle(ty);
        let consumes = matches!(purpose, Purpose::Consume { .. });
        let in_enum = || site.place.path.iter().any(|step| matches!(step, Projection::Payload(..)));
        let wanted = match site.root {
            _ if ty == Ty::TEXT && !site.place.path.is_empty() => false,
            _ if self.must_copy_captures(ty, self.outer_lenders(site), purpose) => false,
            Root::Held(_) => false,
            Root::Raw { .. } => return consumes,
            Root::Temporary(ref value) => {
                value.owner().is_some()
                    && (is_whole || purpose != Purpose::Copy || !lifecycle.copyable)
            }
            Root::Variable(var) if self.is_indirect(var) => match self.binding(var).kind {
                Kind::ReferenceCapture(Some(_)) => return is_whole,
                _ => {
                    !is_whole
                        && (consumes && !in_enum() && !lifecycle.only_boxes || !lifecycle.copyable)
                }
            },
            _ if !lifecycle.copyable => true,
            Root::Variable(var) => match purpose {
                Purpose::HandOut(depth) => {
                    self.facts[var].depth >= depth && (is_whole || !self.facts[var].outlives_block)
                }
                Purpose::Copy => false,
                // These never move in the program's eyes, though a parameter may as well.
                _ if lifecycle.only_boxes || self.types().is_closure(ty) => {
                    is_whole && matches!(self.binding(var).kind, Kind::Parameter(_))
                }
                _ => is_whole || consumes && !in_enum(),
            },
        };
        wanted && self.removal(site).is_some()
    }

    fn removal(&self, site: &Site) -> Option<Removal> {
        let steps: Vec<_> = self.steps(site).collect();
        // A destructor needs its fields, unless this function stands in for it.
        let is_disposed = matches!(site.root, Root::Variable(var)
            if matches!(self.binding(var).kind, Kind::Parameter(index) if self.context.program.disposes(self.id, index)));
        let has_finaliser = |&(parent, _): &(Ty, Projection)| {
            self.lifecycle(parent).has_destructor || self.lifecycle(parent).is_handle
        };
        if steps.iter().skip(usize::from(is_disposed)).any(has_finaliser) {
            return None;
        }
        let Some(last) = steps.iter().rposition(|&(parent, _)| !self.types().is_fallible(parent))
        else {
            return Some(Removal::Whole);
        };
        let holder = |count: usize| {
            let path = site.place.path[..site.place.path.len() - (steps.len() - count)].into();
            Place { base: site.place.base, path, ty: steps[count - 1].1.ty() }
        };
        match steps[last].1 {
            step if self.lifecycle(step.ty()).zero_drops_nothing => {
                Some(Removal::Zero(holder(last + 1)))
            }
            Projection::Unbox(_) => Some(Removal::Unbox(holder(last))),
            _ => self
                .lifecycle(site.place.ty)
                .zero_drops_nothing
                .then(|| Removal::Zero(site.place.clone())),
        }
    }

    pub fn take(&mut self, target: Local, site: &Site, named: &Site, purpose: Purpose) {
        let removal = match (self.removal(site), &site.root) {
            (Some(Removal::Whole) | None, Root::Raw { .. }) => Removal::Zero(site.place.clone()),
            (removal, _) => removal.unwrap_or(Removal::Whole),
        };
        let vacancy = self.vacancy(site, named, purpose, matches!(removal, Removal::Whole));
        self.builder.assign(self.builder.place(target), Rvalue::Take(site.place.clone(), vacancy));
        self.builder.function.locals[target].may_own = true;
        match (removal, &site.root) {
            (Removal::Whole, &Root::Variable(var)) => {
                self.vacate(var, vacancy, Lender::Scope(FUNCTION))
            }
            (Removal::Whole, Root::Temporary(value)) => match value.owner() {
                Some(temp) if value.own == Own::Yes && std::ptr::eq(site, named) => {
                    self.disown(temp);
                }
                Some(temp) => {
                    let flag = self.flag_of_temporary(temp);
                    self.builder.set(flag, Operand::flag(flag::NOT_OWNED));
                }
                None => {}
            },
            (Removal::Whole, _) => {}
            (Removal::Zero(place), _) => self.erase(place),
            (Removal::Unbox(slot), _) => {
                let block = self.builder.compute(Ty::ADDRESS, Rvalue::Bits(slot.clone()));
                self.context.free(&mut self.builder, Operand::Local(block));
                self.erase(slot);
            }
        }
        if let Root::Variable(var) = site.root {
            self.note_replaced(var);
        }
    }

    /// Zeroes a place without the ownership check taking that for a new value.
    pub fn erase(&mut self, place: Place) {
        self.builder.assign(place, Rvalue::Aggregate(Vec::new()));
    }

    fn vacancy(&self, site: &Site, named: &Site, purpose: Purpose, is_whole: bool) -> Vacancy {
        let Root::Variable(var) = site.root else {
            return if std::ptr::eq(site, named) {
                Vacancy::Unseen
            } else {
                Vacancy::Moved(Move::Consumed)
            };
        };
        let is_plain_local = std::ptr::eq(site, named)
            && site.place.path.is_empty()
            && !matches!(self.binding(var).kind, Kind::Parameter(_) | Kind::Payload);
        let never_moves =
            self.lifecycle(site.place.ty).only_boxes || self.types().is_closure(site.place.ty);
        match purpose {
            Purpose::HandOut(depth)
                if self.facts[var].depth >= depth && !self.facts[var].outlives_block =>
            {
                Vacancy::Unseen
            }
            Purpose::Consume { .. } | Purpose::Send if !never_moves => {
                Vacancy::Moved(Move::Consumed)
            }
            _ if !is_whole || self.is_indirect(var) => Vacancy::Moved(Move::Consumed),
            Purpose::Rebind => Vacancy::Moved(Move::Rebound),
            Purpose::Keep | Purpose::Store if is_plain_local => Vacancy::Moved(Move::Stored),
            _ if self.replaced_soon.contains(&var) => Vacancy::Moved(Move::Stored),
            _ => Vacancy::Demoted,
        }
    }

    /// The variable's value has gone to `holder`.
    pub fn vacate(&mut self, var: VarId, vacancy: Vacancy, holder: Lender) {
        let binding = self.binding(var);
        match (binding.kind, binding.flag) {
            (Kind::ReferenceCapture(Some(address)), _) => {
                let flag = self.builder.deref(Operand::Local(address), Ty::BYTE);
                self.builder.assign(flag, Rvalue::Use(Operand::flag(flag::NOT_OWNED)));
            }
            (_, Some(flag)) => self.builder.set(flag, Operand::flag(flag::NOT_OWNED)),
            _ => {}
        }
        if vacancy == Vacancy::Demoted {
            self.learn_state(var, flag::NOT_OWNED);
            self.learn_lenders(var, &[holder]);
        }
    }

    /// Moves a whole variable on as it is, owning or not, where all that it may borrow outlasts the scope at `depth`.
    pub fn pass_on(&mut self, site: &Site, depth: Depth, purpose: Purpose) -> Option<Value> {
        let Root::Variable(var) = site.root else { return None };
        let (flag, lenders) = (self.binding(var).flag?, self.facts[var].lenders.clone());
        let is_mixed = self.facts[var].may_own() && !self.facts[var].always_owns();
        if !is_mixed
            || !site.place.path.is_empty()
            || self.ends_by(&lenders, depth)
            || !self.can_take(site, purpose)
        {
            return None;
        }
        let (target, target_flag) =
            (self.builder.temp(site.place.ty), self.new_flag(Operand::flag(flag::NOT_OWNED)));
        let owned = |lowerer: &mut Self| {
            lowerer.take(target, site, site, purpose);
            lowerer.builder.set(target_flag, Operand::flag(flag::OWNED));
        };
        let lent = |lowerer: &mut Self| {
            lowerer.builder.assign(
                lowerer.builder.place(target),
                Rvalue::Take(site.place.clone(), Vacancy::Lent),
            )
        };
        self.either_owned(self.binding(var).local, flag, owned, lent);
        Some(self.owned(target, Some(target_flag), lenders))
    }

    fn copy(&mut self, target: Local, site: &Site, purpose: Purpose) {
        if let Purpose::Consume { declared } = purpose
            && site.place.ty != Ty::TEXT
            && !self.lifecycle(site.place.ty).only_boxes
        {
            self.refuse_consuming_borrow(site, declared);
        }
        let unwind = self.cleanup();
        self.builder.emit(StatementKind::Clone { to: target, from: site.place.clone(), unwind });
        self.builder.function.locals[target].may_own = true;
        let is_capture =
            matches!(site.root, Root::Variable(var) if self.binding(var).kind == Kind::Capture);
        if is_capture
            && purpose == (Purpose::Consume { declared: true })
            && site.place.path.is_empty()
            && !self.types().is_closure(site.place.ty)
            && site.place.ty != Ty::TEXT
        {
            self.builder.note(Note::Consumed(site.place.clone()));
        }
    }

    /// Freeing a copy where the program plainly means the original would hide a mistake.
    fn refuse_consuming_borrow(&mut self, site: &Site, declared: bool) {
        let is_field = !self.is_whole(site);
        let owner = match site.root {
            _ if !declared || self.types().is_closure(site.place.ty) => return,
            Root::Variable(var) => match self.binding(var).kind {
                Kind::Parameter(_) if self.is_closure && !self.is_indirect(var) && !is_field => {
                    "the closure's caller"
                }
                Kind::Capture if is_field => "the captured value",
                Kind::LentResult if is_field && !self.facts[var].may_own() => {
                    "the value that lent it"
                }
                _ => return,
            },
            Root::Temporary(Value { own: Own::No, .. }) if is_field => "the value that lent it",
            _ => return,
        };
        let error = Diagnostic::error(
            Code::ConsumedBorrow,
            self.builder.span,
            format!("this is only borrowed, so it cannot be consumed: {owner} still holds it"),
        );
        self.errors
            .push(error.help(
                "its owner drops it; leave the call out, or pass a copy made with `mem_dup`",
            ));
    }

    /// Makes a variable that may be a borrow an owner.
    pub fn promote(&mut self, var: VarId) {
        let (site, Some(flag)) = (self.variable(var), self.binding(var).flag) else { return };
        if self.facts[var].always_owns() {
            return;
        }
        let become_owner = |lowerer: &mut Self| {
            let target = lowerer.builder.temp(site.place.ty);
            match lowerer
                .aliased(var, &site)
                .filter(|aliased| lowerer.can_take(aliased, Purpose::Store))
            {
                Some(aliased) => {
                    lowerer.acquire_through_alias(target, var, &aliased, &site, Purpose::Store)
                }
                None => lowerer.copy(target, &site, Purpose::Copy),
            }
            lowerer.builder.assign(site.place.clone(), Rvalue::Use(Operand::Local(target)));
            lowerer.set_state(var, flag::OWNED);
        };
        self.either_owned(self.binding(var).local, flag, |_| {}, become_owner);
    }
}
