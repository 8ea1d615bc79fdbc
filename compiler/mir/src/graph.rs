//! Orders on call graphs and control-flow graphs.

use std::hash::Hash;

use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use crate::ir::{BlockId, Function};

/// The strongly connected components reached from `roots`, each after those that it leads to.
/// This is Tarjan's algorithm, with a stack of its own.
pub(crate) fn components<N: Copy + Eq + Hash>(
    roots: impl IntoIterator<Item = N>,
    mut successors: impl FnMut(N) -> Vec<N>,
) -> Vec<Component<N>> {
    struct Visit<N> {
        position: usize,
        lowest: usize,
        pending: std::vec::IntoIter<N>,
        reaches_itself: bool,
    }
    const PLACED: usize = usize::MAX;
    let (mut positions, mut open, mut found) = (FxHashMap::default(), Vec::new(), Vec::new());
    let mut visits = vec![Visit {
        position: PLACED,
        lowest: PLACED,
        pending: Vec::from_iter(roots).into_iter(),
        reaches_itself: false,
    }];
    while let Some(visit) = visits.last_mut() {
        if let Some(node) = visit.pending.next() {
            if let Some(&position) = positions.get(&node) {
                visit.lowest = visit.lowest.min(position);
                visit.reaches_itself |= position == visit.position;
            } else {
                let position = open.len();
                positions.insert(node, position);
                open.push(node);
                visits.push(Visit {
                    position,
                    lowest: position,
                    pending: successors(node).into_iter(),
                    reaches_itself: false,
                });
            }
            continue;
        }
        let (position, lowest, reaches_itself) =
            (visit.position, visit.lowest, visit.reaches_itself);
        visits.pop();
        let Some(parent) = visits.last_mut() else { break };
        if lowest == position {
            let mut members = open.split_off(position);
            members.reverse();
            positions.extend(members.iter().map(|&member| (member, PLACED)));
            found.push(Component { is_cyclic: reaches_itself || members.len() > 1, members });
        } else {
            parent.lowest = parent.lowest.min(lowest);
        }
    }
    found
}

pub(crate) struct Component<N> {
    pub members: Vec<N>,
    pub is_cyclic: bool,
}

impl Function {
    /// The reachable blocks, each before its successors except along a loop's back edge.
    pub fn reverse_postorder(&self) -> Vec<BlockId> {
        let count = self.blocks.len();
        let (mut seen, mut order) = (vec![false; count], Vec::with_capacity(count));
        let mut stack: SmallVec<[_; 32]> = smallvec![(Function::ENTRY, false)];
        while let Some((block, finished)) = stack.pop() {
            if finished {
                order.push(block);
            } else if !std::mem::replace(&mut seen[block.index()], true) {
                stack.push((block, true));
                let unseen = self.blocks[block].successors().filter(|next| !seen[next.index()]);
                unseen.for_each(|next| stack.push((next, false)));
            }
        }
        order.reverse();
        order
    }
}

/// The state on entry to each reachable block, at the fixed point of a forward analysis.
///
/// `transfer` runs one block and hands each outgoing state to its callback; `join` says whether it added anything.
/// It sweeps the whole function again and again, since going back at once would redo all that follows each loop.
pub(crate) fn solve<S: Clone>(
    function: &Function,
    initial: S,
    mut transfer: impl FnMut(BlockId, S, &mut dyn FnMut(BlockId, &S)),
    join: impl Fn(&mut S, &S) -> bool,
) -> Vec<Option<S>> {
    let (order, count) = (function.reverse_postorder(), function.blocks.len());
    let (mut states, mut is_due) = (vec![None; count], vec![false; count]);
    (states[0], is_due[0]) = (Some(initial), true);
    while is_due.contains(&true) {
        for &block in &order {
            if !std::mem::take(&mut is_due[block.index()]) {
                continue;
            }
            let Some(state) = states[block.index()].clone() else { continue };
            transfer(block, state, &mut |next, state| {
                is_due[next.index()] |= match &mut states[next.index()] {
                    Some(known) => join(known, state),
                    unknown => unknown.replace(state.clone()).is_none(),
                };
            });
        }
    }
    states
}
