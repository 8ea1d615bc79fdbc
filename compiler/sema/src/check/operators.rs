//! Arithmetic, comparison and logic.

use nurl_syntax::ast::{self, BinaryOp};
use nurl_syntax::{Code, Diagnostic, Span};

use super::Checker;
use super::convert::literal_fits;
use crate::typed::{ExprId, ExprKind};
use crate::{Checked, Stop, Ty, TyKind};

impl Checker<'_, '_> {
    fn operand(&mut self, id: ast::ExprId) -> Checked<ExprId> {
        let value = self.value(id)?;
        Ok(self.tag_if_selected(value))
    }

    fn literal(&self, value: ExprId) -> Option<i64> {
        match self.typed(value).kind {
            ExprKind::Literal(known) => Some(known),
            _ => None,
        }
    }

    pub(super) fn not(&mut self, operand: ast::ExprId, span: Span) -> Checked<ExprId> {
        let value = self.operand(operand)?;
        match self.ty(value) {
            Ty::BOOL => Ok(self.add(ExprKind::Not(value), Ty::BOOL, span)),
            ty if ty.is_integer() => Ok(self.compare_with_zero(value, BinaryOp::Eq)),
            _ => Err(self.bad_unary(value, span, "a `b` or an integer")),
        }
    }

    pub(super) fn complement(&mut self, operand: ast::ExprId, span: Span) -> Checked<ExprId> {
        let value = self.operand(operand)?;
        match self.ty(value) {
            ty if ty.is_integer() || ty.is_float() || ty == Ty::BOOL => {
                Ok(self.add(ExprKind::Not(value), ty, span))
            }
            _ => Err(self.bad_unary(value, span, "a number")),
        }
    }

    fn bad_unary(&self, value: ExprId, span: Span, wanted: &str) -> Stop {
        let message = format!(
            "{} takes {wanted}, not `{}`",
            self.program.quote(span.sigil()),
            self.spell(self.ty(value))
        );
        Diagnostic::error(Code::BadOperand, span.sigil(), message)
            .label(self.span(value), "its operand")
            .into()
    }

    pub(super) fn binary(
        &mut self,
        op: BinaryOp,
        left: ast::ExprId,
        right: ast::ExprId,
        span: Span,
    ) -> Checked<ExprId> {
        let (left, right) = (self.operand(left)?, self.operand(right)?);
        if matches!(op, BinaryOp::Shl | BinaryOp::Shr)
            && self.ty(left).is_integer()
            && self.ty(right).is_integer()
        {
            return self.shift(op, left, right, span);
        }
        let is_logic =
            matches!(op, BinaryOp::And | BinaryOp::Or | BinaryOp::LogicalAnd | BinaryOp::LogicalOr);
        if is_logic && self.ty(left) == Ty::BOOL && self.ty(right) == Ty::BOOL {
            let op = if matches!(op, BinaryOp::And | BinaryOp::LogicalAnd) {
                BinaryOp::LogicalAnd
            } else {
                BinaryOp::LogicalOr
            };
            return Ok(self.add(ExprKind::Binary(op, left, right), Ty::BOOL, span));
        }
        if matches!(op, BinaryOp::Eq | BinaryOp::NotEq)
            && let Some((left, right)) = self.enum_tags(left, right)
        {
            return Ok(self.add(ExprKind::Binary(op, left, right), Ty::BOOL, span));
        }
        let applies = |ty: Ty| match op {
            BinaryOp::LogicalAnd | BinaryOp::LogicalOr => false,
            BinaryOp::Xor => ty.is_integer() || ty == Ty::BOOL,
            BinaryOp::And | BinaryOp::Or | BinaryOp::Shl | BinaryOp::Shr => ty.is_integer(),
            _ => ty.is_integer() || ty.is_float() || op.is_comparison(),
        };
        let Some(ty) = self.common_type(left, right)?.filter(|&ty| applies(ty)) else {
            return Err(self.bad_operands(op, left, right, span).into());
        };
        if op.is_comparison() {
            self.warn_of_compared_literal([left, right], span);
        }
        let (left, right) = (self.converted(left, ty), self.converted(right, ty));
        Ok(self.add(
            ExprKind::Binary(op, left, right),
            if op.is_comparison() { Ty::BOOL } else { ty },
            span,
        ))
    }

    /// A named constant may be meant as a sentinel, and `0` is a test for null.
    fn warn_of_compared_literal(&mut self, operands: [ExprId; 2], span: Span) {
        let is_quoted = |&id: &ExprId| {
            matches!(self.typed(id).kind, ExprKind::Text(_))
                && self.program.sources.text(self.span(id)).starts_with('`')
        };
        if operands.iter().all(|&id| self.ty(id) == Ty::TEXT) && operands.iter().any(is_quoted) {
            let message = "this compares two addresses, not the text";
            let warning = Diagnostic::warning(Code::ComparedAddresses, span, message);
            self.program
                .report(warning.help("`( nurl_str_eq a b )` is 1 for equal text, and else 0"));
        }
    }

    /// The type in which both operands are taken.
    fn common_type(&self, left: ExprId, right: ExprId) -> Checked<Option<Ty>> {
        let types = &self.program.types;
        for (one, other) in [(left, right), (right, left)] {
            let ty = self.ty(other);
            match self.typed(one).kind {
                ExprKind::Literal(_) if ty == Ty::BOOL => return Ok(Some(Ty::INT)),
                ExprKind::Literal(0) if types.is_address(ty) => return Ok(Some(ty)),
                ExprKind::Literal(known) if ty.is_integer() && self.literal(other).is_none() => {
                    if !literal_fits(known, ty) {
                        let error = Diagnostic::error(
                            Code::OutOfRange,
                            self.span(one),
                            format!("{known} does not fit in `{}`", self.spell(ty)),
                        );
                        return Err(error
                            .label(self.span(other), "a literal takes this operand's width")
                            .help("widen it first, with `# i`")
                            .into());
                    }
                    return Ok(Some(ty));
                }
                ExprKind::Const(_) if self.ty(one) == Ty::BOOL && ty.is_integer() => {
                    return Ok(Some(ty));
                }
                ExprKind::Float(_) if self.ty(one) == Ty::FLOAT && ty.is_float() => {
                    return Ok(Some(Ty::FLOAT));
                }
                _ => {}
            }
        }
        let (left, right) = (self.ty(left), self.ty(right));
        Ok(match (left.integer(), right.integer()) {
            (Some((bits, signed)), Some((other_bits, _))) => {
                (bits == other_bits).then_some(if signed { right } else { left })
            }
            _ => (left == right && types.is_scalar(left)
                || types.is_address(left) && types.is_address(right))
            .then_some(left),
        })
    }

    fn shift(&mut self, op: BinaryOp, value: ExprId, count: ExprId, span: Span) -> Checked<ExprId> {
        let (value_ty, count_ty) = (self.ty(value), self.ty(count));
        let ty = match self.literal(value) {
            Some(known) if self.literal(count).is_none() && literal_fits(known, count_ty) => {
                count_ty
            }
            _ if let Some((bits, _)) = value_ty.integer().filter(|_| !count_ty.is_signed()) => {
                self.program.types.intern(TyKind::Int { bits: bits as _, signed: false })
            }
            _ => value_ty,
        };
        let bits = self.program.types.size(ty) as i64 * 8;
        if let Some(known) = self.literal(count).filter(|known| !(0..bits).contains(known)) {
            let message = format!(
                "a shift of `{}` by {known} is out of range; the count runs from 0 to {}",
                self.spell(ty),
                bits - 1
            );
            return Err(Diagnostic::error(Code::OutOfRange, self.span(count), message).into());
        }
        let value = self.converted(value, ty);
        Ok(self.add(ExprKind::Binary(op, value, count), ty, span))
    }

    fn enum_tags(&mut self, mut left: ExprId, mut right: ExprId) -> Option<(ExprId, ExprId)> {
        if !matches!(self.program.types[self.ty(left)], TyKind::Enum(_)) {
            return None;
        }
        if self.ty(left) != self.ty(right) {
            match self.variant_of_same_name(right, self.ty(left)) {
                Some(variant) => right = variant,
                None => left = self.variant_of_same_name(left, self.ty(right))?,
            }
        }
        Some((self.enum_tag(left), self.enum_tag(right)))
    }

    pub(super) fn enum_tag(&mut self, value: ExprId) -> ExprId {
        let kind = match self.typed(value).kind {
            ExprKind::Variant(tag, ref payloads) if payloads.is_empty() => {
                ExprKind::Const(tag.into())
            }
            _ => ExprKind::Field(value, 0),
        };
        self.frame.incomplete_variants.retain(|incomplete| incomplete.0 != value);
        self.add(kind, Ty::INT, self.span(value))
    }

    fn bad_operands(&self, op: BinaryOp, left: ExprId, right: ExprId, span: Span) -> Diagnostic {
        let (left_ty, right_ty, types) = (self.ty(left), self.ty(right), &self.program.types);
        let (left_name, right_name) = (self.spell(left_ty), self.spell(right_ty));
        let operator = Span { end: span.start + op.spelling().len() as u32, ..span };
        let error = Diagnostic::error(
            Code::BadOperand,
            operator,
            format!("`{}` does not take `{left_name}` and `{right_name}`", op.spelling()),
        )
        .label(self.span(left), format!("this is `{left_name}`"))
        .label(self.span(right), format!("this is `{right_name}`"));
        let is_number = |ty: Ty| ty.is_integer() || ty.is_float();
        match () {
            _ if matches!(op, BinaryOp::LogicalAnd | BinaryOp::LogicalOr) => {
                error.help("it takes two `b`; test an integer with `!= n 0`")
            }
            _ if left_ty.is_float() != right_ty.is_float()
                && is_number(left_ty)
                && is_number(right_ty) =>
            {
                error.help(
                    "integers and floats never mix: write a literal as `1.0`, or cast with `# f`",
                )
            }
            _ if left_ty != right_ty && is_number(left_ty) && is_number(right_ty) => {
                let wider = if types.size(left_ty) > types.size(right_ty) {
                    &left_name
                } else {
                    &right_name
                };
                error.help(format!(
                    "operands must have one width: cast the narrower with `# {wider}`"
                ))
            }
            _ if left_ty == Ty::TEXT && right_ty == Ty::TEXT => {
                error.help("`( nurl_str_cat a b )` joins text")
            }
            _ if left_name == "String" && op.is_comparison() => {
                error.help("`( string_eq a b )` compares two `String`s")
            }
            _ if types.is_address(left_ty) && right_ty.is_integer() => {
                error.help("there is no pointer arithmetic; go through `# i`")
            }
            _ if left_ty == Ty::BOOL || right_ty == Ty::BOOL => {
                error.help("`# i` turns a `b` into 0 or 1, and `!= n 0` an integer into a `b`")
            }
            _ => error,
        }
    }
}
