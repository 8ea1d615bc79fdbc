//! Blocks, bindings, loops and jumps.

use nurl_syntax::ast::{self, ExprKind as Syntax, Name};
use nurl_syntax::diagnostic::grouping;
use nurl_syntax::{Code, Diagnostic, Span, sym};

use super::Checker;
use super::convert::Boundary;
use crate::names::Namespace;
use crate::typed::{Callee, ExprId, ExprKind};
use crate::{Checked, Stop, Ty, TyKind};

impl Checker<'_, '_> {
    pub(super) fn block(&mut self, statements: &[ast::ExprId], span: Span) -> Checked<ExprId> {
        if self.program.survey.is_some() {
            return self.survey_block(statements, span);
        }
        let checked = self.scoped(|checker| {
            let mut checked = thin_vec::ThinVec::with_capacity(statements.len());
            for (index, &statement) in statements.iter().enumerate() {
                let previous = index.checked_sub(1).map(|previous| statements[previous]);
                let is_last = index + 1 == statements.len();
                checked.push(checker.statement(statement)?);
                checker.check_useful(statement, previous, is_last)?;
            }
            Ok::<_, Stop>(checked)
        })?;
        let diverges = checked.iter().any(|&statement| self.ty(statement) == Ty::NEVER);
        let ty = if diverges {
            Ty::NEVER
        } else {
            checked.last().map_or(Ty::VOID, |&last| self.ty(last))
        };
        Ok(self.add(ExprKind::Block(checked), ty, span))
    }

    /// A type error among nested operators often means that an operand went to the wrong one.
    pub(super) fn statement(&mut self, id: ast::ExprId) -> Checked<ExprId> {
        if self.program.survey.is_some() {
            return self.survey_statement(id);
        }
        self.expr(id).map_err(|stop| match stop {
            Stop::Error(error) if !std::mem::replace(&mut self.grouping_shown, true) => {
                let nests = self.syntax[id]
                    .kind
                    .operands()
                    .iter()
                    .any(|&operand| self.syntax[operand].kind.operands().len() > 1);
                let about_types =
                    matches!(error.code, Code::Mismatch | Code::NoValue | Code::BadOperand);
                Stop::Error(if nests && about_types {
                    error.note(format!("it was read as: {}", self.grouping(id)))
                } else {
                    error
                })
            }
            other => other,
        })
    }

    pub(super) fn grouping(&self, id: ast::ExprId) -> String {
        grouping(&self.program.sources, &self.syntax.exprs, id)
    }

    fn check_useful(
        &mut self,
        id: ast::ExprId,
        previous: Option<ast::ExprId>,
        is_last: bool,
    ) -> Checked<()> {
        let ast::Expr { kind, span } = &self.syntax[id];
        let is_literal =
            matches!(kind, Syntax::Int(_) | Syntax::Float(_) | Syntax::Str(_) | Syntax::Bool(_));
        let is_value = is_literal
            || matches!(
                kind,
                Syntax::Name(_)
                    | Syntax::Binary(..)
                    | Syntax::Not(_)
                    | Syntax::Complement(_)
                    | Syntax::Cast { .. }
                    | Syntax::Member(..)
                    | Syntax::Aggregate(..)
            );
        let after_return = previous
            .is_some_and(|previous| matches!(self.syntax[previous].kind, Syntax::Return(_)));
        if !is_value || is_last && !after_return {
            return Ok(());
        }
        let mut diagnostic = if is_literal && !is_last {
            Diagnostic::error(
                Code::ExtraOperand,
                *span,
                "this literal belongs to no operator, and does nothing",
            )
        } else if after_return {
            Diagnostic::warning(
                Code::Unreachable,
                *span,
                "this follows a `^`, and is never evaluated",
            )
            .help("`^` returns one operand; exclusive or is `^^`")
        } else {
            Diagnostic::warning(Code::UnusedValue, *span, "this value is not used")
        };
        let line = |span: Span| self.program.sources.line(span);
        if let Some(previous) =
            previous.filter(|&previous| line(self.syntax[previous].span.closer()) == line(*span))
        {
            diagnostic = diagnostic
                .note(format!("the statement before it was complete: {}", self.grouping(previous)));
        }
        if diagnostic.is_error() {
            return Err(diagnostic
                .help("is an operator missing? Each takes a fixed number of operands: `+ + a b c`")
                .into());
        }
        self.program.report(diagnostic);
        Ok(())
    }

    pub(super) fn binding(
        &mut self,
        mutable: bool,
        written: Option<&ast::Type>,
        name: Name,
        value: ast::ExprId,
        span: Span,
    ) -> Checked<ExprId> {
        let (ty, value, points_to_type_param) = match written {
            Some(written) => {
                let ty = self.resolve(written)?;
                (
                    ty,
                    self.value_as(value, ty, Boundary::Store(written.span))?,
                    self.points_to_type_param(written),
                )
            }
            None => {
                let checked =
                    self.value(value).map_err(|stop| self.misspelt_type(name, value, stop))?;
                (self.ty(checked), checked, self.is_written_as_param_pointer(value, checked))
            }
        };
        let var = self.bind(name, ty, mutable);
        self.frame.body.vars[var].points_to_type_param = points_to_type_param;
        Ok(self.add(ExprKind::Let(var, value), Ty::VOID, span))
    }

    /// In `: Strng t …` the unknown type was taken for the binding's name, and the name for its value.
    fn misspelt_type(&self, name: Name, value: ast::ExprId, stop: Stop) -> Stop {
        let as_type = || self.program.unknown(self.context.file, name, Namespace::Type, &[]);
        match (&stop, &self.syntax[value].kind) {
            (Stop::Error(error), Syntax::Name(_)) if error.code == Code::UnknownName => {
                let is_capitalised =
                    self.program.names[name.symbol].starts_with(char::is_uppercase);
                if is_capitalised || error.fix.is_none() && as_type().fix.is_some() {
                    as_type().into()
                } else {
                    stop
                }
            }
            _ => stop,
        }
    }

    pub(super) fn while_loop(
        &mut self,
        condition: ast::ExprId,
        body: ast::ExprId,
        span: Span,
    ) -> Checked<ExprId> {
        let condition = self.condition(condition)?;
        let (body, has_break) = self.loop_body(body)?;
        let is_endless = matches!(self.typed(condition).kind, ExprKind::Const(1)) && !has_break;
        Ok(self.add(
            ExprKind::While(condition, body),
            if is_endless { Ty::NEVER } else { Ty::VOID },
            span,
        ))
    }

    fn loop_body(&mut self, body: ast::ExprId) -> Checked<(ExprId, bool)> {
        self.frame.loops.push(false);
        let body = self.expr(body)?;
        Ok((body, self.frame.loops.pop() == Some(true)))
    }

    pub(super) fn foreach(
        &mut self,
        name: Name,
        over: ast::ExprId,
        body: ast::ExprId,
        span: Span,
    ) -> Checked<ExprId> {
        let mut over = self.value(over)?;
        let (ty, at) = (self.ty(over), self.span(over));
        let element = match &self.program.types[ty] {
            &TyKind::Slice(element) => element,
            TyKind::Struct(id, arguments)
                if self.program.items.structs[*id].ast.name.symbol == sym::VEC
                    && self.program.is_library_type(ty) =>
            {
                let element = arguments[0];
                over = self.library_call("__vec_elements", &[element], vec![over], at)?;
                element
            }
            _ => {
                let message =
                    format!("a foreach walks a slice or a `Vec`, not `{}`", self.spell(ty));
                return Err(Diagnostic::error(Code::BadOperand, at, message)
                    .note("two names after `~` start a foreach")
                    .into());
            }
        };
        self.scoped(|checker| {
            let var = checker.bind(name, element, false);
            let (body, _) = checker.loop_body(body)?;
            Ok(checker.add(ExprKind::Foreach { var, over, body }, Ty::VOID, span))
        })
    }

    pub(super) fn library_call(
        &mut self,
        name: &str,
        type_args: &[Ty],
        args: Vec<ExprId>,
        span: Span,
    ) -> Checked<ExprId> {
        let missing = || {
            Diagnostic::error(
                Code::UnknownName,
                span,
                format!("this needs `{name}`, which the standard library lacks"),
            )
        };
        let function = self.program.library_function(name, type_args).ok_or_else(missing)?;
        let call = ExprKind::Call {
            callee: Callee::Function(function),
            args: args.into_iter().enumerate().collect(),
        };
        Ok(self.add(call, self.program.functions[function].result, span))
    }

    pub(super) fn jump(&mut self, kind: ExprKind, span: Span) -> Checked<ExprId> {
        let Some(has_break) = self.frame.loops.last_mut() else {
            let place = if self.frame.defers.is_empty() {
                "stands outside any loop"
            } else {
                "would leave a defer"
            };
            return Err(Diagnostic::error(
                Code::MisplacedJump,
                span,
                format!("this {} {place}", self.program.quote(span)),
            )
            .into());
        };
        *has_break |= matches!(kind, ExprKind::Break);
        Ok(self.add(kind, Ty::NEVER, span))
    }

    /// The type that a `^` or `\` returns, and where it is written.
    pub(super) fn result_for_exit(&self, span: Span) -> Checked<(Ty, Span)> {
        if !self.frame.defers.is_empty() {
            let error =
                Diagnostic::error(Code::MisplacedJump, span.sigil(), "a defer cannot return");
            return Err(error.note("it runs when its function is already returning").into());
        }
        self.frame.result.ok_or(Stop::Reported)
    }

    pub(super) fn return_value(
        &mut self,
        value: Option<ast::ExprId>,
        span: Span,
    ) -> Checked<ExprId> {
        let (ty, declared) = self.result_for_exit(span)?;
        let value = match value {
            Some(value) => Some(self.value_as(value, ty, Boundary::Result(declared))?),
            None if ty == Ty::VOID => None,
            None => {
                let error = Diagnostic::error(
                    Code::MissingOperand,
                    span,
                    format!("`^` needs a value of type `{}`", self.spell(ty)),
                );
                return Err(error.label(declared, "the result type").into());
            }
        };
        Ok(self.add(ExprKind::Return(value), Ty::NEVER, span))
    }

    pub(super) fn defer(&mut self, block: ast::ExprId, span: Span) -> Checked<ExprId> {
        if !self.outer_frames.is_empty() {
            return Err(Diagnostic::error(
                Code::MisplacedJump,
                span.sigil(),
                "a closure cannot have a defer",
            )
            .into());
        }
        let (loops, first_inner) =
            (std::mem::take(&mut self.frame.loops), self.frame.body.vars.next_key());
        self.frame.defers.push(Vec::new());
        let block = self.expr(block)?;
        self.frame.loops = loops;
        let mut mentioned = self.frame.defers.pop().unwrap_or_default();
        mentioned.retain(|&var| var < first_inner);
        Ok(self.add(ExprKind::Defer(block, mentioned.into()), Ty::VOID, span))
    }
}
