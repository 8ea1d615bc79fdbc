//! Blocks, and the jumps between them.

use cranelift_entity::{EntityRef, SecondaryMap};
use nurl_mir::*;
use nurl_sema::Ty;

use super::copies::Rest;
use super::frame::Word;
use super::{Exit, Translator};
use crate::code::{Jump, Link, Op, WORD};
use crate::memory::{EXPIRED, USABLE};

/// With more cases than this, a switch searches a table.
const MAX_TESTED_CASES: usize = 3;

pub enum Target<'a> {
    Block(BlockId),
    Cases(&'a [(i64, BlockId)], Ty),
}

fn distance(from: usize, to: usize) -> Jump {
    to as Jump - from as Jump - 1
}

pub fn aim(ops: &mut [Op], at: usize, target: usize) {
    if let Op::Jump { by }
    | Op::JumpIfEqual { by, .. }
    | Op::JumpIfLess { by, .. }
    | Op::JumpIfBelow { by, .. }
    | Op::JumpIfWithin { by, .. }
    | Op::Call { by, .. } = &mut ops[at]
    {
        *by = distance(at, target);
    }
}

impl<'a> Translator<'_, 'a> {
    pub fn body(mut self) {
        let function = self.function;
        let mut starts_loop = SecondaryMap::<BlockId, bool>::new();
        for (id, block) in function.blocks.iter() {
            let earlier = block.terminator.successors().filter(|&next| next <= id);
            earlier.for_each(|head| starts_loop[head] = true);
        }
        self.locate(function.span);
        if let Exit::Return = self.exit {
            self.prologue();
        }
        let mut starts = SecondaryMap::<BlockId, usize>::with_capacity(function.blocks.len());
        for (id, block) in function.blocks.iter() {
            starts[id] = self.unit.ops.len();
            if self.unit.counts_steps && (starts_loop[id] || id == Function::ENTRY) {
                self.locate(block.statements.first().map_or(block.span, |first| first.span));
                self.emit(Op::Step);
            }
            self.block(id, block);
        }
        starts[function.blocks.next_key()] = self.unit.ops.len();
        for (at, target) in self.jumps {
            match (target, &mut self.unit.ops[at]) {
                (Target::Block(block), _) => aim(&mut self.unit.ops, at, starts[block]),
                (Target::Cases(listed, ty), Op::Switch { cases, .. }) => {
                    let case = |&(value, block): &(i64, _)| {
                        (ty.wrap(value) as u64, distance(at, starts[block]))
                    };
                    let mut table: Vec<_> = listed.iter().map(case).collect();
                    table.sort_by_key(|case| case.0);
                    *cases = table.leak();
                }
                (Target::Cases(..), _) => unreachable!("only a switch has cases"),
            }
        }
    }

    fn prologue(&mut self) {
        self.mark_guarded(0);
        for local in self.function.locals.keys() {
            self.mark(local, USABLE);
        }
        for (&param, from) in self.function.params.iter().zip(self.frame.parameters.clone()) {
            self.copy(self.frame.slots[param], from, self.slot_size(self.function.ty(param)));
        }
    }

    fn mark_guarded(&mut self, state: u8) {
        let guarded = self.frame.guarded.clone();
        if !guarded.is_empty() {
            self.emit(Op::Mark { state, start: guarded.start, size: guarded.len() as u32 });
        }
    }

    pub fn mark(&mut self, local: Local, state: u8) {
        if self.frame.usage[local].is_addressed {
            let (start, size) = (self.frame.slots[local], self.size(self.function.ty(local)));
            self.emit(Op::Mark { state, start, size });
        }
    }

    fn block(&mut self, id: BlockId, block: &'a Block) {
        let following = BlockId::new(id.index() + 1);
        let comparison = self.closing_comparison(block);
        let count = block.statements.len() - usize::from(comparison.is_some());
        for (position, statement) in block.statements[..count].iter().enumerate() {
            self.locate(statement.span);
            let (statements, terminator) = (&block.statements[position + 1..], &block.terminator);
            self.statement(&statement.kind, Rest { block: id, statements, terminator });
        }
        self.locate(block.span);
        let next = match block.terminator {
            Terminator::Goto(next) => next,
            Terminator::Branch { condition, then, otherwise } => {
                let is_set = (BinaryOp::NotEq, condition, Operand::Zero(Ty::BOOL));
                let (when, target, next) = if then == following {
                    (false, otherwise, then)
                } else {
                    (true, then, otherwise)
                };
                self.jump_if(comparison.unwrap_or(is_set), when, target);
                next
            }
            Terminator::Switch { value, ref cases, otherwise } => {
                self.switch(value, cases);
                otherwise
            }
            Terminator::Return | Terminator::Resume => {
                let [value, owned] = self.results(&block.terminator);
                let Exit::Inlined { result, flag } = self.exit else {
                    return self.leave(value, owned);
                };
                self.put(result, value);
                flag.into_iter().for_each(|flag| self.put(flag, owned));
                self.function.blocks.next_key()
            }
            Terminator::Unreachable => return self.emit(Op::Unreachable),
        };
        if next != following {
            self.jump(Op::Jump { by: 0 }, Target::Block(next));
        }
    }

    /// A last statement that only compares integers for the branch.
    fn closing_comparison(&self, block: &Block) -> Option<(BinaryOp, Operand, Operand)> {
        let Terminator::Branch { condition: Operand::Local(tested), .. } = block.terminator else {
            return None;
        };
        match block.statements.last()?.kind {
            StatementKind::Assign(ref to, Rvalue::Binary(op, left, right)) => {
                let is_fused = to.as_local() == Some(tested)
                    && self.frame.usage[tested].is_passing()
                    && op.is_comparison()
                    && !left.ty(self.function).is_float();
                is_fused.then_some((op, left, right))
            }
            _ => None,
        }
    }

    fn jump(&mut self, op: Op, target: Target<'a>) {
        self.jumps.push((self.unit.ops.len(), target));
        self.emit(op);
    }

    fn jump_if(
        &mut self,
        (op, left, right): (BinaryOp, Operand, Operand),
        when: bool,
        to: BlockId,
    ) {
        let (signed, by) = (left.ty(self.function).is_signed(), 0);
        let (left, right) = (self.word(left, 0), self.word(right, 1));
        // What is left is `==` and `<`.
        let (left, right, when) = match op {
            BinaryOp::Eq | BinaryOp::Less => (left, right, when),
            BinaryOp::NotEq | BinaryOp::GreaterEq => (left, right, !when),
            BinaryOp::Greater => (right, left, when),
            _ => (right, left, !when),
        };
        let is_equality = matches!(op, BinaryOp::Eq | BinaryOp::NotEq);
        let least = if signed { i64::MIN as u64 } else { 0 };
        let op = match (left, right) {
            (Word::In(value), Word::Constant(low)) | (Word::Constant(low), Word::In(value))
                if is_equality =>
            {
                Op::JumpIfWithin { when, by, value, low, span: 0 }
            }
            (Word::In(value), Word::Constant(low)) => {
                let greatest = least.wrapping_sub(1);
                Op::JumpIfWithin { when: !when, by, value, low, span: greatest.wrapping_sub(low) }
            }
            (Word::Constant(high), Word::In(value)) => Op::JumpIfWithin {
                when: !when,
                by,
                value,
                low: least,
                span: high.wrapping_sub(least),
            },
            _ => match (self.in_slot(left, 0), self.in_slot(right, 1)) {
                (left, right) if is_equality => Op::JumpIfEqual { when, by, left, right },
                (left, right) if signed => Op::JumpIfLess { when, by, left, right },
                (left, right) => Op::JumpIfBelow { when, by, left, right },
            },
        };
        self.jump(op, Target::Block(to));
    }

    fn switch(&mut self, value: Operand, cases: &'a [(i64, BlockId)]) {
        let ty = value.ty(self.function);
        if cases.len() > MAX_TESTED_CASES {
            let value = self.operand_slot(value, 0);
            return self.jump(Op::Switch { value, cases: &[] }, Target::Cases(cases, ty));
        }
        for &(case, block) in cases {
            self.jump_if((BinaryOp::Eq, value, Operand::Int(case, ty)), true, block);
        }
    }

    /// The result and its flag. Under a panic both are zero, which generated code relies on.
    fn results(&self, terminator: &Terminator) -> [Operand; 2] {
        let Function { result, result_flag, .. } = *self.function;
        match terminator {
            Terminator::Return => {
                [Operand::Local(result), result_flag.map_or(Operand::flag(0), Operand::Local)]
            }
            _ => [Operand::Zero(self.function.ty(result)), Operand::flag(0)],
        }
    }

    fn leave(&mut self, result: Operand, flag: Operand) {
        let ty = result.ty(self.function);
        let from = match result {
            _ if self.types.is_scalar(ty) => self.operand_slot(result, 0),
            Operand::Local(local) => self.frame.slots[local],
            _ => {
                self.put(self.frame.scratch(0), result);
                self.frame.scratch(0)
            }
        };
        if self.function.result_flag.is_some() {
            self.put(Link::RESULT_FLAG, flag);
        }
        self.mark_guarded(EXPIRED);
        self.emit(Op::Return { from, words: self.slot_size(ty) / WORD });
    }
}
