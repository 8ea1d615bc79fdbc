//! Which variables still matter in a block. A long function forgets the others, so that its check stays linear.

use cranelift_entity::SecondaryMap;
use nurl_sema::Ty;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::*;

/// A statement's position in its block. The terminator's is past them all.
type Position = u32;

pub(super) struct Liveness {
    /// Each with the place where control leaves it.
    predecessors: SecondaryMap<BlockId, Vec<(BlockId, Position)>>,
    /// Each block that names the local, with the position if the first mention gives it a new value.
    mentions: SecondaryMap<Local, Vec<(BlockId, Option<Position>)>>,
    /// Worked out for a local when it is first asked about.
    live_blocks: FxHashMap<Local, FxHashSet<BlockId>>,
}

impl Liveness {
    /// `drop_uses` says whether dropping a value of a type looks at what the value borrows.
    pub fn of(function: &Function, mut drop_uses: impl FnMut(Ty) -> bool) -> Self {
        let mut predecessors = SecondaryMap::<_, Vec<_>>::with_capacity(function.blocks.len());
        let mut mentions = SecondaryMap::<_, Vec<_>>::with_capacity(function.locals.len());
        for (id, block) in function.blocks.iter() {
            block
                .terminator
                .successors()
                .for_each(|next| predecessors[next].push((id, Position::MAX)));
            let mut mention = |local: Local, overwritten: Option<Position>| {
                let known: &mut Vec<(BlockId, _)> = &mut mentions[local];
                if known.last().is_none_or(|last| last.0 != id) {
                    known.push((id, overwritten));
                }
            };
            for (position, Statement { kind, .. }) in (0..).zip(&block.statements) {
                kind.unwind().into_iter().for_each(|next| predecessors[next].push((id, position)));
                match kind {
                    StatementKind::Drop { place, .. } if !drop_uses(place.ty) => {}
                    StatementKind::Note(note) => note.for_each_local(|local| mention(local, None)),
                    _ => kind.for_each_input(|input| {
                        input.local().into_iter().for_each(|local| mention(local, None))
                    }),
                }
                match kind {
                    StatementKind::Assign(_, Rvalue::Bits(_)) => {}
                    StatementKind::Assign(_, Rvalue::Aggregate(parts)) if parts.is_empty() => {}
                    _ => kind.for_each_output(|local| mention(local, Some(position))),
                }
            }
        }
        Self { predecessors, mentions, live_blocks: FxHashMap::default() }
    }

    /// Whether some path from the start of the block uses the value that the local has there.
    pub fn is_live(&mut self, local: Local, block: BlockId) -> bool {
        let live = self.live_blocks.entry(local).or_insert_with(|| {
            let mentions: FxHashMap<_, _> = self.mentions[local].iter().copied().collect();
            let using = mentions.iter().filter(|mention| mention.1.is_none());
            let (mut live, mut pending) =
                (FxHashSet::default(), Vec::from_iter(using.map(|mention| *mention.0)));
            let keeps_value = |&&(from, left_at): &&(BlockId, Position)| {
                mentions
                    .get(&from)
                    .copied()
                    .flatten()
                    .is_none_or(|overwritten| left_at <= overwritten)
            };
            while let Some(block) = pending.pop() {
                if live.insert(block) {
                    pending.extend(
                        self.predecessors[block].iter().filter(keeps_value).map(|edge| edge.0),
                    );
                }
            }
            live
        });
        live.contains(&block)
    }
}
