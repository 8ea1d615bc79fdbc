//! Types and parameter lists, which parse the same in any context.

use super::{Cursor, Parsed};
use crate::TokenKind::*;
use crate::ast::{Mode, Name, Param, Type, TypeKind, TypeParam};
use crate::{Code, Diagnostic, Span, sym};

const MAX_TYPE_NESTING: usize = 128;

impl Cursor<'_> {
    pub(super) fn ty(&mut self) -> Parsed<Type> {
        self.nested_type(0)
    }

    fn nested_type(&mut self, depth: usize) -> Parsed<Type> {
        let first = self.token();
        if depth > MAX_TYPE_NESTING {
            let message = format!("this type nests more than {MAX_TYPE_NESTING} deep");
            return Err(Diagnostic::error(Code::TooDeep, first.span, message));
        }
        if matches!(first.kind, Ident | TypeKeyword | Bool) {
            return Ok(Type {
                kind: TypeKind::Named(self.take_name(), Vec::new()),
                span: first.span,
            });
        }
        if !first.kind.is_type_sigil() {
            return Err(self.unexpected("a type"));
        }
        self.next();
        let mut inner = || self.nested_type(depth + 1).map(Box::new);
        let kind = match first.kind {
            Star => TypeKind::Pointer(inner()?),
            Question => TypeKind::Option(inner()?),
            QuestionQuestion => {
                let payload = inner()?;
                let span = first.span.closer().to(payload.span);
                TypeKind::Option(Box::new(Type { kind: TypeKind::Option(payload), span }))
            }
            OpenBracket => TypeKind::Slice(inner()?),
            Bang => TypeKind::Result(inner()?, inner()?),
            Percent => TypeKind::Dyn(self.ident("a trait's name")?),
            _ => self.parenthesised_type(depth + 1)?,
        };
        Ok(Type { kind, span: self.since(first.span) })
    }

    // ( @ i inout String )    ( Pair i s )
    fn parenthesised_type(&mut self, depth: usize) -> Parsed<TypeKind> {
        if self.eat(At) {
            let result = Box::new(self.nested_type(depth)?);
            let mut params = Vec::new();
            while !self.eat(CloseParen) {
                let mode = if self.eat_word(sym::INOUT) { Mode::Inout } else { Mode::Default };
                params.push((mode, self.nested_type(depth)?));
            }
            return Ok(TypeKind::Closure { result, params });
        }
        let name = self.name("`@` or a generic type's name")?;
        let mut arguments = Vec::new();
        while !self.eat(CloseParen) {
            arguments.push(self.nested_type(depth)?);
        }
        Ok(TypeKind::Named(name, arguments))
    }

    /// `[A B: Hash]`. A `[` that anything else follows opens a slice type, and is left alone.
    pub(super) fn type_params(&mut self) -> Parsed<Vec<TypeParam>> {
        let mut params = Vec::new();
        let words = (1..).take_while(|&ahead| matches!(self.nth(ahead).kind, Ident | Bool | Colon));
        let length = if self.kind() == OpenBracket { words.count() } else { 0 };
        if length == 0 || self.nth(length + 1).kind != CloseBracket {
            return Ok(params);
        }
        self.next();
        while !self.eat(CloseBracket) {
            let name = if self.kind() == Bool {
                self.take_name()
            } else {
                self.ident("a type parameter")?
            };
            let mut bounds = Vec::new();
            while self.eat(Colon) {
                bounds.push(self.ident("a trait's name")?);
            }
            params.push(TypeParam { name, bounds });
        }
        Ok(params)
    }

    /// The parameters of a function or closure, up to the arrow.
    pub(super) fn params(&mut self, foreign: bool) -> Parsed<Vec<Param>> {
        let mut params = Vec::new();
        while !matches!(self.kind(), Arrow | Ellipsis) {
            if self.kind() == OpenBrace {
                let error = self.unexpected("a parameter or `→`");
                return Err(error.help("the result type is always written; `→ v` gives no value"));
            }
            params.push(self.param(foreign)?);
        }
        Ok(params)
    }

    fn param(&mut self, foreign: bool) -> Parsed<Param> {
        let (mut mode, mut not_kept) = (Mode::Default, false);
        while self.kind() == Ident {
            match self.token().symbol {
                sym::INOUT => mode = Mode::Inout,
                sym::SINK => mode = Mode::Sink,
                sym::IN => not_kept = true,
                sym::SYNC | sym::NOCAPTURE if foreign => not_kept = true,
                _ => break,
            }
            self.next();
        }
        let ty = self.ty()?;
        let name = if foreign { self.optional_name(ty.span) } else { self.param_name(&ty)? };
        let mut default = None;
        if !foreign && self.eat(Eq) {
            if !matches!(self.kind(), Int | Float | Str | Bool | Ident) {
                return Err(self.unexpected("a literal or a name as the default"));
            }
            default = Some(self.index());
            self.next();
        }
        Ok(Param { mode, not_kept, ty, name, default })
    }

    fn param_name(&mut self, ty: &Type) -> Parsed<Name> {
        if self.at_word(sym::INOUT) {
            let error = Diagnostic::error(
                Code::BadName,
                self.token().span,
                "a parameter cannot be called `inout`",
            );
            return Err(error.help("the mode comes first: `inout i count`"));
        }
        self.name("the parameter's name").map_err(|error| match self.kind() {
            CloseBracket => error.help("a slice type has no closing bracket: `[i xs`"),
            Colon => error.help("a parameter is its type, then its name: `i count`"),
            _ => error.label(ty.span, "read as its type"),
        })
    }

    pub(super) fn optional_name(&mut self, ty: Span) -> Name {
        if self.kind().is_name() { self.take_name() } else { Name { symbol: sym::EMPTY, span: ty } }
    }
}
