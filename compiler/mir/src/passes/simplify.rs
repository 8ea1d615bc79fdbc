//! Removes unreachable and empty blocks and joins straight runs, so that a back end has less to print and read.

use cranelift_entity::{EntityRef, PrimaryMap};

use crate::ir::*;

/// Leaves the blocks in reverse postorder.
pub(crate) fn simplify(function: &mut Function) {
    if function.blocks.is_empty() {
        return;
    }
    skip_empty_blocks(function);
    let (order, count) = (function.reverse_postorder(), function.blocks.len());
    let mut predecessors = vec![0u32; count];
    for &id in &order {
        function.blocks[id].successors().for_each(|next| predecessors[next.index()] += 1);
    }
    let mut old: Vec<_> =
        std::mem::take(&mut function.blocks).into_iter().map(|(_, block)| Some(block)).collect();
    let mut renamed = vec![Function::ENTRY; count];
    function.blocks = PrimaryMap::with_capacity(order.len());
    for id in order {
        let Some(mut block) = old[id.index()].take() else { continue };
        while let Terminator::Goto(next) = block.terminator
            && predecessors[next.index()] == 1
            && let Some(next) = old[next.index()].take()
        {
            block.statements.extend(next.statements);
            (block.terminator, block.span) = (next.terminator, next.span);
        }
        block.statements.shrink_to_fit();
        renamed[id.index()] = function.blocks.push(block);
    }
    for block in function.blocks.values_mut() {
        block.terminator.retarget(|next| renamed[next.index()]);
    }
}

fn skip_empty_blocks(function: &mut Function) {
    let mut targets: Vec<_> = function.blocks.keys().collect();
    fn destination(targets: &mut [BlockId], mut block: BlockId) -> BlockId {
        while targets[block.index()] != block {
            let further = targets[targets[block.index()].index()];
            (targets[block.index()], block) = (further, further);
        }
        block
    }
    for (id, block) in function.blocks.iter() {
        if let (Terminator::Goto(next), []) = (&block.terminator, &block.statements[..]) {
            targets[id.index()] = destination(&mut targets, *next);
        }
    }
    for block in function.blocks.values_mut() {
        block.terminator.retarget(|next| destination(&mut targets, next));
    }
}
