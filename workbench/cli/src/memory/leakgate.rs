//! `nurl-wb leakgate`

use std::path::PathBuf;

use nurl_wb_measure::memory::{LeakOptions, leakgate};
use nurl_wb_model::memory::LeakGate;
use nurl_wb_model::store::Store;
use nurl_wb_model::{Document, Outcome};
use nurl_wb_reports::memory::leakgate as report;
use nurl_wb_reports::{Sources, flame};

use crate::console::{self, Console};
use crate::outputs::{CiArgs, OutputArgs};
use crate::perf::exports::ExportArgs;
use crate::target_args::{Subject, SubjectArgs};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Leaks to ignore, in LeakSanitizer's format: a `leak:PATTERN` on each line
    #[arg(long, value_name = "FILE")]
    suppressions: Option<PathBuf>,
    #[command(flatten)]
    subject: SubjectArgs,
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
        self.output.check_store(&Store::here())?;
        Console::open(outputs(), self.suppressions.as_slice())?;
        let (name, subject, console) = self.subject.open(outputs())?;
        if let Subject::Target(target) = &subject
            && target.is_nurl()
        {
            console::note("2 runs: unoptimised as one module, and optimised in parts");
            target.repeat_input()?;
        }
        let options = LeakOptions { suppressions: self.suppressions.clone() };
        let gate = match &subject {
            Subject::Target(target) => leakgate(target, &options),
            Subject::Tests(tests) => nurl_wb_measure::tests::leakgate(&name, tests, &options),
        };
        let gate = self.ci.guard(&name, LeakGate::KIND, gate)?;
        console.print(report::text(&gate, self.exports.top, &Sources::default()));

        self.output.write(&name, &gate, |sources| report::section(&gate, sources));
        if self.exports.destinations().any(Option::is_some) {
            let profile = report::profile(&gate);
            self.exports.write(&profile, &name, || flame::svg(&profile, report::PROFILE_TITLE));
        }
        Ok(self.ci.write(&[gate.check()]))
    }
}
