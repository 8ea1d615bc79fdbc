//! Joins the saved runs of CI shards.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use nurl_wb_measure::report::{check, checks};
use nurl_wb_model::coverage::Coverage;
use nurl_wb_model::gate::{GateId, GateResult, GateRun};
use nurl_wb_model::whole_run::{Contents, WholeRun};
use nurl_wb_model::{Check, Measurement, Outcome, store};
use rayon::prelude::*;

use crate::GateError;

#[derive(Debug)]
pub struct Merged {
    pub run: GateRun,
    /// Of every run that measured it.
    pub coverage: Option<Coverage>,
}

/// Replaces each folder by the JSON files below it.
pub fn run_files(paths: &[PathBuf]) -> Result<Vec<PathBuf>, GateError> {
    let mut files = Vec::new();
    for path in paths {
        let before = files.len();
        for entry in
            walkdir::WalkDir::new(path).sort_by_file_name().into_iter().filter(|_| path.is_dir())
        {
            let entry = entry
                .map_err(|error| GateError::Read { path: path.clone(), cause: error.into() })?;
            files.extend(
                Some(entry.into_path()).filter(|file| store::is_json(file) && !file.is_dir()),
            );
        }
        match path.is_dir() {
            true if files.len() == before => return Err(GateError::NoRuns(path.clone())),
            true => {}
            false => files.push(path.clone()),
        }
    }
    let mut seen = HashSet::new();
    files.retain(|file| seen.insert(file.canonicalize().unwrap_or_else(|_| file.clone())));
    Ok(files)
}

/// A file that cannot be read, and a planned gate that no shard reports, are checks that could not measure.
pub fn merge(
    files: &[PathBuf],
    coverage_gate: nurl_wb_measure::coverage::Gate,
) -> Result<Merged, GateError> {
    let mut parts = Parts::default();
    let runs: Vec<_> = files.par_iter().map(|path| WholeRun::open(path)).collect();
    for (path, run) in files.iter().zip(runs) {
        match run {
            Ok(run) => parts.add(path, run)?,
            Err(error) => {
                let name = path.to_string_lossy();
                parts.results.push(
                    Check::new(&name, "merge", Outcome::Unmeasured, error.to_string()).into(),
                );
            }
        }
    }
    let Parts { mut plan, mut results, coverage: loose, .. } = parts;

    let mut seen = HashSet::new();
    plan.retain(|id| seen.insert(id.clone()));
    let id = |result: &GateResult| GateId {
        target: result.check.target.clone(),
        gate: result.check.gate.clone(),
    };
    let reported: HashSet<GateId> = results.iter().map(id).collect();
    for GateId { target, gate } in plan.iter().filter(|id| !reported.contains(id)) {
        results.push(
            Check::new(
                target,
                gate,
                Outcome::Unmeasured,
                "the shard that runs this gate is missing",
            )
            .into(),
        );
    }
    let positions: HashMap<&GateId, usize> = plan.iter().zip(0..).collect();
    results.sort_by_cached_key(|result| positions.get(&id(result)).copied().unwrap_or(usize::MAX));

    let mut run = GateRun::new(None, plan, results);
    let coverage = [loose.clone(), run.coverage()].into_iter().flatten().reduce(|mut all, more| {
        all.merge(more);
        all
    });
    let has_threshold = coverage_gate.lines.is_some();
    if has_threshold || loose.is_some() {
        let check =
            coverage_gate.check("all runs", coverage.as_ref().unwrap_or(&Coverage::default()));
        run.verdict =
            if run.checks.is_empty() { check.outcome } else { run.verdict.max(check.outcome) };
        run.checks.push(GateResult { check, measurement: loose.map(Into::into) });
    }
    Ok(Merged { run, coverage })
}

#[derive(Default)]
struct Parts {
    plan: Vec<GateId>,
    results: Vec<GateResult>,
    /// That of runs of `nurl-wb coverage`, which are judged together.
    coverage: Option<Coverage>,
    commit: Option<(PathBuf, String)>,
}

impl Parts {
    fn add(&mut self, path: &Path, file: WholeRun) -> Result<(), GateError> {
        if let Some(commit) = file.run.as_ref().and_then(|run| run.commit.clone()) {
            let first = self.commit.get_or_insert((path.to_owned(), commit.clone()));
            if first.1 != commit {
                return Err(GateError::MixedCommits(Box::new([
                    first.clone(),
                    (path.to_owned(), commit),
                ])));
            }
        }
        match file.contents {
            Contents::One(Measurement::Coverage(measured)) => {
                self.coverage.get_or_insert_default().merge(*measured)
            }
            Contents::Report(report) => {
                self.results.extend(checks(&report).into_iter().map(GateResult::from))
            }
            Contents::One(measurement) => {
                let mut check = check(&measurement);
                if let Some(run) = file.run {
                    check.target = run.subject;
                }
                self.results.push(GateResult { check, measurement: Some(measurement) });
            }
            Contents::Gates(run) => {
                self.plan.extend(run.plan);
                self.results.extend(run.checks);
            }
        }
        Ok(())
    }
}
