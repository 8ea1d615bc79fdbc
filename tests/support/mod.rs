//! What the end-to-end tests share: a project folder, and commands run in it.

#![allow(dead_code, reason = "each test binary uses its own part")]

pub mod knobs;
pub mod oracles;

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

pub const NURL: &str = env!("CARGO_BIN_EXE_nurl");
pub const NURLC: &str = env!("CARGO_BIN_EXE_nurlc");
pub const NURL_WB: &str = env!("CARGO_BIN_EXE_nurl-wb");
/// All tests share one build cache, which is not the user's. A test of the cache itself names its own.
const SHARED_CACHE: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/nurl-cache");

/// The number of the one line that holds `text`.
#[track_caller]
pub fn line_of(source: &str, text: &str) -> usize {
    let lines: Vec<_> = (1..).zip(source.lines()).filter(|line| line.1.contains(text)).collect();
    assert_eq!(lines.len(), 1, "{text}");
    lines[0].0
}

/// A temporary folder whose name holds a space and an accent.
pub struct Project(TempDir);

#[derive(Debug)]
pub struct Ran {
    /// `None` after a signal.
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Project {
    pub fn new() -> Self {
        Project(tempfile::Builder::new().prefix("projé t").tempdir().unwrap())
    }

    pub fn root(&self) -> &Path {
        self.0.path()
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.root().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> &Self {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    pub fn json(&self, name: &str) -> Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }

    /// A command in this folder, with no input, that the surrounding CI job does not reach.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.root()).stdin(Stdio::null()).env("NURL_CACHE_DIR", SHARED_CACHE);
        for name in [
            "GITHUB_ACTIONS",
            "GITHUB_STEP_SUMMARY",
            "NURL_WB_DIR",
            "NURL_CACHE",
            "NURL_OBJ_CACHE_MB",
            "CLICOLOR_FORCE",
            "RUST_BACKTRACE",
        ] {
            command.env_remove(name);
        }
        command
    }

    pub fn nurl(&self, args: &[&str]) -> Ran {
        Ran::of(self.command(NURL).args(args))
    }

    /// Runs `nurl-wb`.
    pub fn wb(&self, args: &[&str]) -> Ran {
        Ran::of(self.command(NURL_WB).args(args))
    }

    /// Runs a shell script that has to succeed, and returns its output. `$WB` is `nurl-wb`.
    #[track_caller]
    pub fn sh(&self, script: &str) -> String {
        Ran::of(self.command("sh").args(["-ec", script]).env("WB", NURL_WB)).exits(0).stdout
    }
}

impl Ran {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Ran {
            status: output.status.code(),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        }
    }

    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, Some(status), "\n{}\n{}", self.stdout, self.stderr);
        self
    }

    /// Asserts that either stream holds `text`.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(
            self.stdout.contains(text) || self.stderr.contains(text),
            "no {text:?} in:\n{}\n{}",
            self.stdout,
            self.stderr
        );
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|error| panic!("{error}:\n{}\n{}", self.stdout, self.stderr))
    }
}
