//! The output options that commands share.

use clap::Args;
use nurl_wb_model::Document;
use nurl_wb_reports::html::{self, Section};
use nurl_wb_reports::{ReportError, Sources, json};

use crate::destination::Destination;

#[derive(Debug, Args)]
#[command(next_help_heading = "Output (a path, or - for standard output)")]
pub struct OutputArgs {
    /// Write the measurement as JSON
    #[arg(long, value_name = "PATH")]
    pub json: Option<Destination>,
    /// Write a self-contained HTML page
    #[arg(long, value_name = "PATH")]
    pub html: Option<Destination>,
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
        if let Some(destination) = &self.json {
            destination.write(|out| json::write(out, document))?;
        }
        if let Some(destination) = &self.html {
            let sources = Sources::default();
            destination.write_bytes(html::page(subject, &[section(&sources)?], &sources)?)?;
        }
        Ok(())
    }
}
