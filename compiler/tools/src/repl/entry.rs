//! What kind of entry a text is, by its tokens alone.

use std::collections::BTreeSet;
use std::path::Path;

use nurl_syntax::TokenKind::*;
use nurl_syntax::ast::{Declarations, Name};
use nurl_syntax::{Code, Interner, SourceMap, Token, lex, parser, sym};

#[derive(Debug, PartialEq)]
pub enum Kind {
    Blank,
    /// A text, a bracket or a declaration is still open.
    Unfinished,
    /// A bracket at this offset closes nothing.
    Unbalanced(usize),
    /// With a name for each thing that they declare, which a later entry may replace.
    Declarations(Vec<String>),
    /// A number, `b` or constant text with a literal value. Functions can see it if it is taken as a global.
    MaybeGlobal(String),
    Statements,
}

pub fn classify(text: &str) -> Kind {
    let Ok((sources, file)) = crate::files::alone(Path::new(""), text.into(), false) else {
        return Kind::Statements;
    };
    let mut faults = Vec::new();
    let tokens = lex(&sources[file], &mut Interner::default(), &mut faults);
    let mut depth = 0_usize;
    for token in &tokens {
        match token.kind {
            OpenParen | OpenBrace => depth += 1,
            CloseParen | CloseBrace if depth == 0 => {
                return Kind::Unbalanced(sources[file].range(token.span).start);
            }
            CloseParen | CloseBrace => depth -= 1,
            _ => {}
        }
    }
    if depth > 0 || faults.iter().any(|fault| fault.code == Code::UnclosedString) {
        return Kind::Unfinished;
    }
    if tokens.len() == 1 && faults.is_empty() {
        return Kind::Blank;
    }
    let declarations = parser::scan_declarations(&sources, &tokens, &mut faults);
    let (is_sound, mut names) = (faults.is_empty(), names(&sources, &declarations));
    let before_brace = || tokens.iter().take_while(|token| token.kind != OpenBrace);
    let is_capital = |token: &Token| sources.text(token.span).starts_with(char::is_uppercase);
    let declares = match &tokens[..] {
        [first, ..] if matches!(first.kind, Dollar | Pub | Unsafe | Inline | Simd) => true,
        [first, second, rest @ ..] => {
            match (first.kind, second.kind, rest.first().map(|third| third.kind)) {
                (Ident, At | Colon | Unsafe, _) => first.symbol == sym::RAW,
                (At, ..) => before_brace().any(|token| token.kind == Arrow),
                (Amp, Str, _) | (Colon, Pipe, _) => true,
                (Percent, Ident, _) | (Colon, Ident, Some(OpenBrace | OpenBracket)) => {
                    is_sound || is_capital(second)
                }
                _ if is_sound && names.len() == 1 && is_literal_scalar(&tokens) => {
                    return Kind::MaybeGlobal(names.remove(0));
                }
                _ => false,
            }
        }
        _ => false,
    };
    if declares { Kind::Declarations(names) } else { Kind::Statements }
}

/// The names in a text.
pub type Words = BTreeSet<String>;

/// Also whether the text declares nothing but functions and globals.
pub fn words_of(text: &str) -> (Words, bool) {
    let Ok((sources, file)) = crate::files::alone(Path::new(""), text.into(), false) else {
        return Default::default();
    };
    let (mut interner, mut faults) = (Interner::default(), Vec::new());
    let tokens = lex(&sources[file], &mut interner, &mut faults);
    let Declarations { imports, structs, enums, traits, impls, .. } =
        parser::scan_declarations(&sources, &tokens, &mut faults);
    let names = tokens.iter().filter(|token| token.kind.is_name());
    let others = imports.len() + structs.len() + enums.len() + traits.len() + impls.len();
    (names.map(|token| sources.text(token.span).into()).collect(), others == 0)
}

/// `: i LIMIT << 1 12`
fn is_literal_scalar(tokens: &[Token]) -> bool {
    let is_mutable = tokens.get(1).is_some_and(|token| token.kind == Tilde);
    let [ty, _name, value @ ..] = &tokens[1 + usize::from(is_mutable)..] else { return false };
    // A global does not own its text.
    ty.kind == TypeKeyword
        && !(is_mutable && ty.symbol == sym::S)
        && value.iter().all(|token| token.kind != OpenParen)
}

fn names(sources: &SourceMap, declared: &Declarations) -> Vec<String> {
    let word = |name: &Name| sources.text(name.span).to_owned();
    let types =
        declared.structs.iter().map(|it| &it.name).chain(declared.enums.iter().map(|it| &it.name));
    let callable = declared
        .functions
        .iter()
        .map(|it| &it.name)
        .chain(types)
        .map(|name| format!("@{}", word(name)));
    let impls = declared.impls.iter().map(|it| {
        let subject: String = sources.text(it.subject.span).split_whitespace().collect();
        format!("%{} {subject}", word(&it.trait_name))
    });
    callable.chain(impls).chain(declared.globals.iter().map(|it| word(&it.name))).collect()
}
