//! Removes unreachable and empty blocks and joins straight runs, so that a back end has less to print and read.

use cranelift_entity::{PrimaryMap, SecondaryMap};

use crate::ir::*;

/// Leaves the blocks in reverse postorder.
pub(crate) fn simplify(function: &mut Function) {
    if function.blocks.is_empty() {
        return;
    }
    skip_empty_blocks(function);
    let order = function.reverse_postorder();
    let mut predecessors = SecondaryMap::<BlockId, u32>::with_capacity(function.blocks.len());
    order
        .iter()
        .flat_map(|&id| function.blocks[id].successors())
        .for_each(|next| predecessors[next] += 1);

    let mut old: SecondaryMap<BlockId, Option<Block>> =
        SecondaryMap::with_capacity(function.blocks.len());
    std::mem::take(&mut function.blocks).into_iter().for_each(|(id, block)| old[id] = Some(block));
    let (mut blocks, mut renamed) =
        (PrimaryMap::new(), SecondaryMap::with_default(Function::ENTRY));
    for id in order {
        let Some(mut block) = old[id].take() else { continue };
        while let Terminator::Goto(next) = block.terminator
            && predecessors[next] == 1
            && let Some(next) = old[next].take()
        {
            block.statements.extend(next.statements);
            (block.terminator, block.span) = (next.terminator, next.span);
        }
        renamed[id] = blocks.push(block);
    }
    blocks
        .values_mut()
        .for_each(|block: &mut Block| block.terminator.retarget(|next| renamed[next]));
    function.blocks = blocks;
}

fn skip_empty_blocks(function: &mut Function) {
    let mut targets =
        SecondaryMap::<BlockId, Option<BlockId>>::with_capacity(function.blocks.len());
    for id in function.reverse_postorder().into_iter().rev() {
        if let Block { statements, terminator: Terminator::Goto(next), .. } = &function.blocks[id]
            && statements.is_empty()
        {
            targets[id] = targets[*next].or(Some(*next));
        }
    }
    function
        .blocks
        .values_mut()
        .for_each(|block| block.terminator.retarget(|next| targets[next].unwrap_or(next)));
}
