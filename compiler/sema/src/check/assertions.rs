//! Calls of the library's assertions, which infer their types and know where they stand.

use nurl_syntax::{Code, Diagnostic, Span, sym};

use super::Checker;
use super::calls::Call;
use super::convert::Boundary;
use crate::declarations::DeclId;
use crate::typed::{Callee, ExprId, ExprKind};
use crate::{Checked, Ty};

/// The message and the call's description, which end an assertion's parameters.
const ADDED_PARAMETERS: usize = 2;

impl Checker<'_, '_> {
    pub(super) fn is_assertion(&self, declaration: DeclId) -> bool {
        let declared = &self.program.items.functions[declaration];
        declared.ast.params.last().is_some_and(|last| last.name.symbol == sym::CALL)
            && self.program.sources[declared.file].is_library
    }

    /// The first operands give the type arguments, one each, unless a single type is written for all.
    pub(super) fn assertion(&mut self, call: Call, declaration: DeclId) -> Checked<ExprId> {
        let declared = self.program.items.functions[declaration].ast.clone();
        let (operands, generic) =
            (declared.params.len() - ADDED_PARAMETERS, declared.type_params.len());
        if !(operands..=operands + 1).contains(&call.args.len()) {
            return Err(self.wrong_count(call, operands).help("a message may follow").into());
        }
        let written = match self.type_arguments(call)?[..] {
            [] => None,
            [only] if generic > 0 => Some(only),
            _ => {
                let wanted =
                    if generic > 0 { "at most one type argument" } else { "no type argument" };
                let message = format!("{} takes {wanted}", self.program.quote(call.callee.span));
                return Err(
                    Diagnostic::error(Code::TypeArguments, call.callee.span, message).into()
                );
            }
        };
        let compares = generic > 1;
        let mut args = Vec::new();
        for arg in &call.args[..generic] {
            let value = match written {
                Some(ty) => self.value_as(arg.value, ty, Boundary::Argument(Span::NONE))?,
                None if compares => self.value(arg.value)?,
                None => self.value_or_nothing(arg.value)?,
            };
            if compares {
                self.require_shown(value)?;
            }
            args.push(value);
        }
        let types: Vec<_> = args.iter().map(|&value| self.ty(value)).collect();
        let id = self.program.instantiate(declaration, &types, call.callee.span)?;
        for (index, arg) in call.args.iter().enumerate().skip(generic) {
            let ty = self.program.functions[id].params[index].ty;
            args.push(self.value_as(arg.value, ty, Boundary::Argument(Span::NONE))?);
        }
        if args.len() == operands {
            let mut lines = self.program.sources.text(call.span).lines();
            let (first, rest) =
                (lines.next().unwrap_or_default(), lines.next().map_or("", |_| " …"));
            args.push(self.text(&format!("{first}{rest}"), call.span));
        }
        let at = self.program.sources.position(call.span);
        let place = format!("{}:{}:{}", self.program.sources[at.file].name, at.line, at.column);
        args.push(self.text(&place, call.span));
        let (callee, args) = (Callee::Function(id), args.into_iter().enumerate().collect());
        Ok(self.add(ExprKind::Call { callee, args }, Ty::VOID, call.span))
    }

    /// What has no value becomes an empty record, so that it can still be passed.
    fn value_or_nothing(&mut self, written: nurl_syntax::ast::ExprId) -> Checked<ExprId> {
        let value = self.expr(written)?;
        if !self.ty(value).has_no_value() {
            return Ok(value);
        }
        let (ty, span) =
            (self.program.complete(crate::TyKind::Record(Vec::new())), self.span(value));
        let nothing = self.add(ExprKind::Zero, ty, span);
        Ok(self.add(ExprKind::Block([value, nothing].into()), ty, span))
    }

    /// Values are compared as they are shown, so one that hides a part would equal too much.
    fn require_shown(&self, value: ExprId) -> Checked<()> {
        let Some(part) = self.program.hidden_part(self.ty(value)) else { return Ok(()) };
        let message = format!("values of type `{}` cannot be compared", self.spell(part));
        let help =
            "compare what it holds; for a type `X` of your own, define `@ X_show X value → String`";
        Err(Diagnostic::error(Code::BadOperand, self.span(value), message).help(help).into())
    }
}
