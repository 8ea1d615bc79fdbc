//! `# type value`.

use nurl_syntax::ast::{self, ClosurePart};
use nurl_syntax::{Code, Diagnostic, Span};

use super::Checker;
use crate::typed::{ExprId, ExprKind, Intrinsic};
use crate::{Checked, Stop, Ty, TyKind};

impl Checker<'_, '_> {
    pub(super) fn cast(
        &mut self,
        written: &ast::Type,
        value: ast::ExprId,
        part: ClosurePart,
        span: Span,
    ) -> Checked<ExprId> {
        let (to, mut value) = (self.resolve(written)?, self.value(value)?);
        let takes_part =
            self.program.types.is_closure(self.ty(value)) && self.program.types.is_address(to);
        match part {
            ClosurePart::Left(token) if takes_part => return Err(Stop::Reparse(token, true)),
            ClosurePart::Taken(token, _) if !takes_part => return Err(Stop::Reparse(token, false)),
            ClosurePart::Taken(_, index) => {
                value = self.add(ExprKind::Field(value, index.into()), Ty::ADDRESS, span)
            }
            _ => {}
        }
        if matches!(self.typed(value).kind, ExprKind::Literal(0)) && !to.is_float() {
            self.require_zero(to, span, "this")?;
            let kind =
                if self.program.types.is_scalar(to) { ExprKind::Const(0) } else { ExprKind::Zero };
            return Ok(self.add(kind, to, span));
        }
        if to == Ty::BOOL {
            value = self.tag_if_selected(value);
        }
        let Some(cast) = self.cast_value(value, to, span)? else {
            let from = self.ty(value);
            let error = Diagnostic::error(
                Code::BadCast,
                span.sigil(),
                format!("cannot cast `{}` to `{}`", self.spell(from), self.spell(to)),
            );
            let error = error.label(self.span(value), format!("this is `{}`", self.spell(from)));
            return Err(match () {
                _ if from.is_float() && to == Ty::BOOL => error.help("compare it: `!= x 0.0`"),
                _ if self.program.types.is_fallible(from) => error.help("match on it with `??`"),
                _ => error,
            }
            .into());
        };
        if cast != value {
            self.frame.body.exprs[cast].span = span;
        }
        Ok(cast)
    }

    fn cast_value(&mut self, value: ExprId, to: Ty, span: Span) -> Checked<Option<ExprId>> {
        let (from, types) = (self.ty(value), &self.program.types);
        let to_word = to.is_integer() || types.is_address(to);
        let is_raw = matches!(types[to], TyKind::Pointer(_)) && from != to
            || to == Ty::TEXT && from != Ty::TEXT;
        if is_raw && (types.is_scalar(from) || matches!(types[from], TyKind::Struct(..))) {
            self.require_unsafe(span.sigil(), || format!("cast to `{}`", self.spell(to)))?;
        }
        Ok(match (&types[from], &types[to]) {
            (TyKind::Float { .. }, TyKind::Bool | TyKind::Text | TyKind::Pointer(_)) => None,
            (TyKind::Text | TyKind::Pointer(_), TyKind::Bool | TyKind::Float { .. }) => None,
            _ if types.is_scalar(from) && types.is_scalar(to) => Some(self.converted(value, to)),
            _ if from == to => Some(value),
            (TyKind::Enum(_), TyKind::Enum(_)) => self.variant_of_same_name(value, to),
            (TyKind::Enum(_), TyKind::Int { .. }) => {
                let tag = self.enum_tag(value);
                Some(self.converted(tag, to))
            }
            (TyKind::Int { .. }, TyKind::Enum(_)) => {
                if self.program.needs_drop(to) {
                    self.require_unsafe(span.sigil(), || {
                        format!("make a `{}` from a tag, without its payloads", self.spell(to))
                    })?;
                }
                let tag = self.converted(value, Ty::INT);
                Some(self.add(ExprKind::Intrinsic(Intrinsic::Assemble, [tag].into()), to, span))
            }
            (TyKind::Struct(..), _) if to_word => match types.fields(from).first() {
                Some(first) if first.ty != Ty::ERROR => {
                    let field = self.add(ExprKind::Field(value, 0), first.ty, span);
                    self.cast_value(field, to, span)?
                }
                _ => None,
            },
            (
                TyKind::Text | TyKind::Pointer(_) | TyKind::Int { bits: 64, .. },
                TyKind::Struct(..),
            ) => match types.fields(to).first() {
                Some(first)
                    if types.is_address(first.ty)
                        || matches!(types[first.ty], TyKind::Struct(..)) =>
                {
                    let first = first.ty;
                    self.require_unsafe(span.sigil(), || {
                        format!("make a `{}` from an address", self.spell(to))
                    })?;
                    let field = self.cast_value(value, first, span)?;
                    field.map(|field| {
                        self.add(ExprKind::Intrinsic(Intrinsic::Assemble, [field].into()), to, span)
                    })
                }
                _ => None,
            },
            _ => None,
        })
    }
}
