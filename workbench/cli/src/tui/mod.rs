//! `nurl-wb tui`

mod job;

use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use nurl_wb_gates::Config;
use nurl_wb_model::Outcome;
use nurl_wb_model::store::{self, RunInfo, Store};
use nurl_wb_process::{Launch, Scratch, reexec};
use nurl_wb_tui::{Input, Mode, Runnable, Setup};

use crate::destination::Destination;
use crate::target_args::RunArgs;

pub const EXAMPLES: &str = "\
Examples:
  nurl-wb                                  the targets of nurl-wb.toml, or the programs here
  nurl-wb tui main.nu -- input.json        one program
  nurl-wb tui parser --watch=coverage      a target of nurl-wb.toml, measured at every save
  nurl-wb tui gate.json                    a saved run, such as one from CI
  nurl-wb tui @before @after               two runs, compared
  nurl-wb tui build                        the .gcda files in a folder

Inside, ? lists the keys.";

const COVERAGE_EXTENSIONS: [&str; 4] = ["gcda", "gcno", "info", "lcov"];

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A program, a target of nurl-wb.toml or its folder; or saved runs, or coverage files and folders
    #[arg(value_name = "TARGET")]
    targets: Vec<PathBuf>,
    /// Measure at once, and again whenever a source file is saved
    #[arg(long, value_name = "KIND", value_parser = mode(), num_args = 0..=1, require_equals = true, default_missing_value = "all")]
    watch: Option<Mode>,
    /// Show the coverage of the lines changed since this git revision
    #[arg(long, value_name = "REV")]
    diff: Option<String>,
    #[command(flatten)]
    job: job::Args,
    #[command(flatten)]
    run: RunArgs,
}

fn mode() -> impl TypedValueParser<Value = Mode> {
    PossibleValuesParser::new(Mode::ALL.map(Mode::name)).try_map(|name| name.parse::<Mode>())
}

pub fn has_terminal() -> bool {
    io::stdin().is_terminal()
        && io::stdout().is_terminal()
        && std::env::var_os("TERM").is_none_or(|terminal| terminal != "dumb")
}

pub fn run(mut args: Args) -> anyhow::Result<Outcome> {
    if let Some(done) = args.job.run(&args.run) {
        return done;
    }
    ensure!(
        has_terminal(),
        "the interactive workbench needs a terminal; `nurl-wb report TARGET` prints a summary and writes a page"
    );
    if let [project] = args.targets.as_slice()
        && project.join(nurl_wb_gates::config::FILE_NAME).is_file()
    {
        std::env::set_current_dir(project)
            .with_context(|| format!("cannot enter {}", project.display()))?;
        args.targets.clear();
    }
    let folder = std::env::current_dir().context("cannot read the current folder")?;
    let (target, inputs) = args.subjects(&folder)?;
    let has_config = Config::find(&folder).is_ok();
    ensure!(
        args.watch.is_none() || target.is_some() || inputs.is_empty() && has_config,
        "--watch needs a program to measure"
    );
    // `NO_COLOR` counts, but a terminal that does not say what it can do is taken to have colour.
    let color = match anstream::ColorChoice::global() {
        anstream::ColorChoice::Auto => std::env::var_os("NO_COLOR").is_none_or(|no| no.is_empty()),
        choice => choice != anstream::ColorChoice::Never,
    };
    let store = Store::of(&folder);
    // Jobs hand over their results as saved runs, so a read-only project needs another place for them.
    let stand_in = store.check_writable().err().and_then(|_| Scratch::new().ok());
    nurl_wb_tui::run(Setup {
        store,
        folder,
        target,
        inputs,
        color,
        watch: args.watch,
        changed_since: args.diff,
        job_command: Box::new(move |target, mode| {
            job_command(target, mode, stand_in.as_ref().map(Scratch::path))
        }),
        write: |path, bytes| {
            Destination::Path(path.to_owned())
                .write_bytes(bytes)
                .map_err(|error| format!("{error:#}"))
        },
    })?;
    Ok(Outcome::Pass)
}

impl Args {
    fn subjects(&self, folder: &Path) -> anyhow::Result<(Option<Runnable>, Vec<Input>)> {
        let is_coverage = |word: &Path| {
            let extension = word.extension().and_then(|extension| extension.to_str());
            word.is_dir()
                || extension.is_some_and(|extension| COVERAGE_EXTENSIONS.contains(&extension))
        };
        let is_configured = |name: &Path| {
            let config = Config::find(folder).and_then(|path| Config::read(&path));
            config.is_ok_and(|config| config.targets.iter().any(|target| name == &target.name))
        };
        let (mut target, mut inputs, mut coverage) = (None, Vec::new(), Vec::new());
        for word in &self.targets {
            let (runs, is_alone) = (runs_in(word), self.targets.len() == 1);
            if is_alone && !self.run.is_given() && is_configured(word) {
                target = Some(Runnable::Configured(word.to_string_lossy().into_owned()));
            } else if !runs.is_empty() {
                inputs.extend(runs.into_iter().map(Input::Run));
            } else if is_coverage(word) {
                coverage.push(word.clone());
            } else if is_alone {
                self.run.target(word)?;
                target =
                    Some(Runnable::Program { path: word.clone(), args: self.run.args.clone() });
            } else {
                bail!(
                    "{} is no saved run, and a program stands alone; its arguments follow --",
                    word.display()
                );
            }
        }
        ensure!(
            target.is_some() || !self.run.is_given(),
            "arguments and run options need a program: nurl-wb tui PROGRAM -- ARGUMENTS"
        );
        inputs.extend((!coverage.is_empty()).then_some(Input::Coverage(coverage)));
        Ok((target, inputs))
    }
}

/// The saved runs that a word names. A folder with counts in it is a build, whatever JSON it has.
fn runs_in(word: &Path) -> Vec<PathBuf> {
    if !word.is_dir() {
        return Vec::from_iter(store::is_reference(word).then(|| word.to_owned()));
    }
    let files = nurl_wb_coverage::files_under(word).unwrap_or_default();
    let has_counts = files.iter().any(|file| file.extension().is_some_and(|end| end == "gcda"));
    let runs = (!has_counts).then(|| nurl_wb_gates::run_files(&[word.to_owned()]).ok());
    runs.flatten().unwrap_or_default()
}

/// Our own command line again, for its run options, with the job's orders added.
fn job_command(target: &Runnable, mode: Mode, store: Option<&Path>) -> Launch {
    let mut words: Vec<OsString> =
        std::env::args_os().skip(1).take_while(|word| word != "--").collect();
    if !words.iter().any(|word| word == RunInfo::INTERACTIVE) {
        words.push(RunInfo::INTERACTIVE.into());
    }
    reexec::again().args(words).args(job::orders(target, mode, store))
}
