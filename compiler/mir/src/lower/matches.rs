//! `??`: a switch on the tag, then each arm's tests, guard and bindings.

use nurl_sema::typed::{Arm, ExprId, ExprKind};
use nurl_sema::{Ty, TyKind};
use nurl_syntax::{Code, Diagnostic};
use rustc_hash::FxHashSet;

use super::acquire::Purpose;
use super::bindings::Kind;
use super::places::{Root, Site};
use super::values::{Evaluated, Own, Value, Want};
use super::{Lowerer, Passing};
use crate::ir::*;

impl Lowerer<'_, '_, '_> {
    pub fn match_value(
        &mut self,
        scrutinee: ExprId,
        arms: &[Arm],
        exhaustive: bool,
        ty: Ty,
        want: Want,
    ) -> Evaluated {
        let matched = self.scrutinee(scrutinee);
        let is_scalar = self.types().is_scalar(matched.place.ty);
        let tag = if is_scalar {
            matched.place.clone()
        } else {
            matched.place.clone().field(self.types(), 0)
        };
        let tag = self.spanned(scrutinee, |lowerer| lowerer.builder.read(tag));
        let mut join = self.open_join(ty, want);
        let entries: Vec<_> = arms.iter().map(|_| self.source_block()).collect();
        let unmatched = (!exhaustive).then(|| self.source_block());
        self.dispatch_on(tag, arms, &entries, None, unmatched);

        for (index, arm) in arms.iter().enumerate() {
            self.resume_at(entries[index]);
            self.mark_line(arm.span);
            if arm.guard.is_some() || !arm.tests.is_empty() {
                let (accepted, rejected) = (self.source_block(), self.source_block());
                self.test_arm(arm, &matched, accepted, rejected);
                self.resume_at(rejected);
                self.dispatch_on(
                    tag,
                    &arms[index + 1..],
                    &entries[index + 1..],
                    Some(&arm.values),
                    unmatched,
                );
                self.resume_at(accepted);
            }
            if join.want == Want::Return {
                self.note_unwrapping(arm, &matched);
            }
            self.arm(&mut join, arm.body, arm.span.to(self.body[arm.body].span), |lowerer| {
                lowerer.bind_payloads(arm, &matched, true)
            });
        }
        if let Some(unmatched) = unmatched {
            self.resume_at(unmatched);
            if self.needs_value(&join) {
                self.panic("no arm of the match fits");
            } else if join.want == Want::Return {
                self.return_value(Evaluated::Value(Value::plain(Operand::VOID)));
            }
            self.builder.terminate(Terminator::Goto(join.after));
        }
        self.close_join(join)
    }

    fn scrutinee(&mut self, id: ExprId) -> Site {
        let site = self.site(id);
        let is_enum = matches!(self.types()[site.place.ty], TyKind::Enum(_));
        match &site.root {
            // The arms may take it apart, each in its own way.
            Root::Temporary(value) if let Some(temp) = value.owner() => {
                if is_enum {
                    self.prolong(&self.lenders_of(&site));
                }
                self.flag_of_temporary(temp);
                site
            }
            // Its payloads must not change under the arms that a failed guard goes on to.
            _ if !self.context.program.needs_drop(site.place.ty)
                && !matches!(site.root, Root::Temporary(_)) =>
            {
                let value = self.spanned(id, |lowerer| lowerer.lend(&site));
                self.site_of(Evaluated::Value(value))
            }
            _ => site,
        }
    }

    /// Goes to the first arm that `tag` selects. `among` lists the values that it can still have.
    fn dispatch_on(
        &mut self,
        tag: Operand,
        arms: &[Arm],
        entries: &[BlockId],
        among: Option<&[i64]>,
        unmatched: Option<BlockId>,
    ) {
        let (mut cases, mut seen, mut otherwise) = (Vec::new(), FxHashSet::default(), unmatched);
        for (arm, &entry) in arms.iter().zip(entries) {
            if among.is_some_and(|among| seen.len() == among.len()) {
                otherwise = None;
                break;
            } else if arm.values.is_empty() {
                otherwise = Some(entry);
                break;
            }
            let possible =
                arm.values.iter().filter(|value| among.is_none_or(|among| among.contains(value)));
            cases
                .extend(possible.filter(|&&value| seen.insert(value)).map(|&value| (value, entry)));
        }
        // With every case covered, the last one needs no test.
        let terminator = match otherwise.or_else(|| cases.pop().map(|last| last.1)) {
            None => Terminator::Unreachable,
            Some(only) if cases.is_empty() => Terminator::Goto(only),
            Some(otherwise) => Terminator::Switch { value: tag, cases, otherwise },
        };
        self.builder.terminate(terminator);
    }

    fn test_arm(&mut self, arm: &Arm, matched: &Site, accepted: BlockId, rejected: BlockId) {
        for &(position, expected) in &arm.tests {
            let payload = self.payload(matched.clone(), arm.values[0], position).place;
            let (expected, found) =
                (Operand::Int(expected, payload.ty), self.builder.read(payload));
            let (condition, then) =
                (self.builder.binary(BinaryOp::Eq, found, expected), self.source_block());
            self.builder.terminate(Terminator::Branch { condition, then, otherwise: rejected });
            self.resume_at(then);
        }
        let Some(guard) = arm.guard else {
            return self.builder.terminate(Terminator::Goto(accepted));
        };
        // A guard only borrows the payloads, and a change to the matched value would leave the tag stale.
        let pin = self.lend(matched);
        arm.bindings.iter().for_each(|&(_, var)| self.facts[var].swap_with_twin());
        let condition = self.scoped(Some(arm.span.to(self.body[guard].span)), |lowerer| {
            lowerer.bind_payloads(arm, matched, false);
            lowerer.operand(guard)
        });
        if let Some(pin) = pin.operand.local() {
            self.spanned(guard, |lowerer| {
                lowerer.builder.note(Note::Use(lowerer.builder.place(pin)))
            });
        }
        self.builder.terminate(Terminator::Branch {
            condition,
            then: accepted,
            otherwise: rejected,
        });
        if let Some(&(_, var)) =
            arm.bindings.iter().find(|binding| self.facts[binding.1].outlives_block)
        {
            let message =
                "a guard borrows this payload only while it runs, so a defer in it cannot read it";
            let error = Diagnostic::error(Code::EndedLoan, self.body.vars[var].span, message);
            self.errors.push(error.help("put the defer in the arm"));
        }
        arm.bindings.iter().for_each(|&(_, var)| self.facts[var].swap_with_twin());
    }

    /// The payload of a temporary option or result becomes its binding's own. Any other is a cursor.
    fn bind_payloads(&mut self, arm: &Arm, matched: &Site, takes: bool) {
        for &(position, var) in &arm.bindings {
            let payload = self.payload(matched.clone(), arm.values[0], position);
            let outer = std::mem::replace(&mut self.builder.span, self.body.vars[var].span);
            let evaluated = match &payload.root {
                Root::Temporary(value)
                    if let Some(temp) = value.owner()
                        && takes
                        && self.is_whole(&payload)
                        && self.context.program.needs_drop(payload.place.ty) =>
                {
                    let (flag, own) = (self.flag_of_temporary(temp), value.own);
                    let (lenders, whole_of) = (value.lenders.clone(), value.whole_of);
                    let taken = self.builder.compute(
                        payload.place.ty,
                        Rvalue::Take(payload.place.clone(), Vacancy::Unseen),
                    );
                    let taken_flag = (own != Own::Yes).then(|| self.new_flag(Operand::Local(flag)));
                    self.builder.set(flag, Operand::flag(flag::NOT_OWNED));
                    Evaluated::Value(Value { whole_of, ..self.owned(taken, taken_flag, lenders) })
                }
                _ => Evaluated::Place(payload),
            };
            self.bind(var, Kind::Payload, evaluated);
            self.builder.span = outer;
        }
    }

    /// Such a payload becomes the own value of a variable that the match is bound to.
    pub fn is_payload_of_own_enum(&self, site: &Site) -> bool {
        let Root::Variable(var) = site.root else { return false };
        let is_own_enum = |alias: &Site| {
            matches!(alias.root, Root::Variable(owner) if self.facts[owner].always_owns())
                && alias.place.path.iter().any(|step| matches!(step, Projection::Payload(..)))
        };
        let binding = self.binding(var);
        site.place.path.is_empty()
            && site.place.ty != Ty::TEXT
            && binding.kind == Kind::Payload
            && binding.alias.as_ref().is_some_and(|alias| {
                is_own_enum(alias)
                    && (self.lifecycle(site.place.ty).copyable
                        || self.can_take(alias, Purpose::Copy))
            })
    }

    /// A returned match whose arm is a parameter's payload takes that parameter from its caller.
    fn note_unwrapping(&mut self, arm: &Arm, matched: &Site) {
        let Root::Variable(var) = matched.root else { return };
        let (Kind::Parameter(index), &[(_, payload)]) = (self.binding(var).kind, &arm.bindings[..])
        else {
            return;
        };
        let lifecycle = self.lifecycle(self.body.vars[payload].ty);
        let is_payload = matches!(self.body[self.body.tail(arm.body)].kind, ExprKind::Var(var) if var == payload);
        if is_payload
            && lifecycle.needs_drop
            && !self.is_closure
            && matched.place.path.is_empty()
            && self.types().is_fallible(matched.place.ty)
        {
            if !lifecycle.copyable {
                self.infer_passing(index, Passing::Kept);
            }
            self.convention.params[index].unwrapped = !lifecycle.only_boxes;
        }
    }
}
