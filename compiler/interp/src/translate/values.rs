//! Statements, and the values that they compute.

use nurl_mir::*;
use nurl_sema::{Ty, TyKind};

use super::Translator;
use super::copies::Rest;
use super::frame::Word;
use super::places::{Spot, TARGET_POINTER};
use crate::code::{Op, Slot, WORD};
use crate::machine::MachineCall;
use crate::memory::{EXPIRED, USABLE};
use crate::scalars::{self, Scalar, Width};

impl Translator<'_, '_> {
    pub fn statement(&mut self, statement: &StatementKind, rest: Rest) {
        match *statement {
            StatementKind::Assign(ref to, ref value) => {
                if let Some(local) = to.as_local() {
                    if self.elides_copy(local, value, rest) {
                        return;
                    }
                    self.prepare_output(local, rest);
                }
                self.assign(to, value)
            }
            StatementKind::Call(ref call) => {
                self.prepare_output(call.result, rest);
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

    /// The commonest operations have codes of their own.
    fn binary(&mut self, to: Slot, op: BinaryOp, left: Operand, right: Operand) {
        use BinaryOp::*;
        let ty = left.ty(self.function);
        let is_common = match ty {
            Ty::FLOAT => matches!(op, Add | Sub | Mul),
            _ => Width::of(ty).is_word() && matches!(op, Add | Sub | Mul | And),
        };
        if !is_common {
            return self.apply(to, scalars::binary(op, ty), ty, &[left, right]);
        }
        let (left, right) = (self.operand_slot(left, 0), self.word(right, 1));
        let op = match (op, right, ty == Ty::FLOAT) {
            (Add, Word::Constant(right), false) => Op::AddConstant { to, left, right },
            (Sub, Word::Constant(right), false) => {
                Op::AddConstant { to, left, right: right.wrapping_neg() }
            }
            (Mul, Word::Constant(right), false) => Op::MultiplyConstant { to, left, right },
            (And, Word::Constant(right), _) => Op::AndConstant { to, left, right },
            (_, right, is_float) => match (op, self.in_slot(right, 1), is_float) {
                (Add, right, false) => Op::Add { to, left, right },
                (Sub, right, false) => Op::Subtract { to, left, right },
                (Mul, right, false) => Op::Multiply { to, left, right },
                (Add, right, true) => Op::AddFloats { to, left, right },
                (Sub, right, true) => Op::SubtractFloats { to, left, right },
                (Mul, right, true) => Op::MultiplyFloats { to, left, right },
                (_, right, _) => Op::And { to, left, right },
            },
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
pub fn keeps_word(from: Ty, to: Ty) -> bool {
    let (narrow, wide) = (Width::of(from), Width::of(to));
    scalars::conversion(from, to).is_none()
        && (wide.is_word() || wide == narrow || !narrow.signed && wide.bits > narrow.bits)
}
