//! Runs cases on the interpreter and natively, each in a process of its own.

use std::ffi::OsString;
use std::fs::{self, File};
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::ExitStatus;

use nurl_driver::{BuildError, BuildOptions, Input, OptLevel};
use nurl_wb_process::{Launch, Output, Scratch, signal_name};

/// Around each case's status. No text that the fuzzer makes holds it.
pub const MARK: &str = "\u{1e}nurl fuzz\u{1f}";
/// For a case that sleeps or waits, which no step budget stops.
const SECONDS_PER_CASE: u32 = 5;

/// What one case printed, on both streams, and how it ended.
pub struct Outcome {
    printed: String,
    status: ExitStatus,
    /// The stack of a panic or a crash, which only the interpreter knows by line.
    stack: String,
}

impl Outcome {
    fn new(printed: &str, status: i32) -> Self {
        let status = ExitStatus::from_raw(status);
        let is_frame = |line: &&str| {
            let starts = [
                "  #",
                "     ...",
                "  binary ",
                "in the main thread:",
                "in thread ",
                "in a fiber ",
            ];
            starts.iter().chain(&["the block was "]).any(|start| line.starts_with(start))
        };
        let frames = printed.split_inclusive('\n').rev().take_while(is_frame).map(str::len);
        let (printed, stack) =
            printed.split_at(printed.len() - if status.success() { 0 } else { frames.sum() });
        Self { printed: printed.into(), status, stack: stack.into() }
    }

    fn last_line(&self) -> &str {
        self.printed.lines().last().unwrap_or_default()
    }

    /// The two sides have different amounts of stack and memory.
    pub fn is_out_of_room(&self) -> bool {
        let last = self.last_line();
        self.status.signal().is_some()
            && (last.ends_with(": stack overflow") || last.contains("nurl panic: out of memory"))
    }

    pub fn is_cut_short(&self) -> bool {
        self.is_out_of_room()
            || !self.status.success() && self.last_line().contains(": the interpreter cannot call ")
            || self.status.signal() == Some(libc::SIGALRM)
            || self.status.code() == Some(nurl_interp::OUT_OF_STEPS)
                && self.last_line().ends_with(" steps")
    }

    pub fn is_same_as(&self, other: &Self) -> bool {
        (&self.printed, self.status) == (&other.printed, other.status)
    }

    pub fn is_panic(&self) -> bool {
        self.status.signal() == Some(libc::SIGABRT) && self.printed.contains("nurl panic: ")
    }

    pub fn is_crash(&self) -> bool {
        self.status.signal().is_some() && !self.is_panic() && !self.is_cut_short()
    }

    /// All that there is to say of it, a line at a time.
    pub fn lines(&self) -> Vec<String> {
        let ending = match (self.status.signal(), self.status.code()) {
            (Some(signal), _) if !self.is_panic() => {
                Some(format!("(ended by {})", signal_name(signal)))
            }
            (_, Some(code @ 1..)) => Some(format!("(exit status {code})")),
            _ => self.printed.is_empty().then(|| "(nothing)".into()),
        };
        let by_line = self.stack.lines().filter(|line| line.contains(" at "));
        self.printed.lines().chain(by_line).map(String::from).chain(ending).collect()
    }
}

pub struct Sides {
    interpreted: nurl_interp::Loaded,
    native: PathBuf,
    scratch: Scratch,
}

fn failed(cause: impl std::fmt::Display) -> BuildError {
    BuildError::Toolchain(cause.to_string())
}

impl Sides {
    /// The options have the harness.
    pub fn build(file: &Path, options: &BuildOptions, max_steps: u64) -> Result<Self, BuildError> {
        let scratch = nurl_driver::scratch_for_programs()?;
        let native = nurl_driver::build(file, &scratch.path().join("cases"), options)?.executable;
        let (sanitizers, opt_level) = (Default::default(), OptLevel::O0);
        let plain = BuildOptions { sanitizers, opt_level, coverage: false, ..options.clone() };
        let interpreted = nurl_driver::compile(Input::File(file), &plain, None, |compiled| {
            let options = nurl_interp::Options { max_steps: Some(max_steps) };
            nurl_interp::load(compiled.program, compiled.module, &options).map_err(failed)
        })?;
        Ok(Self { interpreted, native, scratch })
    }

    pub fn interpret(&self, cases: &[&[OsString]]) -> Result<Vec<Outcome>, BuildError> {
        self.run(cases, |words, output| {
            let words = [self.native.clone().into()].into_iter().chain(words);
            nurl_interp::apart(&File::create(output)?, || self.interpreted.run(words)).map(drop)
        })
    }

    pub fn run_natively(&self, cases: &[&[OsString]]) -> Result<Vec<Outcome>, BuildError> {
        self.run(cases, |words, output| {
            let launch = Launch::new(&self.native).args(words).stdout(Output::File(output.into()));
            launch
                .env("ASAN_OPTIONS", "detect_leaks=0")
                .run()
                .map(drop)
                .map_err(std::io::Error::other)
        })
    }

    fn run(
        &self,
        cases: &[&[OsString]],
        start: impl FnOnce(Vec<OsString>, &Path) -> std::io::Result<()>,
    ) -> Result<Vec<Outcome>, BuildError> {
        if cases.is_empty() {
            return Ok(Vec::new());
        }
        let mut words = vec![SECONDS_PER_CASE.to_string().into()];
        for case in cases {
            words.push(case.len().to_string().into());
            words.extend_from_slice(case);
        }
        let output = self.scratch.path().join("output");
        let printed = start(words, &output).and_then(|()| fs::read(&output)).map_err(failed)?;
        let printed = String::from_utf8_lossy(&printed);
        let pieces: Vec<_> = printed.split(MARK).collect();
        let outcome = |pair: &[&str]| Some(Outcome::new(pair[0], pair[1].parse().ok()?));
        let outcomes: Option<Vec<_>> = pieces.chunks_exact(2).map(outcome).collect();
        outcomes.filter(|outcomes| outcomes.len() == cases.len()).ok_or_else(|| {
            failed(format!("the program ended before its last case: {}", pieces[pieces.len() - 1]))
        })
    }
}
