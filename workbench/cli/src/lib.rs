//! The nurl-wb command.

mod build;
mod console;
mod coverage;
mod destination;
mod doctor;
mod faults;
mod gate;
mod history;
mod losses;
mod memory;
mod outputs;
mod perf;
mod provenance;
mod report;
mod target_args;
mod tui;
mod usage;

use std::process::ExitCode;

use clap::{ColorChoice, CommandFactory, Parser, Subcommand};
use nurl_wb_measure::MeasureError;
use nurl_wb_model::Outcome;
use nurl_wb_process::interrupt;

use crate::destination::Destination;

const EXAMPLES: &str = "\
Examples:
  nurl-wb tui main.nu -- input.json
  nurl-wb report main.nu --out report -- input.json
  nurl-wb memgate ./server --budget 64MiB
  nurl-wb gate --update-baseline
  nurl-wb leakgate make --only 'test_*' -- check

Exit status:
  0  measured, and fine
  1  measured, and a gate failed, something was found or the program itself failed
  2  could not measure";

/// Tells you what a compiled program does: coverage, instructions, memory, leaks and crashes.
#[derive(Debug, Parser)]
#[command(name = "nurl-wb", version, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// When to use colour
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto", display_order = 900)]
    color: ColorChoice,
    /// The same as --color never
    #[arg(long, global = true, display_order = 900)]
    no_color: bool,
}

#[derive(Debug, Subcommand)]
#[allow(clippy::large_enum_variant, reason = "there is one of these in a process")]
enum Command {
    /// Explore a project, a program or saved runs interactively; a bare nurl-wb does this
    #[command(after_help = tui::EXAMPLES)]
    Tui(tui::Args),
    /// Measure everything that applies to a program, and write one page about it
    Report(report::Args),
    #[command(flatten)]
    Faults(faults::Command),
    #[command(flatten)]
    Coverage(coverage::Command),
    #[command(flatten)]
    Perf(perf::Command),
    #[command(flatten)]
    Memory(memory::Command),
    /// Run every gate that nurl-wb.toml names
    Gate(gate::GateArgs),
    /// Join the saved runs of CI shards into one report
    Merge(gate::MergeArgs),
    /// List the saved runs, and their trends from commit to commit
    History(history::Args),
    /// Build a NURL program in one of the workbench's modes
    Build(build::Args),
    /// Show what this machine can measure, and how to mend each gap
    Doctor(doctor::Args),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

/// The command line's grammar, for completions and man pages.
pub fn command() -> clap::Command {
    Cli::command()
}

pub fn main() -> ExitCode {
    let cli = parse();
    console::set_color(if cli.no_color { ColorChoice::Never } else { cli.color });
    let result = interrupt::install().map_err(Into::into).and_then(|()| run(cli.command));
    interrupt::finish();
    nurl_driver::fallback_notice().iter().for_each(console::note);
    let outcome = result.unwrap_or_else(|error| {
        console::error(format!("{error:#}"));
        error.downcast_ref().map_or(Outcome::Unmeasured, MeasureError::outcome)
    });
    ExitCode::from(outcome.max(losses::confess()) as u8)
}

/// On a terminal, no command means `tui`.
fn parse() -> Cli {
    use clap::error::ErrorKind::{DisplayHelpOnMissingArgumentOrSubcommand, MissingSubcommand};
    Cli::try_parse().unwrap_or_else(|error| {
        let lacks_command =
            matches!(error.kind(), MissingSubcommand | DisplayHelpOnMissingArgumentOrSubcommand);
        let with_tui = Cli::try_parse_from(std::env::args_os().chain(["tui".into()])).ok();
        let is_tui = |cli: &Cli| matches!(cli.command, Command::Tui(_));
        with_tui.filter(|cli| lacks_command && is_tui(cli) && tui::has_terminal()).unwrap_or_else(
            || usage::with_advice(error, &Vec::from_iter(std::env::args_os().skip(1))).exit(),
        )
    })
}

fn run(command: Command) -> anyhow::Result<Outcome> {
    match command {
        Command::Faults(command) => command.run(),
        Command::Coverage(command) => command.run(),
        Command::Perf(command) => command.run(),
        Command::Memory(command) => command.run(),
        Command::Tui(args) => tui::run(args),
        Command::Report(args) => report::run(args),
        Command::Gate(args) => gate::gate(args),
        Command::Merge(args) => gate::merge(args),
        Command::Doctor(args) => doctor::run(args),
        Command::History(args) => history::run(args),
        Command::Build(args) => build::run(args),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "nurl-wb", &mut script);
            Destination::Stdout.write_bytes(script).map(|()| Outcome::Pass)
        }
    }
}
