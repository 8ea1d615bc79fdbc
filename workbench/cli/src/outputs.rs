//! The output options that commands share.

use std::fs::File;
use std::io::Write;
use std::path::Path;

use anyhow::Context;
use clap::Args;
use nurl_wb_measure::MeasureError;
use nurl_wb_model::store::{RunName, Store};
use nurl_wb_model::{Check, Document, Outcome};
use nurl_wb_reports::html::{self, Section};
use nurl_wb_reports::{ReportError, Sources, ci, json};

use crate::console::Console;
use crate::destination::Destination;
use crate::provenance;

pub const HEADING: &str = "Output (a path, or - for standard output)";

#[derive(Debug, Args)]
#[command(next_help_heading = HEADING)]
pub struct OutputArgs {
    /// Write the measurement as JSON
    #[arg(long, value_name = "PATH")]
    pub json: Option<Destination>,
    /// Write a self-contained HTML page
    #[arg(long, value_name = "PATH")]
    pub html: Option<Destination>,
    /// Keep the run in .nurl-wb/, as @NAME
    #[arg(long, value_name = "NAME")]
    pub save: Option<RunName>,
}

impl OutputArgs {
    pub fn destinations(&self) -> impl Iterator<Item = &Option<Destination>> {
        [&self.json, &self.html].into_iter()
    }

    /// Writes whatever was asked for. `subject` names what was measured: the target, as a rule.
    pub fn write(
        &self,
        subject: &str,
        document: &impl Document,
        section: impl FnOnce(&Sources) -> Result<Section, ReportError>,
    ) -> anyhow::Result<()> {
        let saved = self.save.as_ref().map_or(Ok(()), |name| save(name, subject, document));
        let json = self
            .json
            .as_ref()
            .map_or(Ok(()), |destination| destination.write(|out| json::write(out, document)));
        let html = self.write_page(subject, |sources| Ok(vec![section(sources)?]));
        saved.and(json).and(html)
    }

    pub fn write_page(
        &self,
        title: &str,
        sections: impl FnOnce(&Sources) -> Result<Vec<Section>, ReportError>,
    ) -> anyhow::Result<()> {
        let Some(destination) = &self.html else { return Ok(()) };
        let sources = Sources::default();
        destination.write_bytes(html::page(title, &sections(&sources)?, &sources)?)
    }
}

pub fn save(name: &RunName, subject: &str, document: &impl Document) -> anyhow::Result<()> {
    Store::here().save(document, &provenance::describe(name.as_str(), subject, Path::new(".")))?;
    Ok(())
}

#[derive(Debug, Args)]
#[command(next_help_heading = HEADING)]
pub struct CiArgs {
    /// Write a summary in Markdown
    #[arg(long, value_name = "PATH")]
    pub markdown: Option<Destination>,
    /// Write JUnit XML, with a test case for each gate
    #[arg(long, value_name = "PATH")]
    pub junit: Option<Destination>,
    /// Write the findings as SARIF 2.1.0
    #[arg(long, value_name = "PATH")]
    pub sarif: Option<Destination>,
}

impl CiArgs {
    pub fn destinations(&self) -> impl Iterator<Item = &Option<Destination>> {
        [&self.markdown, &self.junit, &self.sarif].into_iter()
    }

    /// Writes what was asked for, and on GitHub Actions the step summary and annotations. Returns the worst outcome.
    pub fn write(&self, checks: &[Check]) -> anyhow::Result<Outcome> {
        self.write_with_markdown(checks, |sources| ci::markdown::summary(checks, sources))
    }

    /// The same, for a command with Markdown of its own.
    pub fn write_with_markdown(
        &self,
        checks: &[Check],
        markdown: impl Fn(&Sources) -> String,
    ) -> anyhow::Result<Outcome> {
        let sources = repository_sources();
        let write = |destination: &Option<Destination>, render: &dyn Fn() -> String| {
            destination.as_ref().map_or(Ok(()), |destination| destination.write_bytes(render()))
        };
        let written = [
            write(&self.markdown, &|| markdown(&sources)),
            write(&self.junit, &|| ci::junit::xml(checks, &sources)),
            write(&self.sarif, &|| ci::sarif::log(checks, &sources)),
        ];
        if std::env::var_os("GITHUB_ACTIONS").is_some_and(|value| value == "true") {
            Console::current().print(ci::github::annotations(checks, &sources))?;
            if let Some(path) =
                std::env::var_os("GITHUB_STEP_SUMMARY").filter(|path| !path.is_empty())
            {
                let summary = markdown(&sources) + "\n";
                let appended = File::options()
                    .append(true)
                    .create(true)
                    .open(&path)
                    .and_then(|mut file| file.write_all(summary.as_bytes()));
                appended.with_context(|| {
                    format!("cannot add to the step summary, {}", path.display())
                })?;
            }
        }
        written.into_iter().collect::<anyhow::Result<()>>()?;
        Ok(checks.iter().map(|check| check.outcome).max().unwrap_or(Outcome::Unmeasured))
    }

    /// Passes a measurement on. Where there is none, first tells CI why, so that no stale report stands.
    pub fn guard<T>(
        &self,
        target: &str,
        gate: &str,
        measured: Result<T, MeasureError>,
    ) -> anyhow::Result<T> {
        measured.or_else(|error| {
            self.write(&[Check::new(target, gate, error.outcome(), error.to_string())])?;
            Err(error.into())
        })
    }
}

/// CI systems want paths from the top of the repository.
fn repository_sources() -> Sources {
    let here = std::env::current_dir().unwrap_or_default();
    Sources::new(here.ancestors().find(|folder| folder.join(".git").exists()).unwrap_or(&here))
}
