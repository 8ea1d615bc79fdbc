//! `^`, try, and what they tell of the function's result.

use nurl_sema::typed::ExprId;
use nurl_sema::{Ty, TyKind};

use super::Lowerer;
use super::acquire::Purpose;
use super::convention::Whole;
use super::literals::Part;
use super::scopes::FUNCTION;
use super::values::{Evaluated, Lender, Own, Value, Want};
use crate::ir::*;

impl Lowerer<'_, '_, '_> {
    pub fn return_value(&mut self, evaluated: Evaluated) {
        let result = self.builder.function.result;
        let ty = self.builder.function.ty(result);
        // The types differ where the value is discarded, or never arrives.
        if ty != Ty::VOID && self.type_of(&evaluated) == ty {
            let value = match self.is_closure {
                true => self.acquire_text_or_value(evaluated, Purpose::HandOut(FUNCTION)),
                false => self.secure(evaluated, FUNCTION, Purpose::HandOut(FUNCTION)),
            };
            let operand = self.release(&value);
            self.builder.set(result, operand);
            if let Some(flag) = self.builder.function.result_flag {
                self.builder.set(flag, value.flag());
            }
            self.record_result(&value, ty);
        } else if ty != Ty::VOID {
            return self.leave(Terminator::Unreachable);
        }
        let last = self.epilogue().map_or(Terminator::Return, Terminator::Goto);
        let exit = self.leave_function(last);
        self.leave(exit);
    }

    fn record_result(&mut self, value: &Value, ty: Ty) {
        if self.is_closure {
            return;
        }
        let (can_own, params) = (self.can_own(ty), &self.builder.function.params);
        let whole = params
            .iter()
            .position(|&param| Some(param) == value.whole_of)
            .map_or(Whole::No, Whole::Of);
        let result = &mut self.convention.result;
        result.owned |= matches!(value.own, Own::Yes | Own::Flag(_));
        result.empty |= value.own == Own::Empty;
        if can_own && value.may_borrow() {
            result.add_lent(whole);
        }
        for &lender in &value.lenders {
            if let Lender::Parameter(index) = lender {
                result.add_lender(index);
            }
        }
        if can_own && value.may_borrow() && value.lenders.contains(&Lender::Raw) {
            self.assume_lent_by_arguments(ty);
        }
    }

    /// Raw code has not said whose memory the result is in.
    fn assume_lent_by_arguments(&mut self, ty: Ty) {
        for (index, &var) in self.body.params.iter().enumerate() {
            if self.context.program.needs_drop(self.body.vars[var].ty) && !self.facts[var].may_own()
            {
                self.convention.result.add_lender(index);
                if ty != Ty::TEXT {
                    let owner = self.variable(var).place;
                    self.builder.note(Note::Loan {
                        value: self.builder.function.result,
                        owner,
                        kind: RawLoan::Element,
                    });
                }
            }
        }
    }

    pub fn try_value(&mut self, operand: ExprId) -> Evaluated {
        let tried = self.site(operand);
        let tag = self.builder.read(tried.place.clone().field(self.types(), 0));
        let (then, otherwise) = (self.source_block(), self.source_block());
        self.builder.terminate(Terminator::Branch { condition: tag, then, otherwise });

        self.resume_at(otherwise);
        let (owners, ty) =
            (self.save_owners(), self.builder.function.ty(self.builder.function.result));
        let failure = match self.types()[ty] {
            TyKind::Result(_, error) => {
                let payload = Evaluated::Place(self.payload(tried.clone(), 0, 0));
                self.assemble(
                    vec![Part(Projection::Field(2, error), payload, self.builder.span)],
                    ty,
                    Want::Return,
                )
            }
            _ => self.zero(ty),
        };
        self.return_value(Evaluated::Value(failure));
        self.restore_owners(owners);

        self.resume_at(then);
        self.line =
            self.line.map(|_| self.context.program.sources.line(self.body[operand].span.closer()));
        Evaluated::Place(self.payload(tried, 1, 0))
    }
}
