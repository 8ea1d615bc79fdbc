//! `. option 1` in safe code. An idle payload is zero: as good as any number, but no `String`, and no place for one.

use nurl_sema::typed::{ExprId, ExprKind};
use nurl_sema::{Ty, TyKind};

use super::Lowerer;
use crate::ir::*;

impl Lowerer<'_, '_, '_> {
    /// Each option or result that the expression selects its `place` through, with the payload's index.
    fn selected_through(&self, mut id: ExprId, place: &Place) -> Vec<(Place, u32)> {
        let (mut found, mut length) = (Vec::new(), place.path.len());
        while let ExprKind::Field(object, index) = self.body[id].kind {
            (id, length) = (object, length - 1);
            let ty = self.body[object].ty;
            if index > 0 && self.types().is_fallible(ty) && !self.is_unsafe {
                let path = place.path[..length].into();
                found.push((Place { base: place.base, path, ty }, index));
            }
        }
        found
    }

    /// Panics unless each payload on the way to the expression's `place` is the live one.
    pub fn require_payloads(&mut self, id: ExprId, place: &Place) {
        for (whole, index) in self.selected_through(id, place).into_iter().rev() {
            let message = match (&self.types()[whole.ty], index) {
                (TyKind::Option(_), _) => "the option is `F`, so it has no payload",
                (_, 1) => "the result is `F`, so it has no payload 1",
                _ => "the result is `T`, so it has no payload 2",
            };
            let tag = Rvalue::Bits(whole.field(self.types(), 0));
            let tag = Operand::Local(self.builder.compute(Ty::BOOL, tag));
            let is_idle =
                self.builder.binary(BinaryOp::Eq, tag, Operand::Int((index == 2).into(), Ty::BOOL));
            self.panic_if(is_idle, message);
        }
    }

    /// For a place that is about to get an owner: its payloads must be live, and stay so until the caller notes a use of
    /// the pins that this gives.
    pub fn pin_payloads(&mut self, id: ExprId, place: &Place) -> Vec<Place> {
        let lifecycle = self.lifecycle(place.ty);
        if !lifecycle.needs_drop {
            return Vec::new();
        }
        // Any other was tested as it was selected.
        if lifecycle.zero_is_valid {
            self.require_payloads(id, place);
        }
        let pins = self.selected_through(id, place).into_iter().map(|(whole, _)| {
            let (value, owner) = (self.builder.temp(Ty::ADDRESS), whole.field(self.types(), 0));
            self.builder.note(Note::Loan { value, owner, kind: RawLoan::View });
            self.builder.place(value)
        });
        pins.collect()
    }
}
