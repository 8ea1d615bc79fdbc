//! Runs the guides' commands in copies of their example projects.
//!
//! A `toml` block is the file that its first line names. Each line of an `sh` block has to succeed,
//! unless it ends in `# exits N`. A `text` block is part of what the last of them printed, where `…`
//! stands for any text.

mod support;

use std::path::Path;

use support::{NURL_WB, Project, Ran};

fn follow(guide: &str, example: &str) {
    let docs = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs");
    let project = Project::new();
    let mut copy = project.command("cp");
    Ran::of(copy.arg("-r").arg(docs.join("examples").join(example).join(".")).arg(".")).exits(0);
    project.sh("git init -q; git config user.name t; git config user.email t@example.org");

    let guide = std::fs::read_to_string(docs.join(guide)).unwrap();
    let mut printed = String::new();
    let mut commands = 0;
    for block in guide.split("```").skip(1).step_by(2) {
        match block.split_once('\n').unwrap() {
            ("toml", text) => _ = project.write(&text.lines().next().unwrap()[2..], text),
            ("sh", text) => {
                for command in text.replace("\\\n", "").lines() {
                    printed = run(&project, command);
                    commands += 1;
                }
            }
            ("text", text) => {
                let mut rest = printed.as_str();
                for part in text.split(['…', '\n']) {
                    rest = rest
                        .split_once(part)
                        .unwrap_or_else(|| panic!("no {part:?} in:\n{printed}"))
                        .1;
                }
            }
            (language, _) => panic!("a block of {language:?} would go unchecked"),
        }
    }
    assert!(commands > 5);
}

fn run(project: &Project, command: &str) -> String {
    let status = command.rsplit_once("# exits ").map_or(0, |(_, status)| status.parse().unwrap());
    let tools = Path::new(NURL_WB).parent().unwrap().display();
    let mut shell = project.command("sh");
    shell.args(["-c", command]).env("PATH", format!("{tools}:{}", std::env::var("PATH").unwrap()));
    println!("$ {command}");
    Ran::of(shell.env_remove("CARGO_TARGET_DIR")).exits(status).stdout
}

#[test]
fn for_c_and_cpp() {
    follow("guide-c.md", "wordlist");
}

#[test]
fn for_rust() {
    follow("guide-rust.md", "tally");
}
