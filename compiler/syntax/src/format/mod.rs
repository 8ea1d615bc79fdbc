//! The canonical form of a source file, from its tokens alone. docs/tools.md has the rules.

mod spacing;
#[cfg(test)]
mod tests;

use self::spacing::Spacing;
use crate::TokenKind::{self, *};
use crate::{Code, Diagnostic, Interner, SourceFile, Token, lex, sym};

/// A file that starts with this line keeps its own layout.
const OPT_OUT: &str = "// nurl fmt: off";
const INDENT: &str = "    ";
/// Without a limit, a file of nothing but `{` lines would grow with the square of its size.
const MAX_INDENT_LEVELS: usize = 256;

/// `None` if the file opts out. The error holds what the lexer refused.
pub fn format(file: &SourceFile) -> Result<Option<String>, Vec<Diagnostic>> {
    if file.text().lines().next().map(str::trim_end) == Some(OPT_OUT) {
        return Ok(None);
    }
    let mut faults = Vec::new();
    let tokens = lex(file, &mut Interner::default(), &mut faults);
    faults.retain(|fault| fault.code != Code::AsciiArrow);
    if !faults.is_empty() {
        return Err(faults);
    }
    let mut printer = Printer {
        file,
        out: String::with_capacity(file.text().len() + file.text().len() / 8),
        depth: 0,
        parentheses: 0,
        declaration: None,
    };
    let (mut spacing, mut written) = (Spacing::new(file, &tokens), 0);
    for (at, token) in tokens.iter().enumerate() {
        let range = file.range(token.span);
        let is_spaced = spacing.space_before(at, printer.depth);
        if token.starts_line || token.kind == End {
            let previous = at.checked_sub(1).map(|previous| tokens[previous].kind);
            printer.start_line(&file.text()[written..range.start], previous, &tokens[at..]);
        } else if is_spaced {
            printer.out.push(' ');
        }
        printer.token(token);
        written = range.end;
    }
    Ok(Some(printer.out))
}

struct Printer<'a> {
    file: &'a SourceFile,
    out: String,
    /// Open braces.
    depth: usize,
    /// Open parentheses at the top level.
    parentheses: usize,
    /// The sigil of the last declaration that began a line.
    declaration: Option<TokenKind>,
}

impl Printer<'_> {
    fn token(&mut self, token: &Token) {
        let text = &self.file.text()[self.file.range(token.span)];
        match token.kind {
            OpenBrace => self.depth += 1,
            CloseBrace => self.depth = self.depth.saturating_sub(1),
            OpenParen if self.depth == 0 => self.parentheses += 1,
            CloseParen if self.depth == 0 => self.parentheses = self.parentheses.saturating_sub(1),
            // No keyboard has it, so `->` and `=>` may be typed for it.
            Arrow => return self.out.push('→'),
            Str if text.contains('\r') => return self.string_with_returns(text),
            _ => {}
        }
        self.out.push_str(text);
    }

    /// CRLF reads as LF. A CR before that is text, and would be lost on the next reading.
    fn string_with_returns(&mut self, text: &str) {
        for line in text.split_inclusive('\n') {
            match line.strip_suffix("\r\n").filter(|rest| !rest.ends_with('\r')) {
                Some(rest) => self.out.extend([rest, "\n"]),
                None => self.out.push_str(line),
            }
        }
    }

    /// Writes the comments and blank lines of `gap`, and the indentation of the first of `rest`.
    fn start_line(&mut self, gap: &str, previous: Option<TokenKind>, rest: &[Token]) {
        let next = rest[0].kind;
        let mut lines = gap.split('\n').map(|line| line.trim_ascii_start().trim_end_matches('\r'));
        if previous.is_some() {
            match lines.next().filter(|comment| !comment.is_empty()) {
                Some(comment) => self.out.extend(["  ", comment, "\n"]),
                None => self.out.push('\n'),
            }
        }
        let has_blank_line = || lines.clone().rev().skip(1).any(str::is_empty);
        let mut blank_is_due = self.starts_new_group(rest) && !has_blank_line();
        let mut blank_is_allowed = previous.is_some_and(|previous| previous != OpenBrace);
        // The last piece is the next token's own indentation, or a comment that ends the file.
        let last = lines.next_back().filter(|last| !last.is_empty());
        for line in lines.chain(last) {
            if line.is_empty() {
                blank_is_due = true;
                continue;
            }
            if std::mem::take(&mut blank_is_due) && blank_is_allowed {
                self.out.push('\n');
            }
            self.indent(self.depth);
            self.out.extend([line, "\n"]);
            blank_is_allowed = true;
        }
        if blank_is_due && blank_is_allowed && !matches!(next, CloseBrace | End) {
            self.out.push('\n');
        }
        match next {
            End => {}
            CloseBrace => self.indent(self.depth.saturating_sub(1)),
            _ => self.indent(self.depth),
        }
    }

    /// Whether a declaration starts here that is set apart. Imports may stand together, and so may `:` lines.
    fn starts_new_group(&mut self, line: &[Token]) -> bool {
        if self.depth > 0 || self.parentheses > 0 {
            return false;
        }
        let is_prefix = |token: &&Token| {
            matches!(token.kind, Pub | Unsafe | Inline | Simd)
                || token.kind == Ident && matches!(token.symbol, sym::RAW | sym::V4)
        };
        let sigil = match line[0].kind {
            Pub => line.iter().take(6).find(|token| !is_prefix(token)).map_or(End, |it| it.kind),
            first => first,
        };
        if !matches!(sigil, Dollar | Colon | At | Amp | Percent) {
            return false;
        }
        self.declaration.replace(sigil) != Some(sigil) || !matches!(sigil, Dollar | Colon)
    }

    fn indent(&mut self, levels: usize) {
        self.out.extend(std::iter::repeat_n(INDENT, levels.min(MAX_INDENT_LEVELS)));
    }
}
