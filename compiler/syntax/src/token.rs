//! Tokens.

use crate::{Span, Symbol};

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub kind: TokenKind,
    /// No other token stands before it on its line.
    pub starts_line: bool,
    /// The word, or a string's text with its escapes undone.
    pub symbol: Symbol,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    Ident,
    TypeKeyword,
    Bool,
    Int,
    Float,
    Str,
    SizeOf,
    Pub,
    Simd,
    Inline,
    Unsafe,
    Break,
    Continue,
    Ellipsis,
    Arrow,
    EqEq,
    NotEq,
    LessEq,
    GreaterEq,
    Shl,
    Shr,
    CaretCaret,
    QuestionQuestion,
    AmpAmp,
    PipePipe,
    Plus,
    Minus,
    Star,
    Slash,
    Percent,
    Less,
    Greater,
    Eq,
    Bang,
    Question,
    Amp,
    Pipe,
    Caret,
    Tilde,
    Backslash,
    Colon,
    Semicolon,
    At,
    Hash,
    Dot,
    Dollar,
    OpenParen,
    CloseParen,
    OpenBrace,
    CloseBrace,
    OpenBracket,
    CloseBracket,
    End,
}

impl TokenKind {
    /// Type keywords are ordinary names for values.
    pub fn is_name(self) -> bool {
        matches!(self, Self::Ident | Self::TypeKeyword)
    }

    /// Opens a type without being a word.
    pub fn is_type_sigil(self) -> bool {
        use TokenKind::*;
        matches!(
            self,
            Star | Question | QuestionQuestion | OpenBracket | Bang | Percent | OpenParen
        )
    }
}
