//! Runs of closures. One whose code is known is analysed on the spot; one that the caller supplies is recorded, and
//! analysed at each call.

use nurl_sema::{Ty, TyKind};

use super::Analysis;
use super::access::Access;
use super::calls::Frame;
use super::errors::Use;
use super::path::Path;
use super::state::{Kind, Loan, Root};
use super::summary::{Run, Summary};
use crate::ir::{Effect, FnId, Move};

impl Analysis<'_> {
    /// The functions that a closure may be.
    fn code_of(&self, closure: Root) -> Vec<FnId> {
        let mut found = Vec::new();
        for alias in self.aliases(closure.whole(), Access::Read) {
            for loan in self.loans_within(alias).filter(|loan| loan.at.may_be_empty()) {
                if let Root::Code(function) = loan.target.root
                    && !found.contains(&function)
                {
                    found.push(function);
                }
            }
        }
        found
    }

    /// `args` starts with the closure itself. Returns the functions that it is known to run.
    pub fn run_closure(&mut self, args: &[Root], ty: Ty, result: Root, catches: bool) -> Vec<FnId> {
        let TyKind::Closure { result: result_ty, ref params } = self.program.types[ty] else {
            return Vec::new();
        };
        self.check_use(args[0].whole(), Use::Deep);
        let mut functions = self.code_of(args[0]);
        functions.retain(|&function| self.module.functions[function].params.len() == args.len());
        let mut supplied = self.aliases(args[0].whole(), Access::Read);
        supplied.retain(|alias| alias.root.is_external());

        let vacated = self.call.vacated.len();
        for &function in &functions {
            let run = (function, args.iter().map(|&arg| self.state.loans(arg).to_vec()).collect());
            if !self.call.runs.contains(&run) {
                self.call.runs.push(run);
                self.apply(function, args, result);
            }
        }
        if catches {
            self.call
                .vacated
                .split_off(vacated)
                .into_iter()
                .for_each(|location| self.mark_moved(location, Move::Consumed, true));
        }
        for closure in supplied {
            args[1..].iter().for_each(|arg| self.check_use(arg.whole(), Use::Deep));
            let exported = args[1..]
                .iter()
                .zip(params)
                .map(|(&arg, &(inout, ty))| self.export_argument(arg, inout, ty))
                .collect();
            let outcome =
                Root::RunResult(self.summary.add_run(Run { closure, ty, args: exported, catches }));
            let loans = self.contents(outcome.whole(), result_ty);
            self.state.add(result, loans.into_iter().filter(|_| result_ty != Ty::TEXT));
            self.mark_crossed(|loan| loan.target.root.is_external());
        }
        functions
    }

    /// An argument of a closure that only the caller knows, as the caller is to see it.
    fn export_argument(&mut self, arg: Root, inout: bool, ty: Ty) -> Vec<Loan> {
        let value = if inout { arg.whole().inside() } else { arg.whole() };
        let own: Vec<_> = self
            .aliases(value, Access::Read)
            .into_iter()
            .filter(|alias| matches!(alias.root, Root::Local(_)) && self.may_own(alias.root))
            .collect();
        for alias in own {
            if inout {
                self.affect(Effect::Replace, alias, &[arg]);
            }
            self.mark_crossed(|loan| {
                loan.target.root == alias.root
                    && loan.target.path.after(alias.path).is_some_and(Path::may_have_inside)
            });
        }
        let views = self.contents(value, ty).into_iter().map(|loan| loan.under(value.path));
        let loans = self.state.loans(arg).iter().copied().chain(views);
        let is_known =
            |root: Root| root.is_external() || matches!(root, Root::Code(_) | Root::Literal);
        loans
            .map(|loan| {
                if is_known(loan.target.root) {
                    loan
                } else {
                    Loan { target: Root::Gone.whole(), ..loan }
                }
            })
            .collect()
    }

    pub fn replay_runs(&mut self, summary: &Summary, frame: &Frame) {
        // One run's result may be another's argument, or its own in the next round.
        let feeds_back = |run: &Run| {
            run.args.iter().flatten().any(|loan| matches!(loan.target.root, Root::RunResult(_)))
        };
        for _ in 0..1 + usize::from(summary.runs.iter().any(feeds_back)) {
            for (run, &result) in summary.runs.iter().zip(&frame.run_results) {
                let closure = self.borrow(frame.map(run.closure), run.ty);
                let mut args = vec![self.scratch(closure)];
                for loans in &run.args {
                    let loans = loans
                        .iter()
                        .flat_map(|loan| {
                            self.instantiate(loan, frame)
                                .into_iter()
                                .map(|found| found.under(loan.at))
                        })
                        .collect();
                    args.push(self.scratch(loans));
                }
                let knowledge = self.knowledge;
                let changes_argument = |function: &FnId| {
                    knowledge.summaries[*function]
                        .iter()
                        .flat_map(|summary| summary.changes(|index| index > 0))
                        .next()
                        .is_some()
                };
                let is_supplied = self.state.loans(args[0]).iter().any(|loan| {
                    loan.kind != Kind::Code && loan.at.is_empty() && loan.target.root.is_external()
                });
                self.summary.pins_own_values |= summary.pins_own_values && is_supplied;
                if self.run_closure(&args, run.ty, result, run.catches).iter().any(changes_argument)
                    && summary.pins_own_values
                {
                    self.report_closure_changes_argument();
                }
            }
        }
    }
}
