//! Reads and writes of locals and memory.

use nurl_mir::*;
use nurl_sema::{Layout, Ty, TyKind};

use super::function::Printer;

impl Printer<'_, '_> {
    pub fn operand(&mut self, operand: Operand) -> String {
        match operand {
            Operand::Local(local) => {
                let name = self.read(local);
                if self.is_variable(local) {
                    self.erased(name, self.function.ty(local))
                } else {
                    name
                }
            }
            constant => self.unit.constant(constant),
        }
    }

    /// The value of a variable or field as an `address`, which converts to any pointer.
    fn erased(&self, value: String, ty: Ty) -> String {
        let is_typed = self.unit.options.debug_info && self.unit.program.types.is_address(ty);
        if is_typed { format!("(address){value}") } else { value }
    }

    fn base_type(&self, place: &Place) -> Ty {
        match place.base {
            Base::Local(local) => self.function.ty(local),
            Base::Static(id) => match self.unit.module.statics[id].contents {
                Contents::Variable(_, ty) => ty,
                _ => place.ty,
            },
        }
    }

    /// The name of the scalar global that the place starts at.
    fn atomic_base(&mut self, place: &Place) -> Option<String> {
        let Base::Static(id) = place.base else { return None };
        let is_scalar = matches!(self.unit.module.statics[id].contents, Contents::Variable(_, ty) if self.unit.program.types.is_scalar(ty));
        is_scalar.then(|| self.unit.static_name(id))
    }

    /// The first `steps` of a place, none of which may be empty. A scalar global is loaded.
    fn expression(&mut self, place: &Place, steps: usize, is_read: bool) -> String {
        let mut ty = self.base_type(place);
        let mut text = match place.base {
            _ if let Some(global) = self.atomic_base(place) => format!("LOAD({global})"),
            Base::Local(local) if is_read || place.is_indirect() => self.read(local),
            Base::Local(local) => self.in_frame(local),
            Base::Static(id) => {
                match (self.unit.static_name(id), &self.unit.module.statics[id].contents) {
                    (name, Contents::Variable(..)) => name,
                    (name, _) => self.unit.at(ty, &name),
                }
            }
        };
        for &step in &place.path[..steps] {
            text = self.project(&text, ty, step);
            ty = step.ty();
        }
        text
    }

    fn project(&mut self, parent: &str, ty: Ty, step: Projection) -> String {
        match step {
            Projection::Field(index, _) => {
                format!("{parent}.{}", self.unit.field(ty, index as usize))
            }
            Projection::Payload(slot, payload) => {
                self.unit.at(payload, &format!("&{parent}.$slots[{slot}]"))
            }
            Projection::Deref(target) | Projection::Unbox(target) => self.unit.at(target, parent),
        }
    }

    /// By arithmetic on the last pointer in the place, so that it is defined for a null one, and for an empty field.
    fn address_of(&mut self, place: &Place) -> String {
        let is_indirection =
            |step: &Projection| matches!(step, Projection::Deref(_) | Projection::Unbox(_));
        let last = place.path.iter().rposition(is_indirection);
        let (mut ty, mut offset) = (self.base_type(place), 0);
        let start = match (last, place.base) {
            (Some(last), _) => self.expression(place, last, true),
            (None, Base::Local(_)) if self.unit.is_empty(ty) => "\"\"".into(),
            (None, Base::Local(local)) => format!("&{}", self.read(local)),
            (None, Base::Static(id)) => format!("&{}", self.unit.static_name(id)),
        };
        for &step in &place.path[last.unwrap_or(0)..] {
            offset += match step {
                Projection::Field(index, _) => {
                    self.unit.program.types.layout(ty).offsets[index as usize]
                }
                Projection::Payload(slot, _) => Layout::slot_offset(slot),
                Projection::Deref(_) | Projection::Unbox(_) => 0,
            };
            ty = step.ty();
        }
        match (offset, last) {
            (0, _) => format!("(address){start}"),
            (_, None) => format!("(address)((char *){start} + {offset})"),
            (_, Some(_)) => format!("(address)((u64){start} + {offset})"),
        }
    }

    pub fn assign(&mut self, to: &Place, value: &Rvalue) {
        let value = match *value {
            Rvalue::Machine(ref op, ref operands) => self.machine(op, operands, to.ty),
            _ if self.unit.is_empty(to.ty) => return,
            Rvalue::Use(operand) => self.operand(operand),
            Rvalue::Read(ref from) | Rvalue::Take(ref from, _) | Rvalue::Bits(ref from) => {
                if from == to {
                    return;
                }
                let value = self.expression(from, from.path.len(), true);
                self.erased(value, from.ty)
            }
            Rvalue::Address(ref of) => self.address_of(of),
            Rvalue::Aggregate(ref parts) => return self.aggregate(to, parts),
            // C's own pointer arithmetic is undefined on null, which is where an empty container has its elements.
            Rvalue::Offset(pointer, index) => {
                let TyKind::Pointer(element) = self.unit.program.types[to.ty] else { return };
                let stride = self.unit.program.types.stride(element);
                let (pointer, index) = (self.operand(pointer), self.operand(index));
                format!("(address)((u64){pointer} + (u64){index} * {stride})")
            }
            Rvalue::Binary(op, left, right) => self.binary(op, left, right),
            Rvalue::Not(operand) => self.not(operand),
            Rvalue::Convert(operand) => self.convert(operand, to.ty),
        };
        self.write(to, &value);
    }

    fn write(&mut self, to: &Place, value: &str) {
        if let Some(local) = to.as_local() {
            // clang warns of `x = x`.
            if self.is_named(local, value) {
                return self.emit(format_args!("(void){value};"));
            }
            self.set_local(local, value)
        } else if self.unit.is_empty(to.ty) {
            self.emit(format_args!("{value};"))
        } else if let Some(global) = self.atomic_base(to).filter(|_| to.path.is_empty()) {
            self.emit(format_args!("STORE({global}, {value});"))
        } else {
            let place = self.expression(to, to.path.len(), false);
            self.emit(format_args!("{place} = {value};"))
        }
    }

    fn aggregate(&mut self, to: &Place, parts: &[(Projection, Operand)]) {
        let (mut fields, mut payloads) = (Vec::new(), Vec::new());
        for &(step, operand) in parts {
            match step {
                _ if self.unit.is_empty(step.ty()) => {}
                Projection::Field(index, _) => {
                    let name = self.unit.field(to.ty, index as usize);
                    fields.push(format!(".{name} = {}", self.operand(operand)));
                }
                _ => payloads.push((step, operand)),
            }
        }
        let value = match fields.is_empty() {
            true => self.unit.zero(to.ty),
            false => format!("({}){{{}}}", self.unit.c_type(to.ty), fields.join(", ")),
        };
        self.write(to, &value);
        for (step, operand) in payloads {
            let value = self.operand(operand);
            self.write(&to.clone().project(step), &value);
        }
    }
}
