//! The build cache and publication: whatever happens, a build gives what a fresh one would.

#[path = "../support/mod.rs"]
mod support;

mod edits;
mod mishaps;
mod reuse;
mod toolchains;

use std::path::PathBuf;
use std::process::Command;

use support::{NURL, Project, Ran};

/// A project with a cache of its own, in `cache`.
struct Cached(Project);

impl std::ops::Deref for Cached {
    type Target = Project;

    fn deref(&self) -> &Project {
        &self.0
    }
}

const FROM_THE_CACHE: &str = "the whole build came from the cache";

fn knob(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |value| value.parse().expect("a number"))
}

fn printing(value: impl std::fmt::Display) -> String {
    format!("@ value → i {{ {value} }}\n@ main → v {{ ( nurl_println_int ( value ) ) }}\n")
}

impl Cached {
    fn new() -> Self {
        Self(Project::new())
    }

    fn command_of(&self, nurl: impl AsRef<std::ffi::OsStr>, args: &[&str]) -> Command {
        let mut command = self.command(nurl);
        command.args(args).env("NURL_CACHE_DIR", self.path("cache"));
        command
    }

    fn nurl(&self, args: &[&str]) -> Command {
        self.command_of(NURL, args)
    }

    fn building(&self, args: &[&str]) -> Command {
        self.nurl(&[&["--timings"], args].concat())
    }

    #[track_caller]
    fn build(&self, args: &[&str]) -> Ran {
        Ran::of(&mut self.building(args)).exits(0)
    }

    #[track_caller]
    fn output_of(&self, program: &str) -> String {
        Ran::of(&mut self.command(self.path(program))).exits(0).stdout.trim_end().to_owned()
    }

    fn bytes(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    /// Every file in the cache.
    fn cached_files(&self) -> Vec<PathBuf> {
        self.sh("find cache -type f | sort").lines().map(|name| self.path(name)).collect()
    }
}
