//! Blocks and statements.

use std::ops::{Deref, DerefMut};

use cranelift_entity::PrimaryMap;

use super::operands::binary_op;
use super::{Cursor, Parsed};
use crate::TokenKind::{self, *};
use crate::ast::{Body, Expr, ExprId, ExprKind, Name, Param, TokenIndex, Type, TypeKind};
use crate::diagnostic::grouping;
use crate::{Code, Diagnostic, SourceMap, Span, Symbol, Token, sym, with_stack};

/// Limit on nested expressions. An else-if chain nests once per arm.
const MAX_NESTING: usize = 20_000;

/// What the grammar needs to know of the rest of the program.
pub trait Grammar {
    fn is_type(&self, name: Symbol) -> bool;
    fn is_trait(&self, name: Symbol) -> bool;
    /// Whether the `0` or `1` at this token selects a part of a closure, where typing has shown it.
    fn selects_closure_part(&self, token: TokenIndex) -> Option<bool>;
    /// Whether a block after a `?` with an unbraced arm is an error, not a warning.
    fn strict_arity(&self) -> bool;
    /// Whether a broken statement is left out, and reported among the warnings.
    fn recovers(&self) -> bool;
}

/// Parses the expression at `start`: the block of a function with this signature, or an initialiser.
pub fn parse_body(
    sources: &SourceMap,
    tokens: &[Token],
    start: TokenIndex,
    signature: Option<(&[Param], &Type)>,
    grammar: &dyn Grammar,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Body, Diagnostic> {
    let mut parser = BodyParser {
        cursor: Cursor::new(sources, tokens, start),
        grammar,
        warnings,
        exprs: PrimaryMap::with_capacity(128),
        locals: Vec::new(),
        returns_nothing: false,
        block_due: false,
        depth: 0,
    };
    let root = match signature {
        Some((params, result)) => parser.function_block(params, result)?,
        None => parser.expr()?,
    };
    Ok(Body { exprs: parser.exprs, root })
}

pub(super) struct BodyParser<'a> {
    cursor: Cursor<'a>,
    pub grammar: &'a dyn Grammar,
    pub warnings: &'a mut Vec<Diagnostic>,
    pub exprs: PrimaryMap<ExprId, Expr>,
    /// The value names in scope, each with whether it is visibly a closure.
    pub locals: Vec<(Symbol, bool)>,
    pub returns_nothing: bool,
    /// An enclosing construct may take the next `{`.
    pub block_due: bool,
    depth: usize,
}

impl<'a> Deref for BodyParser<'a> {
    type Target = Cursor<'a>;

    fn deref(&self) -> &Cursor<'a> {
        &self.cursor
    }
}

impl DerefMut for BodyParser<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.cursor
    }
}

impl BodyParser<'_> {
    pub fn add(&mut self, kind: ExprKind, first: Span) -> ExprId {
        let span = self.since(first);
        self.exprs.push(Expr { kind, span })
    }

    pub fn local(&self, name: Symbol) -> Option<bool> {
        self.locals.iter().rev().find(|local| local.0 == name).map(|local| local.1)
    }

    pub fn names_type(&self, name: Symbol) -> bool {
        self.grammar.is_type(name) && self.local(name).is_none()
    }

    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth >= MAX_NESTING {
            let message = format!("this expression nests more than {MAX_NESTING} deep");
            return Err(Diagnostic::error(Code::TooDeep, self.token().span, message));
        }
        self.depth += 1;
        let parsed = with_stack(|| parse(self));
        self.depth -= 1;
        parsed
    }

    pub fn with_block_due<T>(&mut self, due: bool, parse: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.block_due, due);
        let parsed = parse(self);
        self.block_due = outer;
        parsed
    }

    pub fn scoped<T>(&mut self, parse: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.locals.len();
        let parsed = self.with_block_due(false, parse);
        self.locals.truncate(outer);
        parsed
    }

    pub fn function_block(&mut self, params: &[Param], result: &Type) -> Parsed<ExprId> {
        let is_void = matches!(&result.kind, TypeKind::Named(name, _) if name.symbol == sym::V);
        let outer = std::mem::replace(&mut self.returns_nothing, is_void);
        let block = self.scoped(|parser| {
            let names = params.iter().map(|param| {
                (param.name.symbol, matches!(param.ty.kind, TypeKind::Closure { .. }))
            });
            parser.locals.extend(names);
            parser.block()
        });
        self.returns_nothing = outer;
        block
    }

    /// Takes `closer`, or says that the list that `opener` began has more items.
    pub fn list_continues(&mut self, opener: Span, closer: TokenKind) -> Parsed<bool> {
        if self.eat(closer) {
            return Ok(false);
        }
        let statement_in_brackets =
            closer != CloseBrace && matches!(self.kind(), Colon | Eq | Semicolon);
        if !matches!(self.kind(), CloseParen | CloseBrace | CloseBracket | End)
            && !statement_in_brackets
        {
            return Ok(true);
        }
        let message =
            format!("the `{}` is still open at {}", self.sources.text(opener), self.found());
        Err(Diagnostic::error(Code::UnclosedBracket, self.token().span, message)
            .label(opener, "opened here"))
    }

    pub fn block(&mut self) -> Parsed<ExprId> {
        let opener = self.expect(OpenBrace, "`{`")?.span;
        let statements = self.scoped(|parser| {
            if parser.grammar.recovers() {
                return parser.statements_with_gaps();
            }
            let mut statements: Vec<ExprId> = Vec::new();
            while parser.list_continues(opener, CloseBrace)? {
                let first = parser.token();
                match parser.statement() {
                    Ok(statement) => statements.push(statement),
                    Err(error) => {
                        return Err(parser.explain_infix(statements.last().copied(), first, error));
                    }
                }
            }
            Ok(statements)
        })?;
        Ok(self.add(ExprKind::Block(statements), opener))
    }

    /// An operator that starts a statement in mid-line and lacks an operand was meant as infix.
    pub fn explain_infix(
        &self,
        before: Option<ExprId>,
        first: Token,
        error: Diagnostic,
    ) -> Diagnostic {
        let is_operator = binary_op(first.kind).is_some() && !first.starts_line;
        let lacks_operand = error.code == Code::MissingOperand && error.span == first.span;
        match before {
            Some(before) if is_operator && lacks_operand => self.infix(first, before),
            _ => error,
        }
    }

    pub fn infix(&self, operator: Token, before: ExprId) -> Diagnostic {
        let spelling = self.sources.text(operator.span);
        let message = format!("`{spelling}` comes before its operands, not between them");
        Diagnostic::error(Code::InfixOperator, operator.span, message)
            .note(format!(
                "what stands before it was complete: {}",
                grouping(self.sources, &self.exprs, before)
            ))
            .help(format!("write `{spelling} a b` for `a {spelling} b`"))
    }

    pub fn statement(&mut self) -> Parsed<ExprId> {
        let first = self.token();
        let kind = match first.kind {
            Colon => self.binding()?,
            Eq => self.assignment()?,
            Semicolon => {
                self.next();
                let help = "`;` starts a defer; statements have no terminator";
                let block = self.nested(Self::block);
                ExprKind::Defer(block.map_err(|error| {
                    if self.since(first.span) == first.span { error.help(help) } else { error }
                })?)
            }
            Tilde => self.nested(Self::loop_or_complement)?,
            Break | Continue => {
                self.next();
                if first.kind == Break { ExprKind::Break } else { ExprKind::Continue }
            }
            Ident | TypeKeyword if self.at_infix_assignment() => {
                let name = self.sources.text(first.span);
                let error = Diagnostic::error(
                    Code::InfixOperator,
                    self.nth(1).span,
                    "`=` comes before its target",
                );
                return Err(error.fix(first.span.to(self.nth(1).span), format!("= {name}")));
            }
            _ => return self.expr(),
        };
        Ok(self.add(kind, first.span))
    }

    /// `x = 1`: a name alone would do nothing there.
    fn at_infix_assignment(&self) -> bool {
        self.token().starts_line && self.nth(1).kind == Eq && !self.nth(1).starts_line
    }

    // : ~ i count 0
    fn binding(&mut self) -> Parsed<ExprKind> {
        let sigil = self.next();
        let mutable = self.eat(Tilde);
        let typed = self.at_type(&|name| self.names_type(name));
        let ty = if typed { Some(Box::new(self.ty()?)) } else { None };
        let name = self.name("the binding's name").map_err(|error| match &ty {
            Some(_) if self.kind() == CloseBracket => {
                error.help("a slice type has no closing bracket: `: [i xs …`")
            }
            Some(ty) => error.label(ty.span, "read as its type"),
            None => error,
        })?;
        if self.kind() == Eq {
            let error =
                Diagnostic::error(Code::InfixOperator, self.token().span, "a binding has no `=`");
            return Err(error.help("the value follows the name: `: i count 0`"));
        }
        let [value] = self.operands(sigil)?;
        let is_closure = match &ty {
            Some(ty) => matches!(ty.kind, TypeKind::Closure { .. }),
            None => matches!(self.exprs[value].kind, ExprKind::Closure { .. }),
        };
        self.locals.push((name.symbol, is_closure));
        Ok(ExprKind::Let { mutable, ty, name, value })
    }

    // = . . box corner x 7
    fn assignment(&mut self) -> Parsed<ExprKind> {
        let sigil = self.next();
        if self.kind() != Dot && !self.kind().is_name() {
            return Err(self.unexpected("a name or a `.` path to assign to").help("`==` compares"));
        }
        let [target, value] = self.operands(sigil)?;
        Ok(ExprKind::Assign(target, value))
    }

    // ~ x xs { … }    ~ < k n { … }    ~ mask
    fn loop_or_complement(&mut self) -> Parsed<ExprKind> {
        let sigil = self.next();
        let after_name = self.nth(1).kind;
        if self.kind().is_name()
            && (after_name.is_name() || matches!(after_name, Dot | OpenParen | OpenBracket))
        {
            let name = self.take_name();
            let over = self.with_block_due(true, Self::expr)?;
            return Ok(ExprKind::Foreach { name, over, body: self.block_binding(name)? });
        }
        let [head] = self.with_block_due(true, |parser| parser.operands(sigil))?;
        if self.kind() == OpenBrace {
            return Ok(ExprKind::While(head, self.block()?));
        }
        let next = self.token();
        if binary_op(next.kind).is_some() && !next.starts_line {
            return Err(self.condition_goes_on(head));
        }
        Ok(ExprKind::Complement(head))
    }

    /// An operator follows a complete condition: infix, or one `&` too few.
    fn condition_goes_on(&self, head: ExprId) -> Diagnostic {
        if !matches!(self.exprs[head].kind, ExprKind::Binary(..)) {
            return self.infix(self.token(), head);
        }
        Diagnostic::error(
            Code::ExtraOperand,
            self.token().span,
            "the loop's condition has already ended",
        )
        .note(format!("it was read as: {}", grouping(self.sources, &self.exprs, head)))
        .help("each `&` or `|` joins two conditions, so three take two: `& & p q r`")
    }

    pub fn block_binding(&mut self, name: Name) -> Parsed<ExprId> {
        self.scoped(|parser| {
            parser.locals.push((name.symbol, false));
            parser.block()
        })
    }
}
