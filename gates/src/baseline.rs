//! The figures that growth is measured against: a small file, meant to be committed.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::Path;

use nurl_wb_model::document::DocumentError;
use nurl_wb_model::perf::{Count, Grown};
use nurl_wb_model::profile::FunctionCost;
use nurl_wb_model::store::{RunFile, StoreError};
use nurl_wb_model::{Document, Outcome};
use serde::{Deserialize, Serialize};

use crate::GateError;
use crate::config::{Config, TargetConfig};
use crate::judge::Unjudged;

const MAX_FUNCTIONS: usize = 40;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Baseline {
    targets: BTreeMap<String, Figures>,
}

impl Document for Baseline {
    const KIND: &'static str = "baseline";
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Figures {
    /// The program and its arguments. Figures from another command say nothing about this one.
    command: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub peak_rss_bytes: Option<u64>,
    /// By counter, since their figures are never compared.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub instructions: BTreeMap<String, Instructions>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Instructions {
    pub total: u64,
    #[serde(flatten)]
    pub all: Heaviest,
    /// The user's own functions, each charged with its library calls. None without debug info.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub own_code: Option<Heaviest>,
}

/// The counts of the heaviest functions, so that a failure can say which one grew.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Heaviest {
    functions: BTreeMap<String, u64>,
    /// No function that is left out has a greater count.
    others_at_most: u64,
}

impl Instructions {
    pub fn of(count: &Count) -> Self {
        let (total, own) = (count.instructions, count.breakdown.own_functions());
        let own_code = (!own.is_empty()).then(|| Heaviest::of(&own, total));
        Instructions { total, all: Heaviest::of(&count.breakdown.functions, total), own_code }
    }
}

impl Heaviest {
    fn of(all: &[FunctionCost], total: u64) -> Self {
        let heavy = all.iter().take(MAX_FUNCTIONS).take_while(|cost| cost.own > total / 1000);
        let functions: BTreeMap<_, _> = heavy.map(|cost| (cost.name.clone(), cost.own)).collect();
        Heaviest { others_at_most: all.get(functions.len()).map_or(0, |cost| cost.own), functions }
    }

    /// How far each of today's functions has grown.
    pub fn grown<'a>(&self, today: &'a [FunctionCost]) -> Vec<Grown<'a>> {
        let grown = today.iter().map(|cost| {
            let before = self.functions.get(&cost.name);
            Grown {
                name: &cost.name,
                file: cost.file.as_deref(),
                line: cost.line,
                more: cost.own.saturating_sub(*before.unwrap_or(&self.others_at_most)),
                at_least: before.is_none(),
                why: None,
            }
        });
        grown.collect()
    }
}

impl Baseline {
    /// A file that does not exist yet is an empty baseline.
    pub fn read(path: &Path) -> Result<Self, GateError> {
        match RunFile::read(path).and_then(|file| file.parse()) {
            Err(StoreError::Io { cause, .. }) if cause.kind() == ErrorKind::NotFound => {
                Ok(Baseline::default())
            }
            Err(error @ StoreError::Document { cause: DocumentError::Malformed(_), .. }) => {
                Err(GateError::DamagedBaseline(error))
            }
            baseline => Ok(baseline?),
        }
    }

    /// One figure to a line, for a readable diff.
    pub fn to_json(&self) -> serde_json::Result<String> {
        Ok(serde_json::to_string_pretty(&self.tagged())? + "\n")
    }

    /// The figure that `pick` takes, or why there is none.
    pub(crate) fn figure<T>(
        &self,
        target: &TargetConfig,
        what: &str,
        pick: impl Fn(&Figures) -> Option<&T>,
    ) -> Result<&T, Unjudged> {
        let problem = match self.targets.get(&target.name) {
            Some(figures) if figures.command != command(target) => {
                format!("the baseline is of `{}`", figures.command.join(" "))
            }
            figures => match figures.and_then(pick) {
                Some(figure) => return Ok(figure),
                None => format!("the baseline has no {what} for this target"),
            },
        };
        Err(Unjudged(
            Outcome::Unmeasured,
            format!("{problem}; run `nurl-wb gate --update-baseline` and commit the file"),
        ))
    }

    pub(crate) fn figures_mut(&mut self, target: &TargetConfig) -> &mut Figures {
        let figures = self.targets.entry(target.name.clone()).or_default();
        if figures.command != command(target) {
            *figures = Figures { command: command(target), ..Figures::default() };
        }
        figures
    }

    /// Forgets the targets that `config` no longer has.
    pub fn prune(&mut self, config: &Config) {
        self.targets.retain(|name, _| config.targets.iter().any(|target| target.name == *name));
    }
}

fn command(target: &TargetConfig) -> Vec<String> {
    let args = target.options.args.iter().map(|arg| arg.to_string_lossy().into_owned());
    target.program.iter().cloned().chain(args).collect()
}
