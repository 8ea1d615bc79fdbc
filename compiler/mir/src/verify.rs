//! Checks what the back ends rely on:
//!
//! - only assignments, calls, counts and storage marks are left, and no call has an unwind edge;
//! - nothing jumps to the entry block;
//! - each step of a place fits the type before it;
//! - both sides of an assignment, and each argument and its parameter, have one type, all addresses counting as one;
//! - a temporary is assigned in some block that comes before the one that reads it.

use cranelift_entity::SecondaryMap;
use nurl_sema::{Ty, TyKind, Types};

use crate::ir::*;

/// The first broken rule.
pub fn verify(module: &Module, types: &Types) -> Result<(), String> {
    for &id in module.live_functions.iter().filter(|&&id| !module.functions[id].is_foreign()) {
        let function = &module.functions[id];
        Verifier { module, types, function }
            .run()
            .map_err(|rule| format!("invalid MIR in `{}`: {rule}", function.name))?;
    }
    Ok(())
}

struct Verifier<'a> {
    module: &'a Module,
    types: &'a Types,
    function: &'a Function,
}

type Verdict = Result<(), String>;

fn ensure(holds: bool, rule: impl FnOnce() -> String) -> Verdict {
    if holds { Ok(()) } else { Err(rule()) }
}

impl Verifier<'_> {
    fn run(&self) -> Verdict {
        ensure(!self.function.blocks.is_empty(), || "it has no body".into())?;
        for block in self.function.blocks.values() {
            ensure(
                block
                    .successors()
                    .all(|next| next != Function::ENTRY && self.function.blocks.is_valid(next)),
                || "a jump has no valid target".into(),
            )?;
            for statement in &block.statements {
                self.statement(&statement.kind)
                    .map_err(|rule| format!("{rule}, in {:?}", statement.kind))?;
            }
            if let Terminator::Branch { condition, .. } = block.terminator {
                self.same(condition.ty(self.function), Ty::BOOL)?;
            }
        }
        self.temporaries_are_assigned()
    }

    fn same(&self, found: Ty, wanted: Ty) -> Verdict {
        let agree = found == wanted
            || self.types.is_address(found) && self.types.is_address(wanted)
            || found.has_no_value() && wanted.has_no_value();
        ensure(agree, || {
            format!("found {:?} where {:?} is wanted", self.types[found], self.types[wanted])
        })
    }

    fn place(&self, place: &Place) -> Verdict {
        let Base::Local(local) = place.base else { return Ok(()) };
        let mut ty = self.function.ty(local);
        for &step in &place.path {
            self.step(ty, step)?;
            ty = step.ty();
        }
        self.same(place.ty, ty)
    }

    fn step(&self, from: Ty, step: Projection) -> Verdict {
        match step {
            Projection::Field(index, ty) => self
                .same(ty, self.types.fields(from).get(index as usize).ok_or("no such field")?.ty),
            Projection::Payload(slot, ty) => ensure(
                slot < self.types.slot_count(from)
                    && self.types.size(ty) <= nurl_sema::Layout::SLOT,
                || "no such slot".into(),
            ),
            Projection::Unbox(_) | Projection::Deref(_) => {
                ensure(self.types.is_address(from), || "not an address".into())
            }
        }
    }

    fn statement(&self, statement: &StatementKind) -> Verdict {
        match statement {
            StatementKind::Assign(to, value) => {
                self.place(to).and_then(|()| self.rvalue(value, to.ty))
            }
            StatementKind::Call(call) => self.call(call),
            StatementKind::Live(_) | StatementKind::Dead(_) | StatementKind::Count(..) => Ok(()),
            _ => Err("a pass should have replaced this".into()),
        }
    }

    fn rvalue(&self, value: &Rvalue, ty: Ty) -> Verdict {
        let ty_of = |operand: &Operand| operand.ty(self.function);
        match value {
            Rvalue::Use(operand) | Rvalue::Not(operand) => self.same(ty_of(operand), ty),
            Rvalue::Read(place) | Rvalue::Take(place, _) | Rvalue::Bits(place) => {
                self.place(place).and_then(|()| self.same(place.ty, ty))
            }
            Rvalue::Address(place) => self.place(place).and_then(|()| self.same(ty, Ty::ADDRESS)),
            Rvalue::Aggregate(parts) => parts.iter().try_for_each(|(step, operand)| {
                self.step(ty, *step).and_then(|()| self.same(ty_of(operand), step.ty()))
            }),
            Rvalue::Binary(op, left, right) => {
                self.same(ty_of(left), ty_of(right)).and_then(|()| {
                    self.same(if op.is_comparison() { Ty::BOOL } else { ty_of(left) }, ty)
                })
            }
            Rvalue::Convert(operand) => {
                ensure(self.types.is_scalar(ty_of(operand)) && self.types.is_scalar(ty), || {
                    "not a scalar".into()
                })
            }
            Rvalue::Offset(pointer, index) => {
                ensure(matches!(self.types[ty], TyKind::Pointer(_)), || {
                    "not a typed pointer".into()
                })?;
                self.same(ty_of(pointer), ty).and_then(|()| self.same(ty_of(index), Ty::INT))
            }
            Rvalue::Machine(..) => Ok(()),
        }
    }

    fn call(&self, call: &Call) -> Verdict {
        ensure(call.unwind.is_none(), || "an unwind edge is left".into())?;
        let Callee::Function(id) = call.callee else { return Ok(()) };
        let callee = &self.module.functions[id];
        let is_variadic = matches!(callee.linkage, Linkage::Foreign { variadic: true, .. });
        ensure(
            call.args.len() == callee.params.len()
                || is_variadic && call.args.len() > callee.params.len(),
            || "wrong count of arguments".into(),
        )?;
        ensure(call.result_flag.is_some() == callee.result_flag.is_some(), || {
            "caller and callee disagree on the result's flag".into()
        })?;
        call.args
            .iter()
            .zip(&callee.params)
            .try_for_each(|(arg, &param)| self.same(arg.ty(self.function), callee.ty(param)))?;
        self.same(self.function.ty(call.result), callee.ty(callee.result))
    }

    fn temporaries_are_assigned(&self) -> Verdict {
        let mut is_assigned = SecondaryMap::<Local, bool>::new();
        let mut unassigned = None;
        for statement in self
            .function
            .reverse_postorder()
            .into_iter()
            .flat_map(|block| &self.function.blocks[block].statements)
        {
            statement.kind.for_each_input(|operand| {
                let is_suspect = |&local: &Local| {
                    self.function.locals[local].role == Role::Temporary && !is_assigned[local]
                };
                unassigned = unassigned.or(operand.local().filter(is_suspect));
            });
            statement.kind.for_each_output(|local| is_assigned[local] = true);
        }
        unassigned.map_or(Ok(()), |local| Err(format!("{local} is read before it is assigned")))
    }
}
