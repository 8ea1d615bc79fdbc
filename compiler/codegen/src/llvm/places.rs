//! Reads and writes of locals and memory.

use std::ops::Range;

use nurl_mir::*;
use nurl_sema::{Layout, Ty, TyKind};

use super::function::Printer;
use super::metadata::Alias;
use super::shapes::{Leaf, Leaves, Scalar};
use super::text::{Piece, Value};

#[derive(Clone, Copy)]
pub(super) struct Pointer<'a> {
    pub base: Value<'a>,
    offset: u64,
    alias: Option<Alias>,
    /// Threads may race on a scalar global.
    is_atomic: bool,
    is_length: bool,
}

impl<'a> Pointer<'a> {
    pub fn at(base: Value<'a>) -> Self {
        Self { base, offset: 0, alias: None, is_atomic: false, is_length: false }
    }

    fn plus(self, offset: u64) -> Self {
        Self { offset: self.offset + offset, ..self }
    }
}

/// Where a value is.
#[derive(Clone, Copy)]
pub(super) enum Stored<'a> {
    /// Between these positions of the printer's values.
    Leaves(usize, usize),
    Memory(Pointer<'a>),
    Zero,
}

impl Stored<'_> {
    pub fn leaves(range: Range<usize>) -> Self {
        Self::Leaves(range.start, range.end)
    }
}

impl<'a> Printer<'_, 'a> {
    pub fn hold(&mut self, values: impl IntoIterator<Item = Value<'a>>) -> Stored<'a> {
        let first = self.buffers.values.len();
        self.buffers.values.extend(values);
        Stored::Leaves(first, self.buffers.values.len())
    }

    fn layout(&self, ty: Ty) -> &Layout {
        self.unit.program.types.layout(ty)
    }

    /// Memory for one value.
    pub fn room_for(&mut self, ty: Ty) -> Pointer<'a> {
        match self.unit.shape(ty).as_deref() {
            Some([only]) if self.unit.program.types.is_scalar(ty) => {
                self.scalar_alloca(only.scalar)
            }
            _ => self.alloca(self.layout(ty).size, self.layout(ty).align),
        }
    }

    /// The stack slot of a local that is not held in registers.
    pub fn slot(&mut self, local: Local) -> Pointer<'a> {
        if let Some(Stored::Memory(slot)) = self.buffers.locals[local] {
            return slot;
        }
        if let Role::Variable(variable) = self.function.locals[local].role
            && self.unit.options.sanitize_address
        {
            self.slot_name = Some(&self.unit.program.names[variable.name]);
        }
        let slot = self.room_for(self.function.ty(local));
        self.buffers.locals[local] = Some(Stored::Memory(slot));
        slot
    }

    fn is_in_registers(&mut self, local: Local) -> bool {
        let has_slot = matches!(self.buffers.locals[local], Some(Stored::Memory(_)));
        self.usage[local].is_single_assignment
            && !has_slot
            && !(self.scopes.is_some() && self.is_shown(local))
            && self.unit.shape(self.function.ty(local)).is_some()
    }

    fn local(&mut self, local: Local) -> Stored<'a> {
        let known = self.buffers.locals[local];
        match known {
            Some(stored) => stored,
            None if self.is_in_registers(local) => Stored::Zero,
            None => Stored::Memory(self.slot(local)),
        }
    }

    pub fn set_local(&mut self, local: Local, value: Stored<'a>, ty: Ty) {
        if self.is_in_registers(local) {
            self.buffers.locals[local] = Some(Stored::leaves(self.in_registers(value, ty)));
        } else if self.layout(ty).size > 0 {
            let slot = self.slot(local);
            self.store(slot, value, ty);
        }
    }

    pub fn operand(&mut self, operand: Operand) -> Stored<'a> {
        match operand {
            Operand::Local(local) => self.local(local),
            Operand::Zero(_) => Stored::Zero,
            constant => {
                let value = self.unit.constant(constant);
                self.hold([value])
            }
        }
    }

    pub fn scalar_operand(&mut self, operand: Operand) -> Value<'a> {
        let stored = self.operand(operand);
        self.in_register(stored, operand.ty(self.function))
    }

    fn in_register(&mut self, scalar: Stored<'a>, ty: Ty) -> Value<'a> {
        let position = self.in_registers(scalar, ty).next_back();
        position.map_or(Value::Word("poison"), |at| self.buffers.values[at])
    }

    pub fn address(&mut self, pointer: Pointer<'a>) -> Value<'a> {
        match pointer.offset {
            0 => pointer.base,
            offset => {
                self.compute(("getelementptr inbounds i8, ptr ", pointer.base, ", i64 ", offset))
            }
        }
    }

    /// The end of a load or store, from its address on.
    fn access(&mut self, pointer: Pointer<'a>, leaf: Leaf) -> impl Piece + use<'a> {
        let address = self.address(pointer.plus(leaf.offset.into()));
        let alias = pointer.alias.map(|alias| (", !tbaa ", self.unit.alias_tag(alias)));
        let ordering = pointer.is_atomic.then_some(" monotonic");
        (", ptr ", address, ordering, ", align ", leaf.scalar.align(), alias)
    }

    pub fn load_leaves(&mut self, from: Pointer<'a>, leaves: &[Leaf]) -> Range<usize> {
        let first = self.buffers.values.len();
        for &leaf in leaves {
            let (access, atomic) = (self.access(from, leaf), from.is_atomic.then_some("atomic "));
            // A loop's test of its index then covers the index check.
            let range = from.is_length.then(|| (", !range ", self.unit.not_negative()));
            let mut value = self.compute(("load ", atomic, leaf.scalar.in_memory(), access, range));
            if leaf.scalar == Scalar::Bool {
                value = self.compute(("trunc i8 ", value, " to i1"));
            }
            self.buffers.values.push(value);
        }
        first..first + leaves.len()
    }

    pub fn store_leaves(&mut self, to: Pointer<'a>, leaves: &[Leaf], values: Range<usize>) {
        for (&leaf, at) in leaves.iter().zip(values) {
            let mut value = self.buffers.values[at];
            if leaf.scalar == Scalar::Bool {
                value = self.compute(("zext i1 ", value, " to i8"));
            }
            let (access, atomic) = (self.access(to, leaf), to.is_atomic.then_some("atomic "));
            self.emit(("store ", atomic, leaf.scalar.in_memory(), " ", value, access));
        }
    }

    /// The positions of its leaves among the printer's values.
    pub fn in_registers(&mut self, value: Stored<'a>, ty: Ty) -> Range<usize> {
        if let Stored::Leaves(start, end) = value {
            return start..end;
        }
        let leaves = self.unit.shape(ty).unwrap_or(Leaves::NONE);
        if let Stored::Memory(from) = value {
            return self.load_leaves(from, &leaves);
        }
        let zeros = self.hold(leaves.iter().map(|leaf| Value::Word(leaf.scalar.zero())));
        self.in_registers(zeros, ty)
    }

    pub fn in_memory(&mut self, value: Stored<'a>, ty: Ty) -> Pointer<'a> {
        if let Stored::Memory(pointer) = value {
            return pointer;
        }
        let room = self.room_for(ty);
        self.store(room, value, ty);
        room
    }

    pub fn store(&mut self, to: Pointer<'a>, value: Stored<'a>, ty: Ty) {
        if let Some(leaves) = self.unit.shape(ty) {
            let values = self.in_registers(value, ty);
            return self.store_leaves(to, &leaves, values);
        }
        let (size, address) = (self.layout(ty).size, self.address(to));
        let (name, source, alias) = match value {
            Stored::Memory(from) => {
                ("memcpy.p0.p0.i64", ("ptr", self.address(from)), to.alias.or(from.alias))
            }
            _ => ("memset.p0.i64", ("i8", Value::Int(0)), to.alias),
        };
        // The other side has the element's type, so it is no control block either.
        let alias = alias.filter(|&alias| alias == Alias::Element);
        let alias = alias.map(|alias| (", !tbaa ", self.unit.alias_tag(alias)));
        let args: [(_, &dyn Piece); 4] =
            [("ptr", &address), (source.0, &source.1), ("i64", &size), ("i1", &"false")];
        let call = self.intrinsic("void", name, &args);
        self.emit((call, alias));
    }

    fn offset_of(&self, parent: Ty, step: Projection) -> u64 {
        match step {
            Projection::Field(index, _) => self.layout(parent).offsets[index as usize],
            Projection::Payload(slot, _) => Layout::slot_offset(slot),
            Projection::Unbox(_) | Projection::Deref(_) => 0,
        }
    }

    /// The positions among a value's leaves of one of its fields.
    fn leaf_range(&mut self, parent: Ty, step: Projection) -> Range<usize> {
        let (leaves, offset) =
            (self.unit.shape(parent).unwrap_or(Leaves::NONE), self.offset_of(parent, step));
        let position = |offset| leaves.partition_point(|leaf| u64::from(leaf.offset) < offset);
        position(offset)..position(offset + self.layout(step.ty()).size)
    }

    fn resolve(&mut self, place: &Place) -> Stored<'a> {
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
                    Stored::Memory(Pointer { is_atomic, ..Pointer::at(self.unit.static_name(id)) }),
                    ty,
                )
            }
        };
        let is_element = place.local().is_some_and(|local| self.buffers.is_element[local]);
        for (position, &step) in place.path.iter().enumerate() {
            stored = match (step, stored) {
                (Projection::Deref(target) | Projection::Unbox(target), stored) => {
                    let base = self.in_register(stored, ty);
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
                        is_length: is_control_field && step.is_length(self.unit.program, ty),
                        ..parent.plus(offset)
                    })
                }
                (_, Stored::Leaves(first, _)) => {
                    let range = self.leaf_range(ty, step);
                    Stored::Leaves(first + range.start, first + range.end)
                }
                (_, Stored::Zero) => Stored::Zero,
            };
            ty = step.ty();
        }
        stored
    }

    fn pointer_to(&mut self, place: &Place) -> Pointer<'a> {
        let stored = self.resolve(place);
        self.in_memory(stored, place.ty)
    }

    pub fn assign(&mut self, to: &Place, value: &Rvalue) {
        let scalar = match *value {
            Rvalue::Use(operand) => {
                let stored = self.operand(operand);
                return self.write(to, stored);
            }
            Rvalue::Read(ref from) | Rvalue::Take(ref from, _) | Rvalue::Bits(ref from) => {
                let stored = self.resolve(from);
                return self.write(to, stored);
            }
            Rvalue::Aggregate(ref parts) => return self.aggregate(to, parts),
            Rvalue::Address(ref of) => {
                let pointer = self.pointer_to(of);
                self.note_element(to, pointer.alias == Some(Alias::Element));
                self.address(pointer)
            }
            Rvalue::Offset(pointer, index) => {
                let TyKind::Pointer(element) = self.unit.program.types[to.ty] else { return };
                let stride = self.unit.program.types.stride(element);
                let (pointer, index) = (self.scalar_operand(pointer), self.scalar_operand(index));
                self.note_element(to, self.function.indexes_only_elements(self.unit.program));
                self.compute((
                    "getelementptr inbounds [",
                    stride,
                    " x i8], ptr ",
                    pointer,
                    ", i64 ",
                    index,
                ))
            }
            Rvalue::Binary(op, left, right) => self.binary(op, left, right),
            Rvalue::Not(operand) => self.not(operand),
            Rvalue::Convert(operand) => self.convert(operand, to.ty),
            Rvalue::Machine(ref op, ref operands) => match self.machine(op, operands, to.ty) {
                Some(scalar) => scalar,
                None => return,
            },
        };
        let stored = self.hold([scalar]);
        self.write(to, stored);
    }

    fn write(&mut self, to: &Place, value: Stored<'a>) {
        match to.as_local() {
            Some(local) => self.set_local(local, value, to.ty),
            None => {
                let pointer = self.pointer_to(to);
                self.store(pointer, value, to.ty);
            }
        }
    }

    fn note_element(&mut self, pointer: &Place, is_element: bool) {
        if let Some(local) =
            pointer.as_local().filter(|&local| self.usage[local].is_single_assignment)
        {
            self.buffers.is_element[local] = is_element;
        }
    }

    fn aggregate(&mut self, to: &Place, parts: &[(Projection, Operand)]) {
        let has_payloads = parts.iter().any(|part| matches!(part.0, Projection::Payload(..)));
        if self.unit.shape(to.ty).is_some() && !has_payloads {
            let values = self.in_registers(Stored::Zero, to.ty);
            for &(step, operand) in parts {
                let (range, part) = (self.leaf_range(to.ty, step), self.operand(operand));
                let part = self.in_registers(part, step.ty());
                self.buffers.values.copy_within(part, values.start + range.start);
            }
            return self.write(to, Stored::leaves(values));
        }
        let (pointer, types) = (self.pointer_to(to), &self.unit.program.types);
        if parts.len() != types.fields(to.ty).len() || types.slot_count(to.ty) > 0 {
            self.store(pointer, Stored::Zero, to.ty);
        }
        for &(step, operand) in parts {
            let part = self.operand(operand);
            self.store(pointer.plus(self.offset_of(to.ty, step)), part, step.ty());
        }
    }
}
