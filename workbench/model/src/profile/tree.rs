//! A profile by function, laid out for browsing from the top down or from the bottom up.

use std::cmp::Reverse;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{Profile, Unit};
use crate::units;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CallId(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FunctionId(u32);

impl CallId {
    /// Below [`CallTree::len`].
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl FunctionId {
    /// The position in [`CallTree::functions`].
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// One stack of function names, whatever the lines.
#[derive(Clone, Copy, Debug)]
pub struct Call {
    pub parent: Option<CallId>,
    pub function: FunctionId,
    pub own: u64,
    /// With all that it calls.
    pub total: u64,
    pub calls: u64,
    place: Option<Place>,
}

/// An index into the tree's files, and a line.
#[derive(Clone, Copy, Debug)]
struct Place(u32, u32);

/// A stack's weight on the two sides of a comparison, with all that it calls.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Change {
    pub before: u64,
    pub after: u64,
}

/// A row of the bottom-up view: the weight that reached the top row's function through this caller.
#[derive(Clone, Debug)]
pub struct Callers {
    pub function: FunctionId,
    pub weight: u64,
    /// The calls of `function` that the weight came through.
    through: Vec<(CallId, u64)>,
}

/// A parent comes before its children, so no walk needs recursion.
#[derive(Clone, Debug)]
pub struct CallTree {
    unit: Unit,
    names: Vec<String>,
    files: Vec<String>,
    function_places: Vec<Option<Place>>,
    calls: Vec<Call>,
    /// Sorted by parent. The roots end at `child_ends[0]`, and the children of call `i` at `child_ends[i + 1]`.
    children: Vec<CallId>,
    child_ends: Vec<u32>,
    changes: Vec<Change>,
}

impl CallTree {
    pub fn new(profile: &Profile) -> Self {
        let mut grower = Grower::default();
        let merged = grower.add(profile);
        for (node, id) in profile.nodes().iter().zip(merged) {
            grower.calls[id.index()].own += node.weight;
            grower.calls[id.index()].calls += node.calls;
        }
        grower.finish(profile.unit(), Vec::new())
    }

    /// Both sides on one tree. A stack's own weight is that of its larger side, so that what has gone still shows.
    pub fn of_change(base: &Profile, head: &Profile) -> Self {
        let mut grower = Grower::default();
        // The first to come decides the places, and the source on disk is the head's.
        let (in_head, in_base) = (grower.add(head), grower.add(base));
        let mut changes = vec![Change::default(); grower.calls.len()];
        for (node, id) in head.nodes().iter().zip(in_head) {
            changes[id.index()].after += node.weight;
            grower.calls[id.index()].calls += node.calls;
        }
        for (node, id) in base.nodes().iter().zip(in_base) {
            changes[id.index()].before += node.weight;
        }
        for (call, change) in grower.calls.iter_mut().zip(&changes) {
            call.own = change.before.max(change.after);
        }
        for (index, call) in grower.calls.iter().enumerate().rev() {
            if let Some(parent) = call.parent {
                changes[parent.index()].before += changes[index].before;
                changes[parent.index()].after += changes[index].after;
            }
        }
        grower.finish(head.unit(), changes)
    }

    pub fn unit(&self) -> Unit {
        self.unit
    }

    pub fn total(&self) -> u64 {
        self.children(None).iter().map(|&root| self.call(root).total).sum()
    }

    pub fn len(&self) -> usize {
        self.calls.len()
    }

    pub fn is_empty(&self) -> bool {
        self.calls.is_empty()
    }

    pub fn ids(&self) -> impl DoubleEndedIterator<Item = CallId> + use<> {
        (0..self.calls.len() as u32).map(CallId)
    }

    pub fn call(&self, id: CallId) -> &Call {
        &self.calls[id.index()]
    }

    /// Heaviest first. `None` gives the roots.
    pub fn children(&self, parent: Option<CallId>) -> &[CallId] {
        let start = parent.map_or(0, |parent| self.child_ends[parent.index()]);
        &self.children[start as usize..self.child_ends[slot(parent)] as usize]
    }

    pub fn functions(&self) -> impl Iterator<Item = FunctionId> + use<> {
        (0..self.names.len() as u32).map(FunctionId)
    }

    pub fn name(&self, function: FunctionId) -> &str {
        &self.names[function.index()]
    }

    /// The call's costliest line, with what that line calls.
    pub fn place(&self, id: CallId) -> Option<(&str, u32)> {
        let call = self.call(id);
        self.resolve(call.place).or_else(|| self.function_place(call.function))
    }

    /// The line where the function's own weight is greatest.
    pub fn function_place(&self, function: FunctionId) -> Option<(&str, u32)> {
        self.resolve(self.function_places[function.index()])
    }

    /// Present in a tree from [`CallTree::of_change`].
    pub fn change(&self, id: CallId) -> Option<Change> {
        self.changes.get(id.index()).copied()
    }

    /// The weight of the stacks that hold a matching function.
    pub fn weight_within(&self, matches: impl Fn(FunctionId) -> bool) -> u64 {
        let mut within: Vec<bool> = Vec::with_capacity(self.len());
        for call in &self.calls {
            within.push(call.parent.is_some_and(|id| within[id.index()]) || matches(call.function));
        }
        self.calls.iter().zip(within).filter(|&(_, within)| within).map(|(call, _)| call.own).sum()
    }

    /// A row for each function with weight of its own, heaviest first.
    pub fn bottom_up(&self) -> Vec<Callers> {
        self.by_function(self.ids().map(|id| (id, self.call(id).own)).filter(|&(_, own)| own > 0))
    }

    /// The rows below `row`, heaviest first. They are made on demand: all of them would outgrow the tree by its depth.
    pub fn callers(&self, row: &Callers) -> Vec<Callers> {
        let through = row.through.iter();
        self.by_function(through.filter_map(|&(id, weight)| Some((self.call(id).parent?, weight))))
    }

    fn by_function(&self, calls: impl Iterator<Item = (CallId, u64)>) -> Vec<Callers> {
        let mut rows = FxHashMap::<FunctionId, Callers>::default();
        for (id, weight) in calls {
            let function = self.call(id).function;
            let empty = Callers { function, weight: 0, through: Vec::new() };
            let row = rows.entry(function).or_insert(empty);
            row.weight += weight;
            row.through.push((id, weight));
        }
        let mut rows: Vec<Callers> = rows.into_values().collect();
        rows.sort_unstable_by_key(|row| (Reverse(row.weight), self.name(row.function)));
        rows
    }

    fn resolve(&self, place: Option<Place>) -> Option<(&str, u32)> {
        place.map(|Place(file, line)| (self.files[file as usize].as_str(), line))
    }
}

impl Callers {
    pub fn has_callers(&self, tree: &CallTree) -> bool {
        self.through.iter().any(|&(id, _)| tree.call(id).parent.is_some())
    }
}

impl Change {
    /// `+3.1%`, `-12`, `new` or `gone`; empty where nothing changed.
    pub fn label(self) -> String {
        match (self.before, self.after) {
            (before, after) if before == after => String::new(),
            (0, _) => "new".into(),
            (_, 0) => "gone".into(),
            (before, after) if before.abs_diff(after) < before / 1000 => {
                units::signed_count(after.wrapping_sub(before) as i64)
            }
            (before, after) => {
                format!("{:+.1}%", 100.0 * (after as f64 - before as f64) / before as f64)
            }
        }
    }

    /// From -1 for gone to 1 for new, on a scale that makes one percent visible.
    pub fn strength(self) -> f64 {
        let larger = self.before.max(self.after).max(1);
        ((self.after as f64 - self.before as f64) / larger as f64).cbrt()
    }
}

fn slot(parent: Option<CallId>) -> usize {
    parent.map_or(0, |parent| parent.index() + 1)
}

#[derive(Default)]
struct Grower<'a> {
    names: IndexSet<&'a str, FxBuildHasher>,
    files: IndexSet<&'a str, FxBuildHasher>,
    function_places: Vec<Option<Place>>,
    calls: Vec<Call>,
    /// By [`slot`]. Most calls have one child, which then needs no entry in `later_children`.
    first_children: Vec<Option<CallId>>,
    later_children: FxHashMap<(u32, FunctionId), CallId>,
}

impl<'a> Grower<'a> {
    /// Adds the profile's stacks without their weights, and returns the call of each node.
    fn add(&mut self, profile: &'a Profile) -> Vec<CallId> {
        let frames: Vec<(FunctionId, Option<Place>)> = (profile.frames().iter())
            .map(|frame| {
                let function = FunctionId(self.names.insert_full(&frame.function).0 as u32);
                let place = |(file, line)| Place(self.files.insert_full(file).0 as u32, line);
                (function, frame.location().map(place))
            })
            .collect();
        let totals = profile.totals();
        self.place_functions(profile, &frames, &totals);

        let first_new = self.calls.len();
        let mut placed_weight: Vec<u64> = Vec::with_capacity(totals.len());
        let mut merged: Vec<CallId> = Vec::with_capacity(totals.len());
        self.first_children.resize(first_new + totals.len() + 1, None);
        self.later_children.reserve(totals.len() / 2);
        self.calls.reserve(totals.len());
        for (node, &total) in profile.nodes().iter().zip(&totals) {
            let parent = node.parent.map(|parent| merged[parent.index()]);
            let (function, place) = frames[node.frame.index()];
            let next = CallId(self.calls.len() as u32);
            let mut id = *self.first_children[slot(parent)].get_or_insert(next);
            if id != next && self.calls[id.index()].function != function {
                id = *self.later_children.entry((slot(parent) as u32, function)).or_insert(next);
            }
            if id == next {
                self.calls.push(Call { parent, function, own: 0, total: 0, calls: 0, place: None });
                placed_weight.push(0);
            }
            let home = self.function_places[function.index()].map(|place| place.0);
            if let Some(new) = id.index().checked_sub(first_new)
                && place.is_some_and(|place| Some(place.0) == home)
                && total > placed_weight[new]
            {
                (placed_weight[new], self.calls[id.index()].place) = (total, place);
            }
            merged.push(id);
        }
        merged
    }

    /// An optimiser puts the odd instruction of a function on its caller's line, so the file with most of its lines is its home.
    fn place_functions(
        &mut self,
        profile: &Profile,
        frames: &[(FunctionId, Option<Place>)],
        totals: &[u64],
    ) {
        let mut weights = vec![(0u64, 0u64); frames.len()];
        for (node, &total) in profile.nodes().iter().zip(totals) {
            let (own, greatest) = &mut weights[node.frame.index()];
            (*own, *greatest) = (*own + node.weight, total.max(*greatest));
        }
        let located = || {
            let frames = frames.iter().zip(&weights);
            frames.filter_map(|(&(function, place), &weight)| Some((function, place?, weight)))
        };
        let mut lines_in = FxHashMap::<(FunctionId, u32), u32>::default();
        for (function, place, _) in located() {
            *lines_in.entry((function, place.0)).or_default() += 1;
        }
        let first_new = self.function_places.len();
        self.function_places.resize(self.names.len(), None);
        let mut best = vec![None; self.names.len()];
        for (function, place, weight) in located() {
            let rank = Some((lines_in[&(function, place.0)], weight));
            if function.index() >= first_new && rank > best[function.index()] {
                best[function.index()] = rank;
                self.function_places[function.index()] = Some(place);
            }
        }
    }

    fn finish(self, unit: Unit, changes: Vec<Change>) -> CallTree {
        let mut calls = self.calls;
        let mut child_ends = vec![0u32; calls.len() + 1];
        for index in (0..calls.len()).rev() {
            calls[index].total += calls[index].own;
            let Call { parent, total, .. } = calls[index];
            child_ends[slot(parent)] += 1;
            if let Some(parent) = parent {
                calls[parent.index()].total += total;
            }
        }
        // Each entry holds the start of its children, and moves to their end as they are put in.
        child_ends.iter_mut().fold(0, |start, entry| start + std::mem::replace(entry, start));
        let mut children = vec![CallId(0); calls.len()];
        for (id, call) in (0..).map(CallId).zip(&calls) {
            let next = &mut child_ends[slot(call.parent)];
            children[*next as usize] = id;
            *next += 1;
        }
        child_ends.iter().fold(0, |start, &end| {
            let siblings = &mut children[start..end as usize];
            siblings.sort_unstable_by_key(|&id| (Reverse(calls[id.index()].total), id));
            end as usize
        });
        CallTree {
            unit,
            names: self.names.into_iter().map(str::to_owned).collect(),
            files: self.files.into_iter().map(str::to_owned).collect(),
            function_places: self.function_places,
            calls,
            children,
            child_ends,
            changes,
        }
    }
}
