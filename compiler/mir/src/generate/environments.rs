//! Drops, copies or visits the captures of one closure.

use nurl_sema::typed::{AtomicOp, Ordering};
use nurl_sema::{FuncId, Hook, Ty};

use super::glue::Writer;
use crate::ir::*;
use crate::lower::{CaptureKind, Environment};

impl Writer<'_, '_, '_> {
    pub fn environment(&mut self, pointer: Local, closure: FuncId) {
        let Some(environment) = self.context.environments.get(&closure).cloned() else { return };
        let record = self.builder.deref(Operand::Local(pointer), environment.ty);
        match (self.action, environment.is_counted) {
            (Hook::Clone, true) => {
                self.add_owners(&record, 1);
            }
            (Hook::Clone, false) => {
                let copy = self.context.duplicate(
                    &mut self.builder,
                    Operand::Local(pointer),
                    Operand::int(1),
                    environment.ty,
                );
                self.builder.set(pointer, copy);
                if !environment.borrowed.is_empty() {
                    let count = self.field(&record, Environment::COUNT);
                    self.builder.assign(count, Rvalue::Use(Operand::int(1)));
                }
                self.captures(&record, &environment);
            }
            (Hook::Drop, is_counted) => {
                let before =
                    if is_counted { self.add_owners(&record, -1) } else { Operand::int(1) };
                let is_last = self.builder.binary(BinaryOp::Eq, before, Operand::int(1));
                self.when(is_last, |writer| {
                    writer.captures(&record, &environment);
                    writer.context.free(&mut writer.builder, Operand::Local(pointer));
                });
            }
            // The collector would count a shared environment's handles once for each of its owners.
            (Hook::Trace, true) => {
                let owners = self.builder.read(self.field(&record, Environment::COUNT));
                let is_only = self.builder.binary(BinaryOp::Eq, owners, Operand::int(1));
                self.when(is_only, |writer| writer.captures(&record, &environment));
            }
            _ => self.captures(&record, &environment),
        }
    }

    /// Returns the count before.
    fn add_owners(&mut self, record: &Place, change: i64) -> Operand {
        let count = self.builder.address(self.field(record, Environment::COUNT));
        let add = MachineOp::Atomic(AtomicOp::Add, Ordering::AcquireRelease);
        Operand::Local(
            self.builder
                .compute(Ty::INT, Rvalue::Machine(add, [count, Operand::int(change)].into())),
        )
    }

    fn captures(&mut self, record: &Place, environment: &Environment) {
        for &(index, kind) in &environment.captures {
            if environment.borrowed.contains(&index) {
                let count = self.builder.read(self.field(record, Environment::COUNT));
                let owns = self.builder.is_nonzero(count);
                self.when(owns, |writer| writer.capture(record, environment, index, kind));
            } else {
                self.capture(record, environment, index, kind);
            }
        }
    }

    fn capture(
        &mut self,
        record: &Place,
        environment: &Environment,
        index: u32,
        kind: CaptureKind,
    ) {
        let capture = self.field(record, index);
        match kind {
            CaptureKind::Text => self.owning_part(capture),
            // Unless it is counted, an environment only borrows what has no copy.
            CaptureKind::Value
                if environment.is_counted
                    || self.context.program.lifecycle(capture.ty).copyable =>
            {
                self.part(capture)
            }
            CaptureKind::Consumed if environment.is_counted => {
                let flag = self.builder.read(self.field(record, index + 3));
                let is_there = self.builder.is_nonzero(flag);
                self.when(is_there, |writer| writer.part(writer.field(record, index + 2)));
            }
            _ => {}
        }
    }
}
