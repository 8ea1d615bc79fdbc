//! Arithmetic and casts, with the checks that hold in every build mode.

use nurl_sema::typed::{Callee as TypedCallee, ExprId, ExprKind};
use nurl_sema::{FuncId, Ty, TyKind};
use nurl_syntax::ast::Mode;

use super::Lowerer;
use super::values::{Lender, Value, Want};
use crate::ir::*;

/// Deeper than this, a copy costs less than finding out whether it is needed.
const LOOKAHEAD: u32 = 3;

impl Lowerer<'_, '_, '_> {
    pub fn binary(&mut self, id: ExprId, op: BinaryOp, left: ExprId, right: ExprId) -> Value {
        if matches!(op, BinaryOp::LogicalAnd | BinaryOp::LogicalOr) {
            let (result, after) = (self.builder.temp(Ty::BOOL), self.source_block());
            let blocks = [self.source_block(), self.source_block()];
            self.branch(id, blocks[1], blocks[0]);
            for (value, block) in (0..).zip(blocks) {
                self.resume_at(block);
                self.builder.set(result, Operand::Int(value, Ty::BOOL));
                self.builder.terminate(Terminator::Goto(after));
            }
            self.resume_at(after);
            return Value::plain(Operand::Local(result));
        }
        let left = self.operand_before(left, [right]);
        let mut right = self.operand_before(right, []);
        let ty = self.builder.ty(left);
        match (op, ty.integer()) {
            (BinaryOp::Div | BinaryOp::Rem, Some(_)) => self.check_division(op, left, right),
            (BinaryOp::Shl | BinaryOp::Shr, Some((bits, _))) => {
                right = self.shift_count(right, bits, ty)
            }
            _ => {}
        }
        Value::plain(self.builder.binary(op, left, right))
    }

    /// An operand for use after these later ones. A variable that they cannot change needs no copy.
    pub fn operand_before(
        &mut self,
        id: ExprId,
        later: impl IntoIterator<Item = ExprId>,
    ) -> Operand {
        if let ExprKind::Var(var) = self.body[id].kind
            && self.is_number(self.body[id].ty)
            && !self.body.vars[var].written_by_closure
            && !self.is_indirect(var)
            && later.into_iter().all(|later| self.assigns_nothing(later, LOOKAHEAD))
        {
            self.mark_line(self.body[id].span);
            return Operand::Local(self.binding(var).local);
        }
        self.operand(id)
    }

    /// False where that is not plain within `depth` levels.
    fn assigns_nothing(&self, id: ExprId, depth: u32) -> bool {
        let inner = |id| depth > 0 && self.assigns_nothing(id, depth - 1);
        match self.body[id].kind {
            ExprKind::Literal(_)
            | ExprKind::Const(_)
            | ExprKind::Float(_)
            | ExprKind::Text(_)
            | ExprKind::Var(_) => true,
            ExprKind::Field(id, _) | ExprKind::Not(id) | ExprKind::Convert(id) => inner(id),
            ExprKind::Binary(_, left, right) => inner(left) && inner(right),
            ExprKind::Call { callee: TypedCallee::Function(callee), ref args } => {
                self.takes_no_address(callee) && args.iter().all(|arg| inner(arg.1))
            }
            _ => false,
        }
    }

    pub fn takes_no_address(&self, callee: FuncId) -> bool {
        let params = &self.context.program.functions[callee].params;
        !self.is_unsafe && params.iter().all(|param| param.mode != Mode::Inout)
    }

    fn check_division(&mut self, op: BinaryOp, left: Operand, right: Operand) {
        let (ty, name) =
            (self.builder.ty(left), if op == BinaryOp::Div { "division" } else { "remainder" });
        let may_be = |value| !matches!(right, Operand::Int(known, _) if known != value);
        if may_be(0) {
            let is_zero = self.builder.binary(BinaryOp::Eq, right, Operand::Int(0, ty));
            self.panic_if(is_zero, &format!("{name} by zero"));
        }
        if let Some((bits, true)) = ty.integer().filter(|_| may_be(-1)) {
            let is_minimum =
                self.builder.binary(BinaryOp::Eq, left, Operand::Int(i64::MIN >> (64 - bits), ty));
            let is_minus_one = self.builder.binary(BinaryOp::Eq, right, Operand::Int(-1, ty));
            let overflows = self.builder.binary(BinaryOp::And, is_minimum, is_minus_one);
            self.panic_if(overflows, &format!("{name} overflow"));
        }
    }

    fn shift_count(&mut self, count: Operand, bits: u8, ty: Ty) -> Operand {
        if let Operand::Int(known, _) = count
            && (0..bits.into()).contains(&known)
        {
            return Operand::Int(known, ty);
        }
        let unsigned = self.builder.convert(count, Ty::U64);
        let too_far =
            self.builder.binary(BinaryOp::GreaterEq, unsigned, Operand::Int(bits.into(), Ty::U64));
        self.panic_if(too_far, "shift amount out of range");
        self.builder.convert(count, ty)
    }

    pub fn convert(&mut self, id: ExprId, to: Ty) -> Value {
        let from = self.body[id].ty;
        if from.has_no_value() {
            self.statement(id);
            if from == Ty::VOID {
                self.panic("no arm of the match fits");
            }
            self.leave(Terminator::Unreachable);
            return self.zero(to);
        }
        let value = self.value(id, Want::Any);
        let Value { operand, mut lenders, whole_of, .. } = self.borrow(value);
        if let Some((bits, signed)) = to.integer().filter(|_| from.is_float()) {
            self.check_float_range(operand, bits, signed);
        }
        let converted = self.builder.convert(operand, to);
        if !self.types().is_address(to) {
            return Value::plain(converted);
        }
        if let TyKind::Pointer(target) = self.types()[to]
            && self.allocates(id)
            && self.context.program.needs_drop(target)
            && !self.in_library()
        {
            // A store to one of its fields drops the old value, so there must be none.
            let block = self.builder.deref(converted, target);
            self.erase(block);
        }
        // What a raw pointer points at need not be text, so nothing may copy it as such.
        lenders.retain(|lender| {
            from == Ty::TEXT || matches!(lender, Lender::Temporary(_) | Lender::Parameter(_))
        });
        Value { whole_of, ..Value::lent(converted, lenders) }
    }

    fn check_float_range(&mut self, operand: Operand, bits: u8, signed: bool) {
        let value = self.builder.convert(operand, Ty::FLOAT);
        let limit = 2f64.powi(i32::from(bits) - i32::from(signed));
        let below = if signed { -limit - 1.0 } else { -1.0 };
        // At 64 bits the minimum less one is the minimum again, which does fit.
        let op = if below == -limit { BinaryOp::GreaterEq } else { BinaryOp::Greater };
        let high_enough = self.builder.binary(op, value, Operand::Float(below, Ty::FLOAT));
        let low_enough =
            self.builder.binary(BinaryOp::Less, value, Operand::Float(limit, Ty::FLOAT));
        let fits = self.builder.binary(BinaryOp::And, high_enough, low_enough);
        let outside = Operand::Local(self.builder.compute(Ty::BOOL, Rvalue::Not(fits)));
        self.panic_if(outside, "float-to-integer conversion out of range");
    }

    pub fn panic(&mut self, message: &str) {
        self.panic_if(Operand::Int(1, Ty::BOOL), message);
        self.leave(Terminator::Unreachable);
    }

    pub fn panic_if(&mut self, condition: Operand, message: &str) {
        let message = Operand::Text(self.context.program.names.intern(message));
        self.fail_if(condition, "nurl_panic", &[message]);
    }

    /// Calls a function of the prelude that never returns.
    pub fn fail_if(&mut self, condition: Operand, function: &'static str, args: &[Operand]) {
        let passed = self.builder.enter_if(condition);
        let unwind = self.cleanup();
        self.context.call_library(&mut self.builder, function, args, unwind);
        self.builder.block = passed;
    }
}
