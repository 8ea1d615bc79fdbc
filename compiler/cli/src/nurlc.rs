//! `nurlc`: source to LLVM IR.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, ValueEnum};
use nurl_driver::{BuildError, Compiled, Input, SourceFlags, Split};

use crate::terminal::{self, Colour};

/// Compiles a NURL file to LLVM IR or C on standard output.
#[derive(Parser)]
#[command(
    name = "nurlc",
    version,
    after_help = "Link the IR by hand:\n  nurlc app.nu > app.ll && clang -O2 app.ll $(nurl runtime-path) -lm -lpthread\n\nExit status: 0 accepted, 1 rejected, 2 wrong usage, 3 internal error."
)]
struct Arguments {
    #[arg(value_name = "FILE.nu", required_unless_present = "stdin")]
    file: Option<PathBuf>,
    /// Read the source from standard input, as if it were the file NAME
    #[arg(long, value_name = "NAME", conflicts_with = "file")]
    stdin: Option<PathBuf>,
    /// Only check the program, and print nothing
    #[arg(long)]
    check: bool,
    /// What to print
    #[arg(long, value_name = "FORM", default_value = "llvm")]
    emit: Emit,
    /// Emit debug info
    #[arg(long = "g", short = 'g')]
    debug: bool,
    /// Write PREFIX.gcno, and make the program count its runs in PREFIX.gcda
    #[arg(long, value_name = "PREFIX")]
    coverage: Option<PathBuf>,
    /// Mark the functions for clang's -fsanitize=address
    #[arg(long)]
    sanitize_address: bool,
    /// With --split, also write the parts to PREFIX.0.ll, PREFIX.1.ll, … (.c with --emit=c) [default: FILE without .nu]
    #[arg(long, value_name = "PREFIX", requires = "split")]
    split_out: Option<PathBuf>,
    #[command(flatten)]
    source: SourceFlags,
    #[command(flatten)]
    colour: Colour,
}

#[derive(Clone, Copy, ValueEnum)]
enum Emit {
    Llvm,
    C,
    Mir,
}

/// The command line's grammar, for completions and man pages.
pub fn command() -> clap::Command {
    Arguments::command()
}

pub fn main() -> ExitCode {
    let arguments = Arguments::parse();
    terminal::run(|| arguments.run().map(|()| 0))
}

impl Arguments {
    fn run(self) -> Result<(), BuildError> {
        let mut options = self.colour.base_options()?;
        options.split = Split::OneModule;
        self.source.clone().apply(&mut options);
        options.debug_info |= self.debug;
        options.sanitizers.address |= self.sanitize_address;
        options.coverage = self.coverage.is_some();

        let unreadable = |cause| BuildError::Unreadable(format!("standard input: {cause}"));
        let text = self
            .stdin
            .is_some()
            .then(|| std::io::read_to_string(std::io::stdin()))
            .transpose()
            .map_err(unreadable)?;
        let path = self.stdin.clone().or(self.file.clone()).unwrap_or_default();
        let input = text.as_deref().map_or(Input::File(&path), |text| Input::Text(&path, text));
        let data = self.coverage.as_ref().map(|prefix| prefix.with_added_extension("gcda"));
        if data.is_some() || options.split != Split::OneModule {
            terminal::handle_interrupts()?;
        }
        nurl_driver::exit_after_next_build();
        nurl_driver::compile(input, &options, data.as_deref(), |compiled| {
            terminal::complain(&compiled.warnings);
            if self.check {
                return Ok(());
            }
            data.iter().try_for_each(|data| compiled.publish_coverage_notes(data))?;
            if options.split != Split::OneModule {
                write_parts(
                    &compiled,
                    self.split_out.clone().unwrap_or_else(|| path.with_extension("")),
                    self.emit,
                )?;
            }
            terminal::print(&match self.emit {
                Emit::Llvm => compiled.whole_llvm(),
                Emit::C => compiled.whole_c(),
                Emit::Mir => compiled.mir(),
            })
        })
    }
}

fn write_parts(compiled: &Compiled, prefix: PathBuf, emit: Emit) -> Result<(), BuildError> {
    let partition = compiled.partition();
    partition.parts.iter().enumerate().try_for_each(|(index, part)| {
        let (extension, text) = match emit {
            Emit::C => ("c", compiled.c(&partition, part)),
            _ => ("ll", compiled.llvm(&partition, part)),
        };
        let path = prefix.with_added_extension(format!("{index}.{extension}"));
        compiled.refuse_as_output(&path)?;
        nurl_driver::publish(&path, text.as_bytes(), false)
    })
}
