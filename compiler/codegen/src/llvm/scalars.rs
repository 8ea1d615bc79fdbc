//! Arithmetic, comparisons and conversions. MIR has put the checks before them.

use nurl_mir::{BinaryOp, Operand};
use nurl_sema::Ty;

use super::function::Printer;
use super::shapes::Scalar;
use super::text::Value;

impl<'a> Printer<'_, 'a> {
    pub fn binary(&mut self, op: BinaryOp, left: Operand, right: Operand) -> Value<'a> {
        let ty = left.ty(self.function);
        let [signed, unsigned, float] = match op {
            BinaryOp::Add => ["add", "add", "fadd"],
            BinaryOp::Sub => ["sub", "sub", "fsub"],
            BinaryOp::Mul => ["mul", "mul", "fmul"],
            BinaryOp::Div => ["sdiv", "udiv", "fdiv"],
            BinaryOp::Rem => ["srem", "urem", "frem"],
            BinaryOp::Shl => ["shl"; 3],
            BinaryOp::Shr => ["ashr", "lshr", "lshr"],
            BinaryOp::And | BinaryOp::LogicalAnd => ["and"; 3],
            BinaryOp::Or | BinaryOp::LogicalOr => ["or"; 3],
            BinaryOp::Xor => ["xor"; 3],
            BinaryOp::Less => ["icmp slt", "icmp ult", "fcmp olt"],
            BinaryOp::Greater => ["icmp sgt", "icmp ugt", "fcmp ogt"],
            BinaryOp::LessEq => ["icmp sle", "icmp ule", "fcmp ole"],
            BinaryOp::GreaterEq => ["icmp sge", "icmp uge", "fcmp oge"],
            BinaryOp::Eq => ["icmp eq", "icmp eq", "fcmp oeq"],
            BinaryOp::NotEq => ["icmp ne", "icmp ne", "fcmp une"],
        };
        let instruction =
            if ty.is_float() { float } else { [unsigned, signed][usize::from(ty.is_signed())] };
        let (scalar, left, right) =
            (self.unit.scalar(ty), self.scalar_operand(left), self.scalar_operand(right));
        self.compute((instruction, " ", scalar, " ", left, ", ", right))
    }

    pub fn not(&mut self, operand: Operand) -> Value<'a> {
        let (scalar, value) =
            (self.unit.scalar(operand.ty(self.function)), self.scalar_operand(operand));
        match scalar {
            Scalar::Float(_) => self.compute(("fneg ", scalar, " ", value)),
            _ => self.compute(("xor ", scalar, " ", value, ", -1")),
        }
    }

    pub fn convert(&mut self, operand: Operand, to: Ty) -> Value<'a> {
        let (from, value) = (operand.ty(self.function), self.scalar_operand(operand));
        self.cast(
            value,
            (self.unit.scalar(from), from.is_signed()),
            (self.unit.scalar(to), to.is_signed()),
        )
    }

    /// Each side is a scalar, and whether it is signed.
    pub fn cast(
        &mut self,
        value: Value<'a>,
        from: (Scalar, bool),
        to: (Scalar, bool),
    ) -> Value<'a> {
        let instruction = match (from.0, to.0) {
            _ if from.0 == to.0 => return value,
            (Scalar::Int(64), Scalar::Pointer) => "inttoptr",
            (_, Scalar::Pointer) => {
                let word = self.cast(value, from, (Scalar::Int(64), false));
                return self.cast(word, (Scalar::Int(64), false), to);
            }
            (Scalar::Pointer, _) => "ptrtoint",
            (Scalar::Float(32), Scalar::Float(_)) => "fpext",
            (Scalar::Float(_), Scalar::Float(_)) => "fptrunc",
            (Scalar::Float(_), _) => ["fptoui", "fptosi"][usize::from(to.1)],
            (_, Scalar::Float(_)) => ["uitofp", "sitofp"][usize::from(from.1)],
            (Scalar::Int(wide), Scalar::Int(narrow)) if narrow < wide => "trunc",
            (_, Scalar::Bool) => "trunc",
            _ => ["zext", "sext"][usize::from(from.1)],
        };
        self.compute((instruction, " ", from.0, " ", value, " to ", to.0))
    }
}
