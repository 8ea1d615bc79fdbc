//! `nurl-wb gate` and `nurl-wb merge`

use std::io;
use std::path::{Path, PathBuf};

use clap::builder::PossibleValuesParser;
use nurl_wb_gates::config::{FILE_NAME, Gate};
use nurl_wb_gates::{Baseline, Config, GateError, Growth, Merged, Plan, Progress, Selection};
use nurl_wb_measure::coverage::{self, Percent};
use nurl_wb_model::gate::{GateRun, Shard};
use nurl_wb_model::store::{RunInfo, RunName, Saved, Store};
use nurl_wb_model::{Check, Document, Outcome, units};
use nurl_wb_reports::coverage::lcov;
use nurl_wb_reports::{Sources, gate, history, json};

use crate::console::{self, Console};
use crate::destination::Destination;
use crate::outputs::{self, CiArgs, HEADING, OutputArgs};
use crate::{losses, provenance};

#[derive(Debug, clap::Args)]
pub struct GateArgs {
    /// Run only these targets' gates
    #[arg(value_name = "NAME")]
    targets: Vec<String>,
    /// The file to read [default: the nearest nurl-wb.toml]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Run only gates of this kind
    #[arg(long = "gate", value_name = "GATE", value_delimiter = ',', value_parser = PossibleValuesParser::new(Gate::NAMES))]
    gates: Vec<String>,
    /// Run the Ith of N equal shares of the gates
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Record today's figures as what max-growth is measured against
    #[arg(long, conflicts_with = "shard")]
    update_baseline: bool,
    #[command(flatten)]
    outputs: Outputs,
}

#[derive(Debug, clap::Args)]
pub struct MergeArgs {
    /// JSON files, folders of them, or @NAME
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// Fail when fewer lines ran, in all the runs together
    #[arg(long, value_name = "PERCENT")]
    fail_under: Option<Percent>,
    #[command(flatten)]
    outputs: Outputs,
    /// Write the coverage of all the runs as an lcov tracefile
    #[arg(long, value_name = "PATH", help_heading = HEADING)]
    lcov: Option<Destination>,
}

#[derive(Debug, clap::Args)]
struct Outputs {
    #[command(flatten)]
    common: OutputArgs,
    #[command(flatten)]
    ci: CiArgs,
}

pub fn gate(args: GateArgs) -> anyhow::Result<Outcome> {
    let outputs = &args.outputs;
    let path =
        args.config.map_or_else(|| Config::find(&std::env::current_dir().unwrap_or_default()), Ok);
    let inputs: Vec<PathBuf> = path.iter().cloned().collect();
    Console::open(outputs.destinations(), &inputs)?;
    let config = outputs.guard(path.and_then(|path| Config::read(&path)))?;
    let console = Console::open(outputs.destinations(), &config.inputs())?;
    let plan = outputs.guard(Plan::new(
        &config,
        &Selection { targets: args.targets, gates: args.gates, shard: args.shard },
    ))?;
    let baseline = outputs.guard(Baseline::read(&config.baseline))?;

    let (store, baseline_file) =
        (Store::of(config.folder()), Destination::Path(config.baseline.clone()));
    outputs.common.check_store(&store)?;
    if args.update_baseline {
        baseline_file.check(std::slice::from_ref(&config.path))?;
    }
    let gates = plan.gates();
    let share = args.shard.map(|shard| format!(" (shard {shard})")).unwrap_or_default();
    console::note(format!(
        "running {}{share}, one after another",
        units::plural(gates.len() as u64, "gate")
    ));
    let name_width = gates.iter().map(|id| id.target.chars().count()).max().unwrap_or(0);
    let mut updated = baseline.clone();
    let growth = if args.update_baseline {
        Growth::RecordIn(&mut updated)
    } else {
        Growth::JudgeAgainst(&baseline)
    };
    let run = plan.run(growth, &mut |progress| match progress {
        Progress::Building { target, command } => {
            console::note(format!("building {target}: {command}"))
        }
        Progress::Judged(check) => console.print(gate::line(check, name_width)),
    });

    let info = provenance::describe(
        outputs.common.save.as_ref().map_or(GateRun::KIND, RunName::as_str),
        FILE_NAME,
        config.folder(),
    );
    match outputs::save(&store, &run, &info) {
        // A read-only checkout can still be judged.
        Err(error) if outputs.common.save.is_none() => console::warning(error),
        saved => drop(losses::note(saved)),
    }
    let outcome = outputs.present(&run, &info, Some(&store), console);
    if args.update_baseline {
        updated.prune(&config);
        write_baseline(&baseline, &updated, &baseline_file)?;
    }
    Ok(outcome)
}

fn write_baseline(old: &Baseline, new: &Baseline, file: &Destination) -> anyhow::Result<()> {
    if old == new {
        console::note(
            "the baseline is unchanged; it records the passing gates that have a max-growth",
        );
        return Ok(());
    }
    file.write_bytes(new.to_json()?)?;
    console::note(format!("wrote {file}; commit it"));
    Ok(())
}

pub fn merge(args: MergeArgs) -> anyhow::Result<Outcome> {
    let outputs = &args.outputs;
    let files = nurl_wb_gates::run_files(&args.paths);
    let console = Console::open(
        outputs.destinations().chain([&args.lcov]),
        files.as_ref().unwrap_or(&args.paths),
    )?;
    outputs.common.check_store(&Store::here())?;
    let threshold = coverage::Gate { lines: args.fail_under, ..Default::default() };
    let Merged { run, coverage } =
        outputs.guard(files.and_then(|files| nurl_wb_gates::merge(&files, threshold)))?;

    let name_width =
        run.checks.iter().map(|result| result.check.target.chars().count()).max().unwrap_or(0);
    console.print(
        run.checks.iter().map(|result| gate::line(&result.check, name_width)).collect::<String>(),
    );
    let info = provenance::describe(
        outputs.common.save.as_ref().map_or("merge", RunName::as_str),
        "merged runs",
        Path::new("."),
    );
    if outputs.common.save.is_some() {
        losses::note(outputs::save(&Store::here(), &run, &info));
    }
    outputs::write(&args.lcov, |out| match &coverage {
        Some(coverage) => lcov::write(out, coverage),
        None => Err(io::Error::other("none of the runs measured coverage")),
    });
    Ok(outputs.present(&run, &info, None, console))
}

impl Outputs {
    fn destinations(&self) -> impl Iterator<Item = &Option<Destination>> {
        self.common.destinations().chain(self.ci.destinations())
    }

    /// Where no gate can run, CI still gets a report, which says why.
    fn guard<T>(&self, result: Result<T, GateError>) -> anyhow::Result<T> {
        result.map_err(|error| {
            let mut check = Check::new("nurl-wb", "set-up", Outcome::Unmeasured, error.to_string());
            if let GateError::Config { path, line, .. } = &error {
                check.defined_at = Some((path.to_string_lossy().into_owned(), *line));
            }
            self.ci.write(std::slice::from_ref(&check));
            outputs::write(&self.common.json, |out| {
                json::write(out, &GateRun::new(None, Vec::new(), vec![check.into()]))
            });
            error.into()
        })
    }

    /// The JSON has the run's commit, so that `merge` can check it. The page has the trends in `store`.
    fn present(
        &self,
        run: &GateRun,
        info: &RunInfo,
        store: Option<&Store>,
        console: Console,
    ) -> Outcome {
        let checks = run.plain_checks();
        console.print(gate::conclusion(&checks, &Sources::default()));
        let saved = Saved { document: run.tagged(), run: info };
        let page = || {
            self.common.write_page("Gates", |sources| {
                let mut sections = gate::sections(run, sources)?;
                if let Some(store) = store {
                    sections.extend(history::of_name(store, &info.name)?);
                }
                Ok(sections)
            })
        };
        rayon::join(page, || {
            outputs::write(&self.common.json, |out| json::write_value(out, &saved))
        });
        self.ci.write(&checks)
    }
}
