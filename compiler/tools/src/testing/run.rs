//! Builds each suite once, and then runs every test side by side.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::time::Duration;

use nurl_driver::{BuildError, BuildOptions, ErrorFormat, Input};
use nurl_wb_process::{Finished, Launch, Output, Scratch};
use rayon::prelude::*;

use super::{CHOICE, Suite, Test};

pub struct Settings {
    pub build: BuildOptions,
    pub timeout: Duration,
    /// 0 for as many as there are cores.
    pub jobs: usize,
    /// Where the executables stay.
    pub out: Option<PathBuf>,
}

pub struct Run<'a> {
    /// In the suites' order.
    pub outcomes: Vec<Outcome<'a>>,
    /// Why tests could not be built or started, each cause once.
    pub errors: Vec<BuildError>,
    pub warnings: String,
}

pub struct Outcome<'a> {
    pub test: &'a Test,
    pub verdict: Verdict,
    pub stdout: String,
    pub stderr: String,
    pub elapsed: Duration,
}

#[derive(PartialEq, Eq)]
pub enum Verdict {
    Passed,
    Failed(String),
    /// With the cause, which is also among the run's errors.
    NotRun(String),
}

/// What a build left to run, if anything.
type Prepared = Result<Option<PathBuf>, BuildError>;

/// `tell` hears of each test as it ends.
pub fn run<'a>(
    suites: &'a [Suite],
    settings: &Settings,
    tell: impl Fn(&Outcome) + Sync,
) -> Result<Run<'a>, BuildError> {
    let scratch;
    let folder = match &settings.out {
        Some(out) => out,
        None => {
            scratch = nurl_driver::scratch_for_programs()?;
            scratch.path()
        }
    };
    std::fs::create_dir_all(folder)
        .map_err(|cause| BuildError::Unwritable { path: folder.into(), cause })?;
    let threads = rayon::ThreadPoolBuilder::new().num_threads(settings.jobs).build();
    let threads =
        threads.map_err(|cause| BuildError::Toolchain(format!("cannot start threads: {cause}")))?;
    let outs = executables(suites, folder);
    let (prepared, warnings): (Vec<_>, Vec<_>) = threads.install(|| {
        let builds = suites.par_iter().zip(&outs).with_max_len(1);
        builds.map(|(suite, out)| suite.prepare(out, &settings.build)).unzip()
    });
    let tests = suites.iter().zip(&prepared);
    let tests = tests
        .flat_map(|(suite, prepared)| suite.tests.iter().map(move |test| (suite, prepared, test)));
    // The bridge starts them in order, so that the lines of progress are nearly so.
    let mut outcomes: Vec<_> = threads.install(|| {
        let outcomes = tests.enumerate().par_bridge().map(|(position, (suite, prepared, test))| {
            let outcome = suite.outcome(test, prepared, settings.timeout);
            tell(&outcome);
            (position, outcome)
        });
        outcomes.collect()
    });
    outcomes.sort_by_key(|outcome| outcome.0);
    let outcomes: Vec<_> = outcomes.into_iter().map(|outcome| outcome.1).collect();
    let unstarted = outcomes.iter().filter_map(|outcome| match &outcome.verdict {
        Verdict::NotRun(cause) => Some(BuildError::Toolchain(cause.clone())),
        _ => None,
    });
    let mut seen = HashSet::new();
    let errors = prepared.into_iter().filter_map(Result::err).chain(unstarted);
    Ok(Run {
        errors: errors.filter(|error| seen.insert(error.to_string())).collect(),
        warnings: warnings.into_iter().filter(|warnings| seen.insert(warnings.clone())).collect(),
        outcomes,
    })
}

/// `math.test`, then `math-2.test`. The extension keeps them off the user's own files.
fn executables(suites: &[Suite], folder: &Path) -> Vec<PathBuf> {
    let (mut taken, mut counts) = (HashSet::new(), HashMap::<String, usize>::new());
    let executable = |suite: &Suite| {
        let stem = suite.source.file_stem().unwrap_or_default().display().to_string();
        let count = counts.entry(stem.clone()).or_default();
        let mut names = std::iter::repeat_with(|| {
            *count += 1;
            if *count == 1 { stem.clone() } else { format!("{stem}-{count}") }
        });
        folder.join(names.find(|name| taken.insert(name.clone())).unwrap_or_default() + ".test")
    };
    suites.iter().map(executable).collect()
}

impl Suite {
    /// The result, and the warnings.
    fn prepare(&self, out: &Path, options: &BuildOptions) -> (Prepared, String) {
        match self.build(out, options) {
            Ok((executable, warnings)) => (Ok(executable), warnings),
            Err(error) => (Err(error), String::new()),
        }
    }

    fn build(
        &self,
        out: &Path,
        options: &BuildOptions,
    ) -> Result<(Option<PathBuf>, String), BuildError> {
        let options = BuildOptions {
            tests: self.functions.clone(),
            generated: self.generated.clone(),
            ..options.clone().with_flags(&self.flags)?
        };
        let only = self.tests.first().and_then(|test| Some((test, test.expected.as_ref()?)));
        let Some((test, expected)) =
            only.filter(|it| it.1.only_compiles || !it.1.errors.is_empty())
        else {
            let built = nurl_driver::build(&self.source, out, &options)?;
            // An example may well show a value that it does not use.
            return Ok((
                Some(built.executable),
                if only.is_some() { String::new() } else { built.warnings },
            ));
        };
        let plain = BuildOptions { colour: false, error_format: ErrorFormat::Human, ..options };
        match nurl_driver::compile(Input::File(&self.source), &plain, None, |_| Ok(())) {
            Err(BuildError::Rejected(found))
                if !expected.errors.is_empty() && expected.has_these_errors(&test.file, &found) => {
            }
            Ok(()) if !expected.errors.is_empty() => {
                let (line, code) = &expected.errors[0];
                let message =
                    format!("{}:{line}: error: this should give {code}, but compiles\n", test.file);
                return Err(BuildError::Rejected(message));
            }
            other => other?,
        }
        Ok((None, String::new()))
    }

    fn outcome<'a>(&self, test: &'a Test, prepared: &Prepared, timeout: Duration) -> Outcome<'a> {
        let (stdout, stderr, elapsed) = Default::default();
        let unrun = |verdict| Outcome { test, verdict, stdout, stderr, elapsed };
        let finished = match prepared {
            Ok(Some(executable)) => launch(test, executable, timeout),
            Ok(None) => return unrun(Verdict::Passed),
            Err(error) => Err(error.to_string()),
        };
        let finished = match finished {
            Ok(finished) => finished,
            Err(cause) => return unrun(Verdict::NotRun(cause)),
        };
        let (faults, stdout) = match &test.expected {
            Some(expected) => expected.judge(&test.file, &finished),
            None => {
                let fault = (!finished.exit.success()).then(|| format!("it {}", finished.exit));
                (fault.into_iter().collect(), finished.stdout.text().into())
            }
        };
        if faults.is_empty() {
            return Outcome { elapsed: finished.usage.wall, ..unrun(Verdict::Passed) };
        }
        let (verdict, stderr) =
            (Verdict::Failed(faults.join("\n")), without_plumbing(&finished.stderr.text()));
        Outcome { test, verdict, stdout, stderr, elapsed: finished.usage.wall }
    }
}

/// A panic's backtrace, less the frames of the assertions and of the entry, and the executable that is gone by now.
fn without_plumbing(stderr: &str) -> String {
    let (mut kept, mut is_past_entry) = (String::new(), false);
    for line in stderr.split_inclusive('\n') {
        let function = line.strip_prefix("  #").and_then(|frame| frame.split(' ').nth(1));
        is_past_entry = function.is_some_and(|name| is_past_entry || name == "__test_entry");
        let is_ours =
            function.is_some_and(|name| name == "__compare" || name.starts_with("assert"));
        if !(is_past_entry || is_ours || line.starts_with("  binary /")) {
            kept += line;
        }
    }
    kept
}

fn launch(test: &Test, executable: &Path, timeout: Duration) -> Result<Finished, String> {
    let mut launch =
        Launch::new(executable).stdout(Output::Tail).stderr(Output::Tail).timeout(timeout);
    if let Some(function) = test.function {
        launch = launch.env(CHOICE, function.to_string());
    }
    let folder = test
        .expected
        .as_ref()
        .map(|_| Scratch::new())
        .transpose()
        .map_err(|cause| cause.to_string())?;
    if let Some(folder) = &folder {
        launch = launch.cwd(folder.path());
    }
    launch.run().map_err(|cause| cause.to_string())
}
