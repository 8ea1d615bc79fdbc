//! Reads and writes of locals and memory.

use nurl_mir::*;
use nurl_sema::{Layout, Ty, TyKind};

use super::function::{Printer, Value};
use super::metadata::Alias;
use super::shapes::{Leaf, Scalar};

#[derive(Clone)]
pub(super) struct Pointer {
    pub base: Value,
    offset: u64,
    alias: Option<Alias>,
    /// Threads may race on a scalar global.
    is_atomic: bool,
}

impl Pointer {
    pub fn at(base: Value) -> Self {
        Self { base, offset: 0, alias: None, is_atomic: false }
    }

    fn plus(&self, offset: u64) -> Self {
        Self { offset: self.offset + offset, ..self.clone() }
    }
}

/// Where a value is.
#[derive(Clone)]
pub(super) enum Stored {
    Leaves(Vec<Value>),
    Memory(Pointer),
    Zero,
}

impl Stored {
    pub fn scalar(value: Value) -> Self {
        Self::Leaves(vec![value])
    }
}

impl Printer<'_, '_> {
    fn layout(&self, ty: Ty) -> &Layout {
        self.unit.program.types.layout(ty)
    }

    /// Memory for one value.
    pub fn room_for(&mut self, ty: Ty) -> Pointer {
        match self.unit.shape(ty).as_deref() {
            Some([only]) if self.unit.program.types.is_scalar(ty) => {
                self.scalar_alloca(only.scalar)
            }
            _ => self.alloca(self.layout(ty).size, self.layout(ty).align),
        }
    }

    /// The stack slot of a local that is not held in registers.
    pub fn slot(&mut self, local: Local) -> Pointer {
        if let Some(Stored::Memory(slot)) = &self.locals[local] {
            return slot.clone();
        }
        if let Role::Variable(variable) = self.function.locals[local].role
            && self.unit.options.sanitize_address
        {
            self.slot_name = Some(&self.unit.program.names[variable.name]);
        }
        let slot = self.room_for(self.function.ty(local));
        self.locals[local] = Some(Stored::Memory(slot.clone()));
        slot
    }

    fn is_in_registers(&mut self, local: Local) -> bool {
        let has_slot = matches!(self.locals[local], Some(Stored::Memory(_)));
        self.usage[local].is_single_assignment
            && !has_slot
            && !self.is_shown(local)
            && self.unit.shape(self.function.ty(local)).is_some()
    }

    fn local(&mut self, local: Local) -> Stored {
        if self.is_in_registers(local) {
            self.locals[local].clone().unwrap_or(Stored::Zero)
        } else {
            Stored::Memory(self.slot(local))
        }
    }

    pub fn set_local(&mut self, local: Local, value: Stored, ty: Ty) {
        if self.is_in_registers(local) {
            self.locals[local] = Some(Stored::Leaves(self.in_registers(value, ty)));
        } else if self.layout(ty).size > 0 {
            let slot = self.slot(local);
            self.store(&slot, value, ty);
        }
    }

    pub fn operand(&mut self, operand: Operand) -> Stored {
        match operand {
            Operand::Local(local) => self.local(local),
            Operand::Zero(_) => Stored::Zero,
            constant => Stored::scalar(Value::constant(self.unit.constant(constant))),
        }
    }

    pub fn scalar_operand(&mut self, operand: Operand) -> Value {
        let stored = self.operand(operand);
        self.in_registers(stored, operand.ty(self.function))
            .pop()
            .unwrap_or(Value::constant("poison"))
    }

    pub fn address(&mut self, pointer: &Pointer) -> Value {
        match pointer.offset {
            0 => pointer.base.clone(),
            offset => self.compute(format_args!(
                "getelementptr inbounds i8, ptr {}, i64 {offset}",
                pointer.base
            )),
        }
    }

    /// What follows the operands of a load or store.
    fn access_suffix(&mut self, pointer: &Pointer, scalar: Scalar) -> (&'static str, String) {
        let alias = pointer
            .alias
            .map_or(String::new(), |alias| format!(", !tbaa {}", self.unit.alias_tag(alias)));
        let (atomic, ordering) =
            if pointer.is_atomic { ("atomic ", " monotonic") } else { ("", "") };
        (atomic, format!("{ordering}, align {}{alias}", scalar.align()))
    }

    pub fn load_leaves(&mut self, from: &Pointer, leaves: &[Leaf]) -> Vec<Value> {
        let load = |&Leaf { offset, scalar }: &Leaf| {
            let (address, (atomic, suffix)) =
                (self.address(&from.plus(offset)), self.access_suffix(from, scalar));
            let value = self.compute(format_args!(
                "load {atomic}{}, ptr {address}{suffix}",
                scalar.in_memory()
            ));
            if scalar == Scalar::Bool {
                self.compute(format_args!("trunc i8 {value} to i1"))
            } else {
                value
            }
        };
        leaves.iter().map(load).collect()
    }

    pub fn store_leaves(&mut self, to: &Pointer, leaves: &[Leaf], values: Vec<Value>) {
        for (&Leaf { offset, scalar }, mut value) in leaves.iter().zip(values) {
            if scalar == Scalar::Bool {
                value = self.compute(format_args!("zext i1 {value} to i8"));
            }
            let (address, (atomic, suffix)) =
                (self.address(&to.plus(offset)), self.access_suffix(to, scalar));
            self.emit(format_args!(
                "store {atomic}{} {value}, ptr {address}{suffix}",
                scalar.in_memory()
            ));
        }
    }

    pub fn in_registers(&mut self, value: Stored, ty: Ty) -> Vec<Value> {
        let leaves = self.unit.shape(ty).unwrap_or_default();
        match value {
            Stored::Leaves(values) => values,
            Stored::Memory(from) => self.load_leaves(&from, &leaves),
            Stored::Zero => leaves.iter().map(|leaf| Value::constant(leaf.scalar.zero())).collect(),
        }
    }

    pub fn in_memory(&mut self, value: Stored, ty: Ty) -> Pointer {
        if let Stored::Memory(pointer) = value {
            return pointer;
        }
        let room = self.room_for(ty);
        self.store(&room, value, ty);
        room
    }

    pub fn store(&mut self, to: &Pointer, value: Stored, ty: Ty) {
        if let Some(leaves) = self.unit.shape(ty) {
            let values = self.in_registers(value, ty);
            return self.store_leaves(to, &leaves, values);
        }
        let (size, to) = (self.layout(ty).size, self.address(to));
        match value {
            Stored::Memory(from) => {
                let from = self.address(&from);
                self.call_intrinsic(
                    "void",
                    "memcpy.p0.p0.i64",
                    &[("ptr", &to), ("ptr", &from), ("i64", &size), ("i1", &false)],
                )
            }
            _ => self.call_intrinsic(
                "void",
                "memset.p0.i64",
                &[("ptr", &to), ("i8", &0), ("i64", &size), ("i1", &false)],
            ),
        };
    }

    fn offset_of(&self, parent: Ty, step: Projection) -> u64 {
        match step {
            Projection::Field(index, _) => self.layout(parent).offsets[index as usize],
            Projection::Payload(slot, _) => Layout::slot_offset(slot),
            Projection::Unbox(_) | Projection::Deref(_) => 0,
        }
    }

    /// The positions among a value's leaves of one of its fields.
    fn leaf_range(&mut self, parent: Ty, step: Projection) -> std::ops::Range<usize> {
        let (leaves, offset) =
            (self.unit.shape(parent).unwrap_or_default(), self.offset_of(parent, step));
        let position = |offset| leaves.partition_point(|leaf| leaf.offset < offset);
        position(offset)..position(offset + self.layout(step.ty()).size)
    }

    fn resolve(&mut self, place: &Place) -> Stored {
        let (mut stored, mut ty) = match place.base {
            Base::Local(local) => (self.local(local), self.function.ty(local)),
            Base::Static(id) => {
                let (ty, is_global) =
                    if let Contents::Variable(_, ty) = self.unit.module.statics[id].contents {
                        (ty, true)
                    } else {
                        (place.ty, false)
                    };
                let is_atomic = is_global && self.unit.program.types.is_scalar(ty);
                (
                    Stored::Memory(Pointer {
                        is_atomic,
                        ..Pointer::at(Value::constant(self.unit.static_name(id)))
                    }),
                    ty,
                )
            }
        };
        let is_element = place.local().is_some_and(|local| self.is_element[local]);
        for (position, &step) in place.path.iter().enumerate() {
            stored = match (step, stored) {
                (Projection::Deref(target) | Projection::Unbox(target), stored) => {
                    let base =
                        self.in_registers(stored, ty).pop().unwrap_or(Value::constant("null"));
                    let alias = (is_element
                        && position == 0
                        && !self.unit.program.is_control_block(target))
                    .then_some(Alias::Element);
                    Stored::Memory(Pointer { alias, ..Pointer::at(base) })
                }
                (_, Stored::Memory(parent)) => {
                    let is_control_field = matches!(place.path[..position], [Projection::Deref(_)])
                        && self.unit.program.is_control_block(ty);
                    let offset = self.offset_of(ty, step);
                    Stored::Memory(Pointer {
                        alias: if is_control_field {
                            Some(Alias::ControlField(ty, offset))
                        } else {
                            parent.alias
                        },
                        ..parent.plus(offset)
                    })
                }
                (_, Stored::Leaves(values)) => {
                    Stored::Leaves(values[self.leaf_range(ty, step)].to_vec())
                }
                (_, Stored::Zero) => Stored::Zero,
            };
            ty = step.ty();
        }
        stored
    }

    fn pointer_to(&mut self, place: &Place) -> Pointer {
        let stored = self.resolve(place);
        self.in_memory(stored, place.ty)
    }

    pub fn assign(&mut self, to: &Place, value: &Rvalue) {
        let stored = match *value {
            Rvalue::Use(operand) => self.operand(operand),
            Rvalue::Read(ref from) | Rvalue::Take(ref from, _) | Rvalue::Bits(ref from) => {
                self.resolve(from)
            }
            Rvalue::Address(ref of) => {
                let pointer = self.pointer_to(of);
                self.note_element(to, pointer.alias == Some(Alias::Element));
                Stored::scalar(self.address(&pointer))
            }
            Rvalue::Aggregate(ref parts) => return self.aggregate(to, parts),
            Rvalue::Offset(pointer, index) => {
                let TyKind::Pointer(element) = self.unit.program.types[to.ty] else { return };
                let (stride, pointer, index) = (
                    self.unit.program.types.stride(element),
                    self.scalar_operand(pointer),
                    self.scalar_operand(index),
                );
                self.note_element(to, self.indexes_only_elements());
                Stored::scalar(self.compute(format_args!(
                    "getelementptr inbounds [{stride} x i8], ptr {pointer}, i64 {index}"
                )))
            }
            Rvalue::Binary(op, left, right) => Stored::scalar(self.binary(op, left, right)),
            Rvalue::Not(operand) => Stored::scalar(self.not(operand)),
            Rvalue::Convert(operand) => Stored::scalar(self.convert(operand, to.ty)),
            Rvalue::Machine(ref op, ref operands) => {
                Stored::Leaves(Vec::from_iter(self.machine(op, operands, to.ty)))
            }
        };
        self.write(to, stored);
    }

    fn write(&mut self, to: &Place, value: Stored) {
        match to.as_local() {
            Some(local) => self.set_local(local, value, to.ty),
            None => {
                let pointer = self.pointer_to(to);
                self.store(&pointer, value, to.ty);
            }
        }
    }

    fn note_element(&mut self, pointer: &Place, is_element: bool) {
        if let Some(local) =
            pointer.as_local().filter(|&local| self.usage[local].is_single_assignment)
        {
            self.is_element[local] = is_element;
        }
    }

    /// A program's raw code, and the builtins that serve it, may index into anything.
    fn indexes_only_elements(&self) -> bool {
        let (program, Origin::Instance(id)) = (self.unit.program, self.function.origin) else {
            return false;
        };
        let source = &program.functions[id];
        !source.is_unsafe()
            || program.sources.in_library(source.span) && !source.name.starts_with("nurl_")
    }

    fn aggregate(&mut self, to: &Place, parts: &[(Projection, Operand)]) {
        let has_payloads = parts.iter().any(|part| matches!(part.0, Projection::Payload(..)));
        if self.unit.shape(to.ty).is_some() && !has_payloads {
            let mut values = self.in_registers(Stored::Zero, to.ty);
            for &(step, operand) in parts {
                let (range, part) = (self.leaf_range(to.ty, step), self.operand(operand));
                let part = self.in_registers(part, step.ty());
                values.splice(range, part);
            }
            return self.write(to, Stored::Leaves(values));
        }
        let (pointer, types) = (self.pointer_to(to), &self.unit.program.types);
        if parts.len() != types.fields(to.ty).len() || types.slot_count(to.ty) > 0 {
            self.store(&pointer, Stored::Zero, to.ty);
        }
        for &(step, operand) in parts {
            let part = self.operand(operand);
            self.store(&pointer.plus(self.offset_of(to.ty, step)), part, step.ty());
        }
    }
}
