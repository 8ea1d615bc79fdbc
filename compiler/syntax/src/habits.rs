//! Advice for errors that come from writing another language's syntax.

use crate::TokenKind::*;
use crate::{Diagnostic, SourceMap, Token};

/// How many tokens before an error its cause may start.
const REACH: usize = 3;

/// Replaces the error's help where the `tokens` of its file show such a habit at its place.
pub fn advise_on_habit(error: Diagnostic, tokens: &[Token], sources: &SourceMap) -> Diagnostic {
    let first = tokens.partition_point(|token| token.span.start < error.span.start);
    let last =
        tokens.partition_point(|token| token.span.start < error.span.end).min(first + 2 * REACH);
    let line = sources.line(error.span);
    let starts = (first.saturating_sub(REACH)..last)
        .filter(|&start| sources.line(tokens[start].span) == line);
    match starts.into_iter().find_map(|start| advice(&tokens[start..], sources)) {
        Some(advice) => error.help(advice),
        None => error,
    }
}

fn advice(tokens: &[Token], sources: &SourceMap) -> Option<String> {
    let [first, second, third, ..] = tokens else { return None };
    let [one, two, three] = [first, second, third].map(|token| sources.text(token.span));
    let touch = first.span.end == second.span.start;
    Some(match (first.kind, second.kind, third.kind) {
        (Ident, OpenParen, _) if touch => {
            format!("the name goes inside the parentheses: `( {one} … )`")
        }
        (Ident, Dot, Ident) if touch => format!("the dot comes first: `. {one} {three}`"),
        (Ident, OpenBracket, Int) if touch => format!("an index is written `. {one} {three}`"),
        (Ident, OpenBracket, _) if touch && one.starts_with(char::is_uppercase) => {
            format!("a generic type is written `( {one} … )`")
        }
        (Slash, Star, _) | (Star, Slash, _) if touch => {
            "there are no block comments; `//` comments out the rest of a line".into()
        }
        (CloseBrace, Ident, _) if two == "else" => {
            "there is no `else`: the second arm follows the first".into()
        }
        (Ident, Ident, Eq) if matches!(one, "let" | "var") => {
            format!("a binding is written `: {two} …`")
        }
        (Ident, Eq, Int | Float | Str | Bool) => {
            format!("`=` comes before its target: `= {one} {three}`")
        }
        (Ident, Ident, _) if matches!(one, "inout" | "sink") && third.kind == CloseParen => {
            format!("`{one}` is written only where the parameter is declared")
        }
        _ => return None,
    })
}
