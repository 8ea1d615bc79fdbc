//! `nurl-wb doctor`

use nurl_wb_model::Outcome;
use nurl_wb_reports::{doctor, json};

use crate::console::Console;
use crate::destination::Destination;
use crate::outputs;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Write the result as JSON, to a path or to - for standard output
    #[arg(long, value_name = "PATH")]
    json: Option<Destination>,
}

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    let console = Console::open([&args.json], &[])?;
    let diagnosis = nurl_wb_measure::doctor::diagnose()?;
    console.print(doctor::text(&diagnosis));
    outputs::write(&args.json, |out| json::write(out, &diagnosis));
    Ok(diagnosis.outcome())
}
