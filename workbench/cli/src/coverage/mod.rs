//! Which lines, branches and functions ran.

mod args;
mod present;

use std::path::PathBuf;

use clap::{Args, Subcommand};
use nurl_wb_measure::coverage::{self, Existing, Options};
use nurl_wb_measure::{MeasureError, Target};
use nurl_wb_model::store::Store;
use nurl_wb_model::{Outcome, units};
use nurl_wb_reports::Sources;

use crate::console::{self, Console};
use crate::destination::Destination;
use crate::target_args::{RunArgs, joined};
use args::{ReportArgs, SourceArgs};

const EXAMPLES: &str = "\
Examples:
  nurl-wb coverage main.nu --uncovered -- input.json
  nurl-wb coverage --tests tests --include 'src/**' --fail-under 90 --html coverage.html
  nurl-wb coverage make --objects build --diff main -- check
  nurl-wb coverage report build shard-*.info --lcov all.info";

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Show which lines, branches and functions ran
    #[command(args_conflicts_with_subcommands = true, subcommand_negates_reqs = true, after_help = EXAMPLES)]
    Coverage {
        #[command(subcommand)]
        action: Option<Action>,
        #[command(flatten)]
        run: Run,
    },
}

#[derive(Debug, Subcommand)]
#[allow(clippy::large_enum_variant, reason = "there is one of these in a process")]
pub enum Action {
    /// Build, run and report; the word `run` may be left out
    Run(Run),
    /// Merge and report the counts that exist already
    Report(Report),
    /// Print one object's annotated listing, in gcov's format
    Gcov(Gcov),
}

#[derive(Debug, Args)]
pub struct Run {
    /// .nu files, or commands that run programs built with --coverage
    #[arg(value_name = "TARGET", required_unless_present = "tests", conflicts_with = "tests")]
    targets: Vec<PathBuf>,
    /// Run the NURL tests in this folder or file, as `nurl test` does
    #[arg(long, value_name = "DIR")]
    tests: Vec<PathBuf>,
    /// The build folder: its objects that never run count too
    #[arg(long, value_name = "DIR")]
    objects: Option<PathBuf>,
    /// Keep the builds and their counts here
    #[arg(long, value_name = "DIR")]
    work: Option<PathBuf>,
    #[command(flatten)]
    report: ReportArgs,
    #[command(flatten)]
    running: RunArgs,
}

#[derive(Debug, Args)]
pub struct Report {
    /// Folders of .gcno and .gcda files, single ones, lcov tracefiles or saved runs
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    report: ReportArgs,
}

#[derive(Debug, Args)]
pub struct Gcov {
    /// .gcda files, each with its .gcno file beside it
    #[arg(value_name = "FILE.gcda", required = true)]
    files: Vec<PathBuf>,
    #[command(flatten)]
    sources: SourceArgs,
}

impl Command {
    pub fn run(self) -> anyhow::Result<Outcome> {
        let Command::Coverage { action, run } = self;
        match action.unwrap_or(Action::Run(run)) {
            Action::Run(run) => run.run(),
            Action::Report(report) => report.run(),
            Action::Gcov(gcov) => gcov.run(),
        }
    }
}

impl Run {
    fn run(self) -> anyhow::Result<Outcome> {
        let name = joined(self.targets.iter().chain(&self.tests));
        let mut targets = self.report.ci.guard(&name, "coverage", self.resolve())?;
        self.report.output.check_store(&Store::here())?;
        let inputs: Vec<PathBuf> = targets.iter().flat_map(Target::inputs).collect();
        let console = Console::open(self.report.destinations(), &inputs)?;
        let options = Options { objects: self.objects, work: self.work, ..self.report.options() };

        let runs = targets.len() as u64;
        let note = |message| (runs > 1 && !self.report.quiet).then(|| console::note(message));
        let measured = if self.tests.is_empty() {
            note(format!("making {}, one after another", units::plural(runs, "run")));
            targets
                .iter_mut()
                .for_each(|target| target.options.output = self.running.output(console));
            coverage::run(&targets, &options)
        } else {
            note(format!("running {}", units::plural(runs, "test")));
            coverage::run_tests(&targets, &options)
        };
        self.report.present(&name, measured, console)
    }

    fn resolve(&self) -> Result<Vec<Target>, MeasureError> {
        if let Some(folder) = &self.objects {
            std::fs::read_dir(folder).map_err(MeasureError::io("read", folder))?;
        }
        if !self.tests.is_empty() {
            return nurl_wb_measure::tests::find(&self.tests, &self.running.options());
        }
        self.targets.iter().map(|path| Target::resolve(path, self.running.options())).collect()
    }
}

impl Report {
    fn run(self) -> anyhow::Result<Outcome> {
        let name = joined(&self.paths);
        self.report.output.check_store(&Store::here())?;
        let existing = self.report.ci.guard(&name, "coverage", Existing::find(&self.paths))?;
        let console =
            Console::open(self.report.destinations(), &self.report.at_risk(existing.files()))?;
        self.report.present(&name, existing.merge(&self.report.options()), console)
    }
}

impl Gcov {
    fn run(self) -> anyhow::Result<Outcome> {
        let options = coverage::ReadOptions { all: true, ..self.sources.options() };
        let mut outcome = Outcome::Pass;
        for file in &self.files {
            match coverage::listing(file, &options) {
                Ok(listing) => Destination::Stdout.write(|out| {
                    nurl_wb_reports::coverage::gcov::write(out, &listing, &Sources::default())
                })?,
                Err(error) => {
                    console::error(error);
                    outcome = Outcome::Unmeasured;
                }
            }
        }
        Ok(outcome)
    }
}
