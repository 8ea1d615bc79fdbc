//! `perf count` and `perf record`.

use clap::Args;
use nurl_wb_measure::perf::{self, CountOptions};
use nurl_wb_model::Outcome;
use nurl_wb_reports::perf::{count_section, count_text, record_section, record_text};
use nurl_wb_reports::{Sources, flame};

use super::CounterArgs;
use super::exports::ExportArgs;
use crate::outputs::OutputArgs;
use crate::target_args::TargetArgs;

#[derive(Debug, Args)]
pub struct CountArgs {
    #[command(flatten)]
    counter: CounterArgs,
    #[command(flatten)]
    target: TargetArgs,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    exports: ExportArgs,
}

impl CountArgs {
    pub fn run(self) -> anyhow::Result<Outcome> {
        let (target, console) =
            self.target.open(self.output.destinations().chain(self.exports.destinations()))?;
        let count = perf::count(&target, &CountOptions { counter: self.counter.asked() })?;
        console.print(count_text(&count, self.exports.top, &Sources::default()))?;
        let profile = &count.breakdown.profile;
        let exported =
            self.exports.write(profile, &target.name, || flame::svg(profile, &target.name));
        self.output
            .write(&target.name, &count, |sources| count_section(&count, sources))
            .and(exported)?;
        Ok(Outcome::Pass)
    }
}

#[derive(Debug, Args)]
pub struct RecordArgs {
    /// Samples in a second of each thread's CPU time
    #[arg(long, value_name = "HZ", default_value_t = 1999, value_parser = clap::value_parser!(u32).range(1..=20_000))]
    frequency: u32,
    #[command(flatten)]
    target: TargetArgs,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    exports: ExportArgs,
}

impl RecordArgs {
    pub fn run(self) -> anyhow::Result<Outcome> {
        let (target, console) =
            self.target.open(self.output.destinations().chain(self.exports.destinations()))?;
        let recording = perf::record(&target, self.frequency)?;
        console.print(record_text(&recording, self.exports.top, &Sources::default()))?;
        let profile = &recording.breakdown.profile;
        let exported =
            self.exports.write(profile, &target.name, || flame::svg(profile, &target.name));
        self.output
            .write(&target.name, &recording, |sources| record_section(&recording, sources))
            .and(exported)?;
        Ok(Outcome::Pass)
    }
}
