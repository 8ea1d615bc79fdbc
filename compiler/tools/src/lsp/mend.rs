//! Closes the string or the braces that are still open in a buffer, which would hide whole functions.
//! It only adds to the ends of lines, so every position stays what it was.

use std::path::Path;

use nurl_syntax::TokenKind::{CloseBrace, OpenBrace};
use nurl_syntax::{Code, Interner, lex, parser};

use crate::files;

const MAX_REPAIRS: usize = 4;

/// `None` if nothing is open. The cursor's line is the first suspect.
pub fn mended(text: &str, cursor_line: Option<u32>) -> Option<String> {
    let mut text = repair(text, cursor_line)?;
    for _ in 1..MAX_REPAIRS {
        let Some(better) = repair(&text, cursor_line) else { break };
        text = better;
    }
    Some(text)
}

fn repair(text: &str, cursor_line: Option<u32>) -> Option<String> {
    let (sources, file) = files::alone(Path::new(""), text.into(), false).ok()?;
    let (file, mut faults) = (&sources[file], Vec::new());
    let (text, tokens) = (file.text(), lex(file, &mut Interner::default(), &mut faults));
    let with = |at: usize, added: &str| [&text[..at], added, &text[at..]].concat();
    let end_of = |line: &str| line.as_ptr().addr() - text.as_ptr().addr() + line.len();
    if faults.iter().any(|fault| fault.code == Code::UnclosedString) {
        let is_open = |line: &&str| {
            !line.trim_start().starts_with("//") && line.matches('`').count() % 2 == 1
        };
        let at_cursor = cursor_line.and_then(|line| text.lines().nth(line as usize));
        return Some(with(end_of(at_cursor.into_iter().chain(text.lines()).find(is_open)?), "`"));
    }
    parser::scan_declarations(&sources, &tokens, &mut faults);
    let fault = faults.iter().find(|fault| fault.code == Code::UnclosedBracket)?;
    let next = fault.labels.first()?.0;
    let inside =
        tokens.iter().filter(|token| (fault.span.start..next.start).contains(&token.span.start));
    let count = |kind| inside.clone().filter(|token| token.kind == kind).count();
    let after = file.range(inside.clone().next_back()?.span).end;
    // The cursor may be on a blank line below the last token.
    let blanks = text[after..file.range(next).start]
        .split_inclusive('\n')
        .take_while(|line| line.trim().is_empty());
    let last_blank =
        blanks.filter(|line| line.ends_with('\n') || end_of(line) == text.len()).last();
    let at = last_blank.map_or(after, |line| end_of(line.trim_end_matches(['\r', '\n'])));
    Some(with(
        at,
        &"}".repeat(count(OpenBrace).checked_sub(count(CloseBrace)).filter(|&open| open > 0)?),
    ))
}
