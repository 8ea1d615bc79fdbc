//! Resident memory, the heap and leaks.

mod leakgate;
mod mem;
mod memgate;

use nurl_wb_model::Outcome;

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Show resident memory over time, and the heap by call stack
    Mem(mem::Args),
    /// Fail when the peak resident memory is over a budget, or has grown
    Memgate(memgate::Args),
    /// Fail on any leak
    Leakgate(leakgate::Args),
}

impl Command {
    pub fn run(self) -> anyhow::Result<Outcome> {
        match self {
            Command::Mem(args) => args.run(),
            Command::Memgate(args) => args.run(),
            Command::Leakgate(args) => args.run(),
        }
    }
}
