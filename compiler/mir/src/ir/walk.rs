//! The operands, locals and successors of each part of the IR.

use super::*;

impl Rvalue {
    pub fn for_each_input(&self, mut visit: impl FnMut(Operand)) {
        match self {
            &Self::Use(operand) | &Self::Not(operand) | &Self::Convert(operand) => visit(operand),
            Self::Read(place) | Self::Take(place, _) | Self::Bits(place) | Self::Address(place) => {
                visit(place.base.into())
            }
            Self::Aggregate(parts) => parts.iter().for_each(|part| visit(part.1)),
            &Self::Binary(_, left, right) | &Self::Offset(left, right) => {
                [left, right].into_iter().for_each(visit)
            }
            Self::Machine(_, operands) => operands.iter().copied().for_each(visit),
        }
    }
}

impl Terminator {
    pub fn successors(&self) -> impl Iterator<Item = BlockId> {
        (0..).map_while(move |index| match (self, index) {
            (&Self::Goto(next) | &Self::Branch { then: next, .. }, 0) => Some(next),
            (&Self::Branch { otherwise, .. }, 1) => Some(otherwise),
            (Self::Switch { cases, otherwise, .. }, _) if index <= cases.len() => {
                Some(cases.get(index).map_or(*otherwise, |case| case.1))
            }
            _ => None,
        })
    }

    pub fn retarget(&mut self, mut change: impl FnMut(BlockId) -> BlockId) {
        match self {
            Self::Goto(next) => *next = change(*next),
            Self::Branch { then, otherwise, .. } => {
                (*then, *otherwise) = (change(*then), change(*otherwise))
            }
            Self::Switch { cases, otherwise, .. } => {
                cases.iter_mut().for_each(|case| case.1 = change(case.1));
                *otherwise = change(*otherwise);
            }
            _ => {}
        }
    }

    pub fn operand(&self) -> Option<Operand> {
        match *self {
            Self::Branch { condition: operand, .. } | Self::Switch { value: operand, .. } => {
                Some(operand)
            }
            _ => None,
        }
    }
}

impl StatementKind {
    pub fn unwind(&self) -> Option<BlockId> {
        match self {
            Self::Call(call) => call.unwind,
            Self::Drop { unwind, .. } | Self::Clone { unwind, .. } => *unwind,
            _ => None,
        }
    }

    /// Each local that it assigns as a whole.
    pub fn for_each_output(&self, visit: impl FnMut(Local)) {
        let outputs = match self {
            Self::Assign(to, _) => [to.as_local(), None],
            Self::Call(call) => [Some(call.result), call.result_flag],
            &Self::Clone { to, .. } => [Some(to), None],
            _ => [None; 2],
        };
        outputs.into_iter().flatten().for_each(visit);
    }

    /// Each operand and place that it reads or takes the address of, as an operand.
    pub fn for_each_input(&self, mut visit: impl FnMut(Operand)) {
        let base = |place: &Place| Operand::from(place.base);
        match self {
            Self::Assign(to, value) => {
                if to.as_local().is_none() {
                    visit(base(to));
                }
                value.for_each_input(visit);
            }
            Self::Call(call) => {
                visit(match call.callee {
                    Callee::Function(id) => Operand::Function(id),
                    Callee::Pointer(code) | Callee::Closure { code, .. } => code,
                });
                call.args.iter().copied().for_each(visit);
            }
            &Self::Count(counters, _) => visit(Operand::Static(counters)),
            Self::Drop { place, flag, .. } => {
                [base(place)].into_iter().chain(flag.map(Operand::Local)).for_each(visit)
            }
            Self::Clone { from, .. } => visit(base(from)),
            Self::Live(_) | Self::Dead(_) | Self::Note(_) | Self::Line => {}
        }
    }
}

impl Block {
    /// Unwind edges included.
    pub fn successors(&self) -> impl Iterator<Item = BlockId> {
        self.statements
            .iter()
            .filter_map(|statement| statement.kind.unwind())
            .chain(self.terminator.successors())
    }
}

impl Static {
    pub fn referenced_functions(&self) -> impl Iterator<Item = FnId> {
        let entries =
            if let Contents::Table(entries) = &self.contents { &entries[..] } else { &[] };
        entries.iter().filter_map(|entry| entry.function())
    }
}

impl Function {
    pub fn for_each_input(&self, mut visit: impl FnMut(Operand)) {
        self.statements().for_each(|statement| statement.kind.for_each_input(&mut visit));
    }

    /// Once for each place that names one.
    pub fn referenced_functions(&self) -> Vec<FnId> {
        let mut found = Vec::new();
        self.for_each_input(|operand| found.extend(operand.function()));
        found
    }
}

impl Note {
    pub(crate) fn for_each_local(&self, visit: impl FnMut(Local)) {
        let locals = match *self {
            Note::Use(ref place)
            | Note::Effect(_, ref place)
            | Note::Crosses(_, ref place)
            | Note::Consumed(ref place) => [place.local(), None],
            Note::Iterate(local) | Note::Owns(local, _) | Note::Forget(local) => {
                [Some(local), None]
            }
            Note::Loan { value, ref owner, .. } | Note::Stored { value, ref owner } => {
                [Some(value), owner.local()]
            }
            Note::Closure { value, environment, .. } => [Some(value), environment],
            Note::Adopt { from, to } | Note::Detached { alias: to, from } => [Some(from), Some(to)],
            Note::EndTemporaries(_) => [None; 2],
        };
        locals.into_iter().flatten().for_each(visit);
    }
}
