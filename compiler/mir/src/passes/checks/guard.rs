//! The tests before a loop that make its checks needless. When one fails, the original loop runs.

use cranelift_entity::{EntitySet, SecondaryMap};
use nurl_sema::{Program, Ty};

use super::terms::{Affine, Term, TermId, Terms, ZERO};
use crate::builder::Builder;
use crate::ir::*;

// Within these, a stride times a count of rounds stays below 2^62, so no sum here wraps unseen.
const MAX_DISTANCE: i64 = 1 << 40;
const MAX_STRIDE: i64 = 1 << 22;
/// A shorter loop would not repay its guard.
const MIN_ROUNDS: i64 = 4;

/// The loop goes on while `low` is below `high`, or equal to it unless `is_strict`.
#[derive(Clone, Copy)]
pub(super) struct Count {
    pub low: Affine,
    pub high: Affine,
    pub is_strict: bool,
}

pub(super) struct Guard<'a> {
    pub builder: Builder,
    pub terms: Terms,
    program: &'a Program<'a>,
    fallback: BlockId,
    values: SecondaryMap<TermId, Option<Operand>>,
    /// How far the ends are apart, and how much closer each round brings them.
    distance: TermId,
    step: TermId,
    last_round: Option<Operand>,
    covered: Vec<(TermId, TermId)>,
    /// The pointers that are known not to be null.
    tested: EntitySet<TermId>,
}

impl<'a> Guard<'a> {
    pub fn new(program: &'a Program<'a>, body: Function, terms: Terms, fallback: BlockId) -> Self {
        let builder = Builder { span: body.span, function: body, block: Function::ENTRY };
        let (values, covered, tested) = Default::default();
        Self {
            builder,
            terms,
            program,
            fallback,
            values,
            distance: ZERO,
            step: ZERO,
            last_round: None,
            covered,
            tested,
        }
    }

    /// Bounds the number of rounds, and makes sure that there is a first.
    pub fn count(&mut self, Count { low, high, is_strict }: Count) -> Option<()> {
        (self.can_follow(low, true) && self.can_follow(high, true)).then_some(())?;
        self.step = self.terms.binary(BinaryOp::Sub, low.stride, high.stride);
        let (apart, slack) = (
            self.terms.binary(BinaryOp::Sub, high.start, low.start),
            self.terms.int(is_strict.into()),
        );
        self.distance = self.terms.binary(BinaryOp::Sub, apart, slack);
        let least = match self.terms[self.step] {
            Term::Int(step @ 1..=MAX_STRIDE) => (MIN_ROUNDS - 1) * step,
            _ => MIN_ROUNDS - 1,
        };
        self.require_within(self.distance, least, MAX_DISTANCE)?;
        self.require_within(low.start, -MAX_DISTANCE, MAX_DISTANCE)?;
        self.require_within(self.step, 1, MAX_STRIDE)?;
        self.require_within(high.stride, -MAX_STRIDE, MAX_STRIDE)
    }

    /// Whether it could make sure that `index` is below `length` in every round.
    pub fn cover(&mut self, index: Affine, length: TermId, is_certain: bool) -> bool {
        if self.covered.contains(&(index.start, length)) {
            return true;
        }
        let can_compute =
            self.can_follow(index, is_certain) && self.can_compute(length, is_certain);
        if !can_compute
            || index.stride != self.step
                && self.require_within(index.stride, -MAX_STRIDE, MAX_STRIDE).is_none()
        {
            return false;
        }
        self.covered.push((index.start, length));
        let (first, limit) = (self.integer(index.start), self.integer(length));
        self.require_below(first, limit);
        if index.stride == ZERO {
            return true;
        }
        let travel = match self.terms[self.step] {
            Term::Int(1) if index.stride == self.step => self.integer(self.distance),
            // Near enough, and it saves a division.
            Term::Start(_) if index.stride == self.step => self.integer(self.distance),
            _ => {
                let (stride, rounds) = (self.integer(index.stride), self.last_round());
                self.builder.binary(BinaryOp::Mul, stride, rounds)
            }
        };
        let last = self.builder.binary(BinaryOp::Add, first, travel);
        self.require_below(last, limit);
        if !self.is_length(length) {
            let is_positive = self.builder.binary(BinaryOp::Greater, limit, Operand::int(0));
            self.require(is_positive);
        }
        true
    }

    fn last_round(&mut self) -> Operand {
        let rounds = self.last_round.unwrap_or_else(|| {
            let (distance, step) = (self.integer(self.distance), self.integer(self.step));
            self.builder.binary(BinaryOp::Div, distance, step)
        });
        *self.last_round.insert(rounds)
    }

    fn is_length(&self, term: TermId) -> bool {
        matches!(self.terms[term], Term::Field(of, index, ty) if matches!(self.terms[of], Term::Target(_, block)
            if self.program.is_control_block(block) && Projection::Field(index, ty).is_length(self.program, block)))
    }

    fn require(&mut self, condition: Operand) {
        let then = self.builder.generated_block();
        self.builder.terminate(Terminator::Branch { condition, then, otherwise: self.fallback });
        self.builder.block = then;
    }

    fn require_below(&mut self, value: Operand, limit: Operand) {
        let [value, limit] = [value, limit].map(|operand| self.builder.convert(operand, Ty::U64));
        let is_below = self.builder.binary(BinaryOp::Less, value, limit);
        self.require(is_below);
    }

    /// `None` if it never is.
    fn require_within(&mut self, term: TermId, least: i64, most: i64) -> Option<()> {
        if let Term::Int(value) = self.terms[term] {
            return (least..=most).contains(&value).then_some(());
        }
        let value = self.integer(term);
        let above_least = self.builder.binary(BinaryOp::Sub, value, Operand::int(least));
        self.require_below(above_least, Operand::int(most - least + 1));
        Some(())
    }

    /// A stride is worked out at the end of a round, which the first may not reach.
    fn can_follow(&self, value: Affine, is_certain: bool) -> bool {
        self.can_compute(value.start, is_certain) && self.can_compute(value.stride, false)
    }

    /// Whether it can be computed before the loop. If `is_certain`, the first round is sure to compute it.
    pub fn can_compute(&self, term: TermId, is_certain: bool) -> bool {
        self.values[term].is_some()
            || match self.terms[term] {
                Term::Unknown | Term::Record(_) => false,
                Term::Int(_) | Term::Start(_) => true,
                Term::Field(of, ..) => self.can_compute(of, is_certain),
                Term::Offset(left, right, _) | Term::Binary(_, left, right) => {
                    self.can_compute(left, is_certain) && self.can_compute(right, is_certain)
                }
                Term::Target(pointer, ty) => {
                    (is_certain || self.is_reference(pointer) || self.program.is_control_block(ty))
                        && self.can_compute(pointer, is_certain)
                }
            }
    }

    fn is_reference(&self, pointer: TermId) -> bool {
        matches!(self.terms[pointer], Term::Start(local) if self.builder.function.locals[local].is_indirect())
    }

    fn integer(&mut self, term: TermId) -> Operand {
        let value = self.value(term);
        self.builder.convert(value, Ty::INT)
    }

    /// Of a term that it [can compute](Self::can_compute).
    pub fn value(&mut self, term: TermId) -> Operand {
        if let Some(known) = self.values[term] {
            return known;
        }
        let value = match self.terms[term] {
            Term::Int(value) => Operand::int(value),
            Term::Binary(op, left, right) => {
                let (left, right) = (self.integer(left), self.integer(right));
                self.builder.binary(op, left, right)
            }
            Term::Offset(base, index, ty) => {
                let (base, index) = (self.value(base), self.integer(index));
                Operand::Local(self.builder.compute(ty, Rvalue::Offset(base, index)))
            }
            _ => {
                let place = self.place(term);
                self.builder.read(place)
            }
        };
        *self.values[term].insert(value)
    }

    fn place(&mut self, term: TermId) -> Place {
        if let Some(Operand::Local(known)) = self.values[term] {
            return self.builder.place(known);
        }
        match self.terms[term] {
            Term::Start(local) => self.builder.place(local),
            Term::Field(of, index, ty) => self.place(of).project(Projection::Field(index, ty)),
            Term::Target(pointer, ty) => {
                let address = self.value(pointer);
                // A handle may be zero as long as no round uses it.
                if self.program.is_control_block(ty) && self.tested.insert(pointer) {
                    let is_there = self.builder.is_nonzero(address);
                    self.require(is_there);
                }
                self.builder.deref(address, ty)
            }
            _ => unreachable!("a term that can be computed and is no number is a place"),
        }
    }
}
