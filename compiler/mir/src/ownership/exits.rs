//! The state on entry, and what each way out leaves to the caller.

use nurl_sema::Ty;

use super::Analysis;
use super::errors::Use;
use super::path::Path;
use super::state::{Cause, Kind, Loan, Root};
use super::summary::export;
use crate::ir::*;

impl Analysis<'_> {
    pub fn enter(&mut self) {
        for (index, &param) in (0..).zip(&self.function.params) {
            let argument = Root::Argument(index).whole();
            let kind = if self.consumes[index as usize] { Kind::Own } else { Kind::Handle };
            let loans = match self.function.ty(param) {
                Ty::TEXT if kind == Kind::Own => Vec::new(),
                ty if self.program.needs_drop(ty) => {
                    vec![Loan::new(Path::EMPTY, kind, argument, ty, self.span)]
                }
                ty => self.contents(argument, ty),
            };
            self.state.add(Root::Local(param), loans);
        }
    }

    /// Every exit, a panic's included, uses what the caller will see once the locals are gone.
    pub fn exit(&mut self, returns: bool) {
        let result = Root::Local(self.function.result);
        let is_local =
            |loan: &Loan| matches!(loan.target.root, Root::Local(_)) && loan.target.root != result;
        self.state.end(is_local, Cause::OutOfScope, self.span);
        let as_seen = |loan: Loan| match loan.target.root {
            root if root == result => Loan { target: Root::Result.at(loan.target.path), ..loan },
            Root::Local(_) => Loan { target: Root::Gone.whole(), ..loan },
            _ => loan,
        };
        if returns {
            self.check_use(result.whole(), Use::Result);
            for loan in self.state.loans(result).to_vec().into_iter().filter(|loan| !is_local(loan))
            {
                self.refuse_view_of_capture(&loan);
                export(&mut self.summary.result, as_seen(loan));
            }
        }
        let visible: Vec<_> = self
            .state
            .iter()
            .filter(|&(root, _)| self.is_seen_by_caller(root))
            .map(|(root, holder)| (root, holder.clone()))
            .collect();
        for (root, holder) in visible {
            for loan in holder.loans {
                if is_local(&loan) && !matches!(root, Root::Shared(_)) {
                    self.report_left_behind(root, &loan);
                } else if root == Root::Argument(0)
                    && self.is_closure()
                    && loan.kind == Kind::View
                    && loan.target.root != root
                {
                    self.report_view_in_capture(&loan);
                } else {
                    self.summary.add_store(root, as_seen(loan));
                }
            }
            for moved in holder.moved {
                // A whole variable behind a closure's reference, not a field of one.
                if root == Root::Argument(0) && self.is_closure() && moved.path.ends_inside() {
                    self.summary.add_effect(Effect::Consume, root.at(moved.path));
                } else if returns {
                    self.report_incomplete(root, moved);
                } else {
                    self.summary.add_effect(Effect::VacateOnPanic, root.at(moved.path));
                }
            }
        }
    }

    fn is_seen_by_caller(&self, root: Root) -> bool {
        match root {
            Root::Argument(index) => !self.consumes[index as usize],
            Root::Static(_) => true,
            // Handles that never leave the function are none of its callers' concern.
            Root::Shared(handle) => {
                let source = &self.program.functions[self.instance];
                let may_hold = |ty| {
                    self.program
                        .contains(ty, |part| part == handle || self.program.types.is_closure(part))
                };
                self.is_closure()
                    || source
                        .params
                        .iter()
                        .map(|param| param.ty)
                        .chain([source.result])
                        .any(may_hold)
            }
            _ => false,
        }
    }
}
