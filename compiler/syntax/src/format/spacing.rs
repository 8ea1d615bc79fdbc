//! Which neighbours on a line touch. All others have one space between them.

use crate::TokenKind::*;
use crate::{SourceFile, Token};

/// Is asked about each token in turn.
pub(super) struct Spacing<'a> {
    file: &'a SourceFile,
    tokens: &'a [Token],
    /// The tokens up to this index end the run of sigils that was last looked at.
    run_end: usize,
    run: Run,
    /// A closure or a method has begun, so the next `→` gives a result type.
    in_signature: bool,
    /// The open parentheses inside each open brace. A `:` inside one follows a label.
    parentheses: Vec<usize>,
}

#[derive(Clone, Copy)]
enum Run {
    /// `: ?*Node`
    Type,
    /// After an arm's `→` or a label, only types could tell `* N 2` from `*N`.
    AsWritten,
    Operators,
}

impl<'a> Spacing<'a> {
    pub fn new(file: &'a SourceFile, tokens: &'a [Token]) -> Self {
        let (run, parentheses) = (Run::Operators, vec![0]);
        Self { file, tokens, run_end: 0, run, in_signature: false, parentheses }
    }

    /// `depth` counts the braces that are open before the token.
    pub fn space_before(&mut self, at: usize, depth: usize) -> bool {
        let Some(previous) = at.checked_sub(1).map(|previous| self.tokens[previous]) else {
            return false;
        };
        let token = self.tokens[at];
        let is_spaced = match (previous.kind, token.kind) {
            (OpenBracket, _) | (_, CloseBracket) => false,
            (OpenBrace, CloseBrace) | (OpenParen, CloseParen) => false,
            // Together they would be one token.
            (Question, Question) => true,
            _ if at > self.run_end => true,
            _ => match self.run {
                Run::Type => false,
                Run::AsWritten => previous.span.end != token.span.start,
                Run::Operators => true,
            },
        };
        self.step_over(previous, at, depth);
        is_spaced
    }

    fn step_over(&mut self, previous: Token, at: usize, depth: usize) {
        let last = self.parentheses.len() - 1;
        let certainly_a_type = match previous.kind {
            Hash => true,
            At => {
                self.in_signature |= self.tokens[at].kind.is_name();
                true
            }
            Colon => self.parentheses[last] == 0,
            Arrow => std::mem::take(&mut self.in_signature) || depth == 0,
            other => {
                match other {
                    Backslash => self.in_signature = true,
                    OpenParen => self.parentheses[last] += 1,
                    CloseParen => self.parentheses[last] = self.parentheses[last].saturating_sub(1),
                    OpenBrace => self.parentheses.push(0),
                    CloseBrace => self.parentheses.truncate(last.max(1)),
                    _ => {}
                }
                self.in_signature &= !matches!(other, OpenBrace | CloseBrace);
                return;
            }
        };
        let is_sigil =
            |token: &&Token| matches!(token.kind, Star | Question | Bang | Percent | OpenBracket);
        self.run_end = at + self.tokens[at..].iter().take_while(is_sigil).count();
        self.run = match self.run_end > at && self.looks_like_a_type(self.run_end) {
            true if certainly_a_type => Run::Type,
            true => Run::AsWritten,
            false => Run::Operators,
        };
    }

    fn looks_like_a_type(&self, at: usize) -> bool {
        let is_capitalised = |token: Token| {
            let word = &self.file.text()[self.file.range(token.span)];
            let name = word.rsplit("::").next().unwrap_or(word).trim_start_matches('_');
            token.kind == Ident && name.starts_with(|first: char| first.is_ascii_uppercase())
        };
        match self.tokens[at].kind {
            TypeKeyword | Bool => true,
            OpenParen => self.tokens[at + 1].kind == At || is_capitalised(self.tokens[at + 1]),
            _ => is_capitalised(self.tokens[at]),
        }
    }
}
