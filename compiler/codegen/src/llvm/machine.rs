//! The library's bit, atomic and vector intrinsics.

use nurl_mir::{MachineOp, Operand};
use nurl_sema::Ty;
use nurl_sema::typed::{AtomicOp, BitOp, LaneOp, Ordering};

use super::function::Printer;
use super::shapes::Scalar;
use super::text::{Piece, Value};

const WORD: (Scalar, bool) = (Scalar::Int(64), false);

/// A vector seen as lanes of one width.
#[derive(Clone, Copy)]
struct Lanes {
    count: u16,
    bits: u8,
}

impl std::fmt::Display for Lanes {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "<{} x i{}>", self.count, self.bits)
    }
}

impl<'a> Printer<'_, 'a> {
    pub fn machine(
        &mut self,
        op: &MachineOp,
        operands: &[Operand],
        result: Ty,
    ) -> Option<Value<'a>> {
        let values: Vec<_> = operands.iter().map(|&operand| self.scalar_operand(operand)).collect();
        let ty = operands[0].ty(self.function);
        Some(match *op {
            MachineOp::Reinterpret => match (self.unit.scalar(ty), self.unit.scalar(result)) {
                (from, to) if from == Scalar::Pointer || to == Scalar::Pointer => {
                    self.cast(values[0], (from, false), (to, false))
                }
                (from, to) => self.compute(format_args!("bitcast {from} {} to {to}", values[0])),
            },
            MachineOp::Bits(op) => self.bits(op, ty, &values),
            MachineOp::Atomic(op, ordering) => {
                return self.atomic(
                    op,
                    ordering,
                    operands.get(1).map_or(result, |value| value.ty(self.function)),
                    &values,
                );
            }
            _ => self.vector(op, ty, &values, result),
        })
    }

    fn bits(&mut self, op: BitOp, ty: Ty, values: &[Value<'a>]) -> Value<'a> {
        let (scalar, sign) = (self.unit.scalar(ty), if ty.is_signed() { 's' } else { 'u' });
        let name = scalar.to_string();
        let operand = |index: usize| (&*name, &values[index] as &dyn Piece);
        let (intrinsic, args) = match op {
            BitOp::TrailingZeros => ("cttz", vec![operand(0), ("i1", &"false")]),
            BitOp::LeadingZeros => ("ctlz", vec![operand(0), ("i1", &"false")]),
            BitOp::Ones => ("ctpop", vec![operand(0)]),
            BitOp::SwapBytes => ("bswap", vec![operand(0)]),
            BitOp::RotateLeft => ("fshl", vec![operand(0), operand(0), operand(1)]),
            BitOp::RotateRight => ("fshr", vec![operand(0), operand(0), operand(1)]),
            BitOp::MulHigh => {
                let bits = self.unit.program.types.size(ty) as u8 * 8;
                return self.multiply_high(
                    &name,
                    &format!("i{}", 2 * bits),
                    &bits.to_string(),
                    ty.is_signed(),
                    values,
                );
            }
            BitOp::MulOverflows | BitOp::AddOverflows => {
                let (pair, verb) = (
                    format!("{{ {name}, i1 }}"),
                    if op == BitOp::MulOverflows { "mul" } else { "add" },
                );
                let both = self.call_intrinsic(
                    &pair,
                    &format!("{sign}{verb}.with.overflow.{name}"),
                    &[operand(0), operand(1)],
                );
                return self.compute(format_args!("extractvalue {pair} {both}, 1"));
            }
        };
        self.call_intrinsic(&name, &format!("{intrinsic}.{name}"), &args)
    }

    fn multiply_high(
        &mut self,
        narrow: &str,
        wide: &str,
        shift: &str,
        signed: bool,
        values: &[Value<'a>],
    ) -> Value<'a> {
        let extension = if signed { "sext" } else { "zext" };
        let [left, right] = [0, 1].map(|index| {
            self.compute(format_args!("{extension} {narrow} {} to {wide}", values[index]))
        });
        let product = self.compute(format_args!("mul {wide} {left}, {right}"));
        let high = self.compute(format_args!("lshr {wide} {product}, {shift}"));
        self.compute(format_args!("trunc {wide} {high} to {narrow}"))
    }

    fn atomic(
        &mut self,
        op: AtomicOp,
        ordering: Ordering,
        ty: Ty,
        values: &[Value<'a>],
    ) -> Option<Value<'a>> {
        let (scalar, pointer) = (self.unit.scalar(ty), &values[0]);
        let (align, order) = (
            scalar.align(),
            ["monotonic", "acquire", "release", "acq_rel", "seq_cst"][ordering as usize],
        );
        let operation = match op {
            AtomicOp::Load => {
                return Some(self.compute(format_args!(
                    "load atomic {scalar}, ptr {pointer} {order}, align {align}"
                )));
            }
            AtomicOp::Store => {
                self.emit(format_args!(
                    "store atomic {scalar} {}, ptr {pointer} {order}, align {align}",
                    values[1]
                ));
                return None;
            }
            AtomicOp::CompareSwap => {
                // A failed exchange stores nothing, so it cannot release.
                let on_failure =
                    ["monotonic", "acquire", "monotonic", "acquire", "seq_cst"][ordering as usize];
                let both = self.compute(format_args!(
                    "cmpxchg ptr {pointer}, {scalar} {}, {scalar} {} {order} {on_failure}",
                    values[1], values[2]
                ));
                return Some(
                    self.compute(format_args!("extractvalue {{ {scalar}, i1 }} {both}, 0")),
                );
            }
            AtomicOp::Add => "add",
            AtomicOp::Sub => "sub",
            AtomicOp::Swap => "xchg",
            AtomicOp::Max => ["umax", "max"][usize::from(ty.is_signed())],
        };
        Some(self.compute(format_args!(
            "atomicrmw {operation} ptr {pointer}, {scalar} {} {order}",
            values[1]
        )))
    }

    fn lanes_of(&self, ty: Ty, bits: u8) -> Lanes {
        Lanes { count: self.unit.program.types.size(ty) as u16 * 8 / u16::from(bits), bits }
    }

    fn vector(&mut self, op: &MachineOp, ty: Ty, values: &[Value<'a>], result: Ty) -> Value<'a> {
        let bits = match *op {
            MachineOp::Lanes(_, bits)
            | MachineOp::Shuffle(bits, _)
            | MachineOp::Splat(bits)
            | MachineOp::Lane(bits)
            | MachineOp::WithLane(bits) => bits,
            _ => 8,
        };
        let (lanes, lane, whole) = (
            self.lanes_of(if let MachineOp::Splat(_) = op { result } else { ty }, bits),
            (Scalar::Int(bits), false),
            self.unit.scalar(ty),
        );
        let split = |printer: &mut Self, index: usize| {
            printer.compute(format_args!("bitcast {whole} {} to {lanes}", values[index]))
        };
        let value = match op {
            MachineOp::Lanes(op, _) => {
                let operands = [split(self, 0), split(self, 1)];
                self.lane_by_lane(*op, lanes, &operands)
            }
            MachineOp::Shuffle(_, chosen) => {
                let (left, right, mask) = (
                    split(self, 0),
                    split(self, 1),
                    chosen.iter().map(|lane| format!("i32 {lane}")).collect::<Vec<_>>(),
                );
                self.compute(format_args!(
                    "shufflevector {lanes} {left}, {lanes} {right}, <{} x i32> <{}>",
                    mask.len(),
                    mask.join(", ")
                ))
            }
            MachineOp::Splat(_) => {
                let value = self.cast(values[0], WORD, lane);
                let first = self
                    .compute(format_args!("insertelement {lanes} poison, i{bits} {value}, i32 0"));
                self.compute(format_args!(
                    "shufflevector {lanes} {first}, {lanes} poison, <{} x i32> zeroinitializer",
                    lanes.count
                ))
            }
            MachineOp::WithLane(_) => {
                let (vector, value) = (split(self, 0), self.cast(values[2], WORD, lane));
                self.compute(format_args!(
                    "insertelement {lanes} {vector}, i{bits} {value}, i64 {}",
                    values[1]
                ))
            }
            MachineOp::Lane(_) => {
                let vector = split(self, 0);
                let value = self
                    .compute(format_args!("extractelement {lanes} {vector}, i64 {}", values[1]));
                return self.cast(value, lane, WORD);
            }
            _ => {
                let (vector, count) = (split(self, 0), lanes.count);
                let signs =
                    self.compute(format_args!("icmp slt {lanes} {vector}, zeroinitializer"));
                let mask = self.compute(format_args!("bitcast <{count} x i1> {signs} to i{count}"));
                return self.cast(mask, (Scalar::Int(count as u8), false), WORD);
            }
        };
        let (lanes, whole) = (self.lanes_of(result, bits), self.unit.scalar(result));
        self.compute(format_args!("bitcast {lanes} {value} to {whole}"))
    }

    fn lane_by_lane(&mut self, op: LaneOp, lanes: Lanes, operands: &[Value<'a>; 2]) -> Value<'a> {
        let instruction = match op {
            LaneOp::Add => "add",
            LaneOp::Sub => "sub",
            LaneOp::Mul => "mul",
            LaneOp::And => "and",
            LaneOp::Or => "or",
            LaneOp::Xor => "xor",
            LaneOp::Shl => "shl",
            LaneOp::ShrUnsigned => "lshr",
            LaneOp::ShrSigned => "ashr",
            LaneOp::Eq => "icmp eq",
            LaneOp::LessUnsigned => "icmp ult",
            LaneOp::MulHigh => {
                let wide = Lanes { bits: 2 * lanes.bits, ..lanes };
                let shift = format!(
                    "<{}>",
                    vec![format!("i{} {}", wide.bits, lanes.bits); lanes.count.into()].join(", ")
                );
                return self.multiply_high(
                    &lanes.to_string(),
                    &wide.to_string(),
                    &shift,
                    true,
                    operands,
                );
            }
        };
        let value =
            self.compute(format_args!("{instruction} {lanes} {}, {}", operands[0], operands[1]));
        if matches!(op, LaneOp::Eq | LaneOp::LessUnsigned) {
            self.compute(format_args!("sext <{} x i1> {value} to {lanes}", lanes.count))
        } else {
            value
        }
    }
}
