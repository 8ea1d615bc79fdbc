//! `nurl-wb memgate`

use std::path::PathBuf;

use anyhow::{Context, ensure};
use nurl_wb_measure::memory::{Explain, MemGateOptions, memgate};
use nurl_wb_model::memory::{ByteSize, Growth, MemGate, MemLimits};
use nurl_wb_model::store::{self, Store};
use nurl_wb_model::{Document, Outcome};
use nurl_wb_reports::Sources;
use nurl_wb_reports::memory::memgate as report;

use crate::console::{self, Console};
use crate::outputs::{CiArgs, OutputArgs};
use crate::target_args::TargetArgs;
use crate::usage::percent;

const BUDGET_VARIABLE: &str = "NURL_RSS_BUDGET_MB";

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The most that the program may hold, such as 64MiB [default: $NURL_RSS_BUDGET_MB MiB]
    #[arg(long, value_name = "SIZE")]
    budget: Option<ByteSize>,
    /// An earlier memgate run to compare with: @NAME, or the path of its JSON
    #[arg(long, value_name = "RUN")]
    baseline: Option<PathBuf>,
    /// How far the peak may rise over the baseline's
    #[arg(long, value_name = "PERCENT", default_value = "0%", requires = "baseline", value_parser = percent)]
    max_growth: f64,
    /// A rise over the baseline that counts as noise, whatever its percentage [default: 1MiB]
    #[arg(long, value_name = "SIZE", requires = "baseline")]
    tolerance: Option<ByteSize>,
    /// Kill the program when it holds more than this
    #[arg(long, value_name = "SIZE")]
    limit: Option<ByteSize>,
    /// Run it again, to show what held the heap at its peak
    #[arg(long)]
    explain: bool,
    #[command(flatten)]
    target: TargetArgs,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    ci: CiArgs,
}

impl Args {
    pub fn run(self) -> anyhow::Result<Outcome> {
        let limits = self.limits()?;
        ensure!(
            limits != MemLimits::default() || self.output.save.is_some(),
            "this gate could not fail: give it --budget SIZE, --baseline RUN or {BUDGET_VARIABLE}, \
             or record a baseline with --save NAME"
        );
        let outputs = || self.output.destinations().chain(self.ci.destinations());
        self.output.check_store(&Store::here())?;
        Console::open(outputs(), self.baseline.as_slice())?;
        let (target, console) = self.target.open(outputs())?;
        if self.explain {
            console::note("2 runs: one for the peak RSS, and one for the heap");
            target.repeat_input()?;
        }
        let explain = if self.explain { Explain::Always } else { Explain::Never };
        let gate = self.ci.guard(
            &target.name,
            MemGate::KIND,
            memgate(&target, &MemGateOptions { limits, explain }),
        )?;
        console.print(report::text(&gate, &Sources::default()));

        self.output.write(&target.name, &gate, |sources| report::section(&gate, sources));
        Ok(self.ci.write(&[gate.check()]))
    }

    fn limits(&self) -> anyhow::Result<MemLimits> {
        let budget = match (self.budget, std::env::var_os(BUDGET_VARIABLE)) {
            (None, Some(value)) if !value.is_empty() => {
                let size = format!("{}MiB", value.display()).parse().ok();
                Some(size.with_context(|| {
                    format!("{BUDGET_VARIABLE} is `{}`, not a number of MiB", value.display())
                })?)
            }
            (budget, _) => budget,
        };
        let growth = self.baseline.as_ref().map(|run| {
            let baseline: MemGate = store::load(run)?;
            ensure!(
                !baseline.stopped && baseline.failure.is_none(),
                "{} is no baseline: the program did not run to its end",
                run.display()
            );
            Ok(Growth {
                baseline_bytes: baseline.rss.peak_rss_bytes,
                max_percent: self.max_growth,
                tolerance_bytes: self
                    .tolerance
                    .map_or(Growth::DEFAULT_TOLERANCE_BYTES, |size| size.0),
            })
        });
        Ok(MemLimits {
            budget_bytes: budget.map(|size| size.0),
            growth: growth.transpose()?,
            limit_bytes: self.limit.map(|size| size.0),
        })
    }
}
