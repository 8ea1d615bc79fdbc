//! Holds one program to its expectations, in each mode.

use std::collections::BTreeSet;
use std::fs::File;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Command, Output};

use serde_json::Value;

use crate::expectation::{Expectation, Mark};
use crate::modes::Mode;
use crate::support::{NURL, Project, Ran};

const JSON: &str = "--error-format=json";

/// What came of one program in one mode. A refused program is checked once.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    Agreed,
    Refused,
    Exempt,
    /// It prints nothing, so a back end that ran none of it would agree.
    Vacuous,
    Failed(String),
}

pub fn judge(program: &Path, expected: &Expectation, modes: &[Mode]) -> Vec<Verdict> {
    let case = Case { project: Project::new(), program, expected };
    if expected.is_refused {
        return vec![case.refusal().map_or_else(Verdict::Failed, |()| Verdict::Refused)];
    }
    case.project.write("stdin", &expected.stdin);
    let verdict = |mode: &Mode| match (case.attempt(mode), expected.exemption(mode.name)) {
        (Ok(()), None) if expected.prints_nothing() => Verdict::Vacuous,
        (Ok(()), None) => Verdict::Agreed,
        (Err(_), Some(_)) => Verdict::Exempt,
        (Err(fault), None) => Verdict::Failed(format!("{}: {fault}", mode.name)),
        (Ok(()), Some(reason)) => {
            Verdict::Failed(format!("{} passes, so remove its exemption: {reason}", mode.name))
        }
    };
    modes.iter().map(verdict).collect()
}

pub struct Case<'a> {
    pub project: Project,
    pub program: &'a Path,
    pub expected: &'a Expectation,
}

pub fn same<T: PartialEq + std::fmt::Debug>(what: &str, found: T, wanted: T) -> Result<(), String> {
    if found == wanted {
        Ok(())
    } else {
        Err(format!("{what}\n  found {found:?}\n  wanted {wanted:?}"))
    }
}

impl Case<'_> {
    fn refusal(&self) -> Result<(), String> {
        let mut command = self.project.command(env!("CARGO_BIN_EXE_nurlc"));
        let ran =
            Ran::of(command.arg("--check").args(&self.expected.flags).arg(JSON).arg(self.program));
        same("the compiler's message", self.after_diagnostics(&ran.stderr)?, "")?;
        same("the compiler's status", ran.status, Some(1))
    }

    /// What follows the diagnostics, which must be those marked. One in another file has line 0, which none can mark.
    fn after_diagnostics<'t>(&self, mut text: &'t str) -> Result<&'t str, String> {
        let (all, mut marks) = (text, BTreeSet::<Mark>::new());
        while let Some((line, rest)) = text.split_once('\n')
            && let Ok(found) = serde_json::from_str::<Value>(line)
            && found["kind"] == "diagnostic"
        {
            let is_here = found["file"].as_str() == self.program.to_str();
            let line = found["line"].as_u64().filter(|_| is_here).unwrap_or(0);
            marks.insert((line, found["code"].as_str().unwrap().to_owned()));
            text = rest;
        }
        same(&format!("the diagnostics in\n{all}"), &marks, &self.expected.marks).map(|()| text)
    }

    fn attempt(&self, mode: &Mode) -> Result<(), String> {
        let options =
            || mode.flags.iter().copied().chain(self.expected.flags.iter().map(|flag| &**flag));
        let mut command = self.project.command("timeout");
        command.arg("60");
        if mode.is_interpreted() {
            command.args([NURL, "run", JSON]).args(options()).arg(self.program).arg("--");
            let output = self.run(command);
            let stderr = String::from_utf8_lossy(&output.stderr);
            return self.compare(&output, self.after_diagnostics(&stderr)?);
        }
        let mut build = self.project.command(NURL);
        let built = Ran::of(
            build.env("CC", mode.cc).arg(JSON).args(options()).arg(self.program).arg("program"),
        );
        same("the compiler's message", self.after_diagnostics(&built.stderr)?, "")?;
        same("the compiler's status", built.status, Some(0))?;
        command.arg("./program");
        let output = self.run(command);
        self.compare(&output, &String::from_utf8_lossy(&output.stderr))
    }

    pub fn run(&self, mut command: Command) -> Output {
        command
            .args(&self.expected.args)
            .env("ASAN_OPTIONS", "detect_leaks=1:detect_stack_use_after_return=1")
            .stdin(File::open(self.project.path("stdin")).unwrap())
            .output()
            .unwrap()
    }

    pub fn compare(&self, output: &Output, stderr: &str) -> Result<(), String> {
        let (expected, status) = (self.expected, output.status);
        let stdout = String::from_utf8_lossy(&output.stdout);
        same(&format!("standard output, beside the errors\n{stderr}"), &*stdout, &expected.stdout)?;
        let Some(message) = &expected.panic else {
            same("standard error", stderr, &expected.stderr)?;
            return same("the status", status.code(), Some(expected.status));
        };
        // A backtrace follows, whose frames depend on what was inlined.
        let start = format!("{}nurl panic: {message}\n", expected.stderr);
        same("standard error", stderr.get(..start.len()).unwrap_or(stderr), &start)?;
        same("the signal", status.signal(), Some(libc::SIGABRT))
    }
}
