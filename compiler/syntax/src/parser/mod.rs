//! Tokens to syntax trees.

mod body;
mod items;
mod operands;
mod patterns;
mod recovery;
mod types;

pub use body::{Grammar, parse_body};
pub use items::{parse_variants, scan_declarations};

use crate::ast::{Name, TokenIndex};
use crate::diagnostic::quoted;
use crate::{Code, Diagnostic, SourceMap, Span, Token, TokenKind};

type Parsed<T> = Result<T, Diagnostic>;

/// A position in one file's tokens.
#[derive(Clone, Copy)]
struct Cursor<'a> {
    sources: &'a SourceMap,
    tokens: &'a [Token],
    at: usize,
}

impl<'a> Cursor<'a> {
    fn new(sources: &'a SourceMap, tokens: &'a [Token], start: TokenIndex) -> Self {
        Self { sources, tokens, at: start.0 as usize }
    }

    fn index(&self) -> TokenIndex {
        TokenIndex(self.at as u32)
    }

    fn nth(&self, ahead: usize) -> Token {
        self.tokens[(self.at + ahead).min(self.tokens.len() - 1)]
    }

    fn token(&self) -> Token {
        self.nth(0)
    }

    fn kind(&self) -> TokenKind {
        self.token().kind
    }

    fn next(&mut self) -> Token {
        let token = self.token();
        self.at += usize::from(token.kind != TokenKind::End);
        token
    }

    fn eat(&mut self, kind: TokenKind) -> bool {
        let found = self.kind() == kind;
        self.at += usize::from(found);
        found
    }

    fn at_word(&self, word: crate::Symbol) -> bool {
        self.kind() == TokenKind::Ident && self.token().symbol == word
    }

    fn eat_word(&mut self, word: crate::Symbol) -> bool {
        self.at_word(word) && self.eat(TokenKind::Ident)
    }

    /// From `first` to the last token taken.
    fn since(&self, first: Span) -> Span {
        first.to(self.tokens[self.at - 1].span)
    }

    fn expect(&mut self, kind: TokenKind, wanted: &str) -> Parsed<Token> {
        if self.kind() == kind { Ok(self.next()) } else { Err(self.unexpected(wanted)) }
    }

    fn take_name(&mut self) -> Name {
        let Token { symbol, span, .. } = self.next();
        Name { symbol, span }
    }

    fn name(&mut self, wanted: &str) -> Parsed<Name> {
        if self.kind().is_name() {
            return Ok(self.take_name());
        }
        let error = self.unexpected(wanted);
        let is_word = self
            .sources
            .text(self.token().span)
            .starts_with(|first: char| first.is_ascii_alphabetic());
        Err(if is_word { error.note("that word is reserved") } else { error })
    }

    fn ident(&mut self, wanted: &str) -> Parsed<Name> {
        if self.kind() == TokenKind::Ident {
            Ok(self.take_name())
        } else {
            Err(self.unexpected(wanted))
        }
    }

    fn found(&self) -> String {
        match self.kind() {
            TokenKind::End => "the end of the file".into(),
            TokenKind::Str => "a string".into(),
            _ => quoted(self.sources.text(self.token().span)),
        }
    }

    fn unexpected(&self, wanted: &str) -> Diagnostic {
        let message = format!("expected {wanted}, found {}", self.found());
        Diagnostic::error(Code::UnexpectedToken, self.token().span, message)
    }

    /// Whether the token stands in the first column, as declarations do.
    fn in_first_column(&self) -> bool {
        self.token().starts_line && self.sources.position(self.token().span).column == 1
    }

    /// Takes an INT. The flag says that it was too large, and has wrapped.
    fn int(&mut self) -> (i64, bool) {
        let text = self.sources.text(self.next().span);
        if let Ok(value) = text.parse() {
            return (value, false);
        }
        let unsigned = text.trim_start_matches('-');
        let (radix, digits) = match unsigned.as_bytes() {
            [b'0', b'x' | b'X', ..] => (16, &unsigned[2..]),
            [b'0', b'b' | b'B', ..] => (2, &unsigned[2..]),
            _ => (10, unsigned),
        };
        let (mut value, mut wrapped) = (0u64, false);
        for digit in digits.chars().filter_map(|digit| digit.to_digit(radix)) {
            let wide = u128::from(value) * u128::from(radix) + u128::from(digit);
            (value, wrapped) = (wide as u64, wrapped || wide >> 64 != 0);
        }
        (if text.starts_with('-') { value.wrapping_neg() } else { value } as i64, wrapped)
    }
}
