//! `perf count` and `perf record`.

use clap::Args;
use nurl_wb_measure::Target;
use nurl_wb_measure::perf::{self, CountOptions};
use nurl_wb_model::store::Store;
use nurl_wb_model::{Document, Outcome, Profile};
use nurl_wb_reports::html::Section;
use nurl_wb_reports::perf::{count_section, count_text, record_section, record_text};
use nurl_wb_reports::{ReportError, Sources, flame};

use super::CounterArgs;
use super::exports::ExportArgs;
use crate::console::Console;
use crate::outputs::OutputArgs;
use crate::target_args::TargetArgs;

#[derive(Debug, Args)]
pub struct CountArgs {
    #[command(flatten)]
    counter: CounterArgs,
    #[command(flatten)]
    shared: ProfileArgs,
}

impl CountArgs {
    pub fn run(self) -> anyhow::Result<Outcome> {
        let (target, console) = self.shared.open()?;
        let count = perf::count(&target, &CountOptions { counter: self.counter.asked() })?;
        console.print(count_text(&count, self.shared.exports.top, &Sources::default()));
        self.shared.write(&target.name, &count, &count.breakdown.profile, count_section);
        // Freeing a large profile frame by frame would only delay the exit.
        std::mem::forget(count);
        Ok(Outcome::Pass)
    }
}

#[derive(Debug, Args)]
pub struct RecordArgs {
    /// Samples in a second of each thread's CPU time
    #[arg(long, value_name = "HZ", default_value_t = super::USUAL_FREQUENCY, value_parser = clap::value_parser!(u32).range(1..=20_000))]
    frequency: u32,
    #[command(flatten)]
    shared: ProfileArgs,
}

impl RecordArgs {
    pub fn run(self) -> anyhow::Result<Outcome> {
        let (target, console) = self.shared.open()?;
        let recording = perf::record(&target, self.frequency)?;
        console.print(record_text(&recording, self.shared.exports.top, &Sources::default()));
        self.shared.write(&target.name, &recording, &recording.breakdown.profile, record_section);
        recording.failure.iter().for_each(crate::console::error);
        Ok(recording.outcome())
    }
}

#[derive(Debug, Args)]
struct ProfileArgs {
    #[command(flatten)]
    target: TargetArgs,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    exports: ExportArgs,
}

impl ProfileArgs {
    fn open(&self) -> anyhow::Result<(Target, Console)> {
        self.output.check_store(&Store::here())?;
        self.target.open(self.output.destinations().chain(self.exports.destinations()))
    }

    fn write<D: Document + Sync>(
        &self,
        subject: &str,
        document: &D,
        profile: &Profile,
        section: fn(&D, &Sources) -> Result<Section, ReportError>,
    ) {
        rayon::join(
            || self.output.write(subject, document, |sources| section(document, sources)),
            || self.exports.write(profile, subject, || flame::svg(profile, subject)),
        );
    }
}
