//! What a function does to what it is given, in terms that its callers know.

use nurl_sema::{Marker, Ty};
use nurl_syntax::Span;
use smallvec::SmallVec;

use super::path::Path;
use super::state::{Ending, Kind, Loan, Location, Root, insert};
use crate::ir::Effect;

/// Past this many places under one field, an effect is taken to reach all of that field.
const MAX_PLACES: usize = 12;
/// Closures that return closures could otherwise add runs without end.
const MAX_RUNS: usize = 64;

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Summary {
    /// A bit for each argument that it looks at; the last stands for all further ones.
    pub reads: u64,
    pub effects: Vec<(Effect, Location)>,
    pub result: Vec<Loan>,
    /// The loans that it leaves in its callers' storage.
    pub stores: Vec<(Root, Vec<Loan>)>,
    /// Loans of one argument that it holds across effects on another, or across a closure's run.
    pub fragile: Vec<(Kind, Location)>,
    /// It holds a loan of one of its own values across a closure's run on that value.
    pub pins_own_values: bool,
    pub runs: Vec<Run>,
    /// Views and closures that go to other threads.
    pub crossings: Vec<(Marker, Location, Ty)>,
}

/// A call of a closure that the caller supplies, and that each caller therefore analyses.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Run {
    pub closure: Location,
    pub ty: Ty,
    pub args: Vec<Vec<Loan>>,
    /// The function goes on after a panic in it.
    pub catches: bool,
}

pub(super) fn argument_bit(index: u32) -> u64 {
    1 << index.min(63)
}

fn add_place<T: Copy + PartialEq>(places: &mut Vec<(T, Location)>, tag: T, mut location: Location) {
    let (root, head) = (location.root, location.path.head());
    let is_like = |other: &(T, Location)| other.0 == tag && other.1.root == root;
    let mut kin = SmallVec::<[_; MAX_PLACES]>::new();
    let is_near = |path: Path| path.starts_with(head) || path.is_open();
    for other in places.iter().filter(|other| is_near(other.1.path) && is_like(other)) {
        if other.1.path.covers(location.path) {
            return;
        }
        kin.extend((other.1.path.head() == head).then_some(other.1.path));
    }
    if kin.len() >= MAX_PLACES {
        location.path = kin.into_iter().fold(location.path, Path::widened);
    }
    if location.path.is_open() {
        places.retain(|other| !(is_like(other) && location.path.covers(other.1.path)));
    }
    places.push((tag, location));
}

/// Places in the callee mean nothing to a caller's reader, and would keep summaries from settling.
pub(super) fn export(loans: &mut Vec<Loan>, loan: Loan) {
    let ended = loan.ended.map(|ending| Ending { span: Span::NONE, ..ending });
    insert(loans, Loan { span: Span::NONE, ended, crossed: false, ..loan });
}

impl Summary {
    /// Whether a call does no more than use its arguments.
    pub fn is_inert(&self) -> bool {
        self.effects.is_empty()
            && self.stores.is_empty()
            && self.runs.is_empty()
            && self.crossings.is_empty()
    }

    pub fn add_effect(&mut self, effect: Effect, location: Location) {
        add_place(&mut self.effects, effect, location);
    }

    pub fn add_fragile(&mut self, kind: Kind, location: Location) {
        add_place(&mut self.fragile, kind, location);
    }

    pub fn add_store(&mut self, root: Root, loan: Loan) {
        let position = self.stores.iter().position(|store| store.0 == root).unwrap_or_else(|| {
            self.stores.push((root, Vec::new()));
            self.stores.len() - 1
        });
        export(&mut self.stores[position].1, loan);
    }

    /// Returns the run's index.
    pub fn add_run(&mut self, run: Run) -> u32 {
        let is_same = |known: &Run| {
            known.ty == run.ty && (known.closure == run.closure || self.runs.len() >= MAX_RUNS)
        };
        let position = self.runs.iter().position(is_same).unwrap_or_else(|| {
            self.runs.push(Run { args: vec![Vec::new(); run.args.len()], ..run });
            self.runs.len() - 1
        });
        let known = &mut self.runs[position];
        known.catches |= run.catches;
        for (known, loans) in known.args.iter_mut().zip(run.args) {
            loans.into_iter().for_each(|loan| export(known, loan));
        }
        position as u32
    }

    /// The places that it changes in the selected arguments.
    pub fn changes(&self, selected: impl Fn(u32) -> bool) -> impl Iterator<Item = Location> {
        self.effects
            .iter()
            .map(|effect| effect.1)
            .filter(move |changed| matches!(changed.root, Root::Argument(index) if selected(index)))
    }
}
