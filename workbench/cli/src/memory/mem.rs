//! `nurl-wb mem`

use nurl_wb_measure::memory::{MemOptions, mem};
use nurl_wb_model::Outcome;
use nurl_wb_model::memory::ByteSize;
use nurl_wb_model::store::Store;
use nurl_wb_reports::memory::heap;
use nurl_wb_reports::{Sources, flame};

use crate::outputs::{self, OutputArgs};
use crate::perf::exports::ExportArgs;
use crate::target_args::TargetArgs;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Kill the program when it holds more than this, and show its heap until then
    #[arg(long, value_name = "SIZE")]
    limit: Option<ByteSize>,
    #[command(flatten)]
    target: TargetArgs,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    exports: ExportArgs,
    /// Which profile the flame graph and the other exports hold
    #[arg(long, value_enum, default_value_t, help_heading = outputs::HEADING)]
    view: View,
}

#[derive(Clone, Copy, Debug, Default, clap::ValueEnum)]
enum View {
    /// The bytes that were held when the heap peaked
    #[default]
    Peak,
    /// All the bytes that were allocated
    Allocated,
    /// The blocks that were freed before their thread allocated another
    ShortLived,
}

impl Args {
    pub fn run(self) -> anyhow::Result<Outcome> {
        self.output.check_store(&Store::here())?;
        let (target, console) =
            self.target.open(self.output.destinations().chain(self.exports.destinations()))?;
        let mem = mem(&target, &MemOptions { limit_bytes: self.limit.map(|limit| limit.0) })?;
        console.print(heap::text(&mem, self.exports.top, &Sources::default()));
        self.output.write(&target.name, &mem, |sources| heap::section(&mem, sources));
        let view = match self.view {
            View::Peak => heap::View::AtPeak,
            View::Allocated => heap::View::Allocated,
            View::ShortLived => heap::View::ShortLived,
        };
        if let Some(profile) = mem.heap.as_ref().map(|heap| view.profile(heap)) {
            self.exports.write(profile, &target.name, || flame::svg(profile, view.title()));
        }
        Ok(mem.outcome())
    }
}
