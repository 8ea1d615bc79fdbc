//! A Markdown page, as the steps that a reader takes.
//!
//! | Block | Is |
//! |---|---|
//! | `sh`, `bash`, `shell` | A command on each line. It has to succeed, unless it ends in `# exits N` |
//! | `console` | The same after `$ `, with what is typed at its prompts and what it prints |
//! | `text` | Some of the lines that the last command printed, in order. `…` stands for any text |
//! | `yaml` | A CI job |
//! | any, with a file's name as its opening comment | That file |
//! | one of `LISTINGS` | No command. `nurl doctest` runs the `nurl` ones |
//!
//! With `varies` after `console` or `text`, the numbers may differ. Any other block is a fault.
//! `inline.rs` has the rules for code in sentences and tables.

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use crate::excuses::{self, Excuse};
use crate::{help, inline, jobs};

const LISTINGS: &[&str] = &["nurl", "toml", "json", "js", "lua", "plain"];
const PROMPTS: &[&str] = &["(gdb) ", "(lldb) ", "nurl> ", "  ... "];

pub struct Page {
    /// Its path from the top of the repository.
    pub name: String,
    pub text: String,
    /// Each with its line.
    pub steps: Vec<(usize, Step)>,
    pub links: Vec<String>,
    pub headings: Vec<String>,
}

pub enum Step {
    File {
        name: String,
        text: String,
    },
    Run {
        command: String,
        typed: Vec<String>,
    },
    Output {
        text: String,
        varies: bool,
    },
    Excused(String, &'static Excuse),
    /// A command of ours with placeholders: `nurl-wb mem TARGET`.
    Synopsis(String),
    /// A command of ours with no operand: `nurl run --entry`.
    Name(String),
    /// Options on their own: `--counter exact`.
    Options(String),
    /// A file of this repository.
    Path(String),
    Phrase(String),
    Fault(String),
}

impl Step {
    pub fn command(command: &str) -> Step {
        match excuses::of(command) {
            Some(excuse) => Step::Excused(command.into(), excuse),
            None => Step::Run { command: command.into(), typed: Vec::new() },
        }
    }
}

impl Page {
    pub fn parse(name: &str, text: &str) -> Page {
        let (mut steps, mut links, mut headings) = (Vec::new(), Vec::new(), Vec::new());
        let line_ends: Vec<_> = text.match_indices('\n').map(|(at, _)| at).collect();
        // The text of the block or heading that is open.
        let (mut label, mut inside) = (String::new(), String::new());
        for (event, range) in Parser::new_ext(text, Options::ENABLE_TABLES).into_offset_iter() {
            let line = 1 + line_ends.partition_point(|&end| end < range.start);
            match event {
                Event::Start(Tag::CodeBlock(kind)) => {
                    inside.clear();
                    label = match kind {
                        CodeBlockKind::Fenced(label) => label.into_string(),
                        CodeBlockKind::Indented => String::new(),
                    };
                }
                Event::End(TagEnd::CodeBlock) => {
                    steps.extend(block(&label, &inside).into_iter().map(|step| (line, step)));
                }
                Event::Start(Tag::Heading { .. }) => inside.clear(),
                Event::End(TagEnd::Heading(_)) => headings.push(inside.clone()),
                Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                    links.push(dest_url.into_string());
                }
                Event::Text(text) => inside += &text,
                Event::Code(code) => {
                    inside += &code;
                    steps.extend(inline::step(&code).map(|step| (line, step)));
                }
                Event::Html(html) | Event::InlineHtml(html)
                    if html.contains("<code") || html.contains("<pre") =>
                {
                    steps.push((line, Step::Fault("code in HTML would go unchecked".into())));
                }
                _ => {}
            }
        }
        Page { name: name.into(), text: text.into(), steps, links, headings }
    }
}

fn block(label: &str, text: &str) -> Vec<Step> {
    let language = label.trim_end_matches(" varies");
    let varies = language != label;
    let joined = text.replace("\\\n", "");
    let shows_command = || {
        let is_command = |line: &str| line.starts_with("$ ") || !help::calls(line).is_empty();
        matches!(language, "text" | "plain") && text.lines().any(is_command)
    };
    match (language, file_name(text)) {
        ("sh" | "bash" | "shell", _) => {
            let lines = joined.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
            lines.map(Step::command).collect()
        }
        ("console", _) => session(&joined, varies),
        ("yaml", _) => jobs::steps(text),
        _ if shows_command() => vec![Step::Fault("a command here would not be run".into())],
        ("text", _) => vec![Step::Output { text: text.into(), varies }],
        (_, Some(name)) => vec![Step::File { name: name.into(), text: text.into() }],
        _ if LISTINGS.contains(&language) => Vec::new(),
        _ => vec![Step::Fault(format!("a block of {label:?} would go unchecked"))],
    }
}

fn file_name(text: &str) -> Option<&str> {
    let line = text.lines().next()?;
    let name = line.strip_prefix("# ").or(line.strip_prefix("// "))?;
    (name.contains('.') && !name.contains(' ')).then_some(name)
}

fn session(text: &str, varies: bool) -> Vec<Step> {
    let Some(text) = text.strip_prefix("$ ") else {
        return vec![Step::Fault("a session starts with `$ `".into())];
    };
    let exchange = |exchange: &str| {
        let mut lines = exchange.lines();
        let (mut command, mut shown) = (Step::command(lines.next().unwrap()), String::new());
        for line in lines {
            match (PROMPTS.iter().find_map(|prompt| line.strip_prefix(prompt)), &mut command) {
                (Some(line), Step::Run { typed, .. }) => typed.push(line.into()),
                _ => shown += &format!("{line}\n"),
            }
        }
        [command, Step::Output { text: shown, varies }]
    };
    text.split("\n$ ").flat_map(exchange).collect()
}
