//! `nurl-wb run`

use nurl_wb_measure::faults;
use nurl_wb_model::Outcome;
use nurl_wb_model::store::Store;
use nurl_wb_reports::Sources;
use nurl_wb_reports::faults::crash;

use crate::outputs::{CiArgs, OutputArgs};
use crate::target_args::TargetArgs;

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    target: TargetArgs,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    ci: CiArgs,
}

impl Args {
    pub fn run(self) -> anyhow::Result<Outcome> {
        self.output.check_store(&Store::here())?;
        let (target, console) =
            self.target.open(self.output.destinations().chain(self.ci.destinations()))?;
        let run = self.ci.guard(&target.name, "run", faults::run(&target))?;
        console.print(crash::text(&run, &Sources::default()));
        self.output.write(&target.name, &run, |sources| crash::section(&run, sources));
        Ok(self.ci.write(&[run.check()]))
    }
}
