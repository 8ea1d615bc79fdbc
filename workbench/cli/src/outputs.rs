//! The output options that commands share.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::Context;
use clap::Args;
use nurl_wb_measure::{MeasureError, git};
use nurl_wb_model::store::{RunInfo, RunName, Store, StoreError};
use nurl_wb_model::{Check, Document, Outcome};
use nurl_wb_process::interrupt;
use nurl_wb_reports::html::{self, Section};
use nurl_wb_reports::{ReportError, Sources, ci, json};

use crate::console::Console;
use crate::destination::Destination;
use crate::{losses, provenance};

pub const HEADING: &str = "Output (a path, or - for standard output)";

/// Writes an output, if it was asked for. A failure is a [loss](losses), and stops nothing.
pub fn write(to: &Option<Destination>, content: impl FnOnce(&mut dyn Write) -> io::Result<()>) {
    if let Some(destination) = to {
        losses::note(destination.write(content));
    }
}

/// The same for one that is rendered whole.
pub fn write_text(to: &Option<Destination>, text: impl FnOnce() -> Result<String, ReportError>) {
    write(to, |out| out.write_all(text().map_err(io::Error::other)?.as_bytes()));
}

/// Ctrl-C waits for it, and so leaves no part of a run in the store.
pub fn save(store: &Store, document: &impl Document, run: &RunInfo) -> Result<PathBuf, StoreError> {
    interrupt::held_off(|| store.save(document, run))
}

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

    /// Call it before the work, so that no measurement is made only to be lost.
    pub fn check_store(&self, store: &Store) -> Result<(), StoreError> {
        self.save.as_ref().map_or(Ok(()), |_| store.check_writable())
    }

    /// Writes whatever was asked for. `subject` names what was measured: the target, as a rule.
    pub fn write(
        &self,
        subject: &str,
        document: &(impl Document + Sync),
        section: impl FnOnce(&Sources) -> Result<Section, ReportError> + Send,
    ) {
        rayon::join(
            || self.write_page(subject, |sources| Ok(vec![section(sources)?])),
            || self.write_data(subject, document),
        );
    }

    /// `--save` and `--json`.
    pub fn write_data(&self, subject: &str, document: &impl Document) {
        if let Some(name) = &self.save {
            let run = provenance::describe(name.as_str(), subject, Path::new("."));
            losses::note(save(&Store::here(), document, &run));
        }
        write(&self.json, |out| json::write(out, document));
    }

    pub fn write_page(
        &self,
        title: &str,
        sections: impl FnOnce(&Sources) -> Result<Vec<Section>, ReportError>,
    ) {
        let sources = Sources::default();
        write_text(&self.html, || html::page(title, &sections(&sources)?, &sources));
    }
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
    pub fn write(&self, checks: &[Check]) -> Outcome {
        self.write_with_markdown(checks, |sources| ci::markdown::summary(checks, sources))
    }

    /// The same, for a command with Markdown of its own.
    pub fn write_with_markdown(
        &self,
        checks: &[Check],
        markdown: impl Fn(&Sources) -> String,
    ) -> Outcome {
        let sources = repository_sources();
        write_text(&self.markdown, || Ok(markdown(&sources)));
        write_text(&self.junit, || Ok(ci::junit::xml(checks, &sources)));
        write(&self.sarif, |out| ci::sarif::write(out, checks, &sources));
        if std::env::var_os("GITHUB_ACTIONS").is_some_and(|value| value == "true") {
            Console::current().print(ci::github::annotations(checks, &sources));
            losses::note(add_to_step_summary(|| markdown(&sources)));
        }
        checks.iter().map(|check| check.outcome).max().unwrap_or(Outcome::Unmeasured)
    }

    /// Passes a measurement on. Where there is none, first tells CI why, so that no stale report stands.
    pub fn guard<T>(
        &self,
        target: &str,
        gate: &str,
        measured: Result<T, MeasureError>,
    ) -> anyhow::Result<T> {
        measured.map_err(|error| {
            self.write(&[Check::new(target, gate, error.outcome(), error.to_string())]);
            error.into()
        })
    }
}

fn add_to_step_summary(markdown: impl FnOnce() -> String) -> anyhow::Result<()> {
    let Some(path) = std::env::var_os("GITHUB_STEP_SUMMARY").filter(|path| !path.is_empty()) else {
        return Ok(());
    };
    let file = File::options().append(true).create(true).open(&path);
    file.and_then(|mut file| file.write_all((markdown() + "\n").as_bytes()))
        .with_context(|| format!("cannot add to the step summary, {}", path.display()))
}

/// CI systems want paths from the top of the repository.
fn repository_sources() -> Sources {
    let here = std::env::current_dir().unwrap_or_default();
    Sources::new(git::top_around(&here).unwrap_or(here))
}
