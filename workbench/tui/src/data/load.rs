//! Reads a saved run, or coverage files.

use std::path::{Path, PathBuf};

use nurl_wb_measure::coverage::Existing;
use nurl_wb_model::report::Topic;
use nurl_wb_model::store::RunInfo;
use nurl_wb_model::whole_run::{Contents, WholeRun};
use nurl_wb_model::{Check, Measurement};
use nurl_wb_reports::attention::{self, Headline};

use super::relocate;

/// What can be opened instead of running a program.
#[derive(Clone, Debug)]
pub enum Input {
    /// A path, or `@NAME`.
    Run(PathBuf),
    /// What `coverage report` takes.
    Coverage(Vec<PathBuf>),
}

impl Input {
    pub(crate) fn name(&self) -> String {
        match self {
            Input::Run(path) => path.display().to_string(),
            Input::Coverage(paths) => {
                paths.iter().map(|path| path.to_string_lossy()).collect::<Vec<_>>().join(" ")
            }
        }
    }
}

/// What one run says of one target.
#[derive(Default)]
pub struct Loaded {
    /// In a run of gates, which has several.
    pub target: Option<String>,
    pub run: Option<RunInfo>,
    pub measurements: Vec<Measurement>,
    pub omitted: Vec<(Topic, Headline)>,
    pub gates: Vec<Check>,
    /// The checkout that it was made in, where that is another.
    pub recorded_in: Option<PathBuf>,
}

/// Never empty.
pub fn load(input: &Input, here: &Path) -> Result<Vec<Loaded>, String> {
    let mut targets = match input {
        Input::Run(reference) => load_saved(reference)?,
        Input::Coverage(paths) => {
            let merged = Existing::find(paths).and_then(|found| found.merge(&Default::default()));
            let measurements = vec![merged.map_err(|error| error.to_string())?.into()];
            vec![Loaded { measurements, ..Loaded::default() }]
        }
    };
    let measurements = targets.iter().flat_map(|loaded| &loaded.measurements);
    let recorded_in = relocate::recorded_in(measurements, here);
    targets.iter_mut().for_each(|loaded| loaded.recorded_in = recorded_in.clone());
    Ok(targets)
}

/// The same for a run whose source is where the run says.
pub fn load_saved(reference: &Path) -> Result<Vec<Loaded>, String> {
    let WholeRun { run, contents } =
        WholeRun::open(reference).map_err(|error| error.to_string())?;
    Some(by_target(contents, run))
        .filter(|targets| !targets.is_empty())
        .ok_or_else(|| format!("cannot use {}: it has no gate", reference.display()))
}

fn by_target(contents: Contents, run: Option<RunInfo>) -> Vec<Loaded> {
    let empty = || Loaded { run: run.clone(), ..Loaded::default() };
    match contents {
        Contents::One(measurement) => vec![Loaded { measurements: vec![measurement], ..empty() }],
        Contents::Report(mut report) => {
            let omitted = report.omitted.iter();
            let omitted = omitted.map(|one| (one.kind, attention::of_omission(one, &report)));
            let omitted = omitted.collect();
            // The count outdates the comparison's own, so it goes after it.
            let topics = Topic::ALL.into_iter().rev();
            let measurements = topics.filter_map(|topic| report.slot(topic).take()).collect();
            vec![Loaded { measurements, omitted, ..empty() }]
        }
        Contents::Gates(gates) => {
            let mut targets: Vec<Loaded> = Vec::new();
            for result in gates.checks {
                let target = Some(result.check.target.clone());
                let known = targets.iter().position(|loaded| loaded.target == target);
                let index = known.unwrap_or_else(|| {
                    targets.push(Loaded { target, ..empty() });
                    targets.len() - 1
                });
                targets[index].gates.push(result.check);
                targets[index].measurements.extend(result.measurement);
            }
            targets
        }
    }
}
