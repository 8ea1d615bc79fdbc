//! Folds the flags whose values are known, which is nearly all of them. A flag is only ever set, copied, switched on,
//! named by a drop or a call, returned, or lent to a closure.

use std::rc::Rc;

use cranelift_entity::{EntityRef, SecondaryMap};
use nurl_sema::Ty;

use crate::graph::solve;
use crate::ir::*;

const CHUNK: usize = 64;
const ANY: u8 = 0b111;

/// For each flag, a bit for each value that it may have. Blocks share the chunks that they do not change.
#[derive(Clone)]
struct Values(Rc<[Rc<[u8; CHUNK]>]>);

impl Values {
    fn get(&self, flag: usize) -> u8 {
        self.0[flag / CHUNK][flag % CHUNK]
    }

    fn set(&mut self, flag: usize, values: u8) {
        if self.get(flag) != values {
            Rc::make_mut(&mut Rc::make_mut(&mut self.0)[flag / CHUNK])[flag % CHUNK] = values;
        }
    }

    fn join(&mut self, other: &Values) -> bool {
        if Rc::ptr_eq(&self.0, &other.0) {
            return false;
        }
        let mut changed = false;
        for (chunk, theirs) in other.0.iter().enumerate() {
            let ours = &self.0[chunk];
            if Rc::ptr_eq(ours, theirs) {
                continue;
            }
            let joined = std::array::from_fn(|index| ours[index] | theirs[index]);
            if joined != **ours {
                Rc::make_mut(&mut self.0)[chunk] =
                    if joined == **theirs { theirs.clone() } else { Rc::new(joined) };
                changed = true;
            }
        }
        changed
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Flag {
    /// No flag, or one that a closure writes.
    #[default]
    Unknown,
    /// What it may be is the same wherever it is read.
    Constant(u8),
    /// Its position among the values.
    Varying(u32),
}

struct Flags(Vec<Flag>);

impl Flags {
    /// Also returns how many vary. Only those need to be followed through the function.
    fn of(function: &Function) -> (Self, usize) {
        let (mut given, mut is_tested) = (vec![0; function.locals.len()], SecondaryMap::new());
        is_tested.resize(function.locals.len());
        let mut addressed = Vec::new();
        for block in function.blocks.values() {
            for Statement { kind, .. } in &block.statements {
                match kind {
                    StatementKind::Assign(to, Rvalue::Use(operand)) if to.ty == Ty::BYTE => {
                        let bit = if let &Operand::Int(value @ 0..=2, _) = operand {
                            1 << value
                        } else {
                            ANY
                        };
                        to.as_local().into_iter().for_each(|to| given[to.index()] |= bit);
                        operand.local().into_iter().for_each(|from| is_tested[from] = true);
                    }
                    StatementKind::Assign(_, Rvalue::Address(place)) => {
                        addressed.extend(place.as_local())
                    }
                    StatementKind::Call(call) if let Some(flag) = call.result_flag => {
                        given[flag.index()] = ANY
                    }
                    &StatementKind::Drop { flag: Some(flag), .. } => is_tested[flag] = true,
                    _ => {}
                }
            }
            block
                .terminator
                .operand()
                .and_then(Operand::local)
                .into_iter()
                .for_each(|local| is_tested[local] = true);
        }
        let mut count = 0;
        let classify = |(local, info): (Local, &LocalInfo)| match given[local.index()] {
            _ if info.role != Role::Flag => Flag::Unknown,
            bits if bits.is_power_of_two() => Flag::Constant(bits),
            _ if !is_tested[local] => Flag::Constant(ANY),
            _ => {
                count += 1;
                Flag::Varying(count - 1)
            }
        };
        let mut flags: Vec<_> = function.locals.iter().map(classify).collect();
        addressed.into_iter().for_each(|local| flags[local.index()] = Flag::Unknown);
        (Self(flags), count as usize)
    }

    fn position(&self, local: Local) -> Option<usize> {
        if let Flag::Varying(position) = self.0[local.index()] {
            Some(position as usize)
        } else {
            None
        }
    }

    fn values_of(&self, operand: Operand, values: &Values) -> u8 {
        match operand {
            Operand::Int(value @ 0..=2, _) => 1 << value,
            Operand::Local(local) => match self.0[local.index()] {
                Flag::Unknown => ANY,
                Flag::Constant(bits) => bits,
                Flag::Varying(position) => values.get(position as usize),
            },
            _ => ANY,
        }
    }

    fn step(&self, statement: &StatementKind, values: &mut Values) {
        let (flag, new) = match statement {
            StatementKind::Assign(to, Rvalue::Use(operand)) => {
                (to.as_local(), self.values_of(*operand, values))
            }
            StatementKind::Call(call) => {
                (call.result_flag, 1 << flag::NOT_OWNED | 1 << flag::OWNED)
            }
            _ => return,
        };
        if let Some(position) = flag.and_then(|flag| self.position(flag)) {
            values.set(position, new);
        }
    }

    /// A test of a flag: the flag, the tested value's bit, and the two ways on.
    fn test(&self, terminator: &Terminator) -> Option<(Local, u8, BlockId, BlockId)> {
        let Terminator::Switch { value, cases, otherwise } = terminator else { return None };
        let flag = value.local().filter(|flag| self.0[flag.index()] != Flag::Unknown)?;
        Some((flag, 1 << cases[0].0, cases[0].1, *otherwise))
    }
}

pub(crate) fn fold_flags(function: &mut Function) {
    if function.is_foreign() || function.locals.values().all(|info| info.role != Role::Flag) {
        return;
    }
    let (flags, count) = Flags::of(function);
    let initial = Values(std::iter::repeat_n(Rc::new([0; CHUNK]), count.div_ceil(CHUNK)).collect());
    let transfer = |id: BlockId, mut values: Values, reach: &mut dyn FnMut(BlockId, &Values)| {
        let block = &function.blocks[id];
        for statement in &block.statements {
            statement.kind.unwind().into_iter().for_each(|cleanup| reach(cleanup, &values));
            flags.step(&statement.kind, &mut values);
        }
        let Some((flag, bit, then, otherwise)) = flags.test(&block.terminator) else {
            return block.terminator.successors().for_each(|next| reach(next, &values));
        };
        let possible = flags.values_of(Operand::Local(flag), &values);
        for (next, remaining) in [(then, possible & bit), (otherwise, possible & !bit)] {
            if remaining != 0 {
                flags.position(flag).into_iter().for_each(|flag| values.set(flag, remaining));
                reach(next, &values);
            }
        }
    };
    let states = solve(function, initial, transfer, Values::join);
    let mut is_read = vec![false; function.locals.len()];
    for (block, state) in function.blocks.values_mut().zip(states) {
        match state {
            Some(values) => fold_block(block, &flags, values, &mut is_read),
            None => (block.statements, block.terminator) = (Vec::new(), Terminator::Unreachable),
        }
    }
    function.result_flag.into_iter().for_each(|flag| is_read[flag.index()] = true);
    let is_unread =
        |local: Local| flags.0[local.index()] != Flag::Unknown && !is_read[local.index()];
    for block in function.blocks.values_mut() {
        block.statements.retain(|statement| {
            !matches!(&statement.kind, StatementKind::Assign(to, _) if to.as_local().is_some_and(is_unread))
        });
    }
}

/// Marks the flags that are still read afterwards.
fn fold_block(block: &mut Block, flags: &Flags, mut values: Values, is_read: &mut [bool]) {
    block.statements.retain_mut(|statement| {
        match &mut statement.kind {
            StatementKind::Drop { flag, .. } if let Some(local) = *flag => {
                match flags.values_of(Operand::Local(local), &values) {
                    possible if possible & 1 << flag::OWNED == 0 => return false,
                    possible if possible == 1 << flag::OWNED => *flag = None,
                    _ => is_read[local.index()] = true,
                }
            }
            StatementKind::Assign(_, Rvalue::Use(operand))
                if let Operand::Local(local) = *operand =>
            {
                let possible = flags.values_of(*operand, &values);
                if possible.is_power_of_two() {
                    *operand = Operand::flag(possible.trailing_zeros() as u8);
                } else {
                    is_read[local.index()] = true;
                }
            }
            _ => {}
        }
        flags.step(&statement.kind, &mut values);
        true
    });
    if let Some((flag, bit, then, otherwise)) = flags.test(&block.terminator) {
        match flags.values_of(Operand::Local(flag), &values) {
            possible if possible == bit => block.terminator = Terminator::Goto(then),
            possible if possible & bit == 0 => block.terminator = Terminator::Goto(otherwise),
            _ => is_read[flag.index()] = true,
        }
    }
}
