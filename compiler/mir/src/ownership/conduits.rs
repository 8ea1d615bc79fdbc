//! A short cut for the effects on an argument that is one of this function's own, handed on.
//!
//! A program that passes one large struct everywhere has dozens of effects at each call. Nearly all fall where nothing
//! is borrowed, and need only to be told, once, to the next caller.

use smallvec::SmallVec;

use super::Analysis;
use super::path::Path;
use super::state::{Kind, Loan, Location, Root};
use super::summary::Summary;
use crate::ir::{Effect, FnId};

/// With fewer effects than this, finding the conduits costs more than it saves.
const MANY_EFFECTS: usize = 4;

pub(super) struct Conduit {
    /// The argument's loan of the parameter.
    way: Loan,
    /// Where in the argument an effect may meet another loan.
    watched: SmallVec<[Path; 4]>,
    /// An earlier call has given the summary all that goes through it.
    is_repeated: bool,
    /// The loans of the other parameters are marked as held across it.
    has_crossed: bool,
}

/// A callee's argument, the place that was passed for it, and whether that was on a panic's path.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Passage(FnId, u32, Location, bool);

impl Conduit {
    /// Whether the effect on this path in the argument is one on a part of the parameter, and nothing else.
    pub fn carries(&self, effect: Effect, path: Path) -> bool {
        !matches!(effect, Effect::VacateOnPanic | Effect::Consume)
            && path.has_inside()
            && path.after(self.way.at).is_some_and(|rest| !rest.may_be_empty())
            && !self.watched.iter().any(|&watched| watched.overlaps(path))
    }
}

impl Analysis<'_> {
    /// By argument.
    pub fn conduits(
        &mut self,
        callee: FnId,
        summary: &Summary,
        args: &[Root],
    ) -> Vec<Option<Conduit>> {
        let conduit = |(index, &arg)| {
            let is_pinned = summary.fragile.iter().any(|pin| pin.1.root == Root::Argument(index));
            let &way =
                self.state.loans(arg).first().filter(|_| !is_pinned && !self.may_own(arg))?;
            let watched = self.watched(arg, way)?;
            let passage = Passage(callee, index, way.target, self.is_unwinding);
            let is_repeated = !self.passages.insert(passage);
            Some(Conduit { way, watched, is_repeated, has_crossed: false })
        };
        let args = if summary.effects.len() < MANY_EFFECTS { &[] } else { args };
        (0..).zip(args).map(conduit).collect()
    }

    /// `None` if `way` is no loan of a parameter, or if every effect may meet another.
    fn watched(&self, arg: Root, way: Loan) -> Option<SmallVec<[Path; 4]>> {
        let Location { root: parameter @ Root::Argument(_), path } = way.target else {
            return None;
        };
        let is_copy = way.kind == Kind::Handle && way.at.is_empty();
        let is_address = way.kind == Kind::Reference && way.at == Path::EMPTY.inside();
        if !is_copy && !is_address || path.inside().is_open() {
            return None;
        }
        // A loan of the whole outlasts a change to a part, unless it is a copy of that part's bits.
        let may_end = |loan: &&Loan| {
            loan.target.root == parameter
                && !(path.starts_with(loan.target.path) && (is_copy || loan.kind != Kind::Handle))
        };
        let loans = self.state.iter().flat_map(|(_, holder)| &holder.loans);
        let borrowed = loans.filter(may_end).map(|loan| loan.target.path);
        let lending = self.state.loans(parameter).iter().map(|loan| loan.at);
        let in_parameter = borrowed.chain(lending).filter(|other| other.overlaps(path));
        let in_argument = self.state.loans(arg)[1..].iter().map(|loan| Some(loan.at));
        in_parameter.map(|other| Some(way.at.join(other.after(path)?))).chain(in_argument).collect()
    }

    pub fn carry(&mut self, conduit: &mut Conduit, effect: Effect, path: Path) {
        let Loan { at, target, .. } = conduit.way;
        if !conduit.is_repeated {
            self.record_effect(effect, target.join(path.after(at).unwrap_or_default()));
        }
        if effect.may_end_loans() && !std::mem::replace(&mut conduit.has_crossed, true) {
            self.cross_all_but(target.root);
        }
    }
}
