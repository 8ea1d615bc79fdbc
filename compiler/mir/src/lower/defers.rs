//! Defers run when the function returns, so what they may read lasts until then.

use nurl_sema::typed::{ExprId, ExprKind, VarId};
use nurl_sema::{Ty, TyKind};

use super::Lowerer;
use super::scopes::{Depth, FUNCTION, Owner};
use super::values::Lender;
use crate::ir::*;

#[derive(Default)]
pub(super) struct Defers {
    /// Each defer's block and the flag that arms it, in written order.
    all: Vec<(ExprId, Local)>,
    /// How many of them have been passed.
    passed: usize,
    /// The variables of the function's own block so far.
    outermost: Vec<VarId>,
    /// The owners that are dropped after the defers, oldest first.
    kept: Vec<Owner>,
    /// The list of values from earlier rounds of loops, newest first. A node is the next node, the drop glue and the value's address.
    earlier_rounds: Option<Local>,
    /// By the count of defers that may be armed.
    epilogues: Vec<(usize, BlockId)>,
    /// Sets the flags above before anything else runs.
    prologue: Option<BlockId>,
}

impl Lowerer<'_, '_, '_> {
    pub fn prepare_defers(&mut self) {
        let blocks = self.body.exprs.values().filter_map(|expr| match expr.kind {
            ExprKind::Defer(block, _) => Some(block),
            _ => None,
        });
        let mut blocks: Vec<_> = blocks.collect();
        // A defer inside another runs right after it, and so before the older ones.
        blocks.sort_by_key(|&block| self.body[block].span.end);
        for block in blocks {
            let armed = self.new_flag(Operand::flag(0));
            self.defers.all.push((block, armed));
        }
        if !self.defers.all.is_empty() {
            self.defers.prologue = Some(self.builder.block);
            let body = self.builder.generated_block();
            self.builder.fall_into(body);
        }
    }

    fn in_prologue(&mut self, emit: impl FnOnce(&mut Self)) {
        let current = self.builder.block;
        self.builder.block = self.defers.prologue.unwrap_or(current);
        emit(self);
        self.builder.block = current;
    }

    pub fn remember_for_defers(&mut self, var: VarId, depth: Depth) {
        if depth == FUNCTION && self.defers.passed < self.defers.all.len() {
            self.defers.outermost.push(var);
        }
    }

    pub fn defer(&mut self, block: ExprId, mentioned: &[VarId]) {
        let Some(position) = self.defers.all.iter().position(|defer| defer.0 == block) else {
            return;
        };
        self.builder.set(self.defers.all[position].1, Operand::flag(1));
        self.defers.passed = self.defers.passed.max(position + 1);
        let mut pending = [mentioned, &std::mem::take(&mut self.defers.outermost)].concat();
        let mut seen = rustc_hash::FxHashSet::default();
        while let Some(var) = pending.pop() {
            self.learn_ahead(var, |facts| !std::mem::replace(&mut facts.outlives_block, true));
            pending.extend(self.facts[var].lenders.iter().filter_map(|&lender| match lender {
                Lender::Variable(lender) if seen.insert(lender) => Some(lender),
                _ => None,
            }));
        }
    }

    /// Makes a variable's value last until after the defers. In a loop, the last round's value moves to the heap first.
    pub fn keep_for_defers(&mut self, owner: Owner) {
        let Some(flag) = owner.flag else { return };
        self.in_prologue(|lowerer| lowerer.builder.set(flag, Operand::flag(flag::NOT_OWNED)));
        self.defers.kept.push(owner);
        if self.loops.is_empty() {
            return;
        }
        let list = self.defers.earlier_rounds.unwrap_or_else(|| {
            let list = self.hidden(Ty::ADDRESS);
            self.in_prologue(|lowerer| lowerer.builder.set(list, Operand::Zero(Ty::ADDRESS)));
            *self.defers.earlier_rounds.insert(list)
        });
        let after = self.builder.enter_if_flag(flag, flag::OWNED);
        let ty = self.builder.function.ty(owner.local);
        let value = self.builder.compute(ty, Rvalue::Bits(self.builder.place(owner.local)));
        self.builder.note(Note::Forget(owner.local));
        let node_ty = self.context.program.types.intern(TyKind::Record(vec![
            Ty::ADDRESS,
            Ty::ADDRESS,
            Ty::ADDRESS,
        ]));
        let block = self.context.allocate(&mut self.builder, ty, Operand::int(1));
        let slot = self.builder.deref(block, ty);
        self.builder.assign(slot, Rvalue::Bits(self.builder.place(value)));
        let words = [
            Operand::Local(list),
            Operand::Function(self.context.function(Origin::Glue(Glue::DropRange(ty)))),
            block,
        ];
        let node = self.context.allocate(&mut self.builder, node_ty, Operand::int(1));
        let slot = self.builder.deref(node, node_ty);
        self.builder.assign(
            slot,
            Rvalue::Aggregate(
                (0..).map(|index| Projection::Field(index, Ty::ADDRESS)).zip(words).collect(),
            ),
        );
        self.builder.set(list, node);
        self.builder.set(flag, Operand::flag(flag::NOT_OWNED));
        self.builder.fall_into(after);
    }

    /// Where a return from here goes to run the defers, if the function has any.
    pub fn epilogue(&mut self) -> Option<BlockId> {
        self.defers.prologue?;
        let count = if self.loops.is_empty() { self.defers.passed } else { self.defers.all.len() };
        let known = self
            .defers
            .epilogues
            .iter()
            .find(|epilogue| epilogue.0 == count)
            .map(|epilogue| epilogue.1);
        Some(known.unwrap_or_else(|| {
            let block = self.source_block();
            self.defers.epilogues.push((count, block));
            block
        }))
    }

    pub fn lower_epilogues(&mut self) {
        self.abandon_owners();
        for (count, block) in self.defers.epilogues.clone() {
            self.resume_at(block);
            for position in (0..count).rev() {
                let (block, armed) = self.defers.all[position];
                let (then, after) = (self.source_block(), self.source_block());
                self.builder.terminate(Terminator::Switch {
                    value: Operand::Local(armed),
                    cases: vec![(1, then)],
                    otherwise: after,
                });
                self.resume_at(then);
                self.statement(block);
                self.builder.terminate(Terminator::Goto(after));
                self.resume_at(after);
            }
            let unwind = self.cleanup();
            self.drop_deferred_values(unwind);
            self.builder.terminate(Terminator::Return);
        }
        self.finish_unwinding();
    }

    pub fn drop_deferred_values(&mut self, unwind: Option<BlockId>) {
        // What the loops bound is younger than their earlier rounds, and the function's own variables are older.
        let is_outermost =
            |lowerer: &Self, owner: &Owner| match lowerer.builder.function.locals[owner.local].role
            {
                Role::Variable(variable) => variable.scope == lowerer.nearest_block().1,
                _ => true,
            };
        let (older, younger): (Vec<Owner>, Vec<Owner>) =
            self.defers.kept.iter().partition(|owner| is_outermost(self, owner));
        younger.into_iter().rev().for_each(|owner| self.drop_once(owner, unwind));
        if let Some(list) = self.defers.earlier_rounds {
            self.drop_earlier_rounds(list, unwind);
        }
        older.into_iter().rev().for_each(|owner| self.drop_once(owner, unwind));
    }

    /// If its destructor panics, the unwinding must not drop it again.
    fn drop_once(&mut self, mut owner: Owner, unwind: Option<BlockId>) {
        if let Some(flag) = owner.flag {
            owner.flag = Some(self.new_flag(Operand::Local(flag)));
            self.builder.set(flag, Operand::flag(flag::NOT_OWNED));
        }
        self.drop_owner(owner, unwind);
    }

    fn drop_earlier_rounds(&mut self, list: Local, unwind: Option<BlockId>) {
        let head = self.builder.generated_block();
        self.builder.fall_into(head);
        let more = self.builder.is_nonzero(Operand::Local(list));
        let after = self.builder.enter_if(more);
        let node = self.builder.read(self.builder.place(list));
        let [next, glue, value] = [0, 1, 2].map(|index| {
            let word = self.builder.element(
                &mut self.context.program.types,
                node,
                Operand::int(index),
                Ty::ADDRESS,
            );
            self.builder.read(word)
        });
        self.builder.set(list, next);
        self.builder.call(Callee::Pointer(glue), vec![value, Operand::int(1)], Ty::VOID, None);
        [value, node].into_iter().for_each(|block| self.context.free(&mut self.builder, block));
        self.builder.terminate(Terminator::Goto(head));
        self.builder.block = after;
        if let Some(unwind) = unwind {
            self.builder.branch_if_set(self.context.panicking(), unwind);
        }
    }
}
