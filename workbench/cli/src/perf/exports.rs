//! The outputs that every profile has.

use clap::Args;
use nurl_wb_model::Profile;
use nurl_wb_reports::ReportError;
use nurl_wb_reports::perf::{callgrind, folded, pprof};

use crate::destination::Destination;
use crate::outputs::{self, HEADING};

#[derive(Debug, Args)]
#[command(next_help_heading = HEADING)]
pub struct ExportArgs {
    /// Write a flame graph as SVG
    #[arg(long, value_name = "PATH")]
    flamegraph: Option<Destination>,
    /// Write folded stacks
    #[arg(long, value_name = "PATH")]
    folded: Option<Destination>,
    /// Write a profile for KCachegrind and callgrind_annotate
    #[arg(long, value_name = "PATH")]
    callgrind: Option<Destination>,
    /// Write a profile for pprof
    #[arg(long, value_name = "PATH")]
    pprof: Option<Destination>,
    /// Print this many rows of each table
    #[arg(long, value_name = "N", default_value_t = 10, help_heading = None)]
    pub top: usize,
}

impl ExportArgs {
    pub fn destinations(&self) -> impl Iterator<Item = &Option<Destination>> {
        [&self.flamegraph, &self.folded, &self.callgrind, &self.pprof].into_iter()
    }

    pub fn write(
        &self,
        profile: &Profile,
        subject: &str,
        graph: impl FnOnce() -> Result<String, ReportError>,
    ) {
        outputs::write_text(&self.flamegraph, graph);
        outputs::write(&self.folded, |out| folded::write(profile, out));
        outputs::write(&self.callgrind, |out| callgrind::write(profile, subject, out));
        outputs::write(&self.pprof, |out| pprof::write(profile, out));
    }
}
