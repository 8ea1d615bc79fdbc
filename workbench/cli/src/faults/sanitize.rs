//! `nurl-wb sanitize`

use anyhow::ensure;
use nurl_driver::{Sanitizer, Sanitizers, Split};
use nurl_wb_measure::faults::{self, SanitizeOptions};
use nurl_wb_model::Outcome;
use nurl_wb_model::store::Store;
use nurl_wb_reports::Sources;
use nurl_wb_reports::faults::sanitize;

use crate::outputs::{CiArgs, OutputArgs};
use crate::target_args::{Subject, SubjectArgs};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The sanitizers to build a NURL target with [default: address,leak]
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    sanitize: Vec<Sanitizer>,
    /// Build a NURL target in this many parts; 1 is one module
    #[arg(long, value_name = "N")]
    parts: Option<usize>,
    #[command(flatten)]
    subject: SubjectArgs,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    ci: CiArgs,
}

impl Args {
    pub fn run(self) -> anyhow::Result<Outcome> {
        self.output.check_store(&Store::here())?;
        let (name, subject, console) =
            self.subject.open(self.output.destinations().chain(self.ci.destinations()))?;
        ensure!(
            !matches!(&subject, Subject::Target(target) if !target.is_nurl())
                || self.sanitize.is_empty() && self.parts.is_none(),
            "--sanitize and --parts say how to build a .nu file, and {name} is built already"
        );
        let run = match &subject {
            Subject::Target(target) => faults::sanitize(target, &self.options()),
            Subject::Tests(tests) => {
                nurl_wb_measure::tests::sanitize(&name, tests, &self.options())
            }
        };
        let run = self.ci.guard(&name, "sanitize", run)?;
        console.print(sanitize::text(&run, &Sources::default()));
        self.output.write(&name, &run, |sources| sanitize::section(&run, sources));
        Ok(self.ci.write(&[run.check()]))
    }

    fn options(&self) -> SanitizeOptions {
        let sanitizers =
            (!self.sanitize.is_empty()).then(|| Sanitizers::default().with(&self.sanitize));
        SanitizeOptions { sanitizers, split: self.parts.map_or(Split::Auto, Split::of_count) }
    }
}
