//! `?`, try, and the type of a join.

use nurl_syntax::ast;
use nurl_syntax::{Code, Diagnostic, Span};

use super::Checker;
use crate::typed::{ExprId, ExprKind};
use crate::{Checked, Ty, TyKind};

/// The type of several arms together.
pub(super) struct Join {
    pub ty: Ty,
    disagreement: Option<(ExprId, ExprId)>,
}

impl Checker<'_, '_> {
    pub(super) fn conditional(
        &mut self,
        condition: ast::ExprId,
        then: ast::ExprId,
        otherwise: ast::ExprId,
        span: Span,
    ) -> Checked<ExprId> {
        let selects_code =
            (self.is_unsafe || self.in_library()) && self.is_constant_predicate(condition);
        let condition = self.condition(condition)?;
        if let (ExprKind::Const(holds), true) = (&self.typed(condition).kind, selects_code) {
            let chosen = self.expr(if *holds == 1 { then } else { otherwise })?;
            return Ok(self.add(ExprKind::Block([chosen].into()), self.ty(chosen), span));
        }
        let mut arms = [self.expr(then)?, self.expr(otherwise)?];
        let join = self.join(&mut arms);
        Ok(self.add_join(ExprKind::If(condition, arms[0], arms[1]), join, span))
    }

    pub(super) fn add_join(&mut self, kind: ExprKind, join: Join, span: Span) -> ExprId {
        let id = self.add(kind, join.ty, span);
        self.frame.disagreements.extend(join.disagreement.map(|arms| (id, arms)));
        id
    }

    /// Brings the arms that finish to one type, or else the join has no value.
    pub(super) fn join(&mut self, arms: &mut [ExprId]) -> Join {
        let finishing: Vec<_> =
            arms.iter().copied().filter(|&arm| self.ty(arm) != Ty::NEVER).collect();
        let Some(&first) = finishing.first() else {
            return Join { ty: Ty::NEVER, disagreement: None };
        };
        let (mut ty, types) = (self.ty(first), &self.program.types);
        for &arm in &finishing[1..] {
            ty = match self.ty(arm) {
                other if other == ty => ty,
                other if other.is_integer() && ty.is_integer() => {
                    if other == Ty::U64 || ty == Ty::U64 { Ty::U64 } else { Ty::INT }
                }
                other if other.is_float() && ty.is_float() => Ty::FLOAT,
                other if types.is_address(other) && types.is_address(ty) => ty,
                _ => return Join { ty: Ty::VOID, disagreement: Some((first, arm)) },
            };
        }
        for arm in arms {
            if self.ty(*arm) != ty && self.ty(*arm) != Ty::NEVER {
                *arm = self.converted(*arm, ty);
            }
        }
        let inherited =
            finishing.iter().find_map(|&arm| self.frame.disagreements.get(&self.tail(arm)));
        Join { ty, disagreement: inherited.copied() }
    }

    pub(super) fn try_value(&mut self, operand: ast::ExprId, span: Span) -> Checked<ExprId> {
        let value = self.value(operand)?;
        let ((result, declared), ty) = (self.result_for_exit(span)?, self.ty(value));
        let error = |message: String| {
            Diagnostic::error(Code::BadTry, span.sigil(), message)
                .label(self.span(value), format!("this is `{}`", self.spell(ty)))
        };
        let payload = match (&self.program.types[ty], &self.program.types[result]) {
            (&TyKind::Option(payload), TyKind::Option(_)) => payload,
            (&TyKind::Result(payload, failure), &TyKind::Result(_, returned))
                if failure == returned =>
            {
                payload
            }
            (TyKind::Option(_) | TyKind::Result(..), _) => {
                let error = error(format!(
                    "`\\` would return this failure from a function whose result is `{}`",
                    self.spell(result)
                ));
                return Err(error
                    .label(declared, "the result type")
                    .help("nothing is converted; match with `??` and return a value of that type")
                    .into());
            }
            _ => {
                return Err(error("`\\` takes an option or a result".into())
                    .note("a closure starts with a type or `→` after the `\\`")
                    .into());
            }
        };
        Ok(self.add(ExprKind::Try(value), payload, span))
    }
}
