//! Implicit conversions, and the errors where none applies.

use nurl_syntax::ast;
use nurl_syntax::{Code, Diagnostic, Span};

use super::Checker;
use crate::typed::{ExprId, ExprKind};
use crate::{Checked, Stop, Ty, TyKind};

/// Where a value meets a declared type, with the place of that declaration.
#[derive(Clone, Copy)]
pub(super) enum Boundary {
    Store(Span),
    Argument(Span),
    /// Of a foreign function or builtin, where an integer may serve as a pointer.
    LooseArgument(Span),
    Result(Span),
}

/// Anything from the signed minimum to the unsigned maximum of the width.
pub(super) fn literal_fits(value: i64, ty: Ty) -> bool {
    ty.integer()
        .is_some_and(|(bits, _)| bits == 64 || (-(1 << (bits - 1))..1 << bits).contains(&value))
}

impl Checker<'_, '_> {
    /// An expression whose value is needed.
    pub(super) fn value(&mut self, id: ast::ExprId) -> Checked<ExprId> {
        let value = self.expr(id)?;
        match self.ty(value) {
            Ty::VOID => Err(self.no_value(value, None).into()),
            Ty::NEVER => Ok(self.converted(value, Ty::INT)),
            _ => Ok(value),
        }
    }

    pub(super) fn value_as(
        &mut self,
        id: ast::ExprId,
        ty: Ty,
        boundary: Boundary,
    ) -> Checked<ExprId> {
        let value = self.expr(id)?;
        self.convert(value, ty, boundary)
    }

    /// `. option 0` as its tag; anything else as it is.
    pub(super) fn tag_if_selected(&mut self, value: ExprId) -> ExprId {
        if !self.frame.tag_selectors.contains(&value)
            || !self.program.types.is_fallible(self.ty(value))
        {
            return value;
        }
        self.add(ExprKind::Field(value, 0), Ty::BOOL, self.span(value))
    }

    pub(super) fn condition(&mut self, id: ast::ExprId) -> Checked<ExprId> {
        let value = self.value(id)?;
        let value = self.tag_if_selected(value);
        let (ty, span) = (self.ty(value), self.span(value));
        if ty.is_integer() {
            return Ok(self.compare_with_zero(value, ast::BinaryOp::NotEq));
        }
        if ty != Ty::BOOL {
            let error = Diagnostic::error(
                Code::Mismatch,
                span,
                format!("a condition is a `b` or an integer, not `{}`", self.spell(ty)),
            );
            return Err(match self.program.types[ty] {
                TyKind::Text | TyKind::Pointer(_) => error.help("test for null with `!= p 0`"),
                TyKind::Option(_) | TyKind::Result(..) | TyKind::Enum(_) => {
                    error.help("match on it with `??`")
                }
                _ => error,
            }
            .into());
        }
        Ok(value)
    }

    pub(super) fn compare_with_zero(&mut self, value: ExprId, op: ast::BinaryOp) -> ExprId {
        let (ty, span) = (self.ty(value), self.span(value));
        let zero = self.add(ExprKind::Const(0), ty, span);
        self.add(ExprKind::Binary(op, value, zero), Ty::BOOL, span)
    }

    /// A scalar as another scalar type, with no check that the language allows it.
    pub(super) fn converted(&mut self, value: ExprId, to: Ty) -> ExprId {
        let kind = match self.typed(value).kind {
            ExprKind::Literal(known) if !to.is_float() => ExprKind::Const(to.wrap(known)),
            _ if self.ty(value) == to => return value,
            ExprKind::Const(known) if !to.is_float() => ExprKind::Const(to.wrap(known)),
            ExprKind::Float(known) if to == Ty::F32 => ExprKind::Float(f64::from(known as f32)),
            _ => ExprKind::Convert(value),
        };
        self.add(kind, to, self.span(value))
    }

    pub(super) fn convert(
        &mut self,
        mut value: ExprId,
        to: Ty,
        boundary: Boundary,
    ) -> Checked<ExprId> {
        if self.ty(value) == to {
            return Ok(value);
        }
        if to == Ty::BOOL {
            value = self.tag_if_selected(value);
        }
        let (from, types) = (self.ty(value), &self.program.types);
        let is_result = matches!(boundary, Boundary::Result(_));
        let allowed = match (&types[from], &types[to]) {
            (_, TyKind::Error) => return Err(Stop::Reported),
            (TyKind::Never, _) | (TyKind::Bool, TyKind::Bool | TyKind::Int { .. }) => true,
            (TyKind::Void, _) if self.ends_in_open_match(value) => true,
            (TyKind::Int { .. }, TyKind::Int { .. })
            | (TyKind::Float { .. }, TyKind::Float { .. }) => {
                !is_result || self.has_width_of(value, to)
            }
            (TyKind::Int { .. }, TyKind::Bool) => matches!(boundary, Boundary::Store(_)),
            (TyKind::Pointer(_), TyKind::Text) if !self.in_library() => {
                self.require_unsafe(self.span(value), || "take a raw pointer for text".into())?;
                true
            }
            (TyKind::Text | TyKind::Pointer(_), TyKind::Text | TyKind::Pointer(_)) => true,
            (TyKind::Int { .. }, TyKind::Text | TyKind::Pointer(_))
                if matches!(boundary, Boundary::LooseArgument(_)) =>
            {
                match self.typed(value).kind {
                    ExprKind::Literal(known) => known == 0,
                    _ => self.is_unsafe,
                }
            }
            (TyKind::Enum(_), TyKind::Enum(_)) => match self.variant_of_same_name(value, to) {
                Some(variant) => return Ok(variant),
                None => false,
            },
            _ => false,
        };
        if allowed {
            Ok(self.converted(value, to))
        } else {
            Err(self.mismatch(value, to, boundary).into())
        }
    }

    /// A match on an integer whose arms all leave. Where its value is needed, finding no arm panics.
    fn ends_in_open_match(&self, value: ExprId) -> bool {
        match &self.typed(self.tail(value)).kind {
            ExprKind::Match { arms, exhaustive: false, .. } => {
                arms.iter().all(|arm| self.ty(arm.body) == Ty::NEVER)
            }
            _ => false,
        }
    }

    /// A result must have the declared width already, or be a literal that fits, on every path.
    fn has_width_of(&self, value: ExprId, to: Ty) -> bool {
        let mut pending = vec![value];
        while let Some(value) = pending.pop() {
            let value = self.tail(value);
            let (expr, size) = (self.typed(value), |ty| self.program.types.size(ty));
            match &expr.kind {
                _ if expr.ty == Ty::NEVER || size(expr.ty) == size(to) => {}
                &ExprKind::Literal(known) | &ExprKind::Const(known)
                    if expr.ty == Ty::INT && literal_fits(known, to) => {}
                ExprKind::Float(_) => {}
                &ExprKind::If(_, then, otherwise) => {
                    pending.extend([then, otherwise].map(|arm| self.before_widening(arm)))
                }
                ExprKind::Match { arms, .. } => {
                    pending.extend(arms.iter().map(|arm| self.before_widening(arm.body)))
                }
                _ => return false,
            }
        }
        true
    }

    fn before_widening(&self, arm: ExprId) -> ExprId {
        match self.typed(arm).kind {
            ExprKind::Convert(inner) if self.span(inner) == self.span(arm) => inner,
            _ => arm,
        }
    }

    /// Two enums may share a variant's name; the expected type picks between them.
    pub(super) fn variant_of_same_name(&mut self, value: ExprId, to: Ty) -> Option<ExprId> {
        let (expr, types) = (self.typed(value), &self.program.types);
        let ExprKind::Variant(tag, _) = expr.kind else { return None };
        let name = types.variants(expr.ty)[tag as usize].name;
        let tag = types.variants(to).iter().position(|variant| variant.name == name)?;
        let span = expr.span;
        (self.program.sources.text(span) == &self.program.names[name]).then(|| {
            self.frame.incomplete_variants.retain(|incomplete| incomplete.0 != value);
            self.bare_variant(to, tag as u32, span)
        })
    }

    pub(super) fn no_value(&self, value: ExprId, wanted: Option<Ty>) -> Diagnostic {
        let tail = self.tail(value);
        let wanted =
            wanted.map_or("a value".into(), |ty| format!("a value of type `{}`", self.spell(ty)));
        let error = |span, subject: &str| {
            Diagnostic::error(Code::NoValue, span, format!("{subject}, but {wanted} is needed"))
        };
        if let Some(&(first, second)) = self.frame.disagreements.get(&tail) {
            let gives = |arm| match self.ty(arm) {
                Ty::VOID => "this arm gives no value".to_owned(),
                ty => format!("this arm gives `{}`", self.spell(ty)),
            };
            return error(self.span(tail).sigil(), "these arms disagree and so give nothing")
                .label(self.span(self.tail(first)), gives(first))
                .label(self.span(self.tail(second)), gives(second));
        }
        match self.typed(value).kind {
            ExprKind::Block(_) => {
                error(self.span(value).closer(), "this block ends without a value")
            }
            _ => error(self.span(value), "this gives no value"),
        }
    }

    fn mismatch(&self, value: ExprId, to: Ty, boundary: Boundary) -> Diagnostic {
        let (from, span) = (self.ty(value), self.span(self.tail(value)));
        let (declared, role) = match boundary {
            Boundary::Store(declared) => (declared, "the type comes from here"),
            Boundary::Argument(declared) | Boundary::LooseArgument(declared) => {
                (declared, "the parameter")
            }
            Boundary::Result(declared) => (declared, "the result type"),
        };
        if from == Ty::VOID {
            return self.no_value(value, Some(to)).label(declared, role);
        }
        let (expected, found, types) = (self.spell(to), self.spell(from), &self.program.types);
        let error = Diagnostic::error(
            Code::Mismatch,
            span,
            format!("expected `{expected}`, found `{found}`"),
        )
        .label(declared, role);
        let source = self.program.sources.text(span);
        let rewritten = |error: Diagnostic, before: &str, after: &str| match source.len() < 60
            && !source.contains('\n')
        {
            true => error.fix(span, format!("{before}{source}{after}")),
            false => error.help(format!("write `{before}…{after}`")),
        };
        let is_number = |ty: Ty| ty.is_integer() || ty.is_float();
        match (&types[from], &types[to]) {
            _ if found == "String" && to == Ty::TEXT => rewritten(error, "( string_data ", " )"),
            _ if from == Ty::TEXT && expected == "String" => {
                rewritten(error, "( string_from ", " )")
            }
            _ if to.is_float()
                && matches!(self.typed(value).kind, ExprKind::Literal(_))
                && !source.contains(['x', 'b']) =>
            {
                rewritten(error, "", ".0")
            }
            _ if is_number(from) && is_number(to) => {
                rewritten(error, &format!("# {expected} "), "")
            }
            (TyKind::Int { .. }, TyKind::Bool) => rewritten(error, "!= ", " 0"),
            (TyKind::Int { .. }, TyKind::Text) if source != "0" => {
                rewritten(error, "( nurl_str_int ", " )")
            }
            (TyKind::Int { .. }, TyKind::Text | TyKind::Pointer(_)) => {
                rewritten(error, &format!("# {expected} "), "")
            }
            (&(TyKind::Option(payload) | TyKind::Result(payload, _)), _) if payload == to => {
                error.help("take the payload with a match, or with `\\`, which returns the failure")
            }
            (_, &(TyKind::Option(payload) | TyKind::Result(payload, _))) if payload == from => {
                rewritten(error, &format!("@ {expected} {{ T "), " }")
            }
            (_, TyKind::Dyn(_)) => rewritten(error, &format!("( dyn {} ", &expected[1..]), " )"),
            _ => error,
        }
    }
}
