//! The arms of a match or a channel select.

use super::Parsed;
use super::body::BodyParser;
use crate::TokenKind::*;
use crate::ast::{Arm, Atom, ExprKind, SelectArm};
use crate::diagnostic::grouping;
use crate::{Code, Diagnostic, Span, Token, sym};

impl BodyParser<'_> {
    // ?? token { Num 0 → 0  Num n ? < n 0 → - 0 n  Eof | Error → 1 }
    pub fn match_arms(&mut self, sigil: Token) -> Parsed<ExprKind> {
        let [scrutinee] = self.with_block_due(true, |parser| parser.operands(sigil))?;
        let opener = self.expect(OpenBrace, "`{` and the match's arms")?.span;
        let mut arms: Vec<Arm> = Vec::new();
        while self.list_continues(opener, CloseBrace)? {
            let first = self.token();
            let [heads, slots] = self.pattern().map_err(|error| match arms.last() {
                Some(last) if error.span == first.span => self.arm_goes_on(last),
                _ => error,
            })?;
            arms.push(self.scoped(|parser| parser.arm(heads, slots))?);
        }
        Ok(ExprKind::Match(scrutinee, arms))
    }

    fn arm_goes_on(&self, last: &Arm) -> Diagnostic {
        let message = format!("expected the next arm's pattern, found {}", self.found());
        Diagnostic::error(Code::ExtraOperand, self.token().span, message)
            .note(format!(
                "the arm before it was complete: {}",
                grouping(self.sources, &self.exprs, last.body)
            ))
            .help("an arm is one statement; put several between braces")
    }

    fn atom(&mut self) -> Parsed<(Atom, Span)> {
        let token = self.token();
        let atom = match token.kind {
            Int => return Ok((Atom::Int(self.int_literal()), token.span)),
            Bool => Atom::Bool(token.symbol == sym::TRUE),
            Ident if token.symbol == sym::WILDCARD => Atom::Wildcard,
            Ident | TypeKeyword => Atom::Name(token.symbol),
            _ => {
                return Err(self
                    .unexpected("a pattern")
                    .note("there are no nested, string or range patterns"));
            }
        };
        self.next();
        Ok((atom, token.span))
    }

    fn pattern(&mut self) -> Parsed<[Vec<(Atom, Span)>; 2]> {
        let (mut heads, mut slots) = (vec![self.atom()?], Vec::new());
        while self.eat(Pipe) {
            heads.push(self.atom()?);
        }
        while self.kind().is_name() || self.kind() == Int {
            slots.push(self.atom()?);
        }
        Ok([heads, slots])
    }

    fn arm(&mut self, heads: Vec<(Atom, Span)>, slots: Vec<(Atom, Span)>) -> Parsed<Arm> {
        for &(slot, _) in &slots {
            if let Atom::Name(name) = slot {
                self.locals.push((name, false));
            }
        }
        let guard = if self.eat(Question) { Some(self.expr()?) } else { None };
        self.expect(Arrow, "`→` after the pattern")?;
        Ok(Arm { heads, slots, guard, body: self.statement()? })
    }

    // ?? { [i] jobs → got { … }  _ → { … } }
    pub fn select(&mut self) -> Parsed<ExprKind> {
        let opener = self.next().span;
        let (mut arms, mut otherwise) = (Vec::new(), None);
        while self.list_continues(opener, CloseBrace)? {
            if otherwise.is_none() && self.eat_word(sym::WILDCARD) {
                self.expect(Arrow, "`→`")?;
                otherwise = Some(self.block()?);
                continue;
            }
            self.expect(OpenBracket, "a select arm such as `[i] jobs → got { … }`")?;
            let element = self.ty()?;
            self.expect(CloseBracket, "`]`")?;
            let channel = self.expr()?;
            self.expect(Arrow, "`→`")?;
            let name = self.name("a name for what is received")?;
            arms.push(SelectArm { element, channel, name, body: self.block_binding(name)? });
        }
        Ok(ExprKind::Select(arms, otherwise))
    }
}
