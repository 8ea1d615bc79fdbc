//! The values of one round of a loop, in terms of those that it starts with.

use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};
use nurl_sema::{Program, Ty};
use rustc_hash::FxHashMap;

use super::effects::Writes;
use super::round::Round;
use crate::ir::*;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct TermId(u32);
entity_impl!(TermId);

/// Integers are 64 bits wide, and wrap.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Term {
    Unknown,
    Int(i64),
    /// What the local holds as the round starts.
    Start(Local),
    /// What the pointer points at.
    Target(TermId, Ty),
    Field(TermId, u32, Ty),
    /// A pointer of this type, moved on by a count of elements.
    Offset(TermId, TermId, Ty),
    /// Of signed operands. It cannot fail.
    Binary(BinaryOp, TermId, TermId),
    /// An aggregate, by its position among the records.
    Record(usize),
}

/// A value that is `start + n * stride` in round `n`. Both are the same in every round.
#[derive(Clone, Copy)]
pub(super) struct Affine {
    pub start: TermId,
    pub stride: TermId,
}

pub(super) struct Terms {
    terms: PrimaryMap<TermId, Term>,
    known: FxHashMap<Term, TermId>,
    records: Vec<Vec<(Projection, TermId)>>,
    /// Each local as the round ends.
    ends: Vec<TermId>,
    forms: SecondaryMap<TermId, Option<Option<Affine>>>,
}

impl std::ops::Index<TermId> for Terms {
    type Output = Term;

    fn index(&self, id: TermId) -> &Term {
        &self.terms[id]
    }
}

const UNKNOWN: TermId = TermId(0);
pub(super) const ZERO: TermId = TermId(1);

/// What an assignment of the round was found to do.
#[derive(Clone, Copy)]
pub(super) enum Finding {
    Comparison(TermId, TermId),
    Load(TermId),
}

/// By block, each with its statement's position.
pub(super) type Findings = SecondaryMap<BlockId, Vec<(usize, Finding)>>;

impl Terms {
    /// `order` has the blocks that continue, and `writes` is what they do to memory.
    pub fn of(
        program: &Program,
        round: &Round,
        order: &[BlockId],
        writes: Writes,
    ) -> (Self, Findings) {
        let (terms, known, records, ends, forms) = Default::default();
        let mut terms = Self { terms, known, records, ends, forms };
        [Term::Unknown, Term::Int(0)].into_iter().for_each(|term| _ = terms.add(term));
        let starts = round.body.locals.keys().map(|local| terms.terms.push(Term::Start(local)));
        let mut states = SecondaryMap::<BlockId, Option<Vec<TermId>>>::new();
        states[round.header] = Some(starts.collect());
        let mut findings = Findings::new();
        for &id in order {
            let locals = states[id].take().unwrap_or_default();
            let mut walk = Walk { terms: &mut terms, program, round, writes, locals };
            let block = &round.body.blocks[id];
            for (position, statement) in block.statements.iter().enumerate() {
                findings[id].extend(walk.statement(&statement.kind).map(|found| (position, found)));
            }
            for next in block.terminator.successors().filter(|next| order.contains(next)) {
                let Some(joined) = &mut states[next] else {
                    states[next] = Some(walk.locals.clone());
                    continue;
                };
                for (joined, &other) in joined.iter_mut().zip(&walk.locals) {
                    *joined = if *joined == other { other } else { UNKNOWN };
                }
            }
            terms.ends = walk.locals;
        }
        (terms, findings)
    }

    fn add(&mut self, term: Term) -> TermId {
        *self.known.entry(term).or_insert_with(|| self.terms.push(term))
    }

    pub fn int(&mut self, value: i64) -> TermId {
        self.add(Term::Int(value))
    }

    pub fn binary(&mut self, op: BinaryOp, left: TermId, right: TermId) -> TermId {
        use {BinaryOp::*, Term::*};
        match (op, self[left], self[right]) {
            (_, Unknown, _) | (_, _, Unknown) => UNKNOWN,
            (Add, Int(left), Int(right)) => self.int(left.wrapping_add(right)),
            (Sub, Int(left), Int(right)) => self.int(left.wrapping_sub(right)),
            (Mul, Int(left), Int(right)) => self.int(left.wrapping_mul(right)),
            (Add | Sub, _, Int(0)) | (Mul | Div, _, Int(1)) | (Mul, Int(0), _) => left,
            (Add, Int(0), _) | (Mul, Int(1), _) | (Mul, _, Int(0)) => right,
            (Shl, _, Int(count @ 0..64)) => {
                let factor = self.int(1 << count);
                self.binary(Mul, left, factor)
            }
            (Add | Sub | Mul | And | Or | Xor, ..)
            | (Shr, _, Int(0..64))
            | (Div | Rem, _, Int(1..)) => self.add(Binary(op, left, right)),
            _ => UNKNOWN,
        }
    }

    fn field(&mut self, of: TermId, step: Projection) -> TermId {
        match (self[of], step) {
            (Term::Unknown, _) => UNKNOWN,
            (Term::Record(record), _) => self.records[record]
                .iter()
                .find(|part| part.0 == step)
                .map_or(UNKNOWN, |part| part.1),
            (_, Projection::Field(index, ty)) => self.add(Term::Field(of, index, ty)),
            (_, Projection::Deref(ty)) => self.add(Term::Target(of, ty)),
            // Which variant it is may be tested inside the loop.
            (_, Projection::Payload(..) | Projection::Unbox(_)) => UNKNOWN,
        }
    }

    /// Whether it is the same in every round.
    pub fn is_invariant(&mut self, id: TermId) -> bool {
        self.affine(id).is_some_and(|form| form.stride == ZERO)
    }

    pub fn affine(&mut self, id: TermId) -> Option<Affine> {
        if let Some(known) = self.forms[id] {
            return known;
        }
        // A stride may not depend on the value that it steps.
        self.forms[id] = Some(None);
        let form = self.find_affine(id);
        *self.forms[id].insert(form)
    }

    fn find_affine(&mut self, id: TermId) -> Option<Affine> {
        let stride = match self[id] {
            Term::Unknown | Term::Record(_) => return None,
            Term::Int(_) => ZERO,
            Term::Start(local) => self.step_of(id, self.ends[local.as_u32() as usize])?,
            Term::Target(of, _) | Term::Field(of, ..) => self.is_invariant(of).then_some(ZERO)?,
            Term::Offset(base, index, _) => {
                (self.is_invariant(base) && self.is_invariant(index)).then_some(ZERO)?
            }
            Term::Binary(op, left, right) => {
                let (left, right) = (self.affine(left)?, self.affine(right)?);
                match (op, left.stride, right.stride) {
                    (_, ZERO, ZERO) => ZERO,
                    (BinaryOp::Add | BinaryOp::Sub, ..) => {
                        self.binary(op, left.stride, right.stride)
                    }
                    (BinaryOp::Mul, ZERO, stride) => self.binary(op, left.start, stride),
                    (BinaryOp::Mul, stride, ZERO) => self.binary(op, stride, right.start),
                    _ => return None,
                }
            }
        };
        // Before the loop, each local has what the first round starts with.
        Some(Affine { start: id, stride })
    }

    /// What a round adds to `start` to make `end`.
    fn step_of(&mut self, start: TermId, end: TermId) -> Option<TermId> {
        if end == start {
            return Some(ZERO);
        }
        let Term::Binary(op @ (BinaryOp::Add | BinaryOp::Sub), left, right) = self[end] else {
            return None;
        };
        let (rest, step) =
            if op == BinaryOp::Add && right == start { (right, left) } else { (left, right) };
        let before = self.step_of(start, rest)?;
        self.is_invariant(step).then(|| self.binary(op, before, step))
    }
}

struct Walk<'a> {
    terms: &'a mut Terms,
    program: &'a Program<'a>,
    round: &'a Round,
    writes: Writes,
    locals: Vec<TermId>,
}

fn is_word(ty: Ty) -> bool {
    ty == Ty::INT || ty == Ty::U64
}

impl Walk<'_> {
    fn set(&mut self, local: Local, value: TermId) {
        self.locals[local.as_u32() as usize] = value;
    }

    fn statement(&mut self, statement: &StatementKind) -> Option<Finding> {
        let (to, value) = match statement {
            StatementKind::Assign(to, value) => (to, value),
            &StatementKind::Live(local) => {
                self.set(local, UNKNOWN);
                return None;
            }
            other => {
                other.for_each_output(|local| self.set(local, UNKNOWN));
                return None;
            }
        };
        let term = self.rvalue(value, to.ty);
        let finding = match *value {
            Rvalue::Binary(op, left, right)
                if op.is_comparison() && is_word(left.ty(&self.round.body)) =>
            {
                Some(Finding::Comparison(self.operand(left), self.operand(right)))
            }
            Rvalue::Read(ref from) if from.is_indirect() && term != UNKNOWN => {
                Some(Finding::Load(term))
            }
            _ => None,
        };
        to.as_local().into_iter().for_each(|local| self.set(local, term));
        finding
    }

    fn operand(&mut self, operand: Operand) -> TermId {
        match operand {
            Operand::Local(local) => self.read(&self.round.body.place(local)),
            Operand::Int(value, ty) if is_word(ty) => self.terms.int(value),
            Operand::Zero(ty) if is_word(ty) => ZERO,
            _ => UNKNOWN,
        }
    }

    fn read(&mut self, place: &Place) -> TermId {
        let Some(local) = place.local() else { return UNKNOWN };
        let (Round { body, addressed, touched, .. }, types) = (self.round, &self.program.types);
        let is_handle = |ty: Ty| matches!(types.fields(ty), [only] if types.is_address(only.ty));
        let is_indirect = body.locals[local].is_indirect();
        let first_step = place.path.get(usize::from(is_indirect));
        let is_touched = |&(variable, field): &(Local, Option<Projection>)| {
            variable == local && field.zip(first_step).is_none_or(|(field, &step)| field == step)
        };
        // The address in an indirect variable stays, whatever happens behind it.
        if touched.iter().any(is_touched) && !(is_indirect && place.path.is_empty()) {
            return UNKNOWN;
        }
        let is_private = match body.variable_of(place) {
            Some(_) => {
                body.locals[local].is_exclusive || !is_indirect && !addressed.contains(local)
            }
            None => place.path.is_empty(),
        };
        // Any other step through memory reads a pointer, which lasts as a handle does.
        let lasts_through = match () {
            _ if is_private => Writes::Anything,
            _ if types.is_address(place.ty) || is_handle(place.ty) => Writes::Numbers,
            _ if place.is_in_control_block(self.program) => Writes::Numbers,
            _ => Writes::Nothing,
        };
        if self.writes > lasts_through {
            return UNKNOWN;
        }
        let base = self.locals[local.as_u32() as usize];
        place.path.iter().fold(base, |of, &step| self.terms.field(of, step))
    }

    fn rvalue(&mut self, value: &Rvalue, ty: Ty) -> TermId {
        let types = &self.program.types;
        match *value {
            Rvalue::Use(operand) => self.operand(operand),
            Rvalue::Read(ref place) | Rvalue::Take(ref place, _) | Rvalue::Bits(ref place) => {
                self.read(place)
            }
            Rvalue::Address(Place { base: Base::Local(pointer), ref path, .. })
                if matches!(path[..], [Projection::Deref(_)]) =>
            {
                self.operand(Operand::Local(pointer))
            }
            Rvalue::Convert(operand) => {
                let from = operand.ty(&self.round.body);
                let keeps_bits =
                    is_word(from) && is_word(ty) || types.is_address(from) && types.is_address(ty);
                if keeps_bits { self.operand(operand) } else { UNKNOWN }
            }
            Rvalue::Binary(op, left, right)
                if ty == Ty::INT
                    || ty == Ty::U64
                        && !matches!(op, BinaryOp::Shr | BinaryOp::Div | BinaryOp::Rem) =>
            {
                let (left, right) = (self.operand(left), self.operand(right));
                self.terms.binary(op, left, right)
            }
            Rvalue::Offset(base, index) => match (self.operand(base), self.operand(index)) {
                (UNKNOWN, _) | (_, UNKNOWN) => UNKNOWN,
                (base, index) => self.terms.add(Term::Offset(base, index, ty)),
            },
            Rvalue::Aggregate(ref parts) => {
                let record = parts.iter().map(|&(step, part)| (step, self.operand(part))).collect();
                self.terms.records.push(record);
                self.terms.add(Term::Record(self.terms.records.len() - 1))
            }
            _ => UNKNOWN,
        }
    }
}
