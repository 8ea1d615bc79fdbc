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
    /// write, such as `x >= 0` on an unsigned number.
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
        if ty.is_integer() && fails_its_check(op, left, right, ty) {
            return "0".into();
        }
        let is_order = op.is_comparison() && !matches!(op, BinaryOp::Eq | BinaryOp::NotEq);
        let is_alone = left.local().is_some() != right.local().is_some();
        let [left, right] =
            [(left, false), (right, left == right)].map(|(operand, is_repeated)| {
                let is_plain = match operand {
                    Operand::Local(_) => !is_repeated,
                    Operand::Float(..) => true,
                    _ => {
                        is_alone
                            && integer(operand, ty)
                                .is_some_and(|value| !is_order || !limits(ty).contains(&value))
                    }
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

fn integer(operand: Operand, ty: Ty) -> Option<i64> {
    match operand {
        Operand::Int(value, _) => Some(ty.wrap(value)),
        Operand::Zero(_) => Some(0),
        _ => None,
    }
}

/// The least and the greatest value.
fn limits(ty: Ty) -> [i64; 2] {
    let least = match ty.integer() {
        Some((bits, true)) => i64::MIN >> (64 - bits),
        _ => 0,
    };
    [least, ty.wrap(!least)]
}

/// Then the operation is never reached, but C compilers would warn of it.
fn fails_its_check(op: BinaryOp, left: Operand, right: Operand, ty: Ty) -> bool {
    match (op, integer(right, ty), ty.integer()) {
        (BinaryOp::Div | BinaryOp::Rem, Some(0), _) => true,
        (BinaryOp::Div | BinaryOp::Rem, Some(-1), Some((_, true))) => {
            integer(left, ty) == Some(limits(ty)[0])
        }
        (BinaryOp::Shl | BinaryOp::Shr, Some(count), Some((bits, _))) => {
            !(0..bits.into()).contains(&count)
        }
        _ => false,
    }
}
