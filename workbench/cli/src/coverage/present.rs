//! Prints and writes a coverage result.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use nurl_wb_measure::MeasureError;
use nurl_wb_model::coverage::Coverage;
use nurl_wb_model::{Check, Outcome};
use nurl_wb_reports::Sources;
use nurl_wb_reports::coverage as views;

use super::args::ReportArgs;
use crate::console::{self, Console};
use crate::destination::Destination;
use crate::outputs;

/// One racy program can leave thousands of negative counts.
const MAX_WARNINGS: usize = 10;

impl ReportArgs {
    pub fn present(
        &self,
        name: &str,
        measured: Result<Coverage, MeasureError>,
        console: Console,
    ) -> anyhow::Result<Outcome> {
        let coverage = self.ci.guard(name, "coverage", measured)?;
        // Only now is it known which sources are inputs.
        let read = self.at_risk(coverage.files.iter().map(|file| coverage.root.join(&file.path)));
        self.destinations().flatten().try_for_each(|destination| destination.check(&read))?;

        let (check, sources) = (self.gate().check(name, &coverage), Sources::default());
        for file in coverage.files.iter().filter(|_| self.uncovered) {
            console.print(views::uncovered(&coverage, file, &sources));
        }
        if !self.quiet {
            console.print(views::table(&coverage));
        }
        self.tell_problems(&coverage, &check);

        self.output.write_data(name, &coverage);
        outputs::write(&self.lcov, |out| views::lcov::write(out, &coverage));
        outputs::write(&self.cobertura, |out| {
            views::cobertura::write(out, &coverage, SystemTime::now())
        });
        outputs::write(&self.output.html, |out| {
            views::write_page(out, &coverage, &check, &sources)
        });
        Ok(self.ci.write_with_markdown(std::slice::from_ref(&check), |_| {
            views::markdown(&coverage, &check)
        }))
    }

    /// The inputs that an output could be. There are thousands, and their paths are real ones, so
    /// names are compared before any is looked up.
    pub fn at_risk(&self, inputs: impl Iterator<Item = impl AsRef<Path>>) -> Vec<PathBuf> {
        let outputs = self.destinations().filter_map(|destination| match destination {
            Some(Destination::Path(path)) => Some([path.clone(), path.canonicalize().ok()?]),
            _ => None,
        });
        let outputs: Vec<PathBuf> = outputs.flatten().collect();
        let is_namesake =
            |input: &Path| outputs.iter().any(|output| output.file_name() == input.file_name());
        inputs
            .filter(|input| is_namesake(input.as_ref()))
            .map(|input| input.as_ref().to_owned())
            .collect()
    }

    fn tell_problems(&self, coverage: &Coverage, check: &Check) {
        coverage.warnings.iter().take(MAX_WARNINGS).for_each(console::warning);
        if let Some(more @ 1..) = coverage.warnings.len().checked_sub(MAX_WARNINGS) {
            console::warning(format!("and {more} more, which --json lists"));
        }
        coverage.failures.iter().for_each(console::error);
        coverage.unreadable.iter().for_each(if self.keep_going {
            console::warning
        } else {
            console::error
        });
        if check.outcome != Outcome::Pass {
            console::error(check.summary.lines().next().unwrap_or_default());
        }
    }
}
