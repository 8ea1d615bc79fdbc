//! One test for each program of `compiler/tests/` and each example of `docs/language.md`.

mod expectation;
mod markdown;
#[path = "../support/mod.rs"]
mod support;

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use expectation::{Expectation, Mark};
use libtest_mimic::{Arguments, Trial};
use serde_json::Value;
use support::{Project, Ran};

const MODES: &[&[&str]] =
    &[&["-O0"], &["-O2"], &["-O2", "--split=3"], &["-O0", "--sanitize=address,leak"]];

fn main() -> ExitCode {
    let corpus = Path::new(env!("CARGO_MANIFEST_DIR")).join("compiler/tests");
    let mut trials = Vec::new();
    for path in programs(&corpus) {
        let name = path.strip_prefix(&corpus).unwrap().with_extension("").display().to_string();
        trials.push(Trial::test(name, move || {
            test(&Project::new(), &path, MODES);
            Ok(())
        }));
    }
    for (title, examples) in markdown::sections(include_str!("../../docs/language.md")) {
        for (number, example) in (1..).zip(examples) {
            let name = format!("manual/{}_{number}", title.to_lowercase().replace(' ', "_"));
            trials.push(Trial::test(name, move || {
                let project = Project::new();
                project.write("example.nu", example);
                test(&project, &project.path("example.nu"), &MODES[..1]);
                Ok(())
            }));
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

/// Every `.nu` file, but for those in `support` folders, which programs import.
fn programs(folder: &Path) -> Vec<PathBuf> {
    let mut found = Vec::new();
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() && !path.ends_with("support") {
            found.extend(programs(&path));
        } else if path.extension().is_some_and(|extension| extension == "nu") {
            found.push(path);
        }
    }
    found.sort();
    found
}

fn test(project: &Project, program: &Path, modes: &[&[&str]]) {
    let expected = Expectation::read(&fs::read_to_string(program).unwrap());
    let compile = |tool: &str, args: &[&str]| {
        let mut command = project.command(tool);
        let ran = Ran::of(
            command.arg(program).args(args).args(&expected.flags).arg("--error-format=json"),
        );
        assert_eq!(marks(&ran.stderr, program), expected.marks, "{args:?}\n{}", ran.stderr);
        ran
    };
    if expected.is_refused {
        compile(env!("CARGO_BIN_EXE_nurlc"), &["--check"]).exits(1);
        return;
    }
    for mode in modes.iter().filter(|mode| !expected.only_optimised || mode[0] == "-O2") {
        compile(env!("CARGO_BIN_EXE_nurl"), &[&["program"], *mode].concat()).exits(0);
        run(project, &expected, mode);
    }
}

/// A diagnostic in another file has line 0, which no comment can mark.
fn marks(diagnostics: &str, program: &Path) -> BTreeSet<Mark> {
    let mark = |line: &str| {
        let found: Value = serde_json::from_str(line)
            .unwrap_or_else(|_| panic!("not a diagnostic:\n{diagnostics}"));
        let line =
            if found["file"].as_str() == program.to_str() { &found["line"] } else { &0.into() };
        (line.as_u64().unwrap(), found["code"].as_str().unwrap().to_owned())
    };
    diagnostics.lines().map(mark).collect()
}

fn run(project: &Project, expected: &Expectation, mode: &[&str]) {
    project.write("stdin", &expected.stdin);
    let output = project
        .command("timeout")
        .args(["60", "./program"])
        .args(&expected.args)
        .env("ASAN_OPTIONS", "detect_leaks=1:detect_stack_use_after_return=1")
        .stdin(File::open(project.path("stdin")).unwrap())
        .output()
        .unwrap();
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert_eq!(String::from_utf8_lossy(&output.stdout), expected.stdout, "{mode:?}\n{stderr}");
    if let Some(message) = &expected.panic {
        let start = format!("{}nurl panic: {message}\n", expected.stderr);
        assert!(stderr.starts_with(&start), "{mode:?}: no {start:?} in\n{stderr}");
        assert_eq!(output.status.signal(), Some(libc::SIGABRT), "{mode:?}\n{stderr}");
    } else {
        assert_eq!(stderr, expected.stderr, "{mode:?}");
        assert_eq!(output.status.code(), Some(expected.status), "{mode:?}");
    }
}
