//! Runs one gate on one target.

use std::path::Path;

use nurl_wb_measure::memory::{self, Explain, LeakOptions, MemGateOptions};
use nurl_wb_measure::{MeasureError, Target, coverage, faults};
use nurl_wb_model::gate::GateResult;
use nurl_wb_model::memory::{self as limits, ByteSize, MemLimits};
use nurl_wb_model::{Check, Measurement, Outcome};

use crate::config::{CoverageGate, Gate, MemoryGate, Parsed, Share, TargetConfig};
use crate::{Baseline, instructions};

/// What becomes of a `max-growth`.
#[derive(Debug)]
pub enum Growth<'a> {
    JudgeAgainst(&'a Baseline),
    /// The figure goes into the baseline, unless its gate fails for another reason.
    RecordIn(&'a mut Baseline),
}

/// Why a gate has no measurement.
pub(crate) struct Unjudged(pub Outcome, pub String);

impl From<&MeasureError> for Unjudged {
    fn from(error: &MeasureError) -> Self {
        Unjudged(error.outcome(), error.to_string())
    }
}

impl From<MeasureError> for Unjudged {
    fn from(error: MeasureError) -> Self {
        Unjudged::from(&error)
    }
}

pub(crate) struct Subject<'a> {
    config: &'a TargetConfig,
    folder: &'a Path,
    /// `None` where it has only a folder of tests.
    target: Result<Option<Target>, MeasureError>,
}

impl<'a> Subject<'a> {
    pub fn build(config: &'a TargetConfig, folder: &'a Path) -> Self {
        Subject { config, folder, target: config.make(folder) }
    }

    pub fn judge(&self, gate: &Gate, growth: &mut Growth) -> GateResult {
        match self.measure(gate, growth) {
            Ok((check, measurement)) => GateResult { check, measurement: Some(measurement) },
            Err(Unjudged(outcome, why)) => {
                Check::new(&self.config.name, gate.name(), outcome, why).into()
            }
        }
    }

    fn target(&self) -> Result<&Target, Unjudged> {
        self.target
            .as_ref()?
            .as_ref()
            .ok_or_else(|| Unjudged(Outcome::Unmeasured, "the target has no `program`".into()))
    }

    fn measure(&self, gate: &Gate, growth: &mut Growth) -> Result<(Check, Measurement), Unjudged> {
        match gate {
            Gate::Memory(gate) => self.memgate(gate, growth),
            Gate::Instructions(gate) => {
                instructions::judge(self.config, self.target()?, gate, growth)
            }
            Gate::Coverage(gate) => self.coverage(gate),
            Gate::Leaks(gate) => {
                let suppressions = gate.suppressions.as_ref().map(|file| self.folder.join(file));
                let measured = memory::leakgate(self.target()?, &LeakOptions { suppressions })?;
                Ok((measured.check(), measured.into()))
            }
            Gate::Sanitize => {
                let measured = faults::sanitize(self.target()?, &Default::default())?;
                Ok((measured.check(), measured.into()))
            }
        }
    }

    fn memgate(
        &self,
        gate: &MemoryGate,
        growth: &mut Growth,
    ) -> Result<(Check, Measurement), Unjudged> {
        let target = self.target()?;
        let bytes = |size: Option<Parsed<ByteSize>>| size.map(|Parsed(ByteSize(bytes))| bytes);
        let mut limits = MemLimits {
            budget_bytes: bytes(gate.budget),
            growth: None,
            limit_bytes: bytes(gate.limit),
        };
        if let (Some(Parsed(max)), Growth::JudgeAgainst(baseline)) = (gate.max_growth, &growth) {
            limits.growth = Some(limits::Growth {
                baseline_bytes: *baseline
                    .figure(self.config, "peak RSS", |figures| figures.peak_rss_bytes.as_ref())?,
                max_percent: max.0,
                tolerance_bytes: bytes(gate.tolerance)
                    .unwrap_or(limits::Growth::DEFAULT_TOLERANCE_BYTES),
            });
        }
        let measured =
            memory::memgate(target, &MemGateOptions { limits, explain: Explain::WhenOver })?;
        let check = measured.check();
        if let (Some(_), Growth::RecordIn(baseline), Outcome::Pass) =
            (gate.max_growth, growth, check.outcome)
        {
            baseline.figures_mut(self.config).peak_rss_bytes = Some(measured.rss.peak_rss_bytes);
        }
        Ok((check, measured.into()))
    }

    fn coverage(&self, gate: &CoverageGate) -> Result<(Check, Measurement), Unjudged> {
        let patterns = |globs: &[Parsed<globset::Glob>]| {
            globs.iter().map(|glob| glob.0.glob().to_owned()).collect()
        };
        let read = coverage::ReadOptions {
            include: patterns(&gate.include),
            exclude: patterns(&gate.exclude),
            all: gate.all,
            source_dir: Some(self.folder.to_owned()),
            ..Default::default()
        };
        let objects = gate.objects.as_ref().map(|objects| self.folder.join(objects));
        let options = coverage::Options { read, objects, ..Default::default() };
        let measured = match &gate.tests {
            None => coverage::run(std::slice::from_ref(self.target()?), &options)?,
            Some(folder) => {
                self.target.as_ref()?;
                let run =
                    nurl_wb_measure::RunOptions { args: Vec::new(), ..self.config.options.clone() };
                let tests = nurl_wb_measure::tests::find(&[self.folder.join(folder)], &run)?;
                coverage::run_tests(&tests, &options)?
            }
        };
        let least = |share: Option<Share>| share.map(|share| share.0);
        let thresholds = coverage::Gate {
            lines: least(gate.fail_under),
            branches: least(gate.fail_under_branches),
            functions: least(gate.fail_under_functions),
            keep_going: false,
        };
        Ok((thresholds.check(&self.config.name, &measured), measured.into()))
    }
}
