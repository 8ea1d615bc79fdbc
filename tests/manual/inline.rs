//! What a piece of code in a sentence or a table is. Whatever could be a command is taken for one.

use crate::excuses;
use crate::help::{HELP, is_placeholder};
use crate::page::Step;

/// The starts of code that looks like a command, or like an option of ours, and is neither.
pub const PHRASES: &[&str] = &[
    // NURL, C and assembly.
    "simd v4",
    "type Item",
    "sink s",
    "add sub mul",
    "eq ult",
    "struct pollfd",
    "rep movs",
    "rep stos",
    // Pieces of output.
    "nurl panic:",
    "nurl crash:",
    "data race",
    "binary /srv/app",
    // The names of other tools and packages, and their options.
    "llvm-cov gcov",
    "ccache gcc",
    "record --call-graph",
    "clang-19 lld-19",
    "--cap-add",
    "--inputs",
    "--name",
    "--leak",
];

const OUR_FOLDERS: &[&str] =
    &["bench/", "compiler/", "docs/", "gates/", "reports/", "runtime/", "tests/", "workbench/"];

pub fn step(code: &str) -> Option<Step> {
    if PHRASES.iter().any(|phrase| code.starts_with(phrase)) {
        return Some(Step::Phrase(code.into()));
    }
    let words: Vec<_> = code.split_whitespace().skip_while(|word| is_assignment(word)).collect();
    let (&first, rest) = words.split_first()?;
    if first.starts_with("--") && first.len() > 2 {
        return Some(Step::Options(code.into()));
    }
    if rest.is_empty() {
        let is_ours = OUR_FOLDERS.iter().any(|folder| first.starts_with(folder));
        return is_ours.then(|| Step::Path(code.into()));
    }
    if HELP.has(&format!("nurl-wb {first}")) {
        return step(&format!("nurl-wb {code}"));
    }
    let has_placeholder = rest.iter().any(|word| is_placeholder(word));
    let has_operand = |words: &[&str]| words.iter().any(|word| !word.starts_with('-'));
    if let Some((_, rest)) = HELP.split(&words) {
        return Some(match (has_placeholder, has_operand(rest)) {
            (true, _) => Step::Synopsis(words.join(" ")),
            (false, false) => Step::Name(words.join(" ")),
            (false, true) => Step::command(code),
        });
    }
    // Another tool with nothing but options, as `clang -O2` is, only names them.
    let is_command = is_program(first) && !rest.iter().any(is_operator) && has_operand(rest);
    (is_command || excuses::of(code).is_some()).then(|| Step::command(code))
}

pub fn is_assignment(word: &str) -> bool {
    let is_variable =
        |name: &str| name.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_');
    word.split_once('=').is_some_and(|(name, _)| !name.is_empty() && is_variable(name))
}

fn is_program(word: &str) -> bool {
    let is_plain = word.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'+'));
    let is_name = is_plain && word.len() > 1 && word.as_bytes()[0].is_ascii_lowercase();
    is_name || (word.contains('/') && word.contains(char::is_alphabetic) && !word.starts_with('#'))
}

/// Of NURL, C or TOML.
fn is_operator(word: &&str) -> bool {
    matches!(*word, "→" | "=" | "*" | "&" | "@")
}
