//! Values in flight, who lends them, and what their consumers want of them.

use nurl_sema::Ty;
use nurl_sema::typed::{ExprId, VarId};

use super::Lowerer;
use super::acquire::Purpose;
use super::places::{Root, Site};
use super::scopes::{Depth, FUNCTION};
use crate::ir::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Own {
    No,
    /// It is a temporary that the current scope will drop, unless a consumer takes it.
    Yes,
    /// It has nothing to own, and so serves as either.
    Empty,
    /// As `Yes` where this flag says so.
    Flag(Local),
}

/// What a borrow may point into. It decides where a copy is needed; the ownership check has the exact loans.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Lender {
    Parameter(usize),
    /// Raw memory, which some argument probably owns.
    Raw,
    Variable(VarId),
    Temporary(Local),
    /// Something unnamed that lasts as long as this scope.
    Scope(Depth),
    /// The environment of this closure literal, which borrows its captures and can last as long as this scope.
    Environment(nurl_sema::FuncId, Depth),
}

pub(super) fn unite(lenders: &mut Vec<Lender>, more: &[Lender]) -> bool {
    let before = lenders.len();
    for lender in more {
        if !lenders.contains(lender) {
            lenders.push(*lender);
        }
    }
    lenders.len() > before
}

#[derive(Clone, Debug)]
pub(super) struct Value {
    pub operand: Operand,
    pub own: Own,
    pub lenders: Vec<Lender>,
    /// Where it is borrowed, it is all that this local could own.
    pub whole_of: Option<Local>,
}

impl Value {
    pub fn plain(operand: Operand) -> Self {
        Self::lent(operand, Vec::new())
    }

    pub fn lent(operand: Operand, lenders: Vec<Lender>) -> Self {
        Self { operand, own: Own::No, lenders, whole_of: None }
    }

    pub fn flag(&self) -> Operand {
        match self.own {
            Own::No => Operand::flag(flag::NOT_OWNED),
            Own::Yes | Own::Empty => Operand::flag(flag::OWNED),
            Own::Flag(flag) => Operand::Local(flag),
        }
    }

    pub fn may_borrow(&self) -> bool {
        matches!(self.own, Own::No | Own::Flag(_))
    }

    /// The temporary, if it has to be dropped on some path.
    pub fn owner(&self) -> Option<Local> {
        self.operand.local().filter(|_| matches!(self.own, Own::Yes | Own::Flag(_)))
    }
}

/// A place is not read until its consumer knows whether to move, lend or copy it.
#[derive(Clone, Debug)]
pub(super) enum Evaluated {
    Place(Site),
    Value(Value),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Want {
    Nothing,
    /// Owned or lent, as it comes.
    Any,
    /// As `Any`, but a named owner moves.
    Binding,
    Owned(Purpose),
    /// It is a literal that a call only borrows, so the variables in it stay their values' owners.
    LentLiteral,
    /// The function returns it.
    Return,
    /// It goes into a literal that the function returns, which is a struct or enum if `nested`.
    ReturnedPart {
        nested: bool,
    },
}

impl Lowerer<'_, '_, '_> {
    pub fn deliver(&mut self, evaluated: Evaluated, want: Want) -> Evaluated {
        Evaluated::Value(match want {
            Want::Owned(purpose) => self.acquire(evaluated, purpose),
            Want::Return => {
                self.return_value(evaluated);
                Value::plain(Operand::VOID)
            }
            _ => return evaluated,
        })
    }

    pub fn value(&mut self, id: ExprId, want: Want) -> Value {
        let evaluated = self.evaluate(id, want);
        self.spanned(id, |lowerer| lowerer.materialise(evaluated))
    }

    pub fn operand(&mut self, id: ExprId) -> Operand {
        self.value(id, Want::Any).operand
    }

    pub fn spanned<T>(&mut self, id: ExprId, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.builder.span, self.body[id].span);
        let lowered = lower(self);
        self.builder.span = outer;
        lowered
    }

    pub fn type_of(&self, evaluated: &Evaluated) -> Ty {
        match evaluated {
            Evaluated::Place(site) => site.place.ty,
            Evaluated::Value(value) => self.builder.ty(value.operand),
        }
    }

    pub fn materialise(&mut self, evaluated: Evaluated) -> Value {
        match evaluated {
            Evaluated::Place(site) => self.lend(&site),
            Evaluated::Value(value) => value,
        }
    }

    pub fn lend(&mut self, site: &Site) -> Value {
        let ty = site.place.ty;
        if ty.has_no_value() {
            return Value::plain(Operand::VOID);
        }
        if !self.lifecycle(ty).is_tracked() {
            // A number that nothing can change needs no copy.
            let is_fixed = matches!(site.root, Root::Variable(var) if !self.body.vars[var].mutable)
                && self.types().is_scalar(ty);
            let fixed = site.place.as_local().filter(|_| is_fixed);
            return Value::plain(
                fixed.map_or_else(|| self.builder.read(site.place.clone()), Operand::Local),
            );
        }
        Value {
            operand: self.builder.read(site.place.clone()),
            own: Own::No,
            lenders: self.lenders_of(site),
            whole_of: self.whole_of(site),
        }
    }

    /// A borrow of the value, which stays where it is.
    pub fn borrow(&mut self, value: Value) -> Value {
        if value.owner().is_none() {
            return value;
        }
        let site = self.site_of(Evaluated::Value(value));
        self.lend(&site)
    }

    pub fn zero(&mut self, ty: Ty) -> Value {
        let own = if self.context.program.needs_drop(ty) { Own::Empty } else { Own::No };
        Value { own, ..Value::plain(Operand::Zero(ty)) }
    }

    /// A fresh temporary's value, which is dropped with its statement unless something takes it.
    pub fn owned(&mut self, temp: Local, flag: Option<Local>, lenders: Vec<Lender>) -> Value {
        let ty = self.builder.function.ty(temp);
        if !self.can_own(ty) {
            return Value::lent(Operand::Local(temp), lenders);
        }
        self.own_temporary(temp, flag);
        let lenders = if flag.is_some() || ty != Ty::TEXT && self.lifecycle(ty).holds_views {
            lenders
        } else {
            Vec::new()
        };
        Value {
            operand: Operand::Local(temp),
            own: flag.map_or(Own::Yes, Own::Flag),
            lenders,
            whole_of: None,
        }
    }

    /// Hands the duty to drop a value to whatever its operand is put into.
    pub fn release(&mut self, value: &Value) -> Operand {
        if let Some(temp) = value.owner() {
            self.disown(temp);
        }
        value.operand
    }

    /// Whether any of the lenders ends with the scope at `depth`.
    pub fn ends_by(&self, lenders: &[Lender], depth: Depth) -> bool {
        lenders.iter().any(|&lender| match lender {
            Lender::Parameter(_) | Lender::Raw => false,
            Lender::Variable(var) => self.facts[var].depth >= depth,
            Lender::Temporary(temp) => {
                self.depth_of_temporary(temp).is_some_and(|own| own >= depth)
            }
            Lender::Scope(own) | Lender::Environment(_, own) => own >= depth,
        })
    }

    /// The value in a form that outlasts the scope at `depth`: a borrow of something that ends there becomes an owner.
    pub fn secure(&mut self, evaluated: Evaluated, depth: Depth, purpose: Purpose) -> Value {
        let ty = self.type_of(&evaluated);
        if !self.can_own(ty) {
            return self.materialise(evaluated);
        }
        let lenders = match &evaluated {
            Evaluated::Place(site) => self.lenders_of(site),
            Evaluated::Value(value)
                if value.may_borrow()
                    || depth == FUNCTION && self.borrows_captures(ty, &value.lenders) =>
            {
                value.lenders.clone()
            }
            Evaluated::Value(_) => Vec::new(),
        };
        if !self.ends_by(&lenders, depth) {
            return self.materialise(evaluated);
        }
        if depth > FUNCTION && self.types().is_closure(ty) {
            self.learn_outlasting(&lenders, depth);
        }
        match evaluated {
            Evaluated::Place(site) => match self.pass_on(&site, depth, purpose) {
                Some(value) => value,
                None => self.acquire_text_or_value(Evaluated::Place(site), purpose),
            },
            value => self.acquire_text_or_value(value, purpose),
        }
    }

    /// `whole` is lent and is all of `owner`, so it takes over whatever `owner` owns.
    pub fn take_over(&mut self, whole: Value, owner: &Value) -> Value {
        let (Some(from), Some(to)) = (owner.owner(), whole.operand.local()) else { return whole };
        let mut lenders = whole.lenders.clone();
        lenders.retain(|&lender| lender != Lender::Temporary(from));
        if whole.own == Own::No && owner.own == Own::Yes {
            self.disown(from);
            self.builder.note(Note::Adopt { from, to });
            return self.owned(to, None, lenders);
        }
        let owner_flag = self.flag_of_temporary(from);
        let flag = match whole.own {
            Own::Flag(flag) => flag,
            _ => {
                let flag = self.new_flag(whole.flag());
                self.own_temporary(to, Some(flag));
                flag
            }
        };
        let when_lent = self.builder.enter_if_flag(flag, flag::OWNED);
        self.builder.note(Note::Owns(to, true));
        let done = self.builder.enter_else(when_lent);
        let unowned = self.builder.enter_if_flag(owner_flag, flag::OWNED);
        self.builder.note(Note::Adopt { from, to });
        self.builder.set(flag, Operand::flag(flag::OWNED));
        self.builder.set(owner_flag, Operand::flag(flag::NOT_OWNED));
        self.builder.terminate(Terminator::Goto(done));
        self.builder.block = unowned;
        self.builder.note(Note::Owns(from, false));
        self.builder.fall_into(done);
        if owner.own == Own::Yes {
            self.disown(to);
            return self.owned(to, None, lenders);
        }
        Value { operand: whole.operand, own: Own::Flag(flag), lenders, whole_of: owner.whole_of }
    }

    pub fn new_flag(&mut self, value: Operand) -> Local {
        let flag = self.builder.function.add_local(Ty::BYTE, Role::Flag);
        self.builder.set(flag, value);
        flag
    }
}
