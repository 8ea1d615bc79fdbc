//! `nurl-wb sanitize`

use anyhow::ensure;
use nurl_driver::{Sanitizer, Sanitizers, Split};
use nurl_wb_measure::faults::{self, SanitizeOptions};
use nurl_wb_model::Outcome;
use nurl_wb_reports::Sources;
use nurl_wb_reports::faults::sanitize;

use crate::outputs::{CiArgs, OutputArgs};
use crate::target_args::TargetArgs;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The sanitizers to build a NURL target with [default: address,leak]
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    sanitize: Vec<Sanitizer>,
    /// Build a NURL target in this many parts; 1 is one module
    #[arg(long, value_name = "N")]
    parts: Option<usize>,
    #[command(flatten)]
    target: TargetArgs,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    ci: CiArgs,
}

impl Args {
    pub fn run(self) -> anyhow::Result<Outcome> {
        let (target, console) =
            self.target.open(self.output.destinations().chain(self.ci.destinations()))?;
        ensure!(
            target.is_nurl() || self.sanitize.is_empty() && self.parts.is_none(),
            "--sanitize and --parts say how to build a .nu file, and {} is built already",
            target.name
        );
        let run =
            self.ci.guard(&target.name, "sanitize", faults::sanitize(&target, &self.options()))?;
        console.print(sanitize::text(&run, &Sources::default()))?;
        self.output.write(&target.name, &run, |sources| sanitize::section(&run, sources))?;
        self.ci.write(&[run.check()])
    }

    fn options(&self) -> SanitizeOptions {
        let sanitizers =
            (!self.sanitize.is_empty()).then(|| Sanitizers::default().with(&self.sanitize));
        let split = match self.parts {
            None => Split::Auto,
            Some(0 | 1) => Split::OneModule,
            Some(parts) => Split::Parts(parts),
        };
        SanitizeOptions { sanitizers, split }
    }
}
