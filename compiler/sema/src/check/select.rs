//! A channel select, written out as a loop over library calls.

use nurl_syntax::ast::{self, BinaryOp};
use nurl_syntax::{Code, Diagnostic, Span, sym};

use super::Checker;
use super::convert::Boundary;
use crate::typed::{Arm, ExprId, ExprKind, Var, VarId};
use crate::{Checked, Ty, TyKind};

const UNDECIDED: i64 = -1;

impl Checker<'_, '_> {
    /// ```text
    /// : ~ i chosen -1
    /// ~ == chosen -1 {
    ///     : i ticket ( __select_ticket )
    ///     ? ( __select_ready jobs got ) { = chosen 0 } … ( __select_wait ticket )
    /// }
    /// ?? chosen { 0 → … }
    /// ```
    pub(super) fn select(
        &mut self,
        written: &[ast::SelectArm],
        otherwise: Option<ast::ExprId>,
        span: Span,
    ) -> Checked<ExprId> {
        let operator = Span { end: span.start + 2, ..span };
        if written.is_empty() {
            let error =
                Diagnostic::error(Code::BadPattern, operator, "a select needs a channel arm");
            return Err(error.note("a match names its value before the `{`").into());
        }
        if self.program.library_function("__select_ticket", &[]).is_none() {
            let error =
                Diagnostic::error(Code::UnknownName, operator, "a select needs the channel module");
            return Err(error.help("add $ `stdlib/std/channel.nu`").into());
        }
        let (mut statements, mut polls, mut arms) = (Vec::new(), Vec::new(), Vec::new());
        let undecided = self.add(ExprKind::Const(UNDECIDED), Ty::INT, operator);
        let chosen = self.hidden_binding(undecided, &mut statements);
        for (index, arm) in (0..).zip(written) {
            let (poll, got) = self.select_poll(arm, &mut statements)?;
            let body = self.scoped(|checker| {
                checker.bring_into_scope(arm.name.symbol, got);
                checker.expr(arm.body)
            })?;
            polls.push(poll);
            arms.push(Arm::plain(vec![index], body, arm.name.span));
        }

        let mut round = Vec::new();
        let ticket = self.library_call("__select_ticket", &[], Vec::new(), operator)?;
        let ticket = self.hidden_binding(ticket, &mut round);
        let mut rest = match otherwise {
            Some(block) => {
                let (body, span) = (self.expr(block)?, self.syntax[block].span);
                arms.push(Arm::plain(Vec::new(), body, span));
                self.choose(chosen, polls.len(), operator)
            }
            None => {
                let ticket = self.read(ticket, operator);
                self.library_call("__select_wait", &[], vec![ticket], operator)?
            }
        };
        for (index, poll) in polls.into_iter().enumerate().rev() {
            let choice = self.choose(chosen, index, operator);
            rest = self.add(ExprKind::If(poll, choice, rest), Ty::VOID, operator);
        }
        round.push(rest);
        let round = self.add(ExprKind::Block(round.into()), Ty::VOID, operator);
        let so_far = self.read(chosen, operator);
        let waiting =
            self.add(ExprKind::Binary(BinaryOp::Eq, so_far, undecided), Ty::BOOL, operator);
        statements.push(self.add(ExprKind::While(waiting, round), Ty::VOID, operator));

        let ty = if arms.iter().all(|arm| self.ty(arm.body) == Ty::NEVER) {
            Ty::NEVER
        } else {
            Ty::VOID
        };
        let scrutinee = self.read(chosen, operator);
        statements.push(self.add(
            ExprKind::Match { scrutinee, arms: arms.into(), exhaustive: true },
            ty,
            span,
        ));
        Ok(self.add(ExprKind::Block(statements.into()), ty, span))
    }

    /// The call that tries one arm's channel, and the binding that it receives into.
    fn select_poll(
        &mut self,
        arm: &ast::SelectArm,
        statements: &mut Vec<ExprId>,
    ) -> Checked<(ExprId, VarId)> {
        let (element, span) = (self.resolve(&arm.element)?, self.syntax[arm.channel].span);
        let ready = self
            .program
            .library_function("__select_ready", &[element])
            .ok_or(crate::Stop::Reported)?;
        let channel = self.value_as(
            arm.channel,
            self.program.functions[ready].params[0].ty,
            Boundary::Store(arm.element.span),
        )?;
        let channel = self.hidden_binding(channel, statements);
        let received = self.program.types.intern(TyKind::Option(element));
        let none = self.add(ExprKind::Zero, received, span);
        let got = self.hidden_binding(none, statements);
        let var = &mut self.frame.body.vars[got];
        (var.name, var.span, var.read, var.written) = (arm.name.symbol, arm.name.span, true, true);
        let args = vec![self.read(channel, span), self.read(got, span)];
        Ok((self.library_call("__select_ready", &[element], args, span)?, got))
    }

    /// Mutable, so that it is a cursor on a named channel and does not move it.
    fn hidden_binding(&mut self, value: ExprId, statements: &mut Vec<ExprId>) -> VarId {
        let span = self.span(value);
        let var = self
            .frame
            .body
            .vars
            .push(Var { reassigned: true, ..Var::new(sym::EMPTY, self.ty(value), span, true) });
        statements.push(self.add(ExprKind::Let(var, value), Ty::VOID, span));
        var
    }

    fn choose(&mut self, chosen: VarId, index: usize, span: Span) -> ExprId {
        let (target, index) =
            (self.read(chosen, span), self.add(ExprKind::Const(index as i64), Ty::INT, span));
        self.add(ExprKind::Assign(target, index), Ty::VOID, span)
    }
}
