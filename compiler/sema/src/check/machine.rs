//! The intrinsics that a back end prints as they stand: bits, atomics and vector lanes.

use nurl_syntax::Span;
use nurl_syntax::ast::ExprKind as Syntax;

use super::Checker;
use super::calls::Call;
use super::convert::Boundary;
use crate::typed::{AtomicOp, BitOp, ExprId, ExprKind, Intrinsic, LaneOp, MachineOp, Ordering};
use crate::{Checked, Ty, TyKind};

impl Checker<'_, '_> {
    fn small_literal(&self, call: Call, position: usize) -> Checked<u8> {
        match call.args.get(position).map(|arg| &self.syntax[arg.value].kind) {
            Some(&Syntax::Int(value @ 0..=255)) => Ok(value as u8),
            _ => Err(self
                .misuse(call, &format!("a small integer literal as argument {}", position + 1))
                .into()),
        }
    }

    /// The first operand after `skipped` literals, then `rest` more of the type that it implies.
    fn operands_like_first(
        &mut self,
        call: Call,
        skipped: usize,
        rest: usize,
    ) -> Checked<(Vec<ExprId>, Ty)> {
        let mut operands = self.operands(call, skipped, &vec![None; 1 + rest])?;
        let ty = match self.program.types[self.ty(operands[0])] {
            TyKind::Pointer(target) => target,
            _ => self.ty(operands[0]),
        };
        for operand in &mut operands[1..] {
            *operand = self.convert(*operand, ty, Boundary::Argument(Span::NONE))?;
        }
        Ok((operands, ty))
    }

    /// `None` if the callee is none of them.
    pub(super) fn machine_op(&mut self, call: Call, name: &str) -> Checked<Option<ExprId>> {
        let word = Some(Ty::U64);
        let (op, (operands, result)) = match name {
            "__reinterpret" => (
                MachineOp::Reinterpret,
                (self.operands(call, 0, &[None])?, self.type_argument(call)?),
            ),
            "__bits" => {
                let op = self.word(call, 0, BitOp::named)?;
                let is_unary = matches!(
                    op,
                    BitOp::TrailingZeros | BitOp::LeadingZeros | BitOp::Ones | BitOp::SwapBytes
                );
                let (operands, ty) = self.operands_like_first(call, 1, usize::from(!is_unary))?;
                (
                    MachineOp::Bits(op),
                    (
                        operands,
                        if matches!(op, BitOp::MulOverflows | BitOp::AddOverflows) {
                            Ty::BOOL
                        } else {
                            ty
                        },
                    ),
                )
            }
            "__atomic" => {
                let (op, ordering) =
                    (self.word(call, 0, AtomicOp::named)?, self.word(call, 1, Ordering::named)?);
                let (operands, ty) = self.operands_like_first(
                    call,
                    2,
                    usize::from(op != AtomicOp::Load) + usize::from(op == AtomicOp::CompareSwap),
                )?;
                (
                    MachineOp::Atomic(op, ordering),
                    (operands, if op == AtomicOp::Store { Ty::VOID } else { ty }),
                )
            }
            "__lanes" => (
                MachineOp::Lanes(self.word(call, 0, LaneOp::named)?, self.small_literal(call, 1)?),
                self.operands_like_first(call, 2, 1)?,
            ),
            "__shuffle" => {
                let bits = self.small_literal(call, 0)?;
                let lanes = (3..call.args.len())
                    .map(|position| self.small_literal(call, position))
                    .collect::<Checked<Vec<_>>>()?;
                let (operands, _) = self.operands_like_first(
                    Call { args: &call.args[..call.args.len().min(3)], ..call },
                    1,
                    1,
                )?;
                let result = self
                    .program
                    .types
                    .intern(TyKind::Vector { bits: u16::from(bits) * lanes.len() as u16 });
                (MachineOp::Shuffle(bits, lanes.into()), (operands, result))
            }
            "__splat" => (
                MachineOp::Splat(self.small_literal(call, 0)?),
                (self.operands(call, 1, &[word])?, self.type_argument(call)?),
            ),
            "__lane" => (
                MachineOp::Lane(self.small_literal(call, 0)?),
                (self.operands(call, 1, &[None, word])?, Ty::U64),
            ),
            "__with_lane" => {
                let operands = self.operands(call, 1, &[None, word, word])?;
                let ty = self.ty(operands[0]);
                (MachineOp::WithLane(self.small_literal(call, 0)?), (operands, ty))
            }
            "__lane_mask" => (MachineOp::LaneMask, (self.operands(call, 0, &[None])?, Ty::U64)),
            _ => return Ok(None),
        };
        Ok(Some(self.add(
            ExprKind::Intrinsic(Intrinsic::Machine(op), operands.into()),
            result,
            call.span,
        )))
    }
}
