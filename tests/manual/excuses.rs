//! The commands of the manual that cannot run inside the suite, and what is checked in their place.

use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;

use serde_json::Value;

use crate::TOP;
use crate::inline::is_assignment;
use crate::support::Ran;

pub struct Excuse {
    pub starts: &'static [&'static str],
    pub reason: &'static str,
    pub check: fn(&str) -> Result<(), String>,
}

pub const EXCUSES: &[Excuse] = &[
    Excuse {
        starts: &["./build.sh", "cargo test --test", "cargo test -p"],
        reason: "it is this suite, or starts it",
        check: |command| match command.starts_with("cargo") {
            true => names_a_test(command),
            false => is_in_the_usage(command),
        },
    },
    Excuse {
        starts: &["cargo install", "cargo package", "cargo build --release"],
        reason: "it builds the whole workspace again, which takes minutes",
        check: cargo_takes_it,
    },
    Excuse {
        starts: &["sudo apt-get", "apt-get"],
        reason: "it needs root and the network",
        check: build_sh_installs_them,
    },
    Excuse {
        starts: &["bench/", "docs/pictures/make.py"],
        reason: "it takes minutes, or needs the peers and their corpus",
        check: script_takes_it,
    },
    Excuse {
        starts: &["compiler/selfhost/bootstrap.sh"],
        reason: "the corpus test runs it already",
        check: |command| mentions("tests/corpus/selfhost.rs", &words(command)[0]),
    },
    Excuse {
        starts: &[
            "./nurl.sh",
            "./nurlfmt.sh",
            "nurl-cov",
            "gcovr",
            "cargo llvm-cov",
            "npm install",
        ],
        reason: "it is another project's, which the suite does not install or which needs the network",
        check: |_| Ok(()),
    },
];

pub fn of(command: &str) -> Option<&'static Excuse> {
    let words: Vec<_> = command.split(' ').skip_while(|word| is_assignment(word)).collect();
    let command = words.join(" ");
    EXCUSES.iter().find(|excuse| excuse.starts.iter().any(|start| command.starts_with(start)))
}

fn words(command: &str) -> Vec<String> {
    shlex::split(command).unwrap()
}

fn require(holds: bool, otherwise: impl Into<String>) -> Result<(), String> {
    if holds { Ok(()) } else { Err(otherwise.into()) }
}

fn mentions(file: &str, text: &str) -> Result<(), String> {
    let contents = std::fs::read_to_string(Path::new(TOP).join(file)).unwrap();
    require(contents.contains(text), format!("{file} has no {text}"))
}

/// Runs the command with `--help` at its end.
fn help_of(words: &[String]) -> Result<String, String> {
    let ran = Ran::of(Command::new("env").args(words).arg("--help").current_dir(TOP));
    require(ran.status == Some(0), ran.stderr).map(|()| ran.stdout)
}

fn is_in_the_usage(command: &str) -> Result<(), String> {
    let words = words(command);
    let line = format!("  {}  ", words.join(" "));
    require(help_of(&words[..1])?.contains(&line), "its usage has no such line")
}

fn cargo_takes_it(command: &str) -> Result<(), String> {
    let words = words(command);
    help_of(&words)?;
    let names_us = words.last().is_some_and(|last| last == env!("CARGO_PKG_NAME"));
    require(names_us || !command.contains("--git"), "it names another package")
}

fn names_a_test(command: &str) -> Result<(), String> {
    static WORKSPACE: LazyLock<Value> = LazyLock::new(|| {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(["metadata", "--no-deps", "--offline", "--format-version=1"]);
        Ran::of(cargo.current_dir(TOP)).exits(0).json()
    });
    let words = words(command);
    help_of(&words)?;
    let value = |option| words.iter().skip_while(|word| *word != option).nth(1).map(String::as_str);
    let named = |list: &Value, name: &str| {
        let found = list.as_array().unwrap().iter().find(|item| item["name"] == name);
        found.cloned().ok_or(format!("there is no {name}"))
    };
    let package = named(&WORKSPACE["packages"], value("-p").unwrap_or(env!("CARGO_PKG_NAME")))?;
    value("--test").map_or(Ok(()), |test| named(&package["targets"], test).map(drop))
}

fn build_sh_installs_them(command: &str) -> Result<(), String> {
    let packages = words(command).into_iter().skip_while(|word| word != "install").skip(1);
    let mut packages = packages.filter(|word| !word.starts_with('-'));
    packages.try_for_each(|package| mentions("build.sh", &format!(" {package} ")))
}

/// The harnesses can stop once they have parsed their arguments. Any other script has to be there.
fn script_takes_it(command: &str) -> Result<(), String> {
    let words = words(command);
    let script = Path::new(TOP).join(&words[0]);
    require(script.is_file(), "there is no such script")?;
    if !(command.starts_with("bench/") && words[0].ends_with(".py")) {
        return Ok(());
    }
    let mut script = Command::new(script);
    script.arg("--dry-run").args(&words[1..]).env("PYTHONDONTWRITEBYTECODE", "1");
    let ran = Ran::of(script.current_dir(TOP));
    require(ran.status == Some(0), ran.stderr)
}
