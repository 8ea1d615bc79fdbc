//! The top level of a file. Bodies are stepped over, and parsed later.

use super::operands::binary_op;
use super::{Cursor, Parsed};
use crate::TokenKind::*;
use crate::ast::{self, Declarations, Function, FunctionBody, Prefixes, TokenIndex, Variant};
use crate::{Code, Diagnostic, SourceMap, Span, Symbol, Token, sym};

/// A faulty declaration is reported and left out.
pub fn scan_declarations(
    sources: &SourceMap,
    tokens: &[Token],
    diagnostics: &mut Vec<Diagnostic>,
) -> Declarations {
    let mut cursor = Cursor::new(sources, tokens, TokenIndex(0));
    let mut declarations = Declarations::default();
    while cursor.kind() != End {
        let start = cursor.at;
        if let Err(error) = cursor.item(&mut declarations) {
            diagnostics.push(error);
            cursor.at = start + 1;
            cursor.skip_to_declaration();
        }
    }
    declarations
}

/// An enum's body: a word after a variant is a payload only if it names a type.
pub fn parse_variants(
    sources: &SourceMap,
    tokens: &[Token],
    body: TokenIndex,
    is_type: &dyn Fn(Symbol) -> bool,
) -> Result<Vec<Variant>, Diagnostic> {
    let mut cursor = Cursor::new(sources, tokens, body);
    cursor.next();
    let mut variants = Vec::new();
    while !cursor.eat(CloseBrace) {
        let name = cursor.ident("a variant's name")?;
        let mut payloads = Vec::new();
        while cursor.at_type(is_type) {
            payloads.push(cursor.ty()?);
        }
        variants.push(Variant { name, payloads });
    }
    Ok(variants)
}

/// The prefixes as written, so that a misplaced one can be pointed at.
#[derive(Default)]
struct WrittenPrefixes {
    prefixes: Prefixes,
    words: Vec<(Symbol, Span)>,
}

impl WrittenPrefixes {
    fn allow(&self, allowed: &[Symbol], item: &str) -> Parsed<Prefixes> {
        match self.words.iter().find(|(word, _)| !allowed.contains(word)) {
            Some(&(_, span)) => Err(Diagnostic::error(
                Code::MisplacedPrefix,
                span,
                format!("this prefix does not fit {item}"),
            )),
            None => Ok(self.prefixes),
        }
    }
}

impl Cursor<'_> {
    pub(super) fn at_type(&self, is_type: &dyn Fn(Symbol) -> bool) -> bool {
        match self.kind() {
            TypeKeyword => true,
            Ident | Bool => is_type(self.token().symbol),
            kind => kind.is_type_sigil(),
        }
    }

    fn at_declaration(&self) -> bool {
        let opens = matches!(
            self.kind(),
            At | Colon | Percent | Amp | Dollar | Pub | Unsafe | Inline | Simd
        );
        (opens || self.at_word(sym::RAW)) && self.in_first_column()
    }

    fn skip_to_declaration(&mut self) {
        while self.kind() != End && !self.at_declaration() {
            self.next();
        }
    }

    fn prefixes(&mut self) -> WrittenPrefixes {
        let mut written = WrittenPrefixes::default();
        loop {
            let token = self.token();
            match token.kind {
                Pub => written.prefixes.public = true,
                Unsafe => written.prefixes.is_unsafe = true,
                Inline => written.prefixes.inline = true,
                Simd => written.prefixes.simd = ast::Simd::V3,
                Ident if token.symbol == sym::RAW => written.prefixes.raw = true,
                _ => return written,
            }
            self.next();
            written.words.push((token.symbol, token.span));
            if token.kind == Simd && self.eat_word(sym::V4) {
                written.prefixes.simd = ast::Simd::V4;
            }
        }
    }

    fn item(&mut self, file: &mut Declarations) -> Parsed<()> {
        let written = self.prefixes();
        file.has_pub |= written.prefixes.public;
        match (self.kind(), self.nth(1).kind, self.nth(2).kind) {
            (Dollar, ..) => {
                written.allow(&[], "an import")?;
                file.imports.push(self.import()?);
            }
            (At, ..) => file.functions.push(self.top_level_function(&written)?),
            (Amp, ..) => file.functions.push(
                self.foreign(written.allow(&[sym::PUB, sym::UNSAFE], "a foreign function")?)?,
            ),
            (Colon, Pipe, _) => {
                file.enums.push(self.enumeration(written.allow(&[sym::PUB], "an enum")?)?)
            }
            (Colon, Ident, OpenBrace | OpenBracket) => file.structs.push(self.structure(&written)?),
            (Colon, ..) => file.globals.push(self.global(written.allow(&[sym::PUB], "a global")?)?),
            (Percent, ..) => self.trait_or_impl(&written, file)?,
            _ => {
                let help = "a declaration starts with `@` (function), `:` (type or global), `%` (trait or impl), `&` (foreign function) or `$` (import)";
                return Err(self.unexpected("a declaration").help(help));
            }
        }
        Ok(())
    }

    // $ `geo.nu` g
    fn import(&mut self) -> Parsed<ast::Import> {
        self.next();
        let Token { symbol, span, .. } = self.expect(Str, "a path between backticks")?;
        let is_prefix = self.at_word(sym::RAW)
            && matches!(self.nth(1).kind, At | Colon | Pub | Unsafe | Inline | Simd);
        let alias = (self.kind() == Ident && !is_prefix).then(|| self.take_name());
        Ok(ast::Import { path: ast::Name { symbol, span }, alias })
    }

    fn top_level_function(&mut self, written: &WrittenPrefixes) -> Parsed<Function> {
        let function = self.function(written.prefixes, false)?;
        if !function.type_params.is_empty() && !self.sources.in_library(function.span) {
            written.allow(&[sym::PUB, sym::UNSAFE, sym::RAW], "a generic function")?;
        } else if written.prefixes.inline {
            written
                .allow(&[sym::PUB, sym::UNSAFE, sym::RAW, sym::INLINE], "an `inline` function")?;
        }
        Ok(function)
    }

    // @ head [A] [A xs → A { … }
    fn function(&mut self, prefixes: Prefixes, body_optional: bool) -> Parsed<Function> {
        let first = self.expect(At, "a method")?.span;
        let name = self.name("the function's name")?;
        let type_params = self.type_params()?;
        let params = self.params(false)?;
        self.expect(Arrow, "`→`")?;
        let result = self.ty()?;
        let body = if body_optional && self.kind() != OpenBrace {
            FunctionBody::Required
        } else {
            FunctionBody::Block(self.skip_braces()?)
        };
        Ok(Function { prefixes, name, type_params, params, result, body, span: self.since(first) })
    }

    // & `c` @ snprintf s buf i cap s fmt ... → i32
    fn foreign(&mut self, prefixes: Prefixes) -> Parsed<Function> {
        let first = self.next().span;
        let Token { symbol, span, .. } = self.expect(Str, "a library's name between backticks")?;
        self.expect(At, "`@`")?;
        let name = self.name("the function's name")?;
        let params = self.params(true)?;
        let variadic = self.eat(Ellipsis);
        self.expect(Arrow, "`→`")?;
        let fresh_result = self.eat_word(sym::SINK);
        let result = self.ty()?;
        let body =
            FunctionBody::Foreign { library: ast::Name { symbol, span }, variadic, fresh_result };
        Ok(Function {
            prefixes,
            name,
            type_params: Vec::new(),
            params,
            result,
            body,
            span: self.since(first),
        })
    }

    fn skip_braces(&mut self) -> Parsed<TokenIndex> {
        let start = self.index();
        let opener = self.expect(OpenBrace, "`{`")?.span;
        let after_opener = *self;
        let mut depth = 1;
        while depth > 0 {
            match self.next().kind {
                OpenBrace => depth += 1,
                CloseBrace => depth -= 1,
                End => return Err(after_opener.unclosed_brace(opener)),
                _ => {}
            }
        }
        Ok(start)
    }

    fn unclosed_brace(mut self, opener: Span) -> Diagnostic {
        self.skip_to_declaration();
        let error = Diagnostic::error(Code::UnclosedBracket, opener, "this `{` is never closed");
        error.label(self.token().span, "a `}` is missing before this point")
    }

    // : Pair [A B] { A first B second }
    fn structure(&mut self, written: &WrittenPrefixes) -> Parsed<ast::Struct> {
        self.next();
        let name = self.take_name();
        let type_params = self.type_params()?;
        let prefixes = match type_params.is_empty() {
            true => written.allow(&[sym::PUB, sym::RAW], "a struct")?,
            false => written.allow(&[sym::PUB], "a generic struct")?,
        };
        self.expect(OpenBrace, "`{`")?;
        let mut fields = Vec::new();
        while !self.eat(CloseBrace) {
            let ty = self.ty()?;
            let name = self.optional_name(ty.span);
            fields.push((ty, name));
        }
        Ok(ast::Struct { prefixes, name, type_params, fields })
    }

    // : | Token { Eof Num i }
    fn enumeration(&mut self, prefixes: Prefixes) -> Parsed<ast::Enum> {
        self.at += 2;
        let name = self.ident("the enum's name")?;
        Ok(ast::Enum { prefixes, name, body: self.skip_braces()? })
    }

    // : ~ i mask - << 1 8 1
    fn global(&mut self, prefixes: Prefixes) -> Parsed<ast::Global> {
        self.next();
        let mutable = self.eat(Tilde);
        let ty = self.ty()?;
        let name = self.name("the global's name")?;
        let value = self.index();
        let mut operands_due = 1;
        while operands_due > 0 {
            match self.kind() {
                Int | Float | Str | Bool | Ident => operands_due -= 1,
                OpenParen if self.nth(2).kind == CloseParen => {
                    self.at += 2;
                    operands_due -= 1;
                }
                kind if binary_op(kind).is_some() => operands_due += 1,
                _ => {
                    let message = "a global starts as a literal, arithmetic on integer literals, or a call without arguments";
                    return Err(Diagnostic::error(
                        Code::BadInitialiser,
                        self.token().span,
                        message,
                    ));
                }
            }
            self.next();
        }
        Ok(ast::Global { prefixes, mutable, ty, name, value })
    }

    // % Ord [X] : Eq { … }    % Ord Span { … }
    fn trait_or_impl(&mut self, written: &WrittenPrefixes, file: &mut Declarations) -> Parsed<()> {
        self.next();
        let name = self.ident("a trait's name")?;
        let type_params = self.type_params()?;
        if !matches!(self.kind(), OpenBrace | Colon) {
            let prefixes = match name.symbol {
                sym::SEND | sym::SYNC_TRAIT => {
                    written.allow(&[sym::PUB, sym::UNSAFE], "an impl")?
                }
                _ => written.allow(&[sym::PUB], "this impl")?,
            };
            let subject = self.ty()?;
            let (associated_types, methods) =
                self.members(false, |cursor, name| Ok((name, cursor.ty()?)))?;
            file.impls.push(ast::Impl {
                prefixes,
                trait_name: name,
                type_params,
                subject,
                associated_types,
                methods,
            });
            return Ok(());
        }
        written.allow(&[sym::PUB], "a trait")?;
        let mut supertraits = Vec::new();
        while self.eat(Colon) || self.kind() == Ident {
            supertraits.push(self.ident("a supertrait's name")?);
        }
        let (associated_types, methods) = self.members(true, |_, name| Ok(name))?;
        file.traits.push(ast::Trait { name, type_params, supertraits, associated_types, methods });
        Ok(())
    }

    fn members<T>(
        &mut self,
        in_trait: bool,
        associated_type: impl Fn(&mut Self, ast::Name) -> Parsed<T>,
    ) -> Parsed<(Vec<T>, Vec<Function>)> {
        self.expect(OpenBrace, "`{`")?;
        let (mut types, mut methods) = (Vec::new(), Vec::new());
        while !self.eat(CloseBrace) {
            if self.eat_word(sym::TYPE) {
                let name = self.ident("the associated type's name")?;
                types.push(associated_type(self, name)?);
            } else {
                let prefixes = self.prefixes().allow(&[sym::UNSAFE], "a method")?;
                methods.push(self.function(prefixes, in_trait)?);
            }
        }
        Ok((types, methods))
    }
}
