//! `??` on an enum, option, result, integer or `b`.

use nurl_syntax::ast::{self, Atom, Name};
use nurl_syntax::diagnostic::counted;
use nurl_syntax::{Code, Diagnostic, Span};
use rustc_hash::FxHashMap;

use super::Checker;
use super::convert::literal_fits;
use crate::typed::{Arm, ExprId, ExprKind};
use crate::{Checked, Stop, Ty, TyKind};

fn bad(span: Span, message: impl Into<String>) -> Diagnostic {
    Diagnostic::error(Code::BadPattern, span, message)
}

impl Checker<'_, '_> {
    pub(super) fn match_value(
        &mut self,
        scrutinee: ast::ExprId,
        written: &[ast::Arm],
        span: Span,
    ) -> Checked<ExprId> {
        let scrutinee = self.value(scrutinee)?;
        let (ty, operator) = (self.ty(scrutinee), Span { end: span.start + 2, ..span });
        let cases: Vec<&str> = match self.program.types[ty] {
            TyKind::Bool | TyKind::Option(_) | TyKind::Result(..) => vec!["F", "T"],
            TyKind::Enum(_) => self
                .program
                .types
                .variants(ty)
                .iter()
                .map(|variant| &self.program.names[variant.name])
                .collect(),
            TyKind::Int { .. } => Vec::new(),
            _ => {
                let message = format!(
                    "`??` matches an enum, option, result, integer or `b`, not `{}`",
                    self.spell(ty)
                );
                return Err(
                    Diagnostic::error(Code::BadOperand, self.span(scrutinee), message).into()
                );
            }
        };
        let cases: Vec<String> = cases.into_iter().map(String::from).collect();
        if written.is_empty() {
            return Err(
                Diagnostic::error(Code::NotExhaustive, operator, "this match has no arms").into()
            );
        }

        let (mut arms, mut covered, mut has_wildcard) = (Vec::new(), FxHashMap::default(), false);
        for arm in written {
            let checked = self.scoped(|checker| checker.arm(ty, arm))?;
            has_wildcard |= checked.values.is_empty();
            for (&value, &(_, head)) in checked
                .values
                .iter()
                .zip(&arm.heads)
                .filter(|_| checked.guard.is_none() && checked.tests.is_empty())
            {
                if let Some(first) = covered.insert(value, head).filter(|_| !ty.is_integer()) {
                    return Err(bad(
                        head,
                        format!("{} already has an arm", self.program.quote(head)),
                    )
                    .label(first, "this one")
                    .into());
                }
            }
            arms.push(checked);
        }
        let missing: Vec<_> = (0..)
            .zip(&cases)
            .filter(|(tag, _)| !covered.contains_key(tag))
            .map(|(_, name)| format!("`{name}`"))
            .collect();
        if !has_wildcard && !missing.is_empty() {
            let error = Diagnostic::error(
                Code::NotExhaustive,
                operator,
                format!("this match has no arm for {}", missing.join(", ")),
            );
            return Err(error
                .help("add one without a guard or an integer in its pattern, or end with `_ → …`")
                .into());
        }

        let exhaustive = has_wildcard || !ty.is_integer();
        let mut bodies: Vec<_> = arms.iter().map(|arm| arm.body).collect();
        let mut join = self.join(&mut bodies);
        arms.iter_mut().zip(bodies).for_each(|(arm, body)| arm.body = body);
        if join.ty == Ty::NEVER && !exhaustive {
            join.ty = Ty::VOID;
        }
        Ok(self.add_join(ExprKind::Match { scrutinee, arms: arms.into(), exhaustive }, join, span))
    }

    fn arm(&mut self, ty: Ty, arm: &ast::Arm) -> Checked<Arm> {
        let (first, span) = arm.heads[0];
        let is_wildcard = first == Atom::Wildcard && arm.heads.len() == 1;
        let heads = arm.heads.iter().filter(|_| !is_wildcard);
        let values = heads
            .map(|&(atom, span)| self.selected_value(ty, atom, span))
            .collect::<Checked<Vec<_>>>()?;
        if let Some(guard) =
            arm.guard.filter(|_| is_wildcard || values.len() > 1 && !ty.is_integer())
        {
            return Err(bad(self.syntax[guard].span, "`_` and or-patterns take no guard").into());
        }
        let payloads = match (&self.program.types[ty], &values[..]) {
            (TyKind::Enum(_), &[tag]) => {
                self.program.types.variants(ty)[tag as usize].payloads.clone()
            }
            (&(TyKind::Option(payload) | TyKind::Result(payload, _)), [1])
            | (&TyKind::Result(_, payload), [0]) => vec![payload],
            (TyKind::Option(_), [0]) => vec![Ty::VOID],
            _ => Vec::new(),
        };
        if let Some(&(_, extra)) = arm.slots.get(payloads.len()) {
            let message = format!(
                "{} has {}, but the pattern names {}",
                self.program.quote(span),
                counted(payloads.len(), "payload"),
                arm.slots.len()
            );
            return Err(bad(extra, message).note("an arm is one statement, so a word left over from the arm before starts this pattern").into());
        }

        let (mut tests, mut bindings) = (Vec::new(), Vec::new());
        for (position, (&(slot, span), &payload)) in (0..).zip(arm.slots.iter().zip(&payloads)) {
            match slot {
                _ if payload == Ty::ERROR => return Err(Stop::Reported),
                Atom::Name(symbol) => {
                    bindings.push((position, self.bind(Name { symbol, span }, payload, false)))
                }
                Atom::Int(_) if payload == Ty::VOID => {}
                Atom::Int(_) if payload.is_integer() => {
                    tests.push((position, self.selected_value(payload, slot, span)?))
                }
                Atom::Int(value) if payload == Ty::BOOL => {
                    tests.push((position, payload.wrap(value)))
                }
                Atom::Int(_) => {
                    return Err(bad(
                        span,
                        format!("this payload is `{}`, not an integer", self.spell(payload)),
                    )
                    .into());
                }
                Atom::Wildcard | Atom::Bool(_) => {}
            }
        }
        let guard = arm.guard.map(|guard| self.condition(guard)).transpose()?;
        Ok(Arm { values, tests, bindings, guard, body: self.statement(arm.body)?, span })
    }

    fn selected_value(&self, ty: Ty, atom: Atom, span: Span) -> Checked<i64> {
        let error = |wanted| {
            bad(
                span,
                format!(
                    "a pattern for `{}` is {wanted}, not {}",
                    self.spell(ty),
                    self.program.quote(span)
                ),
            )
        };
        match (&self.program.types[ty], atom) {
            (TyKind::Enum(_), Atom::Name(name)) if let Some(tag) = self.variant_named(ty, name) => {
                Ok(tag.into())
            }
            (TyKind::Enum(_), _) => Err(self.no_such_variant(ty, span, Code::BadPattern).into()),
            (TyKind::Int { .. }, Atom::Int(value)) if literal_fits(value, ty) => Ok(ty.wrap(value)),
            (TyKind::Int { .. }, Atom::Int(value)) => Err(Diagnostic::error(
                Code::OutOfRange,
                span,
                format!("{value} does not fit in `{}`", self.spell(ty)),
            )
            .into()),
            (TyKind::Int { .. }, _) => Err(error("an integer literal or `_`").into()),
            (_, Atom::Bool(value)) => Ok(value.into()),
            _ => Err(match self.program.sources.text(span) {
                "Some" | "Ok" | "true" => error("`T` or `F`").fix(span, "T"),
                "None" | "Err" | "false" => error("`T` or `F`").fix(span, "F"),
                _ => error("`T` or `F`"),
            }
            .into()),
        }
    }
}
