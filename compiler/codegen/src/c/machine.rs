//! The library's bit and atomic intrinsics.

use nurl_mir::{MachineOp, Operand};
use nurl_sema::Ty;
use nurl_sema::typed::{AtomicOp, BitOp, Ordering};

use super::function::Printer;
use super::scalars::wrapping_type;

impl Printer<'_, '_> {
    pub fn machine(&mut self, op: &MachineOp, operands: &[Operand], result: Ty) -> String {
        let mut value = |&operand: &Operand| match operand {
            Operand::Local(_) => self.operand(operand),
            _ if self.unit.program.types.is_scalar(operand.ty(self.function)) => {
                self.opaque(operand)
            }
            _ => self.operand(operand),
        };
        let values: Vec<_> = operands.iter().map(&mut value).collect();
        let ty = operands[0].ty(self.function);
        match *op {
            MachineOp::Reinterpret => {
                let (from, to) = (self.unit.c_type(ty), self.unit.c_type(result));
                format!("(union {{ {from} from; {to} to; }}){{{}}}.to", values[0])
            }
            MachineOp::Bits(op) => self.bits(op, ty, &values),
            MachineOp::Atomic(op, ordering) => {
                let ty = operands.get(1).map_or(result, |value| value.ty(self.function));
                atomic(op, ordering, &self.unit.c_type(ty), &values)
            }
            _ => self.vector(op, ty, &values, result),
        }
    }

    fn bits(&mut self, op: BitOp, ty: Ty, values: &[String]) -> String {
        let (c_type, bits) = (self.unit.c_type(ty), 8 * self.unit.program.types.size(ty));
        let (first, second) = (&values[0], &values[values.len() - 1]);
        let unsigned = format!("({})(u{bits}){first}", wrapping_type(ty));
        let rotated = |there: &str, back: &str| {
            let (count, mask) = (format!("(u32){second}"), bits - 1);
            format!("{unsigned} {there} ({count} & {mask}) | {unsigned} {back} (-{count} & {mask})")
        };
        let overflows =
            |verb: &str| format!("__builtin_{verb}_overflow({first}, {second}, &({c_type}){{0}})");
        let value = match op {
            BitOp::TrailingZeros => format!("{first} ? __builtin_ctzll({unsigned}) : {bits}"),
            BitOp::LeadingZeros => {
                format!("{first} ? __builtin_clzll({unsigned}) - {} : {bits}", 64 - bits)
            }
            BitOp::Ones => format!("__builtin_popcountll({unsigned})"),
            BitOp::SwapBytes => format!("__builtin_bswap{bits}({unsigned})"),
            BitOp::RotateLeft => rotated("<<", ">>"),
            BitOp::RotateRight => rotated(">>", "<<"),
            BitOp::MulHigh => high_product(first, second, bits, ty.is_signed()),
            BitOp::MulOverflows => return overflows("mul"),
            BitOp::AddOverflows => return overflows("add"),
        };
        format!("({c_type})({value})")
    }
}

pub(super) fn high_product(left: &str, right: &str, bits: u64, is_signed: bool) -> String {
    let wide = match (bits, is_signed) {
        (64, true) => "__int128_t".into(),
        (64, false) => "__uint128_t".into(),
        _ => format!("{}{}", if is_signed { 'i' } else { 'u' }, 2 * bits),
    };
    format!("({wide}){left} * {right} >> {bits}")
}

fn atomic(op: AtomicOp, ordering: Ordering, c_type: &str, values: &[String]) -> String {
    let named = |names: [&str; 5]| format!("__ATOMIC_{}", names[ordering as usize]);
    let order = named(["RELAXED", "ACQUIRE", "RELEASE", "ACQ_REL", "SEQ_CST"]);
    // A failed exchange stores nothing, so it cannot release.
    let on_failure = named(["RELAXED", "ACQUIRE", "RELAXED", "ACQUIRE", "SEQ_CST"]);
    let (pointer, last) = (format!("({c_type} *){}", values[0]), &values[values.len() - 1]);
    let exchange = |new: &str| {
        format!("__atomic_compare_exchange_n({pointer}, &$old, {new}, 0, {order}, {on_failure})")
    };
    let function = match op {
        AtomicOp::Load => return format!("__atomic_load_n({pointer}, {order})"),
        AtomicOp::CompareSwap => {
            return format!("({{ {c_type} $old = {}; {}; $old; }})", values[1], exchange(last));
        }
        AtomicOp::Max => {
            let raise = exchange(&format!("$old < {last} ? {last} : $old"));
            return format!("({{ {c_type} $old = 0; while (!{raise}) {{}} $old; }})");
        }
        AtomicOp::Store => "store_n",
        AtomicOp::Add => "fetch_add",
        AtomicOp::Sub => "fetch_sub",
        AtomicOp::Swap => "exchange_n",
    };
    format!("__atomic_{function}({pointer}, {last}, {order})")
}
