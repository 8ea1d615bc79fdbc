//! Resident memory, the heap and leaks.

use nurl_wb_model::Outcome;

#[derive(Debug, clap::Subcommand)]
pub enum Command {}

impl Command {
    pub fn run(self) -> anyhow::Result<Outcome> {
        match self {}
    }
}
