//! A module's public declarations as Markdown.

use nurl_driver::{BuildError, BuildOptions};
use nurl_syntax::diagnostic::inert;

use super::Source;
use crate::outline::{Block, Comment, Item, Kind, Line};

/// The functions that the compiler finds by name, after a type's own.
const HOOKS: [&str; 6] = ["_drop", "_clone", "_share", "_trace", "_sendck", "_show"];

type Names<'a> = std::collections::HashSet<&'a str>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Detail {
    /// A section for each item, with its examples.
    Full,
    /// A line for each item.
    Brief,
}

/// Of all that is public, or `only` of what has that name. Empty if there is nothing.
pub fn page(
    source: &Source,
    only: Option<&str>,
    detail: Detail,
    options: &BuildOptions,
) -> Result<String, BuildError> {
    let outline = &source.outline(options)?;
    let types = outline.items.iter().filter(|item| matches!(item.kind, Kind::Struct | Kind::Enum));
    let types: Names = types.map(|item| &*item.name).collect();
    let handles: &Names =
        &outline.items.iter().filter_map(|item| item.name.strip_suffix("_drop")).collect();
    let is_hook = |item: &Item| {
        let mut owners = HOOKS.iter().filter_map(|hook| item.name.strip_suffix(hook));
        owners.any(|owner| types.contains(owner))
    };
    let is_plumbing = |item: &Item| {
        item.kind == Kind::Impl && (item.members.is_empty() || item.signature.contains(" _"))
            || item.kind == Kind::Function
                && (is_hook(item) || item.name == "main" || item.name.starts_with("test_"))
    };
    let is_listed =
        |item: &&Item| item.is_public && !(is_plumbing(item) && item.comment.blocks().is_empty());
    let items: Vec<_> = outline
        .items
        .iter()
        .filter(|item| only.is_none_or(|name| item.name == name))
        .filter(is_listed)
        .collect();
    if items.is_empty() {
        return Ok(String::new());
    }
    let name =
        source.name.strip_prefix("stdlib/").filter(|_| source.is_library).unwrap_or(&source.name);
    let level = if detail == Detail::Brief { "###" } else { "#" };
    let mut parts = vec![format!("{level} {}", literal(name.strip_suffix(".nu").unwrap_or(name)))];
    parts.extend(only.is_none().then(|| comment_as_markdown(&outline.summary)));
    match detail {
        Detail::Brief => {
            parts.push(items.iter().map(|item| entry(item, handles)).collect::<Vec<_>>().join("\n"))
        }
        Detail::Full => parts.extend(items.iter().flat_map(|item| section(item, handles))),
    }
    parts.retain(|part| !part.is_empty());
    Ok(parts.join("\n\n") + "\n")
}

/// A struct's fields are left out where it is a handle, or has a part that is not for others.
fn signature<'a>(item: &'a Item, handles: &Names) -> &'a str {
    let is_inner = |word: &str| {
        word.trim_start_matches(['*', '?', '!', '[']).starts_with('_')
            || matches!(word, "Shared" | "ctl")
    };
    match item.signature.split_once(" {") {
        Some((head, fields))
            if item.kind == Kind::Struct
                && (fields.split(' ').any(is_inner) || handles.contains(&*item.name)) =>
        {
            head
        }
        _ => &item.signature,
    }
}

fn entry(item: &Item, handles: &Names) -> String {
    let own = |item: &Item| {
        let signature = signature(item, handles);
        let prose = item.comment.blocks().into_iter().find_map(|block| match block {
            Block::Prose(text) => Some(format!(": {}", prose(&text.replace('\n', " ")))),
            _ => None,
        });
        let mark = if item.needs_unsafe { " (unsafe)" } else { "" };
        format!(
            "- {}{mark}{}",
            code(signature.strip_prefix("@ ").unwrap_or(signature)),
            prose.unwrap_or_default()
        )
    };
    let methods = item.members.iter().filter(|_| item.kind == Kind::Trait);
    methods.fold(own(item), |text, method| format!("{text}\n  {}", own(method)))
}

fn section(item: &Item, handles: &Names) -> Vec<String> {
    let signature = signature(item, handles);
    let title = if item.kind == Kind::Impl { &item.signature } else { &item.name };
    let mut parts = vec![
        format!("## {}", code(title)),
        fenced("nurl", signature),
        comment_as_markdown(&item.comment),
    ];
    parts.extend(item.needs_unsafe.then(|| "Only `unsafe` code may call it.".into()));
    for member in item.members.iter().filter(|_| signature == item.signature) {
        let comment = comment_as_markdown(&member.comment);
        if member.kind != Kind::Field || !comment.is_empty() {
            parts.extend([format!("### {}", code(&member.signature)), comment]);
        }
    }
    parts
}

pub(crate) fn comment_as_markdown(comment: &Comment) -> String {
    let block = |block: Block| match block {
        Block::Prose(text) => prose(&text),
        Block::Example(lines) => fenced("nurl", &dedented(&lines)),
        Block::Verbatim(lines) => fenced("text", &dedented(&lines)),
    };
    comment.blocks().into_iter().map(block).collect::<Vec<_>>().join("\n\n")
}

fn dedented(lines: &[Line]) -> String {
    let indent = |line: &Line| line.text.len() - line.text.trim_ascii_start().len();
    let common = lines.iter().filter(|line| !line.text.is_empty()).map(indent).min().unwrap_or(0);
    lines
        .iter()
        .map(|line| line.text.get(common..).unwrap_or_default())
        .collect::<Vec<_>>()
        .join("\n")
}

fn inert_lines(text: &str) -> String {
    text.lines().map(|line| inert(&line.replace('\t', "    "))).collect::<Vec<_>>().join("\n")
}

/// More backticks than any run in the text.
fn delimiter(text: &str, least: usize) -> String {
    "`".repeat(
        text.split(|character| character != '`').map(|run| run.len() + 1).fold(least, usize::max),
    )
}

pub(crate) fn fenced(language: &str, text: &str) -> String {
    let fence = delimiter(text, 3);
    format!("{fence}{language}\n{}\n{fence}", inert_lines(text))
}

fn code(text: &str) -> String {
    let (mark, space) = (delimiter(text, 1), if text.contains('`') { " " } else { "" });
    format!("{mark}{space}{}{space}{mark}", inert(text))
}

/// A file's name, which is no Markdown.
fn literal(text: &str) -> String {
    let is_plain = |character: char| character.is_alphanumeric() || " /.-_".contains(character);
    if text.chars().all(is_plain) && !text.contains("__") { text.into() } else { code(text) }
}

/// A comment is Markdown, but HTML in it stays text.
fn prose(text: &str) -> String {
    let line = |line: &str| {
        let (mut out, mut rest) = (String::new(), line);
        while let Some(at) = rest.find(['<', '`', '\\']) {
            let (before, from) = rest.split_at(at);
            let run = from.len() - from.trim_start_matches('`').len();
            let (written, taken) = match (from.as_bytes()[0], code_span(from, run)) {
                (b'<', _) => ("&lt;".into(), 1),
                (b'\\', _) if from[1..].starts_with(['`', '\\']) => (from[..2].into(), 2),
                (b'\\', _) => ("\\".into(), 1),
                (_, Some(length)) => (from[..length].into(), length),
                (_, None) => ("\\`".repeat(run), run),
            };
            out.extend([before, &written]);
            rest = &from[taken..];
        }
        out + rest
    };
    inert_lines(text).lines().map(line).collect::<Vec<_>>().join("\n")
}

/// The length of the code span that a run of backticks opens, if one of the same length closes it.
fn code_span(text: &str, run: usize) -> Option<usize> {
    let mut at = run;
    loop {
        at += text[at..].find('`')?;
        let length = text[at..].len() - text[at..].trim_start_matches('`').len();
        at += length;
        if length == run {
            return Some(at);
        }
    }
}
