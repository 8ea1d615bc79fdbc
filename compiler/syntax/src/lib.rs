//! NURL sources, diagnostics, tokens and declarations.
//!
//! A file is lexed and scanned for declarations at once. Bodies are parsed on demand, because the
//! grammar needs the type names of the whole program.

pub mod ast;
pub mod diagnostic;
mod format;
mod habits;
mod lexer;
pub mod parser;
mod source;
mod symbol;
mod token;

pub use diagnostic::{Code, Diagnostic, Severity};
pub use format::format;
pub use habits::advise_on_habit;
pub use lexer::lex;
pub use source::{FileId, Position, SourceFile, SourceMap, Span};
pub use symbol::{Interner, Symbol, flat_name, sym};
pub use token::{Token, TokenKind};

/// Runs one level of a recursion over user input, on a new stack segment when this one runs low.
pub fn with_stack<T>(level: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(256 << 10, 8 << 20, level)
}
