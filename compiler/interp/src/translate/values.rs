//! Statements, and the values that they compute.

use nurl_mir::*;
use nurl_sema::{Ty, TyKind};

use super::Translator;
use super::frame::{Word, holder};
use super::places::{Spot, TARGET_POINTER};
use crate::code::{Op, Slot, WORD};
use crate::machine::MachineCall;
use crate::memory::{EXPIRED, USABLE};
use crate::scalars::{self, Scalar, Width};

/// How many statements ahead the reader of a copy is looked for.
const LOOKAHEAD: usize = 12;

/// Whether the statement changes any of the local's own bytes.
fn changes(statement: &StatementKind, local: Local) -> bool {
    let mut found = matches!(statement, StatementKind::Assign(to, _) if holder(to) == Some(local));
    statement.for_each_output(|output| found |= output == local);
    found
}

impl Translator<'_, '_> {
    /// `rest` and `end` are what follows in the block.
    pub fn statement(&mut self, statement: &StatementKind, rest: &[Statement], end: &Terminator) {
        match *statement {
            StatementKind::Assign(ref to, ref value) => {
                let whole = to.as_local();
                if whole.is_some_and(|local| self.elides_copy(local, value, rest, end)) {
                    return;
                }
                if let Some(local) = whole.filter(|_| !matches!(value, Rvalue::Aggregate(_))) {
                    self.share_slot(local, rest);
                }
                self.assign(to, value)
            }
            StatementKind::Call(ref call) => {
                self.share_slot(call.result, rest);
                self.call(call)
            }
            StatementKind::Live(local) => self.mark(local, USABLE),
            StatementKind::Dead(local) => self.mark(local, EXPIRED),
            // Coverage is for compiled programs, and the verifier has seen to it that none of the others is left.
            StatementKind::Count(..)
            | StatementKind::Drop { .. }
            | StatementKind::Clone { .. }
            | StatementKind::Note(_)
            | StatementKind::Line => {}
        }
    }

    /// Lets the one reader of a copied scalar read its source instead, if that does not change before then.
    fn elides_copy(
        &mut self,
        to: Local,
        value: &Rvalue,
        rest: &[Statement],
        end: &Terminator,
    ) -> bool {
        let ty = self.function.ty(to);
        if !self.frame.usage[to].is_passing() || !self.types.is_scalar(ty) {
            return false;
        }
        let source = match *value {
            Rvalue::Use(Operand::Local(local)) => self.function.place(local),
            Rvalue::Convert(Operand::Local(local)) if keeps_word(self.function.ty(local), ty) => {
                self.function.place(local)
            }
            Rvalue::Read(ref place) | Rvalue::Take(ref place, _) | Rvalue::Bits(ref place)
                if place.path.is_empty() || Width::of(ty).is_word() =>
            {
                place.clone()
            }
            _ => return false,
        };
        let Some(from) = holder(&source) else { return false };
        if self.frame.usage[from].is_addressed || self.frame.sources[from].is_some() {
            return false;
        }
        let reads = |statement: &Statement| {
            let mut found = false;
            statement.kind.for_each_input(|input| found |= input == Operand::Local(to));
            found
        };
        let is_in_reach = rest.len() <= LOOKAHEAD && end.operand() == Some(Operand::Local(to));
        let reader = rest.iter().take(LOOKAHEAD).position(reads);
        let Some(reader) = reader.or(is_in_reach.then_some(rest.len())) else { return false };
        // An aggregate is written part by part, so it may change the source before it has read it.
        let builds = |statement: &Statement| {
            matches!(statement.kind, StatementKind::Assign(_, Rvalue::Aggregate(_)))
        };
        let before = &rest[..reader + usize::from(rest.get(reader).is_some_and(builds))];
        if before.iter().any(|statement| changes(&statement.kind, from)) {
            return false;
        }
        let (Spot::Whole(slot) | Spot::Part(slot)) = self.resolve(&source, 0) else { return false };
        self.frame.sources[to] = Some(Word::In(slot));
        true
    }

    /// Makes a scalar in the slot of the local that the next statement copies it to.
    fn share_slot(&mut self, local: Local, rest: &[Statement]) {
        if let Some(StatementKind::Assign(to, Rvalue::Use(from))) =
            rest.first().map(|next| &next.kind)
            && let Some(target) = to.as_local()
            && *from == Operand::Local(local)
            && self.frame.usage[local].is_passing()
            && !self.frame.usage[target].is_passing()
            && self.types.is_scalar(to.ty)
        {
            self.frame.slots[local] = self.frame.slots[target];
        }
    }

    fn assign(&mut self, place: &Place, value: &Rvalue) {
        let target = self.resolve(place, TARGET_POINTER);
        let to = match (target, value) {
            (_, &Rvalue::Use(operand)) => return self.write_operand(target, operand),
            (Spot::Whole(slot), _) => slot,
            _ => self.frame.scratch_room(),
        };
        self.compute(to, value, place.ty);
        self.write(target, to, place.ty);
    }

    fn compute(&mut self, to: Slot, value: &Rvalue, ty: Ty) {
        let type_of = |operand: Operand| operand.ty(self.function);
        match *value {
            Rvalue::Use(operand) => self.put(to, operand),
            Rvalue::Read(ref from) | Rvalue::Take(ref from, _) | Rvalue::Bits(ref from) => {
                let from = self.resolve(from, 0);
                self.read(to, from, ty)
            }
            Rvalue::Address(ref of) => {
                let of = self.resolve(of, 0);
                self.address(to, of)
            }
            Rvalue::Aggregate(ref parts) => {
                let filled: u32 = parts.iter().map(|part| self.size(part.0.ty())).sum();
                if filled < self.size(ty) {
                    self.clear(to, self.slot_size(ty));
                }
                for &(step, operand) in parts {
                    self.write_operand(Spot::Part(to + self.offset_of(ty, step)), operand);
                }
            }
            Rvalue::Binary(op, left, right) => self.binary(to, op, left, right),
            Rvalue::Not(operand) => self.apply(to, scalars::not(ty), ty, &[operand]),
            Rvalue::Convert(operand) => match scalars::conversion(type_of(operand), ty) {
                Some(function) => self.apply(to, function, ty, &[operand]),
                None if keeps_word(type_of(operand), ty) => self.put(to, operand),
                None => self.extend(to, operand, ty),
            },
            Rvalue::Offset(pointer, index) => {
                let TyKind::Pointer(element) = self.types[ty] else { return };
                let stride = self.types.stride(element) as u32;
                let (pointer, index) = (self.operand_slot(pointer, 0), self.operand_slot(index, 1));
                self.emit(Op::Index { to, pointer, index, stride })
            }
            Rvalue::Machine(MachineOp::Reinterpret, ref operands) if self.types.is_scalar(ty) => {
                self.extend(to, operands[0], ty)
            }
            Rvalue::Machine(MachineOp::Reinterpret, ref operands) => self.put(to, operands[0]),
            Rvalue::Machine(MachineOp::Bits(op), ref operands) => {
                self.apply(to, scalars::bits(op), type_of(operands[0]), operands)
            }
            Rvalue::Machine(ref op, ref operands) => self.machine(to, op, operands, ty),
        }
    }

    fn extend(&mut self, to: Slot, operand: Operand, ty: Ty) {
        let from = self.operand_slot(operand, 0);
        self.emit(Op::Extend { width: Width::of(ty), to, from });
    }

    fn binary(&mut self, to: Slot, op: BinaryOp, left: Operand, right: Operand) {
        let ty = left.ty(self.function);
        let adds_words = Width::of(ty).is_word() && !ty.is_float();
        let constant = right.local().map_or_else(|| self.unit.constant(right), |_| None);
        let op = match (op, constant) {
            (BinaryOp::Add | BinaryOp::Sub, Some(right)) if adds_words => {
                let right = if op == BinaryOp::Sub { right.wrapping_neg() } else { right };
                Op::AddConstant { to, left: self.operand_slot(left, 0), right }
            }
            (BinaryOp::Add, _) if adds_words => {
                Op::Add { to, left: self.operand_slot(left, 0), right: self.operand_slot(right, 1) }
            }
            _ => return self.apply(to, scalars::binary(op, ty), ty, &[left, right]),
        };
        self.emit(op);
    }

    /// There are one or two operands.
    fn apply(&mut self, to: Slot, function: Scalar, ty: Ty, operands: &[Operand]) {
        let (width, left) = (Width::of(ty), self.operand_slot(operands[0], 0));
        let op = match operands.get(1).map_or(Word::Constant(0), |&right| self.word(right, 1)) {
            Word::In(right) => Op::Apply { width, to, left, right, function },
            Word::Constant(right) => Op::ApplyConstant { width, to, left, right, function },
        };
        self.emit(op);
    }

    fn machine(&mut self, to: Slot, op: &MachineOp, operands: &[Operand], ty: Ty) {
        let args = self.frame.scratch_room();
        let (mut end, mut sizes) = (args, Vec::new());
        for &operand in operands {
            let size = self.slot_size(operand.ty(self.function)).max(WORD);
            self.put(end, operand);
            sizes.push(size as usize);
            end += size;
        }
        let call = MachineCall {
            op: op.clone(),
            operands: sizes.into(),
            result_size: self.slot_size(ty) as usize,
            width: Width::of(operands.get(1).map_or(ty, |value| value.ty(self.function))),
        };
        self.emit(Op::Machine { to, args, call: crate::leak(call) });
    }
}

/// Whether a conversion leaves the extended word as it is.
fn keeps_word(from: Ty, to: Ty) -> bool {
    let (narrow, wide) = (Width::of(from), Width::of(to));
    scalars::conversion(from, to).is_none()
        && (wide.is_word() || wide == narrow || !narrow.signed && wide.bits > narrow.bits)
}
