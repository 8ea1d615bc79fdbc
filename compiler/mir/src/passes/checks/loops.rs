//! Finds a function's innermost loops.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashSet;

use crate::ir::*;

/// A longer loop gains little by losing its checks.
const MAX_BLOCKS: usize = 64;

/// Each jump to a loop's header, as that header and where it comes from.
pub(super) fn back_edges(function: &Function, order: &[BlockId]) -> Vec<(BlockId, BlockId)> {
    let (mut is_seen, mut edges) = (SecondaryMap::<BlockId, bool>::new(), Vec::new());
    for &id in order {
        is_seen[id] = true;
        let headers = function.blocks[id].terminator.successors().filter(|&next| is_seen[next]);
        edges.extend(headers.map(|header| (header, id)));
    }
    edges
}

/// The blocks of each in reverse postorder, so that its header is first.
pub(super) fn innermost(function: &Function) -> Vec<Vec<BlockId>> {
    let order = function.reverse_postorder();
    let mut edges = back_edges(function, &order);
    edges.sort();
    let mut ranks = SecondaryMap::<BlockId, usize>::with_capacity(function.blocks.len());
    order.iter().enumerate().for_each(|(rank, &id)| ranks[id] = rank);
    let jumps = |&id: &BlockId| function.blocks[id].successors().map(move |next| (next, id));
    let mut jumps: Vec<_> = order.iter().flat_map(jumps).collect();
    jumps.sort_unstable();
    let predecessors = |id: BlockId| {
        let first = jumps.partition_point(|jump| jump.0 < id);
        jumps[first..].iter().take_while(move |jump| jump.0 == id).map(|jump| jump.1)
    };
    let is_header = |id: BlockId| edges.binary_search_by_key(&id, |edge| edge.0).is_ok();

    let blocks_of = |latches: &[(BlockId, BlockId)]| {
        let mut blocks = FxHashSet::from_iter([latches[0].0]);
        let mut pending: Vec<_> = latches.iter().map(|edge| edge.1).collect();
        while let Some(id) = pending.pop() {
            if blocks.insert(id) {
                if is_header(id) || blocks.len() > MAX_BLOCKS {
                    return None;
                }
                pending.extend(predecessors(id));
            }
        }
        let mut blocks = Vec::from_iter(blocks);
        blocks.sort_by_key(|&id| ranks[id]);
        Some(blocks)
    };
    edges.chunk_by(|one, other| one.0 == other.0).filter_map(blocks_of).collect()
}
