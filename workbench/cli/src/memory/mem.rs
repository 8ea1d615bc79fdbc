//! `nurl-wb mem`

use nurl_wb_measure::memory::{MemOptions, mem};
use nurl_wb_model::Outcome;
use nurl_wb_model::memory::ByteSize;
use nurl_wb_reports::memory::heap;
use nurl_wb_reports::{Sources, flame};

use crate::destination::Destination;
use crate::outputs::{self, OutputArgs};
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
    /// Write a flame graph as SVG
    #[arg(long, value_name = "PATH", help_heading = outputs::HEADING)]
    flamegraph: Option<Destination>,
    /// What the flame graph shows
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
        let (target, console) =
            self.target.open(self.output.destinations().chain([&self.flamegraph]))?;
        let mem = mem(&target, &MemOptions { limit_bytes: self.limit.map(|limit| limit.0) })?;
        console.print(heap::text(&mem, &Sources::default()))?;
        self.output.write(&target.name, &mem, |sources| heap::section(&mem, sources))?;
        let view = match self.view {
            View::Peak => heap::View::AtPeak,
            View::Allocated => heap::View::Allocated,
            View::ShortLived => heap::View::ShortLived,
        };
        if let Some((destination, heap)) = self.flamegraph.as_ref().zip(mem.heap.as_ref()) {
            destination.write_bytes(flame::svg(view.profile(heap), view.title())?)?;
        }
        Ok(mem.outcome())
    }
}
