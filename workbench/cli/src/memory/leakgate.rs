//! `nurl-wb leakgate`

use std::path::PathBuf;

use nurl_wb_measure::memory::{LeakOptions, leakgate};
use nurl_wb_model::memory::LeakGate;
use nurl_wb_model::{Document, Outcome};
use nurl_wb_reports::memory::leakgate as report;
use nurl_wb_reports::{Sources, flame};

use crate::console::{self, Console};
use crate::outputs::{CiArgs, OutputArgs};
use crate::perf::exports::ExportArgs;
use crate::target_args::TargetArgs;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Leaks to ignore, in LeakSanitizer's format: a `leak:PATTERN` on each line
    #[arg(long, value_name = "FILE")]
    suppressions: Option<PathBuf>,
    #[command(flatten)]
    target: TargetArgs,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    ci: CiArgs,
    #[command(flatten)]
    exports: ExportArgs,
}

impl Args {
    pub fn run(self) -> anyhow::Result<Outcome> {
        let outputs = || {
            self.output
                .destinations()
                .chain(self.ci.destinations())
                .chain(self.exports.destinations())
        };
        Console::open(outputs(), self.suppressions.as_slice())?;
        let (target, console) = self.target.open(outputs())?;
        if target.is_nurl() {
            console::note("2 runs: unoptimised as one module, and optimised in parts");
            target.repeat_input()?;
        }
        let options = LeakOptions { suppressions: self.suppressions.clone() };
        let gate = self.ci.guard(&target.name, LeakGate::KIND, leakgate(&target, &options))?;
        console.print(report::text(&gate, self.exports.top, &Sources::default()))?;
        let outcome = self.ci.write(&[gate.check()]);
        self.output.write(&target.name, &gate, |sources| report::section(&gate, sources))?;
        if self.exports.destinations().any(Option::is_some) {
            let profile = report::profile(&gate);
            self.exports
                .write(&profile, &target.name, || flame::svg(&profile, report::PROFILE_TITLE))?;
        }
        outcome
    }
}
