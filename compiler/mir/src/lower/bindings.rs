//! Variables: what is known of each, and how it gets its first value.

use nurl_sema::Ty;
use nurl_sema::typed::{Callee as TypedCallee, ExprId, ExprKind, VarId};

use super::acquire::Purpose;
use super::places::{Root, Site};
use super::scopes::{Depth, FUNCTION, Owner};
use super::values::{Evaluated, Lender, Own, Value, Want, unite};
use super::{Lowerer, Passing};
use crate::ir::*;

/// What is known of a variable. It only grows.
#[derive(Clone, Default)]
pub(super) struct Facts {
    /// A bit for each value that its flag can have had so far.
    states: u8,
    pub lenders: Vec<Lender>,
    /// Those of both that earlier code relies on. The next attempt starts from them, and learns the rest again
    /// where it comes to hold, so that no earlier move turns into a copy.
    carried: (u8, Vec<Lender>),
    pub depth: Depth,
    /// A defer may read it, so it lasts until the function returns.
    pub outlives_block: bool,
    /// It is assigned a part of its own value that has no copy, so the old value must be kept.
    pub keeps_old_value: bool,
    /// It is bound to a closure that goes to this use, and so must own its captures.
    pub escapes: Option<Purpose>,
    /// It is a capture without a copy, which the closure's body consumes.
    pub is_consumed: bool,
    /// A payload is bound once for its guard and once for its arm. These are the other binding's facts.
    twin: Option<Box<Facts>>,
}

impl Facts {
    pub fn swap_with_twin(&mut self) {
        let twin = self.twin.take().unwrap_or_default();
        let own = std::mem::replace(self, *twin);
        self.twin = Some(own.into());
    }

    pub fn may_be(&self, state: u8) -> bool {
        self.states & 1 << state != 0
    }

    pub fn may_own(&self) -> bool {
        self.may_be(flag::OWNED)
    }

    pub fn always_owns(&self) -> bool {
        self.states == 1 << flag::OWNED
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Local,
    /// Bound to what a call lent.
    LentResult,
    Payload,
    Parameter(usize),
    /// By value, and so a borrow of the closure's environment.
    Capture,
    /// By reference. If the body consumes it, the local has the address of its flag.
    ReferenceCapture(Option<Local>),
}

#[derive(Clone)]
pub(super) struct Binding {
    pub local: Local,
    pub kind: Kind,
    pub flag: Option<Local>,
    /// The place whose value it has, while its flag says so.
    pub alias: Option<Site>,
    /// The local and flag for `Facts::keeps_old_value`.
    pub old_value: Option<(Local, Local)>,
    /// How many loops enclose it.
    loop_depth: usize,
    /// A `: ~ s` that copies whatever text it does not own.
    pub owns_text: bool,
    /// A pointer to memory that this function has just allocated.
    pub is_fresh_block: bool,
    /// `mem_put_back` has named it.
    pub puts_back: bool,
    /// `mem_forget` has named it.
    pub is_forgotten: bool,
    /// Bound to a closure literal.
    pub closure_literal: Option<nurl_sema::FuncId>,
}

impl Lowerer<'_, '_, '_> {
    pub fn binding(&self, var: VarId) -> &Binding {
        self.bindings[var].as_ref().expect("the typed tree binds a variable before it uses it")
    }

    pub fn binding_mut(&mut self, var: VarId) -> &mut Binding {
        self.bindings[var].as_mut().expect("the typed tree binds a variable before it uses it")
    }

    pub fn is_indirect(&self, var: VarId) -> bool {
        self.builder.function.locals[self.binding(var).local].is_indirect()
    }

    pub fn variable(&mut self, var: VarId) -> Site {
        let place = self.builder.place(self.binding(var).local);
        let place = if self.is_indirect(var) {
            place.project(Projection::Deref(self.body.vars[var].ty))
        } else {
            place
        };
        Site { place, root: Root::Variable(var) }
    }

    pub fn name_of(&self, var: VarId) -> &str {
        &self.context.program.names[self.body.vars[var].name]
    }

    /// Code that was lowered earlier in an enclosing loop runs after this point too. So does a defer, which keeps
    /// the lenders of what it reads alive.
    fn learnt_of(&mut self, var: VarId, states: u8, lenders: &[Lender]) {
        let is_deferred = self.facts[var].outlives_block && !lenders.is_empty();
        if is_deferred || self.loops.len() > self.binding(var).loop_depth {
            let carried = &mut self.facts[var].carried;
            carried.0 |= states;
            unite(&mut carried.1, lenders);
            self.stale = true;
        }
    }

    pub fn learn_state(&mut self, var: VarId, state: u8) {
        if !self.facts[var].may_be(state) {
            self.facts[var].states |= 1 << state;
            self.learnt_of(var, 1 << state, &[]);
        }
        let local = self.binding(var).local;
        self.builder.function.locals[local].may_own = self.facts[var].may_own();
    }

    pub fn learn_lenders(&mut self, var: VarId, lenders: &[Lender]) {
        let lasting = lenders.iter().filter_map(|&lender| match lender {
            Lender::Temporary(temp) => self
                .depth_of_temporary(temp)
                .filter(|&depth| depth <= self.nearest_block().0)
                .map(Lender::Scope),
            _ => (lender != Lender::Variable(var)).then_some(lender),
        });
        let lasting: Vec<_> = lasting.collect();
        if unite(&mut self.facts[var].lenders, &lasting) {
            self.learnt_of(var, 0, &lasting);
        }
    }

    /// Notes something that changes how the variable is declared.
    pub fn learn_ahead(&mut self, var: VarId, learn: impl FnOnce(&mut Facts) -> bool) {
        self.stale |= learn(&mut self.facts[var]);
    }

    pub fn set_state(&mut self, var: VarId, state: u8) {
        self.learn_state(var, state);
        if let Some(flag) = self.binding(var).flag {
            self.builder.set(flag, Operand::flag(state));
        }
    }

    /// Gives a variable storage, and a place among its block's owners. Its value and state come next.
    pub fn declare(&mut self, var: VarId, kind: Kind, indirect: bool) -> Local {
        let (source, (depth, scope)) = (&self.body.vars[var], self.nearest_block());
        let role = Role::Variable(Variable {
            name: source.name,
            ty: source.ty,
            span: source.span,
            scope,
            indirect,
        });
        let local =
            self.builder.function.add_local(if indirect { Ty::ADDRESS } else { source.ty }, role);
        let flag = (!indirect && self.can_own(source.ty))
            .then(|| self.builder.function.add_local(Ty::BYTE, Role::Flag));
        let fields_only =
            matches!(kind, Kind::Parameter(index) if self.context.program.disposes(self.id, index));
        let (alias, old_value, loop_depth) = (None, None, self.loops.len());
        let (owns_text, is_fresh_block, puts_back, is_forgotten, closure_literal) =
            Default::default();
        let mut binding = Binding {
            local,
            kind,
            flag,
            alias,
            old_value,
            loop_depth,
            owns_text,
            is_fresh_block,
            puts_back,
            is_forgotten,
            closure_literal,
        };
        let facts = &mut self.facts[var];
        (facts.states, facts.lenders) = facts.carried.clone();
        facts.depth = depth;

        let mut owners = Vec::new();
        if self.facts[var].keeps_old_value {
            let (old, old_flag) =
                (self.hidden(source.ty), self.builder.function.add_local(Ty::BYTE, Role::Flag));
            self.builder.function.locals[old].may_own = true;
            binding.old_value = Some((old, old_flag));
            owners.push(Owner::new(old, Some(old_flag), false));
        }
        owners.extend(flag.map(|flag| Owner::new(local, Some(flag), fields_only)));
        self.bindings[var] = Some(binding);
        if self.facts[var].outlives_block {
            self.facts[var].depth = FUNCTION;
            owners.iter().for_each(|&owner| self.keep_for_defers(owner));
        } else {
            // Nothing can point at a number that never changes.
            if depth > FUNCTION && (source.mutable || !self.is_number(source.ty)) {
                self.add_variable(local, depth);
            }
            owners.iter().for_each(|&owner| self.add_owner(owner, depth));
        }
        self.remember_for_defers(var, depth);
        if let Some((_, old_flag)) = self.binding(var).old_value {
            self.builder.set(old_flag, Operand::flag(flag::NOT_OWNED));
        }
        local
    }

    pub fn bind_parameters(&mut self) {
        let environment = self.is_closure.then(|| self.builder.param(Ty::ADDRESS));
        for (index, &var) in self.body.params.iter().enumerate() {
            let passing = self.convention.params[index].passing;
            let local = self.declare(var, Kind::Parameter(index), passing == Passing::Inout);
            self.builder.function.params.push(local);
            // Raw code manages a `sink s` by hand.
            let is_by_hand = self.is_unsafe && self.body.vars[var].ty == Ty::TEXT;
            let owns =
                passing.takes_ownership() && !is_by_hand && self.can_own(self.body.vars[var].ty);
            self.set_state(var, if owns { flag::OWNED } else { flag::NOT_OWNED });
            if !passing.takes_ownership() || self.body.vars[var].ty != Ty::TEXT {
                self.learn_lenders(var, &[Lender::Parameter(index)]);
            }
        }
        if let Some(environment) = environment {
            self.bind_captures(environment);
        }
    }

    /// Makes a lent parameter one that the function takes over.
    pub fn infer_passing(&mut self, index: usize, passing: Passing) {
        let known = &mut self.convention.params[index].passing;
        if *known == Passing::Lent {
            self.stale = true;
        }
        *known = passing.max(*known);
    }

    pub fn bind_value(&mut self, var: VarId, init: ExprId) {
        let (source, kind) = (&self.body.vars[var], &self.body[init].kind);
        let closure_literal = match *kind {
            ExprKind::Closure(function) => Some(function),
            _ => None,
        };
        let want = match self.facts[var].escapes {
            Some(purpose) if closure_literal.is_some() => Want::Owned(purpose),
            _ => Want::Binding,
        };
        let evaluated = match kind {
            // A block that gives a number drops at its own end.
            ExprKind::Block(_) if !self.can_own(source.ty) && self.types().is_scalar(source.ty) => {
                self.in_own_scope(init, want)
            }
            _ => self.evaluate(init, want),
        };
        let is_lent_result = matches!(
            (kind, &evaluated),
            (ExprKind::Call { .. }, Evaluated::Value(Value { own: Own::No, .. }))
        );
        let owns_text =
            source.ty == Ty::TEXT && source.mutable && self.is_literal_or_fresh(&evaluated);
        self.spanned(init, |lowerer| {
            lowerer.bind(
                var,
                if is_lent_result { Kind::LentResult } else { Kind::Local },
                evaluated,
            )
        });
        let is_fresh_block = self.allocates(init) && !source.reassigned;
        let binding = self.binding_mut(var);
        (binding.owns_text, binding.is_fresh_block, binding.closure_literal) =
            (owns_text, is_fresh_block, closure_literal);
    }

    fn is_literal_or_fresh(&self, evaluated: &Evaluated) -> bool {
        matches!(evaluated, Evaluated::Value(value) if matches!(value.operand, Operand::Text(_)) || value.own != Own::No)
    }

    /// Whether the expression is a call of an allocator, perhaps cast.
    pub fn allocates(&self, id: ExprId) -> bool {
        match self.body[id].kind {
            ExprKind::Convert(inner) => self.allocates(inner),
            ExprKind::Call { callee: TypedCallee::Function(callee), .. } => {
                let name = self.context.program.functions[callee].name.split('[').next();
                matches!(
                    name,
                    Some(
                        "nurl_alloc"
                            | "nurl_zalloc"
                            | "nurl_malloc"
                            | "malloc"
                            | "calloc"
                            | "alloc"
                            | "zalloc"
                    )
                )
            }
            _ => false,
        }
    }

    pub fn bind(&mut self, var: VarId, kind: Kind, evaluated: Evaluated) {
        let source = &self.body.vars[var];
        let mut alias = None;
        let value = match evaluated {
            _ if !self.can_own(source.ty) => self.materialise(evaluated),
            // A closure drops the old value when it assigns, so there must be one.
            _ if source.written_by_closure
                && (source.reassigned || source.ty != Ty::TEXT)
                && !self.is_raw_address(&evaluated) =>
            {
                self.acquire_text_or_value(evaluated, Purpose::Copy)
            }
            _ if kind != Kind::Payload && self.lifecycle(source.ty).only_boxes => {
                self.acquire(evaluated, Purpose::Copy)
            }
            Evaluated::Place(ref site)
                if !source.mutable && kind != Kind::Payload && self.moves_when_bound(site) =>
            {
                self.acquire(evaluated, Purpose::Rebind)
            }
            Evaluated::Place(site)
                if source.ty != Ty::TEXT
                    && (kind == Kind::Payload || !matches!(site.root, Root::Temporary(_))) =>
            {
                let value = self.lend(&site);
                alias = Some(site);
                value
            }
            _ => self.outlast_statement(evaluated),
        };
        let operand = self.release(&value);
        let computed = self.is_number(source.ty).then(|| self.builder.retract(operand)).flatten();
        let local = self.declare(var, kind, false);
        self.builder.set_instead(local, operand, computed);
        self.learn_lenders(var, &value.lenders);
        match alias {
            Some(site) => {
                self.set_state(var, flag::ALIASED);
                if let Some(aliased) = site.place.local() {
                    self.aliases.entry(aliased).or_default().push(var);
                    // The alias may be used after this statement, and with it the pointer that it goes through.
                    let role = &mut self.builder.function.locals[aliased].role;
                    if *role == Role::Temporary
                        && site.place.is_indirect()
                        && !matches!(site.root, Root::Temporary(_))
                    {
                        *role = Role::Hidden;
                    }
                }
                self.binding_mut(var).alias = Some(site);
            }
            None => self.take_state(var, &value),
        }
    }

    /// An `s` in raw code that is no text of anyone's, and so must never be copied as text.
    pub fn is_raw_address(&self, evaluated: &Evaluated) -> bool {
        self.is_unsafe
            && self.type_of(evaluated) == Ty::TEXT
            && !self.is_literal_or_fresh(evaluated)
    }

    /// Sets the variable's flag from the value that it has just been given.
    pub fn take_state(&mut self, var: VarId, value: &Value) {
        let Some(flag) = self.binding(var).flag else { return };
        self.builder.set(flag, value.flag());
        if value.own != Own::No {
            self.learn_state(var, flag::OWNED);
        }
        if value.may_borrow() {
            self.learn_state(var, flag::NOT_OWNED);
        }
    }

    /// Whether `: y x` makes `x` dead: it is a whole variable that is sure to own.
    pub fn moves_when_bound(&self, site: &Site) -> bool {
        let (Root::Variable(var), ty) = (&site.root, site.place.ty) else { return false };
        // A destructor's receiver stays where it is, or the destructor would run again.
        let stays = matches!(self.binding(*var).kind, Kind::Parameter(index) if self.convention.params[index].passing != Passing::Sink || self.context.program.disposes(self.id, index));
        site.place.path.is_empty()
            && self.facts[*var].always_owns()
            && !stays
            && ty != Ty::TEXT
            && !self.types().is_closure(ty)
    }

    /// The value, made independent of the statement's temporaries. A view of one stays a view, and is refused.
    pub fn outlast_statement(&mut self, evaluated: Evaluated) -> Value {
        let (ty, inner) = (self.type_of(&evaluated), self.nearest_block().0 + 1);
        let lenders = match &evaluated {
            Evaluated::Place(site) => self.lenders_of(site),
            Evaluated::Value(value) => value.lenders.clone(),
        };
        let is_text = |lender: &Lender| matches!(*lender, Lender::Temporary(temp) if self.builder.function.ty(temp) == Ty::TEXT);
        if ty == Ty::TEXT && !lenders.iter().any(is_text) {
            return self.materialise(evaluated);
        }
        let can_be_taken = matches!(&evaluated, Evaluated::Place(site) if self.can_take(site, Purpose::HandOut(inner)));
        if !self.lifecycle(ty).copyable && !can_be_taken {
            self.prolong(&lenders);
        }
        self.secure(evaluated, inner, Purpose::HandOut(inner))
    }
}
