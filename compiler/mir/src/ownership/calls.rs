//! Applies a callee's summary at a call.

use nurl_sema::Ty;
use smallvec::{SmallVec, smallvec};

use super::Analysis;
use super::access::Locations;
use super::errors::Use;
use super::path::Path;
use super::state::{Ending, Kind, Loan, Location, Root, State};
use super::summary::{Summary, argument_bit};
use crate::ir::*;

/// What lasts for the analysis of one call statement.
#[derive(Default)]
pub(super) struct Progress {
    scratch_count: u32,
    /// The closures run so far, each with what its arguments held. Running one again would show nothing new.
    pub runs: Vec<(FnId, Vec<Vec<Loan>>)>,
    /// What a panic would leave without a value.
    pub vacated: Vec<Location>,
}

/// The holders that stand for a summary's roots at one call.
pub(super) struct Frame<'a> {
    pub args: &'a [Root],
    pub run_results: Vec<Root>,
    pub result: Root,
}

impl Frame<'_> {
    pub fn map(&self, location: Location) -> Location {
        let root = match location.root {
            Root::Argument(index) => self.args.get(index as usize).copied().unwrap_or(Root::Gone),
            Root::RunResult(index) => self.run_results[index as usize],
            Root::Result => self.result,
            other => other,
        };
        root.at(location.path)
    }
}

impl Analysis<'_> {
    pub fn scratch(&mut self, loans: Vec<Loan>) -> Root {
        self.call.scratch_count += 1;
        let root = Root::Scratch(self.call.scratch_count);
        self.state.add(root, loans);
        root
    }

    pub fn call(&mut self, call: &Call, reach: &mut dyn FnMut(BlockId, &State)) {
        if self.only_computes(call) {
            return call.unwind.into_iter().for_each(|cleanup| reach(cleanup, &self.state));
        }
        let drops_on_panic = |&callee: &FnId| {
            let mut effects =
                self.knowledge.summaries[callee].iter().flat_map(|summary| &summary.effects);
            effects.any(|effect| effect.0 == Effect::DropOnPanic)
        };
        let Some(cleanup) = call.unwind else { return drop(self.make_call(call)) };
        if !matches!(&call.callee, Callee::Function(id) if self.knowledge.targets(id).iter().any(drops_on_panic))
        {
            let vacated = self.make_call(call);
            return reach(cleanup, &self.after_panic(call, vacated));
        }
        // What only a panic drops must not count against the return, or a verdict would depend on `recover`.
        let (before, was_unwinding) =
            (self.state.clone(), std::mem::replace(&mut self.is_unwinding, true));
        let vacated = self.make_call(call);
        reach(cleanup, &self.after_panic(call, vacated));
        (self.state, self.is_unwinding) = (before, was_unwinding);
        self.make_call(call);
    }

    fn after_panic(&mut self, call: &Call, vacated: Vec<Location>) -> State {
        let returned = self.state.clone();
        vacated.into_iter().for_each(|location| self.mark_moved(location, Move::Consumed, true));
        self.state.remove(Root::Local(call.result));
        std::mem::replace(&mut self.state, returned)
    }

    /// Returns what a panic in the call would leave without a value.
    fn make_call(&mut self, call: &Call) -> Vec<Location> {
        let result = Root::Local(call.result);
        let mut args: SmallVec<[_; 8]> = call
            .args
            .iter()
            .map(|&arg| match arg {
                Operand::Local(local) => Root::Local(local),
                _ => self.scratch(Vec::from_iter(self.mark_of(arg))),
            })
            .collect();
        let passed = args.clone();
        self.state.remove(result);
        if args.len() > 1 {
            self.refuse_overlapping_references(&args);
        }
        match call.callee {
            Callee::Function(id) => {
                let knowledge = self.knowledge;
                knowledge.targets(&id).iter().for_each(|&callee| self.apply(callee, &args, result));
            }
            Callee::Closure { closure, .. } => {
                args[0] = Root::Local(closure);
                let catches = call
                    .unwind
                    .is_some_and(|block| self.function.blocks[block].kind != BlockKind::Cleanup);
                self.run_closure(&args, self.function.ty(closure), result, catches);
            }
            Callee::Pointer(_) => {}
        }
        // What the callee has not put anywhere that is known is gone.
        for arg in passed {
            if self.may_own(arg) {
                self.end_loans(Effect::Replace, arg.whole(), &[]);
                self.state.remove(arg);
            }
        }
        self.end_call()
    }

    /// Whether it takes and gives numbers, and touches nothing else.
    fn only_computes(&mut self, call: &Call) -> bool {
        let is_plain = |local: Local| !self.is_tracked(self.function.ty(local));
        is_plain(call.result)
            && call.args.iter().filter_map(|arg| arg.local()).all(is_plain)
            && matches!(call.callee, Callee::Function(id) if self.summary_of(id).is_some_and(Summary::is_inert))
    }

    /// Returns what a panic in the call would leave without a value.
    pub fn end_call(&mut self) -> Vec<Location> {
        self.state.remove_from(Root::Scratch(0), |root| matches!(root, Root::Scratch(_)));
        std::mem::take(&mut self.call).vacated
    }

    fn refuse_overlapping_references(&mut self, args: &[Root]) {
        let is_variable = |loan: &&Loan| {
            let steps = if loan.target.root.is_external() {
                loan.target.path.after(Path::EMPTY.inside())
            } else {
                Some(loan.target.path)
            };
            loan.kind == Kind::Reference
                && loan.at == Path::EMPTY.inside()
                && steps.is_some_and(|steps| !steps.may_have_inside())
        };
        let references: Vec<_> = args
            .iter()
            .flat_map(|&arg| {
                self.state.loans(arg).iter().filter(is_variable).map(move |loan| (arg, *loan))
            })
            .collect();
        for (index, (arg, loan)) in references.iter().enumerate() {
            let overlaps = |other: &&(Root, Loan)| {
                other.0 != *arg
                    && other.1.target.root == loan.target.root
                    && other.1.target.path.overlaps(loan.target.path)
            };
            if let Some((_, first)) = references[..index].iter().find(overlaps) {
                return self.report_passed_twice(first.span, loan.span);
            }
        }
    }

    /// Adds the loans of the callee's result to `result`.
    pub fn apply(&mut self, callee: FnId, args: &[Root], result: Root) {
        let is_opaque = !matches!(self.module.functions[callee].origin, Origin::Instance(_));
        let summary = self.summary_of(callee);
        let reads = summary.map_or(if is_opaque { u64::MAX } else { 0 }, |summary| summary.reads);
        for (index, &arg) in (0..).zip(args) {
            self.check_use(
                arg.whole(),
                if reads & argument_bit(index) != 0 { Use::Deep } else { Use::Move },
            );
        }
        let Some(summary) = summary else { return };
        let run_results = summary.runs.iter().map(|_| self.scratch(Vec::new())).collect();
        let frame = Frame { args, run_results, result };
        if !summary.effects.is_empty() || !summary.runs.is_empty() {
            self.apply_effects(callee, summary, &frame);
        }
        for &(marker, location, ty) in &summary.crossings {
            self.cross(marker, frame.map(location), ty);
        }
        if summary.stores.is_empty() && summary.result.is_empty() {
            return;
        }
        let stores = summary.stores.iter().flat_map(|(root, loans)| {
            loans.iter().map(|loan| (frame.map(root.at(loan.at)), *loan))
        });
        let returned = summary.result.iter().map(|loan| (result.at(loan.at), *loan));
        // Loans of a consumed argument's parts must exist before they can follow it to its new holder.
        let (owned, borrowed): (Vec<_>, Vec<_>) =
            stores.chain(returned).partition(|placed| placed.1.kind == Kind::Own);
        let mut new_holders: Vec<(Location, Locations)> = Vec::new();
        for (holder, loan) in borrowed.into_iter().chain(owned) {
            let targets = if holder.root == result {
                smallvec![holder]
            } else {
                self.storage_for(holder, &loan)
            };
            let loans = self.instantiate(&loan, &frame);
            if matches!(result, Root::Scratch(_))
                && loans.iter().any(|loan| loan.target.root == Root::Gone)
            {
                self.report_view_of_callee();
            }
            self.put(&targets, &loans, &[]);
            match new_holders.iter_mut().find(|known| known.0 == frame.map(loan.target)) {
                _ if loan.kind != Kind::Own => {}
                Some(known) => known.1.extend(targets),
                None => new_holders.push((frame.map(loan.target), targets)),
            }
        }
        new_holders.into_iter().for_each(|(argument, holders)| self.redirect(argument, &holders));
    }

    /// A view's own path must not be followed into what the old view there pointed at.
    fn storage_for(&self, holder: Location, loan: &Loan) -> Locations {
        if holder.path.ends_inside() && loan.ty == Ty::TEXT {
            self.storage_of(holder.holder()).into_iter().map(Location::inside).collect()
        } else {
            self.storage_of(holder)
        }
    }

    /// A summary's loan in this function's terms, with paths from the loan's own position.
    pub fn instantiate(&self, loan: &Loan, frame: &Frame) -> Vec<Loan> {
        let target = frame.map(loan.target);
        let here = |loan: Loan| Loan { at: Path::EMPTY, span: self.span, ..loan };
        let mut loans = match loan.kind {
            _ if matches!(
                loan.target.root,
                Root::Result | Root::Gone | Root::Code(_) | Root::Literal
            ) =>
            {
                vec![here(Loan { target, ..*loan })]
            }
            Kind::Handle => self.borrow(target, loan.ty),
            Kind::View | Kind::Reference => {
                self.point_at(loan.kind, target).into_iter().map(here).collect()
            }
            Kind::Own => self.owned_loans(target, loan.ty),
            // A view is copied as part of what holds it.
            Kind::Content if loan.ty == Ty::TEXT => {
                let views = self.contents(target.holder(), Ty::TEXT).into_iter();
                views
                    .filter_map(|view| {
                        Some(Loan { at: view.at.after(Path::EMPTY.inside())?, ..view })
                    })
                    .collect()
            }
            Kind::Content | Kind::Code | Kind::ReadOnly => self.contents(target, loan.ty),
        };
        if let Some(Ending { cause, .. }) = loan.ended {
            loans.iter_mut().for_each(|loan| {
                loan.ended = loan.ended.or(Some(Ending { cause, span: self.span }))
            });
        }
        loans
    }
}
