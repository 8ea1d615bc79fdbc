//! The library's vector intrinsics, on the vector types that gcc and clang share.

use nurl_mir::MachineOp;
use nurl_sema::Ty;
use nurl_sema::typed::LaneOp;

use super::function::Printer;
use super::machine::high_product;

impl Printer<'_, '_> {
    /// A vector seen as lanes of one integer type.
    fn lanes(&mut self, value: &str, ty: Ty, lane: &str) -> String {
        let name = self.unit.lanes_type(lane, self.unit.program.types.size(ty));
        format!("AT({name}, &{value})")
    }

    /// A vector that `fill` writes, given its lanes and their type.
    fn filled(&mut self, ty: Ty, lane: &str, fill: impl FnOnce(&str, &str) -> String) -> String {
        let lanes_type = self.unit.lanes_type(lane, self.unit.program.types.size(ty));
        let statements = fill(&self.lanes("$made", ty, lane), &lanes_type);
        format!("({{ {} $made = {{}}; {statements}; $made; }})", self.unit.c_type(ty))
    }

    pub fn vector(&mut self, op: &MachineOp, ty: Ty, values: &[String], result: Ty) -> String {
        match *op {
            MachineOp::Lanes(op, bits) => self.lane_by_lane(op, bits, ty, values),
            MachineOp::Shuffle(bits, ref chosen) => {
                let (lane, count) = (format!("u{bits}"), self.lane_count(ty, bits));
                let sources = [0, 1].map(|index| self.lanes(&values[index], ty, &lane));
                let pick = |&at: &u8| match u64::from(at) {
                    at if at < count => format!("$left[{at}]"),
                    at => format!("$right[{}]", at - count),
                };
                let picked = chosen.iter().map(pick).collect::<Vec<_>>().join(", ");
                let [left, right] = sources;
                let source_type = self.unit.lanes_type(&lane, self.unit.program.types.size(ty));
                self.filled(result, &lane, |made, lanes| {
                    format!("{source_type} $left = {left}, $right = {right}; (void)$left; (void)$right; {made} = ({lanes}){{{picked}}}")
                })
            }
            MachineOp::Splat(bits) => self.filled(result, &format!("u{bits}"), |made, lanes| {
                format!("{made} = ({lanes}){{}} + (u{bits}){}", values[0])
            }),
            MachineOp::WithLane(bits) => self.filled(result, &format!("u{bits}"), |made, _| {
                format!("$made = {}; {made}[{}] = (u{bits}){}", values[0], values[1], values[2])
            }),
            MachineOp::Lane(bits) => {
                format!("{}[{}]", self.lanes(&values[0], ty, &format!("u{bits}")), values[1])
            }
            _ => self.lane_mask(ty, &values[0]),
        }
    }

    fn lane_count(&self, ty: Ty, bits: u8) -> u64 {
        8 * self.unit.program.types.size(ty) / u64::from(bits)
    }

    fn lane_by_lane(&mut self, op: LaneOp, bits: u8, ty: Ty, values: &[String]) -> String {
        let is_signed = matches!(op, LaneOp::ShrSigned | LaneOp::MulHigh);
        let lane = format!("{}{bits}", if is_signed { 'i' } else { 'u' });
        let [left, right] = [0, 1].map(|index| self.lanes(&values[index], ty, &lane));
        let sign = match op {
            LaneOp::Add => "+",
            LaneOp::Sub => "-",
            LaneOp::Mul => "*",
            LaneOp::And => "&",
            LaneOp::Or => "|",
            LaneOp::Xor => "^",
            LaneOp::Shl => "<<",
            LaneOp::ShrUnsigned | LaneOp::ShrSigned => ">>",
            LaneOp::Eq => "==",
            LaneOp::LessUnsigned => "<",
            LaneOp::MulHigh => {
                let count = self.lane_count(ty, bits);
                let high = high_product(
                    &format!("{left}[$k]"),
                    &format!("{right}[$k]"),
                    bits.into(),
                    true,
                );
                return self.filled(ty, &lane, |made, _| {
                    format!(
                        "for (int $k = 0; $k < {count}; $k++) {{ {made}[$k] = ({lane})({high}); }}"
                    )
                });
            }
        };
        self.filled(ty, &lane, |made, lanes| {
            format!(
                "{lanes} $left = {left}, $right = {right}; {made} = ({lanes})($left {sign} $right)"
            )
        })
    }

    /// Sixteen bytes at a time, which every x86-64 does in one instruction.
    fn lane_mask(&mut self, ty: Ty, value: &str) -> String {
        let (bytes, block) = (self.unit.program.types.size(ty), self.unit.lanes_type("char", 16));
        let of_block =
            |at: u64| format!("(u64)LANE_MASK(AT({block}, (char *)&{value} + {at})) << {at}");
        (0..bytes).step_by(16).map(of_block).collect::<Vec<_>>().join(" | ")
    }
}
