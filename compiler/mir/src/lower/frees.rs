//! What is said of a program that frees by hand what would be dropped anyway.

use nurl_sema::typed::{ExprId, ExprKind};
use nurl_sema::{FuncId, TyKind};
use nurl_syntax::{Code, Diagnostic};

use super::Lowerer;
use super::values::Lender;
use crate::ir::Vacancy;

impl Lowerer<'_, '_, '_> {
    pub fn refuse_double_free(&mut self, mut freed: ExprId) {
        let span = self.body[freed].span;
        let mut is_environment = false;
        while let ExprKind::Convert(inner) | ExprKind::Field(inner, _) = self.body[freed].kind {
            let lifecycle = self.lifecycle(self.body[inner].ty);
            is_environment |= self.types().is_closure(self.body[inner].ty);
            let is_owner_itself = lifecycle.is_handle
                && !self.in_library()
                && !self.context.program.disposes(self.id, 0)
                || matches!(self.types()[self.body[inner].ty], TyKind::Slice(_));
            if matches!(self.body[freed].kind, ExprKind::Field(..))
                && !is_environment
                && !is_owner_itself
            {
                return;
            }
            freed = inner;
        }
        let error = Diagnostic::error(
            Code::DoubleFree,
            span,
            "this is dropped automatically, so freeing it here would free it twice",
        );
        match self.body[freed].kind {
            ExprKind::Var(var)
                if (self.facts[var].always_owns() || is_environment)
                    && !self.binding(var).is_forgotten =>
            {
                self.errors.push(
                    error
                        .label(self.body.vars[var].span, "it belongs to this binding")
                        .help("leave the call out"),
                );
            }
            // It owns on some paths only, and on those it must not free again.
            ExprKind::Var(var) if self.facts[var].may_own() => {
                self.vacate(var, Vacancy::Unseen, Lender::Raw)
            }
            _ => {}
        }
    }

    /// The two lints about ending a value by hand.
    pub fn lint_free(&mut self, id: FuncId, written: &[(usize, ExprId)]) {
        let (program, &[(_, arg)]) = (&*self.context.program, written) else { return };
        let (function, ExprKind::Var(var)) = (&program.functions[id], &self.body[arg].kind) else {
            return;
        };
        if !program.lints() || !self.facts[*var].may_own() {
            return;
        }
        let lifecycle = self.lifecycle(self.body.vars[*var].ty);
        let is_free = function.name.split('[').next().is_some_and(|name| name.ends_with("_free"))
            && program.sources.in_library(function.span);
        if is_free
            && !lifecycle.drop_runs_code
            && !lifecycle.is_shared
            && self.facts[*var].depth == self.nearest_block().0
        {
            let warning = Diagnostic::warning(
                Code::RedundantFree,
                self.builder.span,
                format!("`{}` is dropped anyway when its block ends", self.name_of(*var)),
            );
            self.errors
                .push(warning.help("leave the call out, unless the memory is needed sooner"));
        } else if lifecycle.has_destructor
            && program.disposes(id, 0)
            && !program.disposes(self.id, 0)
            && self.context.convention(id).params[0].passing.takes_ownership()
        {
            let warning = Diagnostic::warning(
                Code::SkippedDestructor,
                self.builder.span,
                "this call ends the value's life without running its destructor",
            );
            self.errors.push(
                warning.label(function.span, "the destructor passes its receiver to this function"),
            );
        }
    }
}
