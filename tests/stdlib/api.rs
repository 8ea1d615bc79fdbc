//! The library's public declarations and their doc comments, read from its source.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

const EXAMPLE: &str = "///     ";
const RESULT: &str = "  // => ";
const HOOKS: [&str; 5] = ["_drop", "_clone", "_share", "_trace", "_sendck"];

pub struct Module {
    /// Such as `core/vec`.
    pub name: String,
    pub summary: String,
    pub items: Vec<Item>,
}

pub struct Item {
    pub name: String,
    pub signature: String,
    pub is_function: bool,
    pub needs_unsafe: bool,
    pub description: String,
    pub example: Vec<String>,
}

pub fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("stdlib")
}

pub fn sources_in(folder: &str) -> Vec<(String, String)> {
    let entries = fs::read_dir(root().join(folder)).unwrap();
    let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "nu"));
    paths.sort();
    let name = |path: &Path| format!("{folder}/{}", path.file_stem().unwrap().display());
    paths.iter().map(|path| (name(path), fs::read_to_string(path).unwrap())).collect()
}

pub fn modules() -> Vec<Module> {
    let sources = ["core", "std", "ext"].into_iter().flat_map(sources_in);
    sources.map(|(name, text)| module(name, &text)).filter(|it| !it.items.is_empty()).collect()
}

fn module(name: String, text: &str) -> Module {
    let lines: Vec<_> = text.lines().collect();
    let summary: Vec<_> = lines.iter().map_while(|line| line.strip_prefix("// ")).collect();
    let items = (0..lines.len()).filter_map(|at| item(&lines[..at], &lines[at..])).collect();
    Module { name, summary: summary.join(" "), items }
}

/// The public declaration that starts `rest`, if one does.
fn item(before: &[&str], rest: &[&str]) -> Option<Item> {
    let words: Vec<_> = rest[0].split(' ').collect();
    let prefixes = words.iter().take_while(|w| matches!(**w, "pub" | "inline" | "unsafe" | "raw"));
    let (prefixes, words) = words.split_at(prefixes.count());
    let header = |words: &[&str]| words.join(" ").split(" {").next().unwrap().to_owned();
    let body = || {
        let length = rest.iter().position(|line| line.ends_with('}')).unwrap() + 1;
        rest[..length].iter().map(|line| line.trim()).collect::<Vec<_>>().join(" ")
    };
    let (name, signature) = match words {
        ["@", name, ..] => (name, header(&words[1..])),
        ["&", _, "@", name, ..] => (name, header(&words[3..])),
        ["%", name, ..] if prefixes == ["pub"] => (name, header(words)),
        [":", "|", name, ..] => (name, body()),
        [":", "~", _, name, ..] | [":", "i" | "f" | "s", name, ..] => (name, rest[0].to_owned()),
        // A struct's fields are public only if it has no private parts.
        [":", name, ..] if body().contains(" _") || body().contains(" Shared ") => {
            (name, header(words))
        }
        [":", name, ..] => (name, body().replace(" { s ctl }", "")),
        _ => return None,
    };
    let doc = &before[before.iter().rposition(|line| !line.starts_with("///")).unwrap() + 1..];
    let is_hook = name.starts_with(char::is_uppercase) && HOOKS.iter().any(|it| name.ends_with(it));
    if name.starts_with('_') || is_hook && doc.is_empty() {
        return None;
    }
    let prose = doc.iter().filter(|line| !line.starts_with(EXAMPLE));
    let is_function = matches!(words[0], "@" | "&");
    let marker = if words[0] == "&" { "unsafe" } else { "raw" };
    let has_pointer = is_function && signature.split("( @").next().unwrap().contains('*');
    Some(Item {
        name: name.to_string(),
        is_function,
        needs_unsafe: has_pointer || prefixes.contains(&marker),
        signature,
        description: prose.map(|line| &line[4..]).collect::<Vec<_>>().join(" "),
        example: doc.iter().filter_map(|line| line.strip_prefix(EXAMPLE)).map(Into::into).collect(),
    })
}

/// A program that runs every example and holds it to its results.
pub fn examples_program(modules: &[Module]) -> String {
    let (mut functions, mut calls) = (String::new(), String::new());
    for item in modules.iter().flat_map(|module| &module.items).filter(|it| !it.example.is_empty())
    {
        let name = &item.name;
        writeln!(functions, "unsafe @ example_of_{name} → v {{").unwrap();
        for line in &item.example {
            match line.split_once(RESULT) {
                Some((code, result)) => {
                    writeln!(functions, "    ( is {code} `{}` )", result.replace('`', "'"))
                }
                None => writeln!(functions, "    {line}"),
            }
            .unwrap();
        }
        functions += "}\n\n";
        writeln!(calls, "    ( example_of_{name} ) ( blame `{name}` )").unwrap();
    }
    format!("$ `support.nu`\n\n{functions}@ main → i {{\n{calls}    ( finish )\n}}\n")
}

/// The part of docs/library.md that lists the modules.
pub fn reference(modules: &[Module]) -> String {
    let mut page = String::new();
    for module in modules {
        writeln!(page, "\n### {}\n\n{}\n", module.name, module.summary).unwrap();
        for item in &module.items {
            let mark = if item.needs_unsafe { " (unsafe)" } else { "" };
            writeln!(page, "- `{}`{mark}: {}", item.signature, item.description).unwrap();
        }
    }
    page
}
