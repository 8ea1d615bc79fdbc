//! `run`, `symbolize` and `sanitize`, and what a NURL program does when it dies.

#[path = "../support/mod.rs"]
mod support;

mod debuggers;
mod nurl;
mod run;
mod sanitize;
mod symbolize;

use serde_json::Value;
use support::{Project, Ran};

/// A project that holds these files of `programs/`.
fn project_with(files: &[&str]) -> Project {
    let project = Project::new();
    for file in files {
        let path = format!("{}/tests/faults/programs/{file}", env!("CARGO_MANIFEST_DIR"));
        project.write(file, std::fs::read(path).unwrap());
    }
    project
}

/// Runs `nurl`, to build one module for `parts` 0.
#[track_caller]
fn build(project: &Project, parts: u32, args: &[&str]) {
    let mut command = project.command(env!("CARGO_BIN_EXE_nurl"));
    Ran::of(command.env("NURL_SPLIT", parts.to_string()).args(args)).exits(0);
}

/// The number of the line that ends in the comment `@MARK`.
#[track_caller]
fn line_of(project: &Project, file: &str, mark: &str) -> usize {
    let position = project.read(file).lines().position(|line| line.ends_with(&format!("@{mark}")));
    position.unwrap_or_else(|| panic!("{file} has no @{mark}")) + 1
}

/// A JSON stack's frames in one of the project's files, as their functions and their lines' marks.
fn marked(project: &Project, stack: &Value) -> String {
    let describe = |frame: &Value| {
        let file = frame["file"].as_str()?.strip_prefix(project.root().to_str()?)?;
        let text = project.read(file.trim_start_matches('/'));
        let line = text.lines().nth(frame["line"].as_u64()? as usize - 1)?;
        let mark = line.rsplit_once("// @").map_or("?", |(_, mark)| mark);
        Some(format!("{}@{mark}", frame["function"].as_str()?))
    };
    stack.as_array().unwrap().iter().filter_map(describe).collect::<Vec<_>>().join(" ")
}
