//! One measurement for the interactive workbench, in a process of its own.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use nurl_wb_gates::{Baseline, Config, Growth, Plan, Progress, Selection};
use nurl_wb_measure::report::{self, Step};
use nurl_wb_measure::{ProgramOutput, Target, perf};
use nurl_wb_model::report::Topic;
use nurl_wb_model::store::{RunInfo, Store};
use nurl_wb_model::{Check, Document, Outcome};
use nurl_wb_reports::{Sources, gate};
use nurl_wb_tui::{Mode, News, Runnable};

use crate::target_args::RunArgs;
use crate::{console, outputs, provenance};

/// The gates that take the measurement of their name, with the target's own settings.
const MEASURING_GATES: [Topic; 3] = [Topic::Sanitize, Topic::LeakGate, Topic::Coverage];

#[derive(Debug, clap::Args)]
#[group(id = "orders")]
pub struct Args {
    #[arg(long, hide = true)]
    job: Option<Mode>,
    #[arg(long, hide = true, requires = "job")]
    job_program: Option<PathBuf>,
    #[arg(long, hide = true, requires = "job")]
    job_target: Option<String>,
    /// Stands in for a store that cannot be written to.
    #[arg(long, hide = true, requires = "job")]
    job_store: Option<PathBuf>,
}

/// The end of a job's command line.
pub fn orders(target: &Runnable, mode: Mode, store: Option<&Path>) -> Vec<OsString> {
    let option = |name: &str, value: &OsStr| [name.as_ref(), value].join(OsStr::new("="));
    let mut words = vec![option("--job", mode.name().as_ref())];
    words.extend(store.map(|store| option("--job-store", store.as_ref())));
    match target {
        Runnable::Configured(name) => words.push(option("--job-target", name.as_ref())),
        Runnable::Program { path, args } => {
            words.extend([option("--job-program", path.as_ref()), "--".into()]);
            words.extend_from_slice(args);
        }
    }
    words
}

impl Args {
    /// Does nothing unless this process is a job.
    pub fn run(&self, options: &RunArgs) -> Option<anyhow::Result<Outcome>> {
        let mode = self.job?;
        let store = &self.job_store.as_ref().map_or_else(Store::here, Store::at);
        if self.job_store.is_some() {
            console::warning(
                "the project cannot be written to, so this run lasts only until you quit",
            );
        }
        let done = match (&self.job_program, &self.job_target) {
            (Some(path), _) => options.target(path).and_then(|mut target| {
                if !options.hide_output {
                    target.options.output = ProgramOutput::Live;
                }
                measure(target, mode, &[], store)
            }),
            (None, name) => measure_configured(name.as_deref().unwrap_or_default(), mode, store),
        };
        let tell = |error: &anyhow::Error| News::Failed(format!("{error:#}")).send();
        Some(done.inspect_err(tell).map(|()| Outcome::Pass))
    }
}

fn measure_configured(name: &str, mode: Mode, store: &Store) -> anyhow::Result<()> {
    let mut config = Config::read(&Config::find(&std::env::current_dir()?)?)?;
    let folder = config.folder().to_owned();
    let own = config.targets.iter_mut().find(|target| target.name == name);
    let own = own.with_context(|| format!("nurl-wb.toml has no target `{name}` any more"))?;
    own.options.output = ProgramOutput::Live;
    own.build.iter().for_each(step);
    let target = own.make(&folder)?;
    own.build = None;

    let has_gate = |topic: &Topic| own.gates.iter().any(|(gate, _)| gate.name() == topic.name());
    let gated: Vec<Topic> = MEASURING_GATES
        .into_iter()
        .filter(|&topic| mode.includes(topic))
        .filter(has_gate)
        .collect();
    match mode {
        Mode::Everything | Mode::Gates => judge(&config, name, &[], store)?,
        _ if !gated.is_empty() => judge(&config, name, &gated, store)?,
        _ => {}
    }
    match target {
        Some(mut target) => {
            target.name = name.to_owned();
            measure(target, mode, &gated, store)
        }
        None => Ok(()),
    }
}

/// With no `gates`, it runs all of the target's.
fn judge(config: &Config, target: &str, gates: &[Topic], store: &Store) -> anyhow::Result<()> {
    let gates = gates.iter().map(|topic| topic.name().to_owned()).collect();
    let plan =
        Plan::new(config, &Selection { targets: vec![target.to_owned()], gates, shard: None })?;
    let mut names = plan.gates().into_iter().map(|id| format!("gate: {}", id.gate));
    names.next().into_iter().for_each(step);
    let run = plan.run(Growth::JudgeAgainst(&Baseline::read(&config.baseline)?), &mut |progress| {
        if let Progress::Judged(check) = progress {
            console::report(gate::line(check, 0));
            names.next().into_iter().for_each(step);
        }
    });
    save(&run, target, config.folder(), store)?;
    let checks = run.plain_checks();
    let is_unmeasured = |check: &Check| check.outcome == Outcome::Unmeasured;
    // Such as when the program does not compile.
    if let Some(first) = checks.first().filter(|_| checks.iter().all(is_unmeasured)) {
        bail!("{}", first.summary);
    }
    console::report(gate::conclusion(&checks, &Sources::default()));
    Ok(())
}

/// `done` are the topics that gates have measured.
fn measure(target: Target, mode: Mode, done: &[Topic], store: &Store) -> anyhow::Result<()> {
    let here = Path::new(".");
    if mode == Mode::Samples {
        step("sampling");
        return save(
            &perf::record(&target, crate::perf::USUAL_FREQUENCY)?,
            &target.name,
            here,
            store,
        );
    }
    let is_skipped = |topic: &Topic| !mode.includes(*topic) || done.contains(topic);
    let skipped: Vec<Topic> = Topic::ALL.into_iter().filter(is_skipped).collect();
    if skipped.len() == Topic::ALL.len() {
        return Ok(());
    }
    let options = report::Options { skip: skipped, ..Default::default() };
    let mut report = report::report(&target, &options, &mut |now| match now {
        // One line of the output is enough for the builds.
        Step::Building { done: 1.., .. } => News::Step(now.to_string()).send(),
        _ => step(now),
    })?;
    report.omitted.retain(|omission| !options.skip.contains(&omission.kind));
    if let (None, Some(omission)) = (report.measurements().next(), report.omitted.first()) {
        bail!("{}", omission.reason);
    }
    save(&report, &target.name, here, store)
}

fn save(
    document: &impl Document,
    subject: &str,
    folder: &Path,
    store: &Store,
) -> anyhow::Result<()> {
    let run = provenance::describe(RunInfo::INTERACTIVE, subject, folder);
    News::Saved(outputs::save(store, document, &run)?.into()).send();
    Ok(())
}

fn step(what: impl ToString) {
    let what = what.to_string();
    console::note(&what);
    News::Step(what).send();
}
