//! Struct, enum, option, slice and trait-object literals.

use nurl_sema::typed::{ExprId, ExprKind};
use nurl_sema::{Ty, TyKind, VtableId};

use super::Lowerer;
use super::acquire::Purpose;
use super::bindings::Kind;
use super::places::{Root, Site};
use super::scopes::FUNCTION;
use super::values::{Evaluated, Own, Value, Want, unite};
use crate::ir::*;

/// One field or payload of a literal, and where it is written.
pub(super) struct Part(pub Projection, pub Evaluated, pub nurl_syntax::Span);

impl Lowerer<'_, '_, '_> {
    pub fn aggregate(&mut self, fields: &[(u32, ExprId)], ty: Ty, want: Want) -> Value {
        let steps = fields.iter().map(|&(index, value)| {
            (Projection::Field(index, self.types().fields(ty)[index as usize].ty), value)
        });
        let parts = self.parts(&steps.collect::<Vec<_>>(), ty, want);
        self.assemble(parts, ty, want)
    }

    pub fn variant(&mut self, tag: u32, payloads: &[ExprId], ty: Ty, want: Want) -> Value {
        let slots = self.types().variants(ty)[tag as usize].payloads.clone();
        let steps: Vec<_> = (0..)
            .zip(&slots)
            .map(|(position, &slot)| Projection::Payload(position, slot))
            .collect();
        let mut parts = self.parts(
            &steps.iter().copied().zip(payloads.iter().copied()).collect::<Vec<_>>(),
            ty,
            want,
        );
        for &left_out in &steps[payloads.len()..] {
            parts.push(Part(
                left_out,
                Evaluated::Value(self.zero(left_out.ty())),
                self.builder.span,
            ));
        }
        parts.push(Part(
            Projection::Field(0, Ty::INT),
            Evaluated::Value(Value::plain(Operand::int(tag.into()))),
            self.builder.span,
        ));
        self.assemble(parts, ty, want)
    }

    fn is_returned(&self, want: Want) -> bool {
        matches!(want, Want::Return | Want::ReturnedPart { .. }) && !self.is_closure
    }

    /// Evaluates the parts in order. One that names an owner stays a place, since it moves only at the closing brace.
    fn parts(&mut self, written: &[(Projection, ExprId)], ty: Ty, want: Want) -> Vec<Part> {
        let nested = want == (Want::ReturnedPart { nested: true }) || !self.types().is_fallible(ty);
        let mut parts = Vec::with_capacity(written.len() + 1);
        let mut pins = Vec::new();
        for (position, &(step, id)) in written.iter().enumerate() {
            let want = match self.body[id].kind {
                _ if !self.context.program.needs_drop(step.ty()) => Want::Owned(Purpose::Store),
                ExprKind::Aggregate(_) | ExprKind::Variant(..) if self.is_returned(want) => {
                    Want::ReturnedPart { nested }
                }
                ExprKind::Aggregate(_) | ExprKind::Variant(..) if want == Want::LentLiteral => want,
                ExprKind::If(..)
                | ExprKind::Match { .. }
                | ExprKind::Block(_)
                | ExprKind::Closure(_) => Want::Owned(Purpose::Store),
                _ => Want::Any,
            };
            let part = self.evaluate(id, want);
            if let Evaluated::Place(site) = &part
                && position + 1 < written.len()
            {
                pins.push((
                    id,
                    self.spanned(id, |lowerer| {
                        lowerer.builder.compute(step.ty(), Rvalue::Read(site.place.clone()))
                    }),
                ));
            }
            parts.push(Part(step, part, self.body[id].span));
        }
        // The later parts must have left it as it was.
        for (id, pin) in pins {
            self.spanned(id, |lowerer| lowerer.builder.note(Note::Use(lowerer.builder.place(pin))));
        }
        parts
    }

    pub fn assemble(&mut self, parts: Vec<Part>, ty: Ty, want: Want) -> Value {
        let is_returned = self.is_returned(want);
        // A returned struct or enum takes over a parameter that it names directly.
        let takes_parameters = is_returned
            && want != (Want::ReturnedPart { nested: true })
            && !self.types().is_fallible(ty);
        let is_argument = want == Want::LentLiteral && self.borrows_a_part(&parts);
        let is_lent = self.is_only_its_parts(&parts, ty)
            && (is_argument || is_returned && self.borrows_from_outside(&parts, takes_parameters));
        let whole_of = if is_lent && is_returned { self.covered_local(&parts) } else { None };
        let (mut operands, mut values, mut lenders, mut boxed) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        let literal = self.builder.span;
        for Part(step, part, span) in parts {
            self.builder.span = span;
            let purpose = if takes_parameters && self.names_parameter(&part) {
                Purpose::Keep
            } else if is_argument
                && !self.lifecycle(ty).has_destructor
                && !self.lifecycle(ty).is_handle
            {
                Purpose::Copy
            } else {
                Purpose::Store
            };
            let value = if is_lent {
                let value = self.materialise(part);
                self.borrow(value)
            } else {
                self.acquire(part, purpose)
            };
            values.push((step, value));
        }
        self.builder.span = literal;
        let owns = values.iter().any(|(_, value)| value.owner().is_some());
        for (step, value) in values {
            unite(&mut lenders, &value.lenders);
            let operand = self.release(&value);
            match step {
                Projection::Payload(position, payload)
                    if self.context.program.is_boxed(payload) =>
                {
                    let slot = Projection::Payload(position, Ty::ADDRESS);
                    let block = self.context.allocate(&mut self.builder, payload, Operand::int(1));
                    operands.push((slot, block));
                    boxed.push((slot, operand));
                }
                _ if step.ty().has_no_value() => {}
                _ => operands.push((step, operand)),
            }
        }
        let value = if operands.is_empty() {
            Rvalue::Use(Operand::Zero(ty))
        } else {
            Rvalue::Aggregate(operands)
        };
        let temp = self.builder.compute(ty, value);
        for &(slot, operand) in &boxed {
            let payload = self
                .builder
                .place(temp)
                .project(slot)
                .project(Projection::Unbox(self.builder.ty(operand)));
            self.builder.assign(payload, Rvalue::Use(operand));
        }
        let lifecycle = self.lifecycle(ty);
        if is_lent || !lifecycle.needs_drop {
            Value { whole_of, ..Value::lent(Operand::Local(temp), lenders) }
        } else if owns
            || !boxed.is_empty()
            || matches!(self.types()[ty], TyKind::Struct(..))
            || lifecycle.has_destructor
        {
            self.owned(temp, None, lenders)
        } else {
            Value { own: Own::Empty, ..Value::lent(Operand::Local(temp), lenders) }
        }
    }

    fn names_parameter(&self, part: &Evaluated) -> bool {
        matches!(part, Evaluated::Place(Site { root: Root::Variable(var), place })
            if place.path.is_empty() && matches!(self.binding(*var).kind, Kind::Parameter(_)))
    }

    /// Whether the literal has no box or finaliser of its own, and so can be lent.
    fn is_only_its_parts(&self, parts: &[Part], ty: Ty) -> bool {
        let lifecycle = self.lifecycle(ty);
        let is_boxed = |step: Projection| matches!(step, Projection::Payload(_, payload) if self.context.program.is_boxed(payload));
        !lifecycle.has_destructor
            && !lifecycle.is_handle
            && !parts.iter().any(|part| is_boxed(part.0))
    }

    fn borrows_a_part(&self, parts: &[Part]) -> bool {
        parts.iter().filter(|part| self.context.program.needs_drop(part.0.ty())).any(|part| {
            match &part.1 {
                Evaluated::Place(site) => !matches!(site.root, Root::Temporary(_)),
                Evaluated::Value(value) => value.own == Own::No,
            }
        })
    }

    /// A returned literal is lent when all that it could own is borrowed from outside the function.
    fn borrows_from_outside(&self, parts: &[Part], takes_parameters: bool) -> bool {
        let mut borrows = false;
        for Part(_, part, _) in
            parts.iter().filter(|part| self.context.program.needs_drop(part.0.ty()))
        {
            let lenders = match part {
                Evaluated::Value(Value { own: Own::Empty, .. }) => continue,
                Evaluated::Value(Value { own: Own::No, lenders, .. }) => lenders.clone(),
                Evaluated::Place(site) if !(takes_parameters && self.names_parameter(part)) => {
                    self.lenders_of(site)
                }
                _ => return false,
            };
            if self.ends_by(&lenders, FUNCTION) {
                return false;
            }
            borrows = true;
        }
        borrows
    }

    /// The local whose every owning part stands exactly once in a lent literal.
    fn covered_local(&self, parts: &[Part]) -> Option<Local> {
        let owning: Vec<_> = parts
            .iter()
            .filter(|part| self.context.program.needs_drop(part.0.ty()))
            .map(|part| &part.1)
            .collect();
        match owning[..] {
            [Evaluated::Value(only)] => return only.whole_of,
            [Evaluated::Place(only)] if let Some(local) = self.whole_of(only) => {
                return Some(local);
            }
            _ => {}
        }
        let field = |part: &&Evaluated| match part {
            Evaluated::Place(Site { place, root: Root::Variable(_) })
                if let [Projection::Field(index, _)] = place.path[..] =>
            {
                Some((place.local()?, index))
            }
            _ => None,
        };
        let mut fields = owning.iter().map(field).collect::<Option<Vec<_>>>()?;
        fields.sort();
        let local = fields.first()?.0;
        let (ty, lifecycle) =
            (self.builder.function.ty(local), self.lifecycle(self.builder.function.ty(local)));
        let all = (0..)
            .zip(self.types().fields(ty))
            .filter(|(_, field)| self.context.program.needs_drop(field.ty));
        (!lifecycle.has_destructor
            && !lifecycle.is_handle
            && all.map(|(index, _)| (local, index)).eq(fields))
        .then_some(local)
    }

    pub fn slice(&mut self, elements: &[ExprId], ty: Ty) -> Value {
        let TyKind::Slice(element) = self.types()[ty] else { return self.zero(ty) };
        if elements.is_empty() {
            return self.zero(ty);
        }
        let values: Vec<_> =
            elements.iter().map(|&id| self.value(id, Want::Owned(Purpose::Copy))).collect();
        let length = Operand::int(values.len() as i64);
        let data = self.context.allocate(&mut self.builder, element, length);
        self.boxed_values(values, data, length, ty)
    }

    pub fn trait_object(&mut self, value: ExprId, vtable: VtableId, ty: Ty) -> Value {
        let value = self.value(value, Want::Owned(Purpose::Keep));
        let block = self.context.allocate(
            &mut self.builder,
            self.context.program.vtables[vtable].boxed,
            Operand::int(1),
        );
        let table = Operand::Static(self.context.vtable(vtable));
        self.boxed_values(vec![value], block, table, ty)
    }

    /// Moves `values` into `block`, which a two-word value then owns.
    fn boxed_values(
        &mut self,
        values: Vec<Value>,
        block: Operand,
        second_word: Operand,
        ty: Ty,
    ) -> Value {
        let fields = (0..)
            .zip(self.types().fields(ty))
            .map(|(index, field)| Projection::Field(index, field.ty));
        let owner =
            self.builder.compute(ty, Rvalue::Aggregate(fields.zip([block, second_word]).collect()));
        self.builder.function.locals[owner].may_own = true;
        let mut lenders = Vec::new();
        // Last first, since the newest temporary is the quickest to release.
        for (index, value) in values.iter().enumerate().rev() {
            unite(&mut lenders, &value.lenders);
            let operand = self.release(value);
            // The ownership check follows a literal's text too, but only from a local.
            let is_marked =
                matches!(operand, Operand::Text(_)) && self.context.program.writes_byte_views;
            if is_marked || operand.local().is_some() {
                let value = self.builder.in_local(operand);
                self.builder.note(Note::Stored { value, owner: self.builder.place(owner) });
            }
            let ty = self.builder.ty(operand);
            let slot = self.builder.element(
                &mut self.context.program.types,
                block,
                Operand::int(index as i64),
                ty,
            );
            self.builder.assign(slot, Rvalue::Use(operand));
        }
        self.owned(owner, None, lenders)
    }
}
