//! Orders on call graphs and control-flow graphs.

use std::hash::Hash;

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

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
        let (mut seen, mut order) =
            (SecondaryMap::<BlockId, bool>::with_capacity(self.blocks.len()), Vec::new());
        let mut stack = vec![(Function::ENTRY, false)];
        while let Some((block, finished)) = stack.pop() {
            if finished {
                order.push(block);
            } else if !std::mem::replace(&mut seen[block], true) {
                stack.push((block, true));
                stack.extend(
                    self.blocks[block]
                        .successors()
                        .filter(|&next| !seen[next])
                        .map(|next| (next, false)),
                );
            }
        }
        order.reverse();
        order
    }
}

/// The state on entry to each reachable block, at the fixed point of a forward analysis.
///
/// `transfer` runs one block and hands each outgoing state to its callback; `join` says whether it added anything.
pub(crate) fn solve<S: Clone>(
    function: &Function,
    initial: S,
    mut transfer: impl FnMut(BlockId, S, &mut dyn FnMut(BlockId, &S)),
    join: impl Fn(&mut S, &S) -> bool,
) -> SecondaryMap<BlockId, Option<S>> {
    let order = function.reverse_postorder();
    let mut ranks = SecondaryMap::<BlockId, usize>::with_capacity(function.blocks.len());
    order.iter().enumerate().for_each(|(rank, &block)| ranks[block] = rank);
    let mut states = SecondaryMap::<BlockId, Option<S>>::with_capacity(function.blocks.len());
    states[Function::ENTRY] = Some(initial);
    let mut pending = std::collections::BTreeSet::from([0]);
    while let Some(rank) = pending.pop_first() {
        let Some(state) = states[order[rank]].clone() else { continue };
        transfer(order[rank], state, &mut |next, state| {
            let changed = match &mut states[next] {
                Some(known) => join(known, state),
                unknown => unknown.replace(state.clone()).is_none(),
            };
            if changed {
                pending.insert(ranks[next]);
            }
        });
    }
    states
}
