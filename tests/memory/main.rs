//! `mem`, `memgate` and `leakgate`, on programs in C, C++, Rust and NURL.

mod heap;
mod leaks;
mod rss;
#[path = "../support/mod.rs"]
mod support;

use serde_json::Value;
use support::Project;

const PROGRAMS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/memory/programs");

/// A project with one of `programs/` in it, after `build` has run there.
fn built(source: &str, build: &str) -> Project {
    let project = Project::new();
    project.write(source, std::fs::read(format!("{PROGRAMS}/{source}")).unwrap());
    project.sh(build);
    project
}

/// Runs `nurl-wb` with these words and `--json -`, and expects an exit status.
#[track_caller]
fn measured(project: &Project, command: &str, status: i32) -> Value {
    let mut words: Vec<&str> = command.split(' ').collect();
    words.splice(1..1, ["--json", "-"]);
    project.wb(&words).exits(status).json()
}

fn wb(project: &Project, command: &str) -> support::Ran {
    project.wb(&command.split(' ').collect::<Vec<_>>())
}

#[track_caller]
fn number(value: &Value) -> u64 {
    value.as_u64().unwrap_or_else(|| panic!("{value} is not a number"))
}

/// The numbers on the line of `log` that holds `label`, after it.
fn numbers_after(log: &str, label: &str) -> Vec<u64> {
    let line = log.split_once(label).and_then(|(_, rest)| rest.lines().next()).unwrap_or_default();
    line.split(' ').filter_map(|word| word.replace(',', "").parse().ok()).collect()
}

fn lines_marked(source: &str, mark: &str) -> Vec<u64> {
    (1..)
        .zip(source.lines())
        .filter(|(_, line)| line.contains(&format!(" {mark}")) && !line.contains("marked"))
        .map(|(number, _)| number)
        .collect()
}

/// The innermost line of a stack that is in `source`.
fn line_in(source: &str, stack: &Value) -> Option<u64> {
    let is_in = |frame: &&Value| {
        frame["file"].as_str().is_some_and(|file| file.ends_with(&format!("/{source}")))
    };
    stack.as_array()?.iter().find(is_in).map(|frame| number(&frame["line"]))
}
