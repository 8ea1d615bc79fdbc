//! Instruction counts, samples and comparisons.

mod compare;
mod count;
pub(crate) mod exports;

use clap::{Args, Subcommand, ValueEnum};
use nurl_wb_model::Outcome;
use nurl_wb_model::perf::Counter;

/// In hertz. It is prime, so that it keeps step with no timer of the program's.
pub const USUAL_FREQUENCY: u32 = 1999;

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Count instructions, sample CPU time, or compare two programs
    #[command(subcommand)]
    Perf(Perf),
}

#[derive(Debug, Subcommand)]
pub enum Perf {
    /// Count user-space instructions, by function, line and call stack
    #[command(
        after_help = "Example:\n  nurl-wb perf count ./parser --flamegraph parser.svg -- big.json"
    )]
    Count(Box<count::CountArgs>),
    /// Sample CPU time, with call stacks
    #[command(after_help = "Example:\n  nurl-wb perf record ./server --html server.html")]
    Record(Box<count::RecordArgs>),
    /// Count two programs, or two builds of one, and explain the difference
    #[command(after_help = compare::EXAMPLES)]
    Compare(Box<compare::CompareArgs>),
}

impl Command {
    pub fn run(self) -> anyhow::Result<Outcome> {
        let Command::Perf(command) = self;
        match command {
            Perf::Count(args) => args.run(),
            Perf::Record(args) => args.run(),
            Perf::Compare(args) => args.run(),
        }
    }
}

#[derive(Debug, Args)]
struct CounterArgs {
    /// What counts the instructions
    #[arg(long, value_enum, default_value_t, help_heading = None)]
    counter: CounterChoice,
}

#[derive(Clone, Copy, Debug, Default, ValueEnum)]
enum CounterChoice {
    /// The first of the others that works on this machine
    #[default]
    Auto,
    /// Our own, for x86-64: repeatable, with every call stack
    Exact,
    /// The CPU's: native speed, with sampled stacks
    Pmu,
    /// Callgrind: slow, but for any CPU
    Valgrind,
}

impl CounterArgs {
    fn asked(&self) -> Option<Counter> {
        match self.counter {
            CounterChoice::Auto => None,
            CounterChoice::Exact => Some(Counter::Exact),
            CounterChoice::Pmu => Some(Counter::Pmu),
            CounterChoice::Valgrind => Some(Counter::Valgrind),
        }
    }
}
