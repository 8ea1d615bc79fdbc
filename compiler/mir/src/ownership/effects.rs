//! Replays at a call what the callee may do to its arguments.

use super::Analysis;
use super::access::Access;
use super::calls::Frame;
use super::errors::Use;
use super::state::{Cause, Kind, Loan, Location, Root};
use super::summary::{Summary, argument_bit};
use crate::ir::{Effect, FnId, Move};

impl Analysis<'_> {
    /// The call holds each argument, and what the callee derives from it, across its effects on the others.
    pub fn apply_effects(&mut self, callee: FnId, summary: &Summary, frame: &Frame) {
        let mut pins = Vec::new();
        for &(kind, location) in &summary.fragile {
            let targets = self.point_at(kind, frame.map(location));
            pins.push((location.root, self.scratch(targets)));
        }
        self.replay_runs(summary, frame);
        let mut conduits = self.conduits(callee, summary, frame.args);
        for &(effect, location) in &summary.effects {
            let effect = match effect {
                Effect::DropOnPanic if self.is_unwinding => Effect::Replace,
                Effect::DropOnPanic => continue,
                _ => effect,
            };
            if let Root::Argument(index) = location.root
                && let Some(Some(conduit)) = conduits.get_mut(index as usize)
                && conduit.carries(effect, location.path)
            {
                self.carry(conduit, effect, location.path);
            } else {
                let pins = pins.iter().filter(|pin| pin.0 == location.root).map(|pin| pin.1);
                self.apply_effect(effect, frame.map(location), pins);
            }
        }
        // A closure that consumes or assigns a capture has finished with what it held there.
        let is_ended = |loan: &&Loan| {
            !loan.is_live()
                && loan
                    .ended
                    .is_some_and(|ending| ending.cause != Cause::Moved && ending.span == self.span)
        };
        let held = (0..).zip(frame.args).flat_map(|(index, &arg)| {
            self.loans_held(arg, summary.reads & argument_bit(index) != 0)
        });
        if let Some(loan) = held.into_iter().find(|loan| is_ended(&loan)) {
            self.report_aliased(&loan);
        }
        for pin in pins.iter().map(|pin| pin.1).chain(frame.run_results.iter().copied()) {
            match self.state.loans(pin).iter().find(|loan| loan.ended.is_some()) {
                Some(&loan) => self.report_aliased(&loan),
                None => self.check_use(pin.whole(), Use::Bits),
            }
        }
    }

    /// It spares the argument's `pins`: the callee has checked those loans against its effects on that same argument.
    fn apply_effect(&mut self, effect: Effect, start: Location, pins: impl Iterator<Item = Root>) {
        let is_dropped = effect == Effect::Replace
            && matches!(start.root, Root::Local(_))
            && self.may_own(start.root)
            && (start.path.is_empty() || !self.views_itself(start.root));
        let spared = pins.chain(is_dropped.then_some(start.root));
        let spared: Vec<_> = spared.map(|root| (root, self.state.loans(root).to_vec())).collect();
        match (effect, start.root) {
            (Effect::VacateOnPanic, _) => self.call.vacated.extend(self.storage_of(start)),
            (Effect::Consume, _) => self.consume_capture(start),
            (_, Root::Local(temp)) if let Some(variable) = self.read_from[temp] => {
                self.affect(effect, start, &[start.root, Root::Local(variable)])
            }
            _ => self.affect(effect, start, &[start.root]),
        }
        spared.into_iter().for_each(|(root, loans)| self.fill(root, loans));
    }

    fn views_itself(&self, root: Root) -> bool {
        self.state
            .loans(root)
            .iter()
            .any(|loan| loan.kind == Kind::View && loan.target.root == root)
    }

    /// An argument's loans. One that the callee reads also holds the views in the variables that it refers to.
    fn loans_held(&self, arg: Root, is_read: bool) -> Vec<Loan> {
        let mut held = self.state.loans(arg).to_vec();
        let mut next = 0;
        while let Some(&loan) = held.get(next).filter(|_| is_read) {
            next += 1;
            for inner in self.loans_within(loan.target).filter(|_| loan.kind == Kind::Reference) {
                if matches!(inner.kind, Kind::View | Kind::Reference) && !held.contains(&inner) {
                    held.push(inner);
                }
            }
        }
        held
    }

    fn consume_capture(&mut self, capture: Location) {
        for alias in self.aliases(capture, Access::Read).into_iter().skip(1) {
            if alias.root.is_external() {
                self.export_effect(Effect::Consume, alias);
            } else if self.may_own(alias.root) && !alias.path.may_have_inside() {
                self.end_loans(Effect::Consume, alias, &[]);
                self.mark_moved(alias, Move::Consumed, true);
            }
        }
    }
}
