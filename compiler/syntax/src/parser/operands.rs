//! Expressions. Each operator takes a fixed number of operands, then ends.

use super::Parsed;
use super::body::BodyParser;
use crate::TokenKind::{self, *};
use crate::ast::{Argument, BinaryOp, ClosurePart, ExprId, ExprKind, Type, TypeKind};
use crate::diagnostic::{counted, grouping};
use crate::{Code, Diagnostic, Span, Token, sym};

pub(super) fn binary_op(kind: TokenKind) -> Option<BinaryOp> {
    Some(match kind {
        Plus => BinaryOp::Add,
        Minus => BinaryOp::Sub,
        Star => BinaryOp::Mul,
        Slash => BinaryOp::Div,
        Percent => BinaryOp::Rem,
        Shl => BinaryOp::Shl,
        Shr => BinaryOp::Shr,
        Amp => BinaryOp::And,
        Pipe => BinaryOp::Or,
        CaretCaret => BinaryOp::Xor,
        AmpAmp => BinaryOp::LogicalAnd,
        PipePipe => BinaryOp::LogicalOr,
        Less => BinaryOp::Less,
        Greater => BinaryOp::Greater,
        LessEq => BinaryOp::LessEq,
        GreaterEq => BinaryOp::GreaterEq,
        EqEq => BinaryOp::Eq,
        NotEq => BinaryOp::NotEq,
        _ => return None,
    })
}

fn ends_operands(kind: TokenKind) -> bool {
    matches!(
        kind,
        CloseParen
            | CloseBrace
            | CloseBracket
            | Colon
            | Eq
            | Semicolon
            | Arrow
            | Break
            | Continue
            | End
    )
}

impl BodyParser<'_> {
    pub fn expr(&mut self) -> Parsed<ExprId> {
        let first = self.token();
        let kind = match first.kind {
            Ident | TypeKeyword => ExprKind::Name(self.take_name()),
            Int => ExprKind::Int(self.int_literal()),
            Float => {
                ExprKind::Float(self.sources.text(self.next().span).parse().unwrap_or_default())
            }
            Str => ExprKind::Str(self.next().symbol),
            Bool => ExprKind::Bool(self.next().symbol == sym::TRUE),
            OpenBrace => return self.nested(Self::block),
            _ => self.nested(Self::compound)?,
        };
        Ok(self.add(kind, first.span))
    }

    pub fn int_literal(&mut self) -> i64 {
        let span = self.token().span;
        let (value, wrapped) = self.int();
        if wrapped {
            let message = format!("this literal does not fit in 64 bits, and wraps to {value}");
            self.warnings.push(Diagnostic::warning(Code::LiteralWraps, span, message));
        }
        value
    }

    fn compound(&mut self) -> Parsed<ExprKind> {
        let before = **self;
        let sigil = self.next();
        if let Some(op) = binary_op(sigil.kind) {
            let [left, right] = self.operands(sigil)?;
            return Ok(ExprKind::Binary(op, left, right));
        }
        Ok(match sigil.kind {
            Bang => ExprKind::Not(self.operands::<1>(sigil)?[0]),
            Tilde => ExprKind::Complement(self.operands::<1>(sigil)?[0]),
            Caret if self.return_is_bare() => ExprKind::Return(None),
            Caret => ExprKind::Return(Some(self.operands::<1>(sigil)?[0])),
            Backslash if self.at_closure() => self.closure()?,
            Backslash => ExprKind::Try(self.operands::<1>(sigil)?[0]),
            Question => self.conditional(sigil)?,
            QuestionQuestion if self.kind() == OpenBrace => self.select()?,
            QuestionQuestion => self.match_arms(sigil)?,
            OpenParen => self.with_block_due(false, |parser| parser.call(sigil.span))?,
            Dot => {
                let [object, selector] = self.operands(sigil)?;
                ExprKind::Member(object, selector)
            }
            Hash => self.cast(sigil)?,
            SizeOf => ExprKind::SizeOf(Box::new(self.ty()?)),
            At => {
                let ty = Box::new(self.ty()?);
                let opener = self.expect(OpenBrace, "`{` and the literal's fields")?.span;
                ExprKind::Aggregate(ty, self.elements(opener, CloseBrace)?)
            }
            OpenBracket => {
                let ty = Box::new(self.ty()?);
                self.expect(Pipe, "`|` after the element type")?;
                ExprKind::Slice(ty, self.elements(sigil.span, CloseBracket)?)
            }
            _ => return Err(before.unexpected("an expression")),
        })
    }

    pub fn operands<const N: usize>(&mut self, operator: Token) -> Parsed<[ExprId; N]> {
        let mut found = [ExprId::from_u32(0); N];
        for count in 0..N {
            if ends_operands(self.kind()) {
                return Err(self.missing_operand(operator, N, &found[..count]));
            }
            found[count] = self.expr()?;
        }
        Ok(found)
    }

    fn missing_operand(&self, operator: Token, needed: usize, found: &[ExprId]) -> Diagnostic {
        let spelling = self.sources.text(operator.span);
        let message =
            format!("`{spelling}` takes {}, but has {}", counted(needed, "operand"), found.len());
        let mut error = Diagnostic::error(Code::MissingOperand, operator.span, message);
        let mut groups = vec![spelling.to_owned()];
        for (index, &operand) in found.iter().enumerate() {
            error = error.label(self.exprs[operand].span, format!("operand {}", index + 1));
            groups.push(format!("⟨{}⟩", grouping(self.sources, &self.exprs, operand)));
        }
        error = error.label(self.token().span, "the operands end here");
        if !found.is_empty() {
            error = error.note(format!("it was read as: {} ⟨missing⟩", groups.join(" ")));
        }
        match (operator.kind, found.len()) {
            (Question, 2) => error.help("`?` always has both arms; write `{}` for an empty one"),
            (Minus, 1) => error.help("there is no unary minus; write `- 0 n`"),
            _ => error,
        }
    }

    /// The next item of a bracketed list.
    fn list_item(&mut self, previous: Option<ExprId>) -> Parsed<ExprId> {
        let first = self.token();
        self.expr().map_err(|error| self.explain_infix(previous, first, error))
    }

    fn elements(&mut self, opener: Span, closer: TokenKind) -> Parsed<Vec<ExprId>> {
        self.with_block_due(false, |parser| {
            let mut elements = Vec::new();
            while parser.list_continues(opener, closer)? {
                if parser.kind().is_name() && parser.nth(1).kind == Colon {
                    parser.next();
                    return Err(parser
                        .unexpected("a value")
                        .help("fields are given by position, not by name"));
                }
                elements.push(parser.list_item(elements.last().copied())?);
            }
            Ok(elements)
        })
    }

    fn return_is_bare(&self) -> bool {
        let next_arm = self.nth(1).kind == Arrow && self.kind() != Backslash;
        self.kind() == CloseBrace
            || self.returns_nothing
                && (ends_operands(self.kind()) || self.token().starts_line || next_arm)
    }

    fn at_closure(&self) -> bool {
        let (first, second) = (self.token(), self.nth(1));
        match first.kind {
            Arrow | Star | Question | OpenBracket | Bang | Percent => true,
            QuestionQuestion => {
                let mut ahead = **self;
                ahead.params(false).is_ok()
                    && ahead.eat(Arrow)
                    && ahead.ty().is_ok()
                    && ahead.kind() == OpenBrace
            }
            TypeKeyword | Bool => second.kind.is_name(),
            OpenParen => {
                second.kind == At || second.kind == Ident && self.names_type(second.symbol)
            }
            Ident if first.symbol == sym::INOUT || self.names_type(first.symbol) => true,
            Ident => {
                second.kind.is_name()
                    && self.nth(2).kind == Arrow
                    && self.local(first.symbol).is_none()
            }
            _ => false,
        }
    }

    // \ i x → i { * x k }
    fn closure(&mut self) -> Parsed<ExprKind> {
        let params = self.params(false)?;
        self.expect(Arrow, "`→`")?;
        let result = Box::new(self.ty()?);
        let body = self.function_block(&params, &result)?;
        Ok(ExprKind::Closure { params, result, body })
    }

    // ? < n 0 { ^ 0 } {}
    fn conditional(&mut self, sigil: Token) -> Parsed<ExprKind> {
        let mut parts = Vec::with_capacity(3);
        while parts.len() < 3 {
            let (first, is_arm) = (self.token(), !parts.is_empty());
            // An assignment on a later line is the next statement, which shows that an arm is missing.
            let takes_statement = is_arm && matches!(first.kind, Eq | Break | Continue);
            let follows_block = parts.len() == 2 && first.starts_line && self.is_braced(parts[1]);
            let part = if takes_statement && !follows_block {
                self.nested(Self::statement)?
            } else if ends_operands(first.kind) {
                return Err(self.missing_operand(sigil, 3, &parts));
            } else {
                let due = self.block_due || parts.len() < 2;
                self.with_block_due(due, |parser| parser.list_item(parts.last().copied()))?
            };
            parts.push(part);
        }
        let kind = ExprKind::If(parts[0], parts[1], parts[2]);
        if self.kind() == OpenBrace
            && !self.block_due
            && !(self.is_braced(parts[1]) && self.is_braced(parts[2]))
        {
            self.block_after_conditional(sigil, &parts)?;
        }
        Ok(kind)
    }

    fn is_braced(&self, mut arm: ExprId) -> bool {
        while let ExprKind::If(_, _, otherwise) = self.exprs[arm].kind {
            arm = otherwise;
        }
        matches!(self.exprs[arm].kind, ExprKind::Block(_))
    }

    fn block_after_conditional(&mut self, sigil: Token, parts: &[ExprId]) -> Parsed<()> {
        let message = "this block follows a `?` that already has both its arms";
        let groups: Vec<_> =
            parts.iter().map(|&part| grouping(self.sources, &self.exprs, part)).collect();
        let error = Diagnostic::error(Code::BlockAfterConditional, self.token().span, message)
            .label(self.exprs[parts[0]].span, "the condition")
            .label(self.exprs[parts[1]].span, "taken as the first arm")
            .note(format!("it was read as: {} ⟨{}⟩", self.sources.text(sigil.span), groups.join("⟩ ⟨")))
            .help("operators come first, and each `&` or `|` joins two conditions, so three take two: `& & p q r`");
        if self.grammar.strict_arity() {
            return Err(error);
        }
        self.warnings.push(error.as_warning());
        Ok(())
    }

    // ( vec_push [i] xs 4 )    ( clamp 300 hi: 99 )    ( dyn Area span )
    fn call(&mut self, opener: Span) -> Parsed<ExprKind> {
        if !self.kind().is_name() {
            let error = Diagnostic::error(
                Code::GroupingParentheses,
                opener,
                "parentheses make a call, and never group",
            );
            let error = error.label(self.token().span, "a function's name must stand here");
            return Err(error.help(
                "leave them out: each operator takes a fixed number of operands, as in `* + a b c`",
            ));
        }
        let callee = self.take_name();
        if callee.symbol == sym::DYN
            && self.kind() == Ident
            && self.grammar.is_trait(self.token().symbol)
        {
            let (name, value) = (self.take_name(), self.expr()?);
            self.expect(CloseParen, "`)`")?;
            return Ok(ExprKind::Dyn(name, value));
        }
        let type_args = self.type_arguments()?;
        let mut args: Vec<Argument> = Vec::new();
        while self.list_continues(opener, CloseParen)? {
            let labelled =
                self.kind().is_name() && self.nth(1).kind == Colon && !self.nth(1).starts_line;
            let label = labelled.then(|| self.take_name());
            self.at += usize::from(labelled);
            args.push(Argument {
                label,
                value: self.list_item(args.last().map(|last| last.value))?,
            });
        }
        Ok(ExprKind::Call { callee, type_args, args })
    }

    fn type_arguments(&mut self) -> Parsed<Vec<Type>> {
        let mut ahead = **self;
        if !ahead.eat(OpenBracket) {
            return Ok(Vec::new());
        }
        let mut types = vec![ahead.ty()?];
        if ahead.kind() == Pipe {
            return Ok(Vec::new());
        }
        while !ahead.eat(CloseBracket) {
            types.push(ahead.ty()?);
        }
        **self = ahead;
        Ok(types)
    }

    // # u n    # *u closure 1
    fn cast(&mut self, sigil: Token) -> Parsed<ExprKind> {
        let ty = Box::new(self.ty()?);
        let [value] = self.operands(sigil)?;
        let mut closure_part = ClosurePart::Absent;
        if self.kind() == Int
            && let part @ ("0" | "1") = self.sources.text(self.token().span)
        {
            let token = self.index();
            closure_part = ClosurePart::Left(token);
            if self
                .grammar
                .selects_closure_part(token)
                .unwrap_or_else(|| self.casts_closure(&ty, value))
            {
                closure_part = ClosurePart::Taken(token, u8::from(part == "1"));
                self.next();
            }
        }
        Ok(ExprKind::Cast { ty, value, closure_part })
    }

    /// The parser's guess, which typing corrects.
    fn casts_closure(&self, target: &Type, value: ExprId) -> bool {
        let to_pointer = match &target.kind {
            TypeKind::Named(name, _) => name.symbol == sym::S,
            kind => matches!(kind, TypeKind::Pointer(_)),
        };
        to_pointer
            && match self.exprs[value].kind {
                ExprKind::Name(name) => self.local(name.symbol) == Some(true),
                ref kind => matches!(kind, ExprKind::Closure { .. }),
            }
    }
}
