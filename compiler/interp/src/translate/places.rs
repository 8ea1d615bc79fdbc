//! Reads and writes of locals and memory.

use nurl_mir::*;
use nurl_sema::{Layout, Ty, TyKind};

use super::frame::Word;
use super::{Translator, Unit};
use crate::code::{Indirect, Op, Shape, Slot, WORD};
use crate::scalars::Width;

/// Up to this size, a copy is quicker word by word.
const MAX_WORDWISE: u32 = 4 * WORD;
/// The scratch word for the pointer of a place that is written, which must outlast the reading of the value.
pub const TARGET_POINTER: u32 = 2;

#[derive(Clone, Copy)]
pub enum Spot {
    /// All of a local, so with room up to the next word.
    Whole(Slot),
    Part(Slot),
    Memory(Indirect),
}

impl Spot {
    pub fn plus(self, by: u32) -> Spot {
        match self {
            Spot::Whole(slot) | Spot::Part(slot) => Spot::Part(slot + by),
            Spot::Memory(at) => Spot::Memory(Indirect { offset: at.offset + by, ..at }),
        }
    }
}

impl Unit<'_> {
    fn shape(&mut self, ty: Ty) -> &'static Shape {
        let types = self.types;
        self.shapes.entry(ty).or_insert_with(|| {
            let (mut data, mut pending) = (Vec::new(), vec![(0, ty)]);
            while let Some((offset, ty)) = pending.pop() {
                // Of an option, a result or an enum, only the tag is sure to be in use.
                let is_tagged = types.is_fallible(ty) || matches!(types[ty], TyKind::Enum(_));
                let fields = types.layout(ty).offsets.iter().zip(types.fields(ty));
                if types.fields(ty).is_empty() {
                    data.push(offset as u32..(offset + types.size(ty)) as u32);
                }
                let fields = fields.take(if is_tagged { 1 } else { usize::MAX });
                pending.extend(fields.map(|(at, field)| (offset + at, field.ty)));
            }
            crate::leak(Shape { size: types.size(ty) as u32, data: data.into() })
        })
    }
}

impl Translator<'_, '_> {
    pub fn offset_of(&self, parent: Ty, step: Projection) -> u32 {
        (match step {
            Projection::Field(index, _) => self.types.layout(parent).offsets[index as usize],
            Projection::Payload(slot, _) => Layout::slot_offset(slot),
            Projection::Unbox(_) | Projection::Deref(_) => 0,
        }) as u32
    }

    /// A pointer that has to be fetched goes to the scratch word of that number.
    pub fn resolve(&mut self, place: &Place, scratch: u32) -> Spot {
        let pointed_to = |pointer| Spot::Memory(Indirect { pointer, offset: 0 });
        let (mut spot, mut ty) = match place.base {
            Base::Local(local) => {
                let slot = match self.frame.sources[local] {
                    Some(source) => self.in_slot(source, scratch),
                    None => self.frame.slots[local],
                };
                (Spot::Whole(slot), self.function.ty(local))
            }
            Base::Static(id) => {
                let ty = match self.unit.module.statics[id].contents {
                    Contents::Variable(_, ty) => ty,
                    _ => place.ty,
                };
                (pointed_to(self.operand_slot(Operand::Static(id), scratch)), ty)
            }
        };
        for &step in &place.path {
            spot = match (step, spot) {
                (Projection::Field(..) | Projection::Payload(..), _) => {
                    spot.plus(self.offset_of(ty, step))
                }
                (_, Spot::Whole(pointer) | Spot::Part(pointer)) => pointed_to(pointer),
                (_, Spot::Memory(from)) => {
                    let to = self.frame.scratch(scratch);
                    self.emit(Op::LoadWord { to, from });
                    pointed_to(to)
                }
            };
            ty = step.ty();
        }
        spot
    }

    pub fn copy(&mut self, to: Slot, from: Slot, size: u32) {
        if to == from {
        } else if size.is_multiple_of(WORD) && size <= MAX_WORDWISE {
            for offset in (0..size).step_by(WORD as usize) {
                self.emit(Op::Move { to: to + offset, from: from + offset });
            }
        } else {
            self.emit(Op::Copy { to, from, size });
        }
    }

    pub fn clear(&mut self, to: Slot, size: u32) {
        if size.is_multiple_of(WORD) && size <= MAX_WORDWISE {
            for to in (to..to + size).step_by(WORD as usize) {
                self.emit(Op::Set { to, value: 0 });
            }
        } else {
            self.emit(Op::Clear { to, size });
        }
    }

    /// Into a slot of the value's own.
    pub fn read(&mut self, to: Slot, from: Spot, ty: Ty) {
        let (size, width) = (self.size(ty), Width::of(ty));
        match from {
            _ if size == 0 => {}
            Spot::Whole(from) | Spot::Part(from) if width.is_word() => {
                self.copy(to, from, self.slot_size(ty))
            }
            Spot::Whole(from) | Spot::Part(from) => self.emit(Op::Extend { width, to, from }),
            Spot::Memory(from) => {
                let load = match size {
                    1 => Op::LoadByte { to, from },
                    8 if self.unit.shape(ty).data.first() == Some(&(0..8)) => {
                        Op::LoadWord { to, from }
                    }
                    _ => Op::Load { to, from, shape: self.unit.shape(ty) },
                };
                self.emit(load);
                if !width.is_word() && ty != Ty::BYTE {
                    self.emit(Op::Extend { width, to, from: to });
                }
            }
        }
    }

    /// From a slot of the value's own.
    pub fn write(&mut self, to: Spot, from: Slot, ty: Ty) {
        match (to, self.size(ty)) {
            (_, 0) => {}
            (Spot::Whole(to), _) => self.copy(to, from, self.slot_size(ty)),
            (Spot::Part(to), size) => self.copy(to, from, size),
            (Spot::Memory(to), 1) => self.emit(Op::StoreByte { to, from }),
            (Spot::Memory(to), 8) => self.emit(Op::StoreWord { to, from }),
            (Spot::Memory(to), size) => self.emit(Op::Store { to, from, size }),
        }
    }

    pub fn write_operand(&mut self, to: Spot, operand: Operand) {
        let ty = operand.ty(self.function);
        match (to, operand) {
            (Spot::Whole(to), _) => self.put(to, operand),
            (Spot::Part(to), _) if self.size(ty).is_multiple_of(WORD) => self.put(to, operand),
            (_, Operand::Local(local)) if !self.types.is_scalar(ty) => {
                self.write(to, self.frame.slots[local], ty)
            }
            _ if self.types.is_scalar(ty) => {
                let from = self.operand_slot(operand, 0);
                self.write(to, from, ty)
            }
            _ => {
                self.put(self.frame.scratch_room(), operand);
                self.write(to, self.frame.scratch_room(), ty)
            }
        }
    }

    pub fn address(&mut self, to: Slot, of: Spot) {
        self.emit(match of {
            Spot::Whole(of) | Spot::Part(of) => Op::AddressOf { to, of },
            Spot::Memory(at) => Op::AddConstant { to, left: at.pointer, right: at.offset.into() },
        });
    }

    /// Into a slot of the value's own.
    pub fn put(&mut self, to: Slot, operand: Operand) {
        let ty = operand.ty(self.function);
        match operand {
            Operand::Local(local) if !self.types.is_scalar(ty) => {
                self.copy(to, self.frame.slots[local], self.slot_size(ty))
            }
            _ if !self.types.is_scalar(ty) => self.clear(to, self.slot_size(ty)),
            _ => match self.word_via(operand, to) {
                Word::In(from) => self.copy(to, from, WORD),
                Word::Constant(value) => self.emit(Op::Set { to, value }),
            },
        }
    }

    /// A scalar. If it has to be fetched, it goes to the scratch word of that number.
    pub fn word(&mut self, operand: Operand, scratch: u32) -> Word {
        self.word_via(operand, self.frame.scratch(scratch))
    }

    /// The same, with any slot to fetch it to.
    pub fn word_via(&mut self, operand: Operand, to: Slot) -> Word {
        let Operand::Local(local) = operand else {
            return self.unit.constant(operand).map(Word::Constant).unwrap_or_else(|| {
                self.emit(Op::ThreadWords { to });
                Word::In(to)
            });
        };
        let (from, width) = (self.frame.slots[local], Width::of(self.function.ty(local)));
        // A write through a pointer leaves the rest of the word as it was.
        if self.frame.usage[local].is_addressed && !width.is_word() {
            self.emit(Op::Extend { width, to, from });
            return Word::In(to);
        }
        self.frame.sources[local].unwrap_or(Word::In(from))
    }

    pub fn in_slot(&mut self, word: Word, scratch: u32) -> Slot {
        match (word, self.frame.scratch(scratch)) {
            (Word::In(slot), _) => slot,
            (Word::Constant(value), to) => {
                self.emit(Op::Set { to, value });
                to
            }
        }
    }

    pub fn operand_slot(&mut self, operand: Operand, scratch: u32) -> Slot {
        let word = self.word(operand, scratch);
        self.in_slot(word, scratch)
    }
}
