//! `nurl test` and `nurl doctest`

use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use clap::Args;
use nurl_driver::{BuildError, BuildFlags, BuildOptions, OptLevel};
use nurl_tools::testing::{self, Outcome, Settings, Suite, Verdict, report};
use nurl_wb_process::Launch;

use crate::terminal;

#[derive(Args)]
pub struct Test {
    /// Files, and folders of them [default: the current folder]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Run only those whose FILE::NAME holds this text (repeatable)
    #[arg(long, short, value_name = "TEXT")]
    filter: Vec<String>,
    /// Leave out those whose FILE::NAME holds this text (repeatable)
    #[arg(long, value_name = "TEXT")]
    skip: Vec<String>,
    /// A filter must be the whole NAME, or the whole FILE::NAME
    #[arg(long)]
    exact: bool,
    /// Name them, and run nothing
    #[arg(long)]
    list: bool,
    /// Fail one that takes longer
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = Launch::time_limit)]
    timeout: Duration,
    /// How many run at once [default: one for each core]
    #[arg(long, short, value_name = "N")]
    jobs: Option<usize>,
    /// Write JUnit XML here, or to standard output for -
    #[arg(long, value_name = "PATH")]
    junit: Option<PathBuf>,
    /// Keep the executables in this folder, with the counts of --coverage
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Print only the failures and the totals
    #[arg(long, short)]
    quiet: bool,
    #[command(flatten, next_help_heading = "Building (-O0 unless a level is given)")]
    flags: BuildFlags,
}

impl Test {
    pub fn test(self, options: BuildOptions) -> Result<u8, BuildError> {
        let options = self.options(options)?;
        self.run(testing::discover(&self.paths, &options)?, options)
    }

    pub fn doctest(self, options: BuildOptions) -> Result<u8, BuildError> {
        let options = self.options(options)?;
        let paths = if self.paths.is_empty() { vec![".".into()] } else { self.paths.clone() };
        let sources = nurl_tools::doc::sources(&paths, &["nu", "md"])?;
        if let Some(junit) = &self.junit {
            let inputs: Vec<_> =
                sources.iter().filter_map(|it| it.path.canonicalize().ok()).collect();
            nurl_driver::refuse_as_output(junit, &inputs)?;
        }
        self.run(nurl_tools::doc::suites(&sources, &options)?, options)
    }

    fn options(&self, options: BuildOptions) -> Result<BuildOptions, BuildError> {
        terminal::handle_interrupts()?;
        self.junit.iter().try_for_each(|junit| nurl_driver::refuse_as_output(junit, &[]))?;
        let mut options = BuildOptions { opt_level: OptLevel::O0, ..options };
        self.flags.clone().apply(&mut options);
        let refusal = match (options.shared, options.coverage && self.out.is_none()) {
            (true, _) => "a test is a program, so it cannot be built with --shared",
            (_, true) => {
                "--coverage needs --out DIR for its counts; `nurl-wb coverage --tests DIR` also reports them"
            }
            _ => return Ok(options),
        };
        Err(BuildError::Usage(refusal.into()))
    }

    /// Gives the count of those left out.
    fn select(&self, suites: &mut Vec<Suite>) -> Result<usize, BuildError> {
        let count = |suites: &[Suite]| suites.iter().map(|suite| suite.tests.len()).sum::<usize>();
        let all = count(suites);
        let is_wanted = |test: &testing::Test| {
            let title = test.title();
            let matches = |text: &String| {
                if self.exact { *text == title || *text == test.name } else { title.contains(text) }
            };
            (self.filter.is_empty() || self.filter.iter().any(matches))
                && !self.skip.iter().any(matches)
        };
        suites.iter_mut().for_each(|suite| suite.tests.retain(is_wanted));
        suites.retain(|suite| !suite.tests.is_empty());
        if suites.is_empty() {
            return Err(BuildError::Usage(format!(
                "the filters leave none of the {all} found; --list names them"
            )));
        }
        Ok(all - count(suites))
    }

    fn run(&self, mut suites: Vec<Suite>, build: BuildOptions) -> Result<u8, BuildError> {
        let (start, left_out) = (Instant::now(), self.select(&mut suites)?);
        if self.list {
            let titles = suites.iter().flat_map(|suite| &suite.tests).map(testing::Test::title);
            let lines = titles.map(|title| nurl_syntax::diagnostic::inert(&title) + "\n");
            return terminal::print(&lines.collect::<String>()).map(|()| 0);
        }
        let xml_is_printed = self.junit.as_deref() == Some(Path::new("-"));
        // The tests go on, and their XML is still written.
        let failure_to_print = OnceLock::new();
        let say = |text: &str| {
            if xml_is_printed {
                terminal::complain(text);
            } else if let Err(failure) = terminal::print(text) {
                failure_to_print.get_or_init(|| failure);
            }
        };
        let settings = Settings {
            build,
            timeout: self.timeout,
            jobs: self.jobs.unwrap_or(0),
            out: self.out.clone(),
        };
        let run = testing::run(&suites, &settings, |outcome| {
            if !self.quiet {
                say(&report::progress(outcome));
            }
        })?;
        terminal::complain(&run.warnings);
        terminal::tell_of_fallback();
        let worst_error = run.errors.iter().map(terminal::report).max();
        say(&report::summary(&run.outcomes, left_out, start.elapsed().as_secs_f64()));
        if run.outcomes.iter().any(has_crashed) {
            terminal::complain(
                "note: `nurl-wb sanitize --tests PATH` shows a crash with its lines\n",
            );
        }
        if let Some(path) = &self.junit {
            let xml = report::junit(&run.outcomes)
                .map_err(|cause| BuildError::Unwritable { path: path.clone(), cause })?;
            match xml_is_printed {
                true => terminal::print(&xml)?,
                false => nurl_driver::publish(path, &xml, false)?,
            }
        }
        failure_to_print.into_inner().map_or(Ok(()), Err)?;
        Ok(worst_error
            .unwrap_or(u8::from(run.outcomes.iter().any(|it| it.verdict != Verdict::Passed))))
    }
}

/// A failed assertion names its own line, and the workbench does not run examples.
fn has_crashed(Outcome { test, stderr, .. }: &Outcome) -> bool {
    test.expected.is_none() && stderr.contains("\n  #") && !stderr.contains(": assertion failed")
}
