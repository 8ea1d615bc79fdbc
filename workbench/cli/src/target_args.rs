//! The options that say what to run, and how.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::Args;
use clap::builder::{OsStringValueParser, TypedValueParser};
use nurl_wb_measure::{ExpectedExit, Only, ProgramOutput, RunOptions, Target};
use nurl_wb_model::units;

use crate::console::{self, Console};
use crate::destination::Destination;

#[derive(Debug, Args)]
pub struct TargetArgs {
    /// A .nu file, or an executable by path or by name on PATH
    pub target: PathBuf,
    #[command(flatten)]
    pub run: RunArgs,
}

/// One target, or NURL tests.
#[derive(Debug, Args)]
pub struct SubjectArgs {
    /// A .nu file, or an executable by path or by name on PATH
    #[arg(required_unless_present = "tests", conflicts_with = "tests")]
    target: Option<PathBuf>,
    /// Run the NURL tests in this folder or file, as `nurl test` does
    #[arg(long, value_name = "DIR")]
    tests: Vec<PathBuf>,
    #[command(flatten)]
    run: RunArgs,
}

#[allow(clippy::large_enum_variant, reason = "there is one of these in a process")]
pub enum Subject {
    Target(Target),
    Tests(Vec<Target>),
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Running the program")]
pub struct RunArgs {
    /// Feed every run this file as standard input
    #[arg(long, value_name = "FILE")]
    pub stdin: Option<PathBuf>,
    /// Stop a run that takes longer
    #[arg(long, value_name = "SECONDS", value_parser = RunOptions::time_limit)]
    pub timeout: Option<Duration>,
    /// Set a variable in the program's environment
    #[arg(long, value_name = "K=V", value_parser = OsStringValueParser::new().try_map(assignment))]
    pub env: Vec<(OsString, OsString)>,
    /// Run the program in this folder
    #[arg(long, value_name = "DIR")]
    pub cwd: Option<PathBuf>,
    /// Run this shell command before each run
    #[arg(long, value_name = "COMMAND")]
    pub prepare: Option<String>,
    /// The exit status that counts as success
    #[arg(long, value_name = "N|any", default_value = "0")]
    pub expect_exit: ExpectedExit,
    /// Judge only the executables whose name or path matches
    #[arg(long, value_name = "GLOB")]
    pub only: Option<Only>,
    /// Do not show what the program prints, but for its last lines if it fails
    #[arg(long)]
    pub hide_output: bool,
    /// The program's arguments
    #[arg(last = true, help_heading = None)]
    pub args: Vec<OsString>,
}

impl TargetArgs {
    /// Resolves the target, and checks the command's outputs against it.
    pub fn open<'a>(
        &self,
        outputs: impl IntoIterator<Item = &'a Option<Destination>>,
    ) -> anyhow::Result<(Target, Console)> {
        self.run.open(&self.target, outputs)
    }
}

impl SubjectArgs {
    /// As [`TargetArgs::open`], with the name that reports give the subject.
    pub fn open<'a>(
        &self,
        outputs: impl IntoIterator<Item = &'a Option<Destination>>,
    ) -> anyhow::Result<(String, Subject, Console)> {
        if let Some(name) = &self.target {
            let (target, console) = self.run.open(name, outputs)?;
            return Ok((target.name.clone(), Subject::Target(target), console));
        }
        let tests = nurl_wb_measure::tests::find(&self.tests, &self.run.options())?;
        let console =
            Console::open(outputs, &Vec::from_iter(tests.iter().flat_map(Target::inputs)))?;
        console::note(format!("running {}", units::plural(tests.len() as u64, "test")));
        Ok((joined(&self.tests), Subject::Tests(tests), console))
    }
}

impl RunArgs {
    fn open<'a>(
        &self,
        name: &Path,
        outputs: impl IntoIterator<Item = &'a Option<Destination>>,
    ) -> anyhow::Result<(Target, Console)> {
        let mut target = self.target(name)?;
        let console = Console::open(outputs, &target.inputs())?;
        target.options.output = self.output(console);
        Ok((target, console))
    }

    /// The program's output is hidden until `options.output` is set.
    pub fn target(&self, name: &Path) -> anyhow::Result<Target> {
        Ok(Target::resolve(name, self.options())?)
    }

    /// Whether any differs from its default.
    pub fn is_given(&self) -> bool {
        let RunArgs { stdin, timeout, env, cwd, prepare, expect_exit, only, hide_output, args } =
            self;
        [stdin.is_some(), timeout.is_some(), cwd.is_some(), prepare.is_some(), only.is_some()]
            .contains(&true)
            || *hide_output
            || !(env.is_empty() && args.is_empty() && *expect_exit == ExpectedExit::default())
    }

    pub fn output(&self, console: Console) -> ProgramOutput {
        if self.hide_output { ProgramOutput::Hidden } else { console.program_output() }
    }

    pub fn options(&self) -> RunOptions {
        RunOptions {
            args: self.args.clone(),
            stdin: self.stdin.clone(),
            timeout: self.timeout,
            env: self.env.clone(),
            cwd: self.cwd.clone(),
            prepare: self.prepare.clone(),
            expect_exit: self.expect_exit,
            only: self.only.clone(),
            output: ProgramOutput::Hidden,
        }
    }
}

fn assignment(text: OsString) -> Result<(OsString, OsString), &'static str> {
    let bytes = text.as_bytes();
    let equals = bytes
        .iter()
        .position(|&byte| byte == b'=')
        .filter(|&at| at > 0)
        .ok_or("expected NAME=VALUE")?;
    Ok((OsStr::from_bytes(&bytes[..equals]).into(), OsStr::from_bytes(&bytes[equals + 1..]).into()))
}

/// What a report is called: its first few inputs.
pub fn joined<'a>(paths: impl IntoIterator<Item = &'a PathBuf>) -> String {
    let mut names = paths.into_iter().map(|path| {
        // `.` and `..` say nothing.
        let real = path.canonicalize().ok().filter(|_| path.file_name().is_none());
        real.as_deref().and_then(Path::file_name).unwrap_or(path.as_os_str()).display().to_string()
    });
    let shown = names.by_ref().take(3).collect::<Vec<_>>().join(" ");
    match names.count() {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}
