//! The functions that no cut separates.

use cranelift_entity::{EntitySet, SecondaryMap};

use super::inlining::Node;
use super::{Cutter, Inlining};
use crate::ir::*;

/// The most that a function's sole callees add to it.
const MAX_CARRIED: usize = 2048;

impl Cutter<'_> {
    /// Divides `homed` into groups, in the order of their first members. Only `simd` ties bind unless `is_for_speed`.
    pub(super) fn groups(&self, homed: &[FnId], is_for_speed: bool) -> Vec<Vec<FnId>> {
        let mut unplaced = EntitySet::new();
        unplaced.extend(homed.iter().copied());
        let mut ties = self.simd_ties();
        if is_for_speed {
            ties.extend(self.cycle_ties().chain(self.sole_caller_ties(&unplaced)));
        }
        let mut neighbours = SecondaryMap::<FnId, Vec<FnId>>::new();
        for (one, other) in ties {
            neighbours[one].push(other);
            neighbours[other].push(one);
        }
        let mut group_of = |first: FnId| {
            let (mut group, mut pending) = (Vec::new(), vec![first]);
            while let Some(id) = pending.pop() {
                group.extend(unplaced.remove(id).then_some(id));
                pending.append(&mut neighbours[id]);
            }
            group
        };
        homed.iter().map(|&first| group_of(first)).filter(|group| !group.is_empty()).collect()
    }

    fn callees(&self, id: FnId) -> impl Iterator<Item = FnId> {
        self.plan[id].references.iter().map(|reference| reference.function)
    }

    /// A `simd` function stays with all that it calls, since only inlined code gets its instructions.
    fn simd_ties(&self) -> Vec<(FnId, FnId)> {
        let is_under_simd = |&id: &FnId| self.plan[id].is_under_simd;
        let calls = |id| self.callees(id).filter(is_under_simd).map(move |callee| (id, callee));
        self.module.defined().filter(is_under_simd).flat_map(calls).collect()
    }

    /// The small functions of a cycle may be inlined into each other.
    fn cycle_ties(&self) -> impl Iterator<Item = (FnId, FnId)> {
        let mut firsts = SecondaryMap::<FnId, Option<FnId>>::new();
        let small = self.module.defined().filter(|&id| self.plan[id].inlining == Inlining::AtHome);
        small.filter_map(move |id| Some((*firsts[self.plan[id].cycle?].get_or_insert(id), id)))
    }

    /// Beside its only caller, a function is specialised for the arguments that it gets.
    fn sole_caller_ties(&self, homed: &EntitySet<FnId>) -> Vec<(FnId, FnId)> {
        // The first and whether there are others, among those outside its cycle and those in it.
        let mut callers = SecondaryMap::<FnId, [(Option<FnId>, bool); 2]>::new();
        let mut last_visitor = SecondaryMap::<FnId, Option<FnId>>::new();
        let mut pending = Vec::new();
        for id in self.module.defined().filter(|&id| !self.plan[id].is_copied()) {
            last_visitor[id] = Some(id);
            pending.push(id);
            while let Some(inlined) = pending.pop() {
                for callee in self
                    .callees(inlined)
                    .filter(|&callee| last_visitor[callee].replace(id) != Some(id))
                {
                    let Node { cycle, .. } = self.plan[callee];
                    let is_inside = cycle.is_some() && cycle == self.plan[id].cycle;
                    let (first, has_several) = &mut callers[callee][usize::from(is_inside)];
                    *has_several |= *first.get_or_insert(id) != id;
                    pending.extend(self.plan[callee].is_copied().then_some(callee));
                }
            }
        }
        let file = |id: FnId| self.own_span(id).map(|span| self.program.sources.file_of(span));
        let (mut carried, mut ties) = (SecondaryMap::<FnId, usize>::new(), Vec::new());
        for id in self.module.defined().filter(|&id| homed.contains(id)) {
            let ([(Some(caller), false), _] | [(None, _), (Some(caller), false)]) = callers[id]
            else {
                continue;
            };
            let weight = carried[id] + super::cut::rounded(self.plan[id].weight);
            if homed.contains(caller)
                && !self.module.functions[id].attributes.cold
                && (file(id).is_none() || file(id) == file(caller))
                && carried[caller] + weight <= MAX_CARRIED
            {
                carried[caller] += weight;
                ties.push((caller, id));
            }
        }
        ties
    }
}
