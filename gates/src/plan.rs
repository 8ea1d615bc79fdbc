//! Picks the gates to run, and runs them one after another.

use std::time::Instant;

use nurl_wb_model::Check;
use nurl_wb_model::gate::{GateId, GateResult, GateRun, Shard};

use crate::GateError;
use crate::config::{Config, Gate, TargetConfig};
use crate::judge::{Growth, Subject};

/// An empty list picks everything.
#[derive(Debug, Default)]
pub struct Selection {
    pub targets: Vec<String>,
    pub gates: Vec<String>,
    pub shard: Option<Shard>,
}

#[derive(Debug)]
pub struct Plan<'a> {
    config: &'a Config,
    shard: Option<Shard>,
    /// Of all shards.
    jobs: Vec<Job<'a>>,
}

#[derive(Clone, Copy, Debug)]
pub enum Progress<'a> {
    /// A target's `build` command is about to run.
    Building {
        target: &'a str,
        command: &'a str,
    },
    Judged(&'a Check),
}

#[derive(Debug)]
struct Job<'a> {
    target: &'a TargetConfig,
    gate: &'a Gate,
    line: u32,
}

impl Job<'_> {
    fn id(&self) -> GateId {
        GateId { target: self.target.name.clone(), gate: self.gate.name().to_owned() }
    }
}

impl<'a> Plan<'a> {
    pub fn new(config: &'a Config, selection: &Selection) -> Result<Self, GateError> {
        let known: Vec<String> = config.targets.iter().map(|target| target.name.clone()).collect();
        if let Some(name) = selection.targets.iter().find(|name| !known.contains(name)) {
            return Err(GateError::UnknownTarget { name: name.clone(), known });
        }
        let picked = |names: &[String], name: &str| {
            names.is_empty() || names.iter().any(|picked| picked == name)
        };
        let jobs: Vec<Job> =
            (config.targets.iter().filter(|target| picked(&selection.targets, &target.name)))
                .flat_map(|target| {
                    target.gates.iter().map(move |(gate, line)| Job { target, gate, line: *line })
                })
                .filter(|job| picked(&selection.gates, job.gate.name()))
                .collect();
        if let Some(name) =
            selection.gates.iter().find(|name| jobs.iter().all(|job| job.gate.name() != *name))
        {
            return Err(GateError::UnusedGate(name.clone()));
        }
        match selection.shard {
            Some(shard) if shard.range(jobs.len()).is_empty() => {
                Err(GateError::EmptyShard { shard, gates: jobs.len() })
            }
            shard => Ok(Plan { config, shard, jobs }),
        }
    }

    /// The gates that [`Plan::run`] will run.
    pub fn gates(&self) -> Vec<GateId> {
        self.own_jobs().iter().map(Job::id).collect()
    }

    /// A gate that fails or cannot measure stops no other.
    pub fn run(&self, mut growth: Growth, progress: &mut dyn FnMut(Progress)) -> GateRun {
        let mut results = Vec::new();
        for jobs in self.own_jobs().chunk_by(|a, b| a.target.name == b.target.name) {
            let mut started = Instant::now();
            let config = jobs[0].target;
            if let Some(command) = &config.build {
                progress(Progress::Building { target: &config.name, command });
            }
            let subject = Subject::build(config, self.config.folder());
            for job in jobs {
                let GateResult { check, measurement } = subject.judge(job.gate, &mut growth);
                let GateId { target, gate } = job.id();
                let defined_at = Some((self.config.path.to_string_lossy().into_owned(), job.line));
                let seconds =
                    std::mem::replace(&mut started, Instant::now()).elapsed().as_secs_f64();
                let check = Check { target, gate, defined_at, seconds, ..check };
                progress(Progress::Judged(&check));
                results.push(GateResult { check, measurement });
            }
        }
        GateRun::new(self.shard, self.jobs.iter().map(Job::id).collect(), results)
    }

    fn own_jobs(&self) -> &[Job<'a>] {
        self.shard.map_or(&self.jobs, |shard| &self.jobs[shard.range(self.jobs.len())])
    }
}
