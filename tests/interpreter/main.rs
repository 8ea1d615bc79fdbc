//! The interpreter, and the tools that stand on it. The corpus and the generated programs test what it computes.

mod entry;
mod fuzz;
mod memory;
mod repl;
mod running;
#[path = "../support/mod.rs"]
mod support;
#[path = "../support/terminal.rs"]
mod terminal;

use support::{Project, Ran};

/// A project with the program as `app.nu`.
fn project(source: &str) -> Project {
    let project = Project::new();
    project.write("app.nu", source);
    project
}

fn interpret(project: &Project, args: &[&str]) -> Ran {
    project.nurl(&[&["run", "--backend=interp", "app.nu"], args].concat())
}
