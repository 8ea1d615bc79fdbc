//! Expressions that name storage.

use nurl_sema::typed::{ExprId, ExprKind, Intrinsic, VarId};
use nurl_sema::{Ty, TyKind};
use nurl_syntax::with_stack;

use super::Lowerer;
use super::values::{Evaluated, Lender, Value, Want, unite};
use crate::ir::*;

/// A place, with what is known of its owner.
#[derive(Clone, Debug)]
pub(super) struct Site {
    pub place: Place,
    pub root: Root,
}

#[derive(Clone, Debug)]
pub(super) enum Root {
    /// For an indirect variable, the place starts behind its pointer.
    Variable(VarId),
    Temporary(Value),
    /// Behind a raw pointer. A store to a field there drops the old value, unless the block is `fresh`.
    Raw {
        lenders: Vec<Lender>,
        fresh: bool,
    },
    /// In a container, trait object or global, from which nothing is ever taken.
    Held(Vec<Lender>),
}

impl Site {
    pub fn project(self, projection: Projection) -> Site {
        Site { place: self.place.project(projection), root: self.root }
    }
}

impl Lowerer<'_, '_, '_> {
    /// `None` if the expression computes a value.
    pub fn place(&mut self, id: ExprId) -> Option<Site> {
        let ty = self.body[id].ty;
        Some(match self.body[id].kind {
            ExprKind::Var(var) => self.variable(var),
            ExprKind::Global(global) => {
                Site { place: self.context.global(global), root: Root::Held(Vec::new()) }
            }
            ExprKind::Field(..) => {
                let site = self.field(id);
                if !self.lifecycle(ty).zero_is_valid {
                    self.require_payloads(id, &site.place);
                }
                site
            }
            ExprKind::Deref(pointer, index) => {
                let fresh = matches!(self.body[pointer].kind, ExprKind::Var(var) if self.binding(var).is_fresh_block);
                let Value { operand, mut lenders, .. } = self.value(pointer, Want::Any);
                let place = match index {
                    Some(index) => {
                        let index = self.operand(index);
                        self.builder.element(&mut self.context.program.types, operand, index, ty)
                    }
                    None => self.builder.deref(operand, ty),
                };
                unite(&mut lenders, &[Lender::Raw]);
                Site { place, root: Root::Raw { lenders, fresh } }
            }
            ExprKind::Element(slice, index) => {
                let slice = self.value(slice, Want::Any);
                let slice = self.borrow(slice);
                let index = self.operand(index);
                let local = self.builder.in_local(slice.operand);
                let length = self.builder.read(self.builder.place(local).field(self.types(), 1));
                let (unsigned_index, unsigned_length) =
                    (self.builder.convert(index, Ty::U64), self.builder.convert(length, Ty::U64));
                let outside =
                    self.builder.binary(BinaryOp::GreaterEq, unsigned_index, unsigned_length);
                self.fail_if(outside, "__panic_slice_index", &[index, length]);
                self.slice_element(local, index, slice.lenders)
            }
            ExprKind::Unbox(object) => {
                let object = self.site(object);
                let block = self.builder.read(object.place.clone().field(self.types(), 0));
                let (place, lenders) = (self.builder.deref(block, ty), self.lenders_of(&object));
                self.held_by(place, object.place, lenders)
            }
            ExprKind::Intrinsic(Intrinsic::ElementOf, ref operands) => {
                let (owner, element) = (self.site(operands[0]), self.site(operands[1]));
                let lenders = self.lenders_of_owner(&owner);
                self.held_by(element.place, owner.place, lenders)
            }
            _ => return None,
        })
    }

    /// A path of fields is taken as a whole, since the type at its end says whether a payload on it may be idle.
    fn field(&mut self, id: ExprId) -> Site {
        let ExprKind::Field(object, index) = self.body[id].kind else { return self.site(id) };
        self.mark_line(self.body[id].span);
        with_stack(|| self.field(object)).project(Projection::Field(index, self.body[id].ty))
    }

    /// The expression's place, or that of a temporary with its value.
    pub fn site(&mut self, id: ExprId) -> Site {
        let evaluated = self.evaluate(id, Want::Any);
        self.site_of(evaluated)
    }

    pub fn site_of(&mut self, evaluated: Evaluated) -> Site {
        match evaluated {
            Evaluated::Place(site) => site,
            Evaluated::Value(value) => {
                let local = self.builder.in_local(value.operand);
                Site {
                    place: self.builder.place(local),
                    root: Root::Temporary(Value { operand: Operand::Local(local), ..value }),
                }
            }
        }
    }

    pub fn slice_element(&mut self, slice: Local, index: Operand, lenders: Vec<Lender>) -> Site {
        let slice = self.builder.place(slice);
        let TyKind::Slice(element) = self.types()[slice.ty] else {
            return self.site_of(Evaluated::Value(Value::plain(Operand::VOID)));
        };
        let data = self.builder.read(slice.clone().field(self.types(), 0));
        let place = self.builder.element(&mut self.context.program.types, data, index, element);
        self.held_by(place, slice, lenders)
    }

    fn held_by(&mut self, raw: Place, owner: Place, lenders: Vec<Lender>) -> Site {
        let ty = raw.ty;
        let pointer = self.builder.compute(Ty::ADDRESS, Rvalue::Address(raw.clone()));
        self.builder.note(Note::Loan { value: pointer, owner, kind: RawLoan::ElementAddress });
        Site { place: self.builder.deref(Operand::Local(pointer), ty), root: Root::Held(lenders) }
    }

    /// A payload of a matched option, result or enum.
    pub fn payload(&mut self, matched: Site, tag: i64, position: u32) -> Site {
        let ty = matched.place.ty;
        match self.types()[ty] {
            TyKind::Enum(_) => {
                let payload = self.types().variants(ty)[tag as usize].payloads[position as usize];
                if !self.context.program.is_boxed(payload) {
                    return matched.project(Projection::Payload(position, payload));
                }
                matched
                    .project(Projection::Payload(position, Ty::ADDRESS))
                    .project(Projection::Unbox(payload))
            }
            TyKind::Option(_) if tag == 0 => {
                self.site_of(Evaluated::Value(Value::plain(Operand::VOID)))
            }
            _ => Site {
                place: matched.place.field(self.types(), if tag == 1 { 1 } else { 2 }),
                root: matched.root,
            },
        }
    }

    /// What a borrow of the place depends on.
    pub fn lenders_of(&self, site: &Site) -> Vec<Lender> {
        let ty = site.place.ty;
        let owns =
            self.context.program.needs_drop(ty) || ty == Ty::TEXT && site.place.path.is_empty();
        if owns { self.lenders_of_owner(site) } else { self.outer_lenders(site).to_vec() }
    }

    /// What a borrow of memory that the place owns or views depends on.
    pub fn lenders_of_owner(&self, site: &Site) -> Vec<Lender> {
        let mut lenders = self.outer_lenders(site).to_vec();
        let own = match &site.root {
            &Root::Variable(var) => self.facts[var].may_own().then_some(Lender::Variable(var)),
            Root::Temporary(value) => value.owner().map(Lender::Temporary),
            _ => None,
        };
        unite(&mut lenders, own.as_slice());
        lenders
    }

    pub fn outer_lenders<'s>(&'s self, site: &'s Site) -> &'s [Lender] {
        match &site.root {
            &Root::Variable(var) => &self.facts[var].lenders,
            Root::Temporary(Value { lenders, .. })
            | Root::Raw { lenders, .. }
            | Root::Held(lenders) => lenders,
        }
    }

    /// The steps from the site's variable or temporary, each with the type that it leaves.
    pub fn steps<'s>(&self, site: &'s Site) -> impl Iterator<Item = (Ty, Projection)> + use<'s> {
        let start = site.place.path.iter().rposition(|step| matches!(step, Projection::Deref(_)));
        let root = match (start, site.place.base) {
            (Some(deref), _) => site.place.path[deref].ty(),
            (None, Base::Local(local)) => self.builder.function.ty(local),
            (None, Base::Static(_)) => Ty::VOID,
        };
        let path = &site.place.path[start.map_or(0, |deref| deref + 1)..];
        std::iter::once(root).chain(path.iter().map(|step| step.ty())).zip(path.iter().copied())
    }

    /// Whether the place is its root, or lies in it behind nothing but option and result payloads.
    pub fn is_whole(&self, site: &Site) -> bool {
        self.steps(site).all(|(parent, _)| self.types().is_fallible(parent))
    }

    pub fn whole_of(&self, site: &Site) -> Option<Local> {
        match &site.root {
            _ if !self.is_whole(site)
                || site.place.ty == Ty::TEXT && !site.place.path.is_empty() =>
            {
                None
            }
            &Root::Variable(var) => match &self.binding(var).alias {
                Some(alias) if !self.facts[var].may_own() && !self.body.vars[var].reassigned => {
                    self.whole_of(alias)
                }
                _ => site.place.local().filter(|_| !site.place.is_indirect()),
            },
            Root::Temporary(value) => value.owner().or(value.whole_of),
            _ => None,
        }
    }
}
