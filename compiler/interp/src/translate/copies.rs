//! Leaves out the copies between locals, which are most of MIR's statements, by giving two locals one slot.

use nurl_mir::*;

use super::Translator;
use super::frame::{Lasting, Word, holder};
use super::places::Spot;
use super::values::keeps_word;
use crate::scalars::Width;

/// How many statements ahead the reader of a copy is looked for.
const LOOKAHEAD: usize = 12;

/// What follows a statement in its block.
#[derive(Clone, Copy)]
pub struct Rest<'b> {
    pub block: BlockId,
    pub statements: &'b [Statement],
    pub terminator: &'b Terminator,
}

impl Rest<'_> {
    /// Whether `copy` is read soon, and before `source` changes.
    fn reads_first(self, copy: Local, source: Local) -> bool {
        for Statement { kind, .. } in self.statements.iter().take(LOOKAHEAD) {
            let (mut reads, mut changes) = (false, false);
            kind.for_each_input(|input| reads |= input == Operand::Local(copy));
            kind.for_each_output(|output| changes |= output == source);
            changes |= matches!(kind, StatementKind::Assign(to, _) if holder(to) == Some(source));
            if reads || changes {
                // An aggregate is written part by part, so it may change the source before it has read it.
                return !changes
                    || reads && !matches!(kind, StatementKind::Assign(_, Rvalue::Aggregate(_)));
            }
        }
        self.statements.len() <= LOOKAHEAD
            && self.terminator.operand() == Some(Operand::Local(copy))
    }
}

impl Translator<'_, '_> {
    /// Lets the readers of `to` read its source instead, if that is sure to have the same value then.
    pub fn elides_copy(&mut self, to: Local, value: &Rvalue, rest: Rest) -> bool {
        let (ty, usage) = (self.function.ty(to), self.frame.usage[to]);
        let is_scalar = self.types.is_scalar(ty);
        let source = match *value {
            _ if !usage.is_assigned_once() => return false,
            Rvalue::Use(Operand::Local(local)) => &self.function.place(local),
            Rvalue::Convert(Operand::Local(local)) if keeps_word(self.function.ty(local), ty) => {
                &self.function.place(local)
            }
            Rvalue::Use(constant) if is_scalar => {
                let Some(word) = self.unit.constant(constant) else { return false };
                self.frame.sources[to] = Some(Word::Constant(word));
                self.frame.lasting[to] = Lasting::Always;
                return true;
            }
            Rvalue::Read(ref place) | Rvalue::Take(ref place, _) | Rvalue::Bits(ref place)
                if place.path.is_empty() || is_scalar && Width::of(ty).is_word() =>
            {
                place
            }
            _ => return false,
        };
        let Some(from) = holder(source) else { return false };
        let lasting = self.frame.lasting[from];
        if lasting == Lasting::Always || lasting == Lasting::Within(rest.block) {
            self.frame.lasting[to] = lasting;
        } else {
            let is_in_its_slot = lasting != Lasting::No || self.frame.sources[from].is_none();
            let is_watched = is_in_its_slot && !self.frame.usage[from].is_addressed;
            if !(is_scalar && usage.is_passing() && is_watched && rest.reads_first(to, from)) {
                return false;
            }
        }
        match self.frame.sources[from] {
            Some(word) => self.frame.sources[to] = Some(word),
            None => match self.resolve(source, 0) {
                Spot::Whole(slot) | Spot::Part(slot) if is_scalar => {
                    self.frame.sources[to] = Some(Word::In(slot))
                }
                Spot::Whole(slot) | Spot::Part(slot) => self.frame.slots[to] = slot,
                Spot::Memory(_) => unreachable!("a local holds the source"),
            },
        }
        true
    }

    /// Chooses the slot of a local that is about to be computed. A scalar that the next statement only copies is made
    /// in the slot of that copy.
    pub fn prepare_output(&mut self, local: Local, rest: Rest) {
        let next = rest.statements.first().map(|next| &next.kind);
        if let Some(StatementKind::Assign(to, Rvalue::Use(from))) = next
            && let Some(target) = to.as_local()
            && *from == Operand::Local(local)
            && self.frame.usage[local].is_passing()
            && !self.frame.usage[target].is_passing()
            && self.types.is_scalar(to.ty)
        {
            self.frame.slots[local] = self.frame.slots[target];
        } else if self.frame.usage[local].is_assigned_once() {
            self.frame.lasting[local] = Lasting::Within(rest.block);
        }
    }
}
