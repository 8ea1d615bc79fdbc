//! How a target is run.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::time::Duration;

use globset::{Glob, GlobMatcher};
use nurl_wb_process::{Exit, Launch, Output};

use crate::MeasureError;

/// How much of a failed program's output is quoted.
pub(crate) const QUOTED_LINES: usize = 12;

#[derive(Clone, Debug, Default)]
pub struct RunOptions {
    pub args: Vec<OsString>,
    pub stdin: Option<PathBuf>,
    pub timeout: Option<Duration>,
    pub env: Vec<(OsString, OsString)>,
    pub cwd: Option<PathBuf>,
    /// A shell command that runs before each run.
    pub prepare: Option<String>,
    pub expect_exit: ExpectedExit,
    pub only: Option<Only>,
    pub output: ProgramOutput,
}

impl RunOptions {
    /// The paths that a run may read.
    pub fn inputs(&self) -> impl Iterator<Item = PathBuf> {
        let cwd = self.cwd.clone().unwrap_or_default();
        self.args.iter().map(move |arg| cwd.join(arg)).chain(self.stdin.clone())
    }

    /// Runs a shell command in this folder and environment; it has to succeed.
    pub fn run_command(&self, command: &str) -> Result<(), MeasureError> {
        let finished = self
            .surround(Launch::shell(format!("exec 2>&1\n{command}")))
            .stdout(if self.output == ProgramOutput::Live { Output::Echo } else { Output::Tail })
            .run()?;
        if finished.exit.success() {
            return Ok(());
        }
        let output = finished.stdout.last_lines(QUOTED_LINES);
        Err(MeasureError::Command { command: command.to_owned(), exit: finished.exit, output })
    }

    pub(crate) fn surround(&self, launch: Launch) -> Launch {
        let launch = self.env.iter().fold(launch, |launch, (name, value)| launch.env(name, value));
        Launch { cwd: self.cwd.clone(), ..launch }
    }

    pub fn time_limit(seconds: &str) -> Result<Duration, &'static str> {
        Launch::time_limit(seconds)
    }
}

/// Where the program's own output goes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ProgramOutput {
    Shown,
    /// Our standard output carries a report.
    ToStderr,
    /// It goes to standard error as it comes, as does that of `--prepare`, and its end is kept.
    Live,
    /// Its end is kept, to explain a failure.
    #[default]
    Hidden,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExpectedExit {
    Code(u8),
    /// Any status, but not a signal or a time-out.
    Any,
}

impl Default for ExpectedExit {
    fn default() -> Self {
        ExpectedExit::Code(0)
    }
}

impl ExpectedExit {
    pub fn allows(self, exit: Exit) -> bool {
        match self {
            ExpectedExit::Code(code) => exit == Exit::Code(code.into()),
            ExpectedExit::Any => matches!(exit, Exit::Code(_)),
        }
    }
}

impl FromStr for ExpectedExit {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text {
            "any" => Ok(ExpectedExit::Any),
            _ => text
                .parse()
                .map(ExpectedExit::Code)
                .map_err(|_| "expected a status from 0 to 255, or `any`"),
        }
    }
}

/// The pattern that picks which of a target's executables are judged.
#[derive(Clone, Debug)]
pub struct Only {
    matcher: GlobMatcher,
    /// It follows from the target; the user did not give it, so it does not narrow coverage.
    pub(crate) implied: bool,
}

impl Only {
    pub(crate) fn implied(pattern: &str) -> Option<Self> {
        Some(Only { implied: true, ..pattern.parse().ok()? })
    }

    pub fn pattern(&self) -> &str {
        self.matcher.glob().glob()
    }

    /// The pattern may match the whole path, or any end of it down to the file name.
    pub fn matches(&self, executable: &Path) -> bool {
        let mut rest = executable.components();
        loop {
            if self.matcher.is_match(rest.as_path()) {
                return true;
            }
            if rest.next().is_none() {
                return false;
            }
        }
    }

    /// Keeps the items whose executable matches. It is an error when none does.
    pub fn select<T>(
        &self,
        items: Vec<T>,
        executable: impl Fn(&T) -> &Path,
    ) -> Result<Vec<T>, MeasureError> {
        let (picked, others): (Vec<T>, Vec<T>) =
            items.into_iter().partition(|item| self.matches(executable(item)));
        if picked.is_empty() {
            let names = others.iter().filter_map(|item| executable(item).file_name());
            let seen: BTreeSet<String> =
                names.map(|name| name.to_string_lossy().into_owned()).collect();
            return Err(MeasureError::NoMatch {
                pattern: self.pattern().to_owned(),
                seen: Vec::from_iter(seen),
            });
        }
        Ok(picked)
    }
}

impl FromStr for Only {
    type Err = globset::Error;

    fn from_str(pattern: &str) -> Result<Self, Self::Err> {
        // `test_*` must not pick everything in a folder called `test_data`.
        let glob: Glob = globset::GlobBuilder::new(pattern.trim_start_matches("./"))
            .literal_separator(true)
            .build()?;
        Ok(Only { matcher: glob.compile_matcher(), implied: false })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_matches_ends_of_the_path() {
        let matches =
            |pattern: &str, path: &str| pattern.parse::<Only>().unwrap().matches(Path::new(path));
        assert!(matches("test_*", "/src/build/test_parse"));
        assert!(matches("./build/*", "/src/build/test_parse"));
        assert!(matches("/src/**", "/src/build/test_parse"));
        assert!(!matches("test_*", "/src/test_data/tool"));
        assert!(!matches("parse", "/src/build/test_parse"));
    }
}
