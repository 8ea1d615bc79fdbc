//! Crashes and sanitizer findings.

mod gdb_script;
mod run;
mod sanitize;
mod symbolize;

use nurl_wb_model::Outcome;

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Run a program; show a panic or fatal signal as a backtrace with source
    Run(run::Args),
    /// Resolve the frames in a log, or addresses in a binary
    Symbolize(symbolize::Args),
    /// Run a program under the sanitizers, and list the distinct findings
    Sanitize(sanitize::Args),
    /// Print the gdb commands that set it up for NURL: nurl-wb gdb-script > nurl.gdb; gdb -x nurl.gdb PROGRAM
    GdbScript,
}

impl Command {
    pub fn run(self) -> anyhow::Result<Outcome> {
        match self {
            Command::Run(args) => args.run(),
            Command::Symbolize(args) => args.run(),
            Command::Sanitize(args) => args.run(),
            Command::GdbScript => gdb_script::run(),
        }
    }
}
