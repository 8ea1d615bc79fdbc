//! Arithmetic, comparisons and conversions. MIR has put the checks before them.

use nurl_mir::{BinaryOp, Operand};
use nurl_sema::Ty;

use super::function::Printer;

/// The type in which an integer's arithmetic wraps. Narrower ones would be promoted to `int`, which can overflow.
pub(super) fn wrapping_type(ty: Ty) -> &'static str {
    if matches!(ty.integer(), Some((..64, _))) { "u32" } else { "u64" }
}

impl Printer<'_, '_> {
    /// The same value, but no constant to the C compiler's front end. That warns of what a NURL program is free to
    /// write, such as `x >= 0` on an unsigned number, and of a division by zero behind its own check.
    pub fn opaque(&mut self, operand: Operand) -> String {
        format!("({}){{{}}}", self.unit.c_type(operand.ty(self.function)), self.operand(operand))
    }

    pub fn binary(&mut self, op: BinaryOp, left: Operand, right: Operand) -> String {
        let sign = match op {
            BinaryOp::Add => "+",
            BinaryOp::Sub => "-",
            BinaryOp::Mul => "*",
            BinaryOp::Div => "/",
            BinaryOp::Rem => "%",
            BinaryOp::Shl => "<<",
            BinaryOp::Shr => ">>",
            BinaryOp::And | BinaryOp::LogicalAnd => "&",
            BinaryOp::Or | BinaryOp::LogicalOr => "|",
            BinaryOp::Xor => "^",
            BinaryOp::Less => "<",
            BinaryOp::Greater => ">",
            BinaryOp::LessEq => "<=",
            BinaryOp::GreaterEq => ">=",
            BinaryOp::Eq => "==",
            BinaryOp::NotEq => "!=",
        };
        let ty = left.ty(self.function);
        let is_alone = left.local().is_some() != right.local().is_some();
        let [left, right] =
            [(left, false), (right, left == right)].map(|(operand, is_repeated)| {
                let is_plain = match operand {
                    Operand::Local(_) => !is_repeated,
                    Operand::Int(value, _) => is_alone && is_unremarkable(op, ty.wrap(value), ty),
                    Operand::Zero(_) => is_alone && is_unremarkable(op, 0, ty),
                    Operand::Float(..) => true,
                    _ => false,
                };
                if is_plain { self.operand(operand) } else { self.opaque(operand) }
            });
        let (c_type, wrapping) = (self.unit.c_type(ty), wrapping_type(ty));
        match op {
            BinaryOp::Rem if ty == Ty::F32 => format!("__builtin_fmodf({left}, {right})"),
            BinaryOp::Rem if ty == Ty::FLOAT => format!("__builtin_fmod({left}, {right})"),
            // C orders only the addresses within one object.
            _ if self.unit.program.types.is_address(ty) => {
                format!("(u64){left} {sign} (u64){right}")
            }
            _ if ty.is_float() || op.is_comparison() => format!("{left} {sign} {right}"),
            _ if ty == Ty::BOOL => format!("({left} {sign} {right}) & 1"),
            BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul | BinaryOp::Shl => {
                format!("({c_type})(({wrapping}){left} {sign} ({wrapping}){right})")
            }
            _ => format!("({c_type})({left} {sign} {right})"),
        }
    }

    pub fn not(&mut self, operand: Operand) -> String {
        let (ty, value) = (operand.ty(self.function), self.operand(operand));
        match ty {
            Ty::BOOL => format!("!{value}"),
            _ if ty.is_float() => format!("-({value})"),
            _ => format!("({})~{value}", self.unit.c_type(ty)),
        }
    }

    pub fn convert(&mut self, operand: Operand, to: Ty) -> String {
        let types = &self.unit.program.types;
        let (from, c_type) = (operand.ty(self.function), self.unit.c_type(to));
        let value = if let Operand::Float(..) = operand {
            self.opaque(operand)
        } else {
            self.operand(operand)
        };
        match (types.is_address(from), types.is_address(to)) {
            (true, true) => value,
            _ if to == Ty::BOOL => format!("(u64){value} & 1"),
            (false, false) => format!("({c_type}){value}"),
            _ => format!("({c_type})(u64){value}"),
        }
    }
}

/// Whether no C compiler has a warning for this constant beside a variable.
fn is_unremarkable(op: BinaryOp, value: i64, ty: Ty) -> bool {
    let (bits, signed) = ty.integer().unwrap_or((if ty == Ty::BOOL { 1 } else { 64 }, false));
    let least = if signed { i64::MIN >> (64 - bits) } else { 0 };
    match op {
        BinaryOp::Div | BinaryOp::Rem => value != 0,
        BinaryOp::Shl | BinaryOp::Shr => (0..bits.into()).contains(&value),
        BinaryOp::Less | BinaryOp::Greater | BinaryOp::LessEq | BinaryOp::GreaterEq => {
            value != least && value != ty.wrap(!least)
        }
        _ => true,
    }
}
