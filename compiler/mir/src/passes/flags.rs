//! Folds the flags whose values are known, which is nearly all of them.

use std::rc::Rc;

use cranelift_entity::SecondaryMap;

use crate::graph::solve;
use crate::ir::*;

const CHUNK: usize = 64;
const ANY: u8 = 0b111;

/// For each flag, a bit for each value that it may have. Blocks share the chunks that they do not change.
#[derive(Clone)]
struct Values(Vec<Rc<[u8; CHUNK]>>);

impl Values {
    fn get(&self, flag: usize) -> u8 {
        self.0[flag / CHUNK][flag % CHUNK]
    }

    fn set(&mut self, flag: usize, values: u8) {
        if self.get(flag) != values {
            Rc::make_mut(&mut self.0[flag / CHUNK])[flag % CHUNK] = values;
        }
    }

    fn join(&mut self, other: &Values) -> bool {
        let mut changed = false;
        for (ours, theirs) in
            self.0.iter_mut().zip(&other.0).filter(|(ours, theirs)| !Rc::ptr_eq(ours, theirs))
        {
            let joined = std::array::from_fn(|index| ours[index] | theirs[index]);
            if joined != **ours {
                (*ours, changed) =
                    (if joined == **theirs { theirs.clone() } else { Rc::new(joined) }, true);
            }
        }
        changed
    }
}

/// The position of each flag that only this function writes.
struct Flags(SecondaryMap<Local, Option<u32>>);

impl Flags {
    fn position(&self, local: Local) -> Option<usize> {
        self.0[local].map(|position| position as usize)
    }

    fn values_of(&self, operand: Operand, values: &Values) -> u8 {
        match operand {
            Operand::Int(value @ 0..=2, _) => 1 << value,
            Operand::Local(local) if let Some(position) = self.position(local) => {
                values.get(position)
            }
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

    /// A test of a flag: its position, the tested value's bit, and the two ways on.
    fn test(&self, terminator: &Terminator) -> Option<(usize, u8, BlockId, BlockId)> {
        let Terminator::Switch { value, cases, otherwise } = terminator else { return None };
        Some((self.position(value.local()?)?, 1 << cases[0].0, cases[0].1, *otherwise))
    }
}

pub(crate) fn fold_flags(function: &mut Function) {
    let (mut flags, mut count) = (Flags(SecondaryMap::new()), 0);
    for (local, _) in function.locals.iter().filter(|(_, info)| info.role == Role::Flag) {
        flags.0[local] = Some(count);
        count += 1;
    }
    if count == 0 || function.is_foreign() {
        return;
    }
    for statement in function.statements() {
        if let StatementKind::Assign(_, Rvalue::Address(place)) = &statement.kind
            && let Some(local) = place.as_local()
        {
            flags.0[local] = None;
        }
    }
    let unset = Rc::new([0; CHUNK]);
    let initial = Values(vec![unset; (count as usize).div_ceil(CHUNK)]);
    let transfer = |id: BlockId, mut values: Values, reach: &mut dyn FnMut(BlockId, &Values)| {
        let block = &function.blocks[id];
        for statement in &block.statements {
            statement.kind.unwind().into_iter().for_each(|cleanup| reach(cleanup, &values));
            flags.step(&statement.kind, &mut values);
        }
        let Some((position, bit, then, otherwise)) = flags.test(&block.terminator) else {
            return block.terminator.successors().for_each(|next| reach(next, &values));
        };
        let possible = values.get(position);
        for (next, remaining) in [(then, possible & bit), (otherwise, possible & !bit)] {
            if remaining != 0 {
                values.set(position, remaining);
                reach(next, &values);
            }
        }
    };
    let states = solve(function, initial, transfer, Values::join);
    for (id, block) in function.blocks.iter_mut() {
        match states[id].clone() {
            Some(values) => fold_block(block, &flags, values),
            None => (block.statements, block.terminator) = (Vec::new(), Terminator::Unreachable),
        }
    }
    remove_unread(function, &flags);
}

fn fold_block(block: &mut Block, flags: &Flags, mut values: Values) {
    block.statements.retain_mut(|statement| {
        match &mut statement.kind {
            StatementKind::Drop { flag: flag @ Some(_), .. } => {
                match flag.map_or(ANY, |flag| flags.values_of(Operand::Local(flag), &values)) {
                    possible if possible & 1 << flag::OWNED == 0 => return false,
                    possible if possible == 1 << flag::OWNED => *flag = None,
                    _ => {}
                }
            }
            StatementKind::Assign(_, Rvalue::Use(operand @ Operand::Local(_))) => {
                let possible = flags.values_of(*operand, &values);
                if possible.is_power_of_two() {
                    *operand = Operand::flag(possible.trailing_zeros() as u8);
                }
            }
            _ => {}
        }
        flags.step(&statement.kind, &mut values);
        true
    });
    if let Some((position, bit, then, otherwise)) = flags.test(&block.terminator) {
        match values.get(position) {
            possible if possible == bit => block.terminator = Terminator::Goto(then),
            possible if possible & bit == 0 => block.terminator = Terminator::Goto(otherwise),
            _ => {}
        }
    }
}

fn remove_unread(function: &mut Function, flags: &Flags) {
    let mut is_read = SecondaryMap::<Local, bool>::with_capacity(function.locals.len());
    let mut read =
        |operand: Operand| operand.local().into_iter().for_each(|local| is_read[local] = true);
    for block in function.blocks.values() {
        block.statements.iter().for_each(|statement| statement.kind.for_each_input(&mut read));
        block.terminator.operand().into_iter().for_each(&mut read);
    }
    function.result_flag.map(Operand::Local).into_iter().for_each(read);
    let is_unread = |to: &Place| {
        to.as_local().is_some_and(|local| flags.position(local).is_some() && !is_read[local])
    };
    for block in function.blocks.values_mut() {
        block.statements.retain(
            |statement| !matches!(&statement.kind, StatementKind::Assign(to, _) if is_unread(to)),
        );
    }
}
