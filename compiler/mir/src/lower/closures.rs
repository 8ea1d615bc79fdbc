//! Closures. One that only borrows has its environment on the stack, and is itself a borrow; one that is stored or
//! returned owns its captures on the heap. One that outlasts its scope, but not its function, is between the two: its
//! environment is on the heap, and owns only the captures that end with that scope.

use nurl_sema::typed::{Capture, VarId};
use nurl_sema::{FuncId, Marker, Ty, TyKind};

use super::Lowerer;
use super::acquire::Purpose;
use super::bindings::Kind;
use super::scopes::{Depth, FUNCTION};
use super::values::{Evaluated, Lender, Value, Want, unite};
use crate::ir::*;

/// A record of the table of hooks, the count of owners, then the captures.
#[derive(Clone)]
pub(crate) struct Environment {
    pub ty: Ty,
    /// Each with the index of its first field.
    pub captures: Vec<(u32, CaptureKind)>,
    /// It owns something without a copy, so copies of the closure share it.
    pub is_counted: bool,
    /// The fields that it only borrows while its count is zero. A copy owns them.
    pub borrowed: Vec<u32>,
}

impl Environment {
    pub const TABLE: u32 = 0;
    pub const COUNT: u32 = 1;
    pub const FIRST_CAPTURE: u32 = 2;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum CaptureKind {
    Reference,
    /// An `s` here is a view.
    Value,
    /// Text that a heap environment has its own copy of.
    Text,
    /// The body consumes it. Four fields: the addresses of the value and of its flag, then room for both.
    Consumed,
}

impl Lowerer<'_, '_, '_> {
    /// Lays the environment out, and binds the captures from it.
    pub fn bind_captures(&mut self, pointer: Local) {
        let (mut fields, mut captures) = (vec![Ty::ADDRESS, Ty::INT], Vec::new());
        for capture in &self.body.captures {
            let ty = self.body.vars[capture.inner].ty;
            let (kind, added) = match () {
                _ if capture.by_reference => (CaptureKind::Reference, vec![Ty::ADDRESS]),
                _ if self.facts[capture.inner].is_consumed => {
                    (CaptureKind::Consumed, vec![Ty::ADDRESS, Ty::ADDRESS, ty, Ty::BYTE])
                }
                _ => (CaptureKind::Value, vec![ty]),
            };
            captures.push((fields.len() as u32, kind));
            fields.extend(added);
        }
        let ty = self.context.program.types.intern(TyKind::Record(fields));
        let record = self.builder.deref(Operand::Local(pointer), ty);
        for (capture, &(index, kind)) in self.body.captures.iter().zip(&captures) {
            let flag_address = (kind == CaptureKind::Consumed)
                .then(|| self.check_unconsumed(record.clone().field(self.types(), index + 1)));
            let by_value = kind == CaptureKind::Value;
            let local = self.declare(
                capture.inner,
                if by_value { Kind::Capture } else { Kind::ReferenceCapture(flag_address) },
                !by_value,
            );
            self.builder.assign(
                self.builder.place(local),
                Rvalue::Read(record.clone().field(self.types(), index)),
            );
            self.set_state(capture.inner, flag::NOT_OWNED);
        }
        let environment = Environment { ty, captures, is_counted: false, borrowed: Vec::new() };
        self.context.environments.insert(self.id, environment);
    }

    fn check_unconsumed(&mut self, flag_address: Place) -> Local {
        let address = self.hidden(Ty::ADDRESS);
        self.builder.assign(self.builder.place(address), Rvalue::Bits(flag_address));
        let flag = self.builder.deref(Operand::Local(address), Ty::BYTE);
        let flag = self.builder.read(flag);
        let is_gone = self.builder.binary(BinaryOp::NotEq, flag, Operand::flag(flag::OWNED));
        self.panic_if(is_gone, "a closure ran again after it consumed its capture");
        address
    }

    fn captures_of(&mut self, function: FuncId) -> Vec<Capture> {
        self.context.program.body(function).map_or(Vec::new(), |body| body.captures.clone())
    }

    /// Whether a copy of the closure would still depend on this frame's values.
    pub fn captures_uncopyable(&mut self, function: FuncId) -> bool {
        let captures = self.captures_of(function);
        captures.iter().any(|capture| {
            !capture.by_reference && !self.lifecycle(self.body.vars[capture.outer].ty).copyable
        })
    }

    /// Whether it is a closure whose environment may only borrow its captures.
    pub fn borrows_captures(&self, ty: Ty, lenders: &[Lender]) -> bool {
        lenders.iter().any(|lender| matches!(lender, Lender::Environment(..)))
            && self.types().is_closure(ty)
    }

    /// A closure with these lenders must outlast the scope at `depth`.
    pub fn learn_outlasting(&mut self, lenders: &[Lender], depth: Depth) {
        for &lender in lenders {
            if let Lender::Environment(literal, _) = lender
                && self.outlasting.get(&literal).is_none_or(|&known| known > depth)
            {
                self.outlasting.insert(literal, depth);
                self.stale = true;
            }
        }
    }

    fn capture_ends_by(&mut self, capture: &Capture, depth: Depth) -> bool {
        let site = self.variable(capture.outer);
        !capture.by_reference && self.ends_by(&self.lenders_of(&site), depth)
    }

    pub fn closure(&mut self, function: FuncId, ty: Ty, want: Want) -> Value {
        let (captures, id) = (self.captures_of(function), self.context.instance(function));
        let code = (Projection::Field(0, Ty::ADDRESS), Operand::Function(id));
        let Some(mut environment) =
            self.context.environments.get(&function).cloned().filter(|_| !captures.is_empty())
        else {
            let value = self.builder.compute(ty, Rvalue::Aggregate(vec![code]));
            self.builder.note(Note::Closure { value, environment: None, function: id });
            return Value { operand: Operand::Local(value), ..self.zero(ty) };
        };
        let outlasts = self.outlasting.get(&function).copied();
        let ending: Vec<_> = captures
            .iter()
            .map(|capture| outlasts.is_some_and(|depth| self.capture_ends_by(capture, depth)))
            .collect();
        let keeps_uncopyable = captures.iter().zip(&ending).any(|(capture, &ends)| {
            ends && !self.lifecycle(self.body.vars[capture.outer].ty).copyable
        });
        let purpose = match want {
            Want::Owned(Purpose::Send) => Some(Purpose::Send),
            Want::Return => Some(Purpose::HandOut(FUNCTION)),
            Want::Owned(_) | Want::ReturnedPart { .. } => Some(Purpose::Copy),
            _ => keeps_uncopyable.then_some(Purpose::Copy),
        };
        let is_owned = purpose.is_some() || outlasts.is_some();
        let is_referenced = captures.iter().any(|capture| capture.by_reference);
        environment.borrowed.clear();
        let table = Operand::Static(self.context.environment_table(function));
        let (mut fields, mut lenders) = (
            vec![
                (Environment::TABLE, Value::plain(table)),
                (Environment::COUNT, Value::plain(Operand::int(purpose.is_some().into()))),
            ],
            Vec::new(),
        );
        for ((capture, (index, kind)), ends) in
            captures.iter().zip(&mut environment.captures).zip(ending)
        {
            // Another capture may take the value that an alias names.
            let stays =
                is_referenced || captures.len() > 1 && self.binding(capture.outer).alias.is_some();
            let purpose = purpose.map(|purpose| {
                if stays && purpose != Purpose::Send { Purpose::Copy } else { purpose }
            });
            let purpose = purpose.or(ends.then_some(Purpose::Copy));
            if is_owned && purpose.is_none() {
                environment.borrowed.push(*index);
            }
            self.capture(capture.outer, (*index, kind), purpose, &mut fields);
            environment.is_counted |= purpose.is_some()
                && *kind != CaptureKind::Reference
                && !self.lifecycle(self.body.vars[capture.outer].ty).copyable;
        }
        let mut operands = Vec::new();
        for (index, value) in &fields {
            unite(&mut lenders, &value.lenders);
            operands.push((
                Projection::Field(*index, self.types().fields(environment.ty)[*index as usize].ty),
                self.release(value),
            ));
        }
        let record = self.builder.compute(environment.ty, Rvalue::Aggregate(operands));
        if purpose.is_none() {
            // The next round of a loop overwrites an environment on the stack.
            let depth = if is_owned { FUNCTION } else { self.depth_of_round() };
            unite(&mut lenders, &[Lender::Environment(function, depth)]);
        }
        let pointer = if is_owned {
            self.move_to_heap(record, &environment)
        } else {
            self.builder.function.locals[record].role = Role::Hidden;
            self.builder.address(self.builder.place(record))
        };
        self.context.environments.insert(function, environment);
        let value = self.builder.compute(
            ty,
            Rvalue::Aggregate(vec![code, (Projection::Field(1, Ty::ADDRESS), pointer)]),
        );
        self.builder.function.locals[record].may_own = is_owned;
        self.builder.note(Note::Closure { value, environment: Some(record), function: id });
        if is_owned {
            self.owned(value, None, lenders)
        } else {
            Value::lent(Operand::Local(value), lenders)
        }
    }

    /// Adds the fields of one capture. With a purpose, the environment is to own it.
    fn capture(
        &mut self,
        var: VarId,
        (index, kind): (u32, &mut CaptureKind),
        purpose: Option<Purpose>,
        fields: &mut Vec<(u32, Value)>,
    ) {
        let (site, ty) = (self.variable(var), self.body.vars[var].ty);
        let lenders = self.lenders_of_owner(&site);
        if *kind == CaptureKind::Value && ty == Ty::TEXT && self.ends_by(&lenders, FUNCTION) {
            *kind = CaptureKind::Text;
        }
        let is_shared = self.lifecycle(ty).is_shared
            && self.context.program.part_lacking(ty, Marker::Sync).is_none();
        match (*kind, purpose) {
            (CaptureKind::Reference, _) | (CaptureKind::Consumed, None) => {
                if *kind == CaptureKind::Consumed {
                    let flag = self.address_of_flag(var);
                    fields.push((index + 1, Value::plain(flag)));
                } else if self.body.vars[var].written_by_closure {
                    self.note_replaced(var);
                }
                let site = self.variable(var);
                fields.push((index, Value::lent(self.builder.address(site.place), lenders)));
            }
            (CaptureKind::Consumed, Some(purpose)) => {
                fields.push((index + 2, self.acquire(Evaluated::Place(site), purpose)));
                fields.push((index + 3, Value::plain(Operand::flag(flag::OWNED))));
            }
            (CaptureKind::Text, Some(_)) => fields
                .push((index, self.acquire_text_or_value(Evaluated::Place(site), Purpose::Copy))),
            (CaptureKind::Value, Some(purpose)) if ty != Ty::TEXT => {
                let purpose =
                    if is_shared && purpose == Purpose::Send { Purpose::Copy } else { purpose };
                fields.push((index, self.acquire(Evaluated::Place(site), purpose)));
            }
            _ => fields.push((index, self.lend(&site))),
        }
    }

    /// For a closure that consumes the variable, and then clears its flag.
    fn address_of_flag(&mut self, var: VarId) -> Operand {
        match self.binding(var).kind {
            Kind::ReferenceCapture(Some(address)) => return Operand::Local(address),
            Kind::Capture => {
                self.learn_ahead(var, |facts| !std::mem::replace(&mut facts.is_consumed, true))
            }
            Kind::Parameter(index) if !self.is_closure && !self.is_indirect(var) => {
                self.infer_passing(index, super::Passing::Consumed)
            }
            _ => {}
        }
        self.promote(var);
        match self.binding(var).flag {
            Some(flag) => self.builder.address(self.builder.place(flag)),
            None => {
                // Nothing can be taken from an `inout` parameter, and asking for a copy says so.
                let site = self.variable(var);
                self.acquire(Evaluated::Place(site), Purpose::Copy);
                Operand::Zero(Ty::ADDRESS)
            }
        }
    }

    fn move_to_heap(&mut self, record: Local, environment: &Environment) -> Operand {
        let pointer = self.context.allocate(&mut self.builder, environment.ty, Operand::int(1));
        let heap = self.builder.deref(pointer, environment.ty);
        self.builder.assign(heap.clone(), Rvalue::Bits(self.builder.place(record)));
        let is_moved_in = |&&(index, kind): &&(u32, CaptureKind)| {
            kind == CaptureKind::Consumed && !environment.borrowed.contains(&index)
        };
        for &(index, _) in environment.captures.iter().filter(is_moved_in) {
            for field in index..index + 2 {
                let room = heap.clone().field(self.types(), field + 2);
                self.builder.assign(heap.clone().field(self.types(), field), Rvalue::Address(room));
            }
        }
        self.builder.convert(pointer, Ty::ADDRESS)
    }
}
