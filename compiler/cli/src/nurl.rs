//! `nurl`: build and run.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::error::{ContextKind, ContextValue};
use clap::{CommandFactory, Parser, Subcommand};
use nurl_driver::BuildError;

use crate::build::Build;
use crate::cache::CacheCommand;
use crate::check::Check;
use crate::doc::Doc;
use crate::explain::{Explain, Types};
use crate::fmt::Fmt;
use crate::fuzz::Fuzz;
use crate::lsp::Lsp;
use crate::repl::Repl;
use crate::run::Run;
use crate::terminal::{self, Colour};
use crate::test::Test;

/// Builds and runs NURL programs.
#[derive(Parser)]
#[command(
    name = "nurl",
    version,
    args_conflicts_with_subcommands = true,
    subcommand_negates_reqs = true,
    arg_required_else_help = true
)]
#[command(
    after_help = "Examples:\n  nurl app.nu                  build ./app\n  nurl run app.nu -- in.txt    build and run it\n  nurl explain E0401           what a diagnostic means"
)]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    build: Build,
    #[command(flatten)]
    colour: Colour,
}

#[derive(Subcommand)]
enum Command {
    /// Build a program (the default)
    Build(Build),
    /// Build a program, run it, and exit as it did
    Run(Run),
    /// Check files without building them
    Check(Check),
    /// Run the test_* functions and test programs, each in its own process
    Test(Test),
    /// Run the examples in doc comments and Markdown pages
    Doctest(Test),
    /// Print the public declarations of modules as Markdown
    Doc(Doc),
    /// Put source files in their canonical form
    Fmt(Fmt),
    /// Show each function's signature, with what the compiler inferred
    Types(Types),
    /// Show a file's moves, drops, allocations and hidden copies, or what a diagnostic's code means
    Explain(Explain),
    /// Serve an editor, over the Language Server Protocol
    Lsp(Lsp),
    /// Evaluate declarations, statements and expressions as you enter them
    Repl(Repl),
    /// Call a file's functions with random arguments, interpreted and natively, and compare
    Fuzz(Fuzz),
    /// Show or clear the build cache
    Cache(CacheCommand),
    /// Print the path of the runtime's object file, for linking nurlc's output by hand
    RuntimePath,
    /// Write the standard library's sources out, and print their folder
    StdlibPath,
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
}

/// The command line's grammar, for completions and man pages.
pub fn command() -> clap::Command {
    Arguments::command()
}

pub fn main() -> ExitCode {
    let Arguments { command, build, colour } = Arguments::parse();
    terminal::run(|| {
        let options = colour.base_options()?;
        if command.is_none() {
            refuse_stray_word(build.file())?;
        }
        match command.unwrap_or(Command::Build(build)) {
            Command::Build(build) => build.run(options)?,
            Command::Run(run) => return run.run(options),
            Command::Check(check) => return check.run(options),
            Command::Fmt(fmt) => return fmt.run(&options),
            Command::Test(test) => return test.test(options),
            Command::Doctest(test) => return test.doctest(options),
            Command::Doc(doc) => doc.run(&options)?,
            Command::Types(types) => types.run(options)?,
            Command::Explain(explain) => explain.run(options)?,
            Command::Lsp(lsp) => return lsp.run(options),
            Command::Repl(repl) => return repl.run(options),
            Command::Fuzz(fuzz) => return fuzz.run(options),
            Command::Cache(cache) => cache.run()?,
            Command::RuntimePath => print_path(nurl_driver::runtime_object)?,
            Command::StdlibPath => print_path(nurl_driver::library_folder)?,
            Command::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Arguments::command(), "nurl", &mut script);
                terminal::print(&script)?;
            }
        }
        Ok(0)
    })
}

/// Prints the path of what `extract` writes out, byte for byte.
fn print_path(extract: fn() -> Result<PathBuf, BuildError>) -> Result<(), BuildError> {
    terminal::handle_interrupts()?;
    terminal::print(&[extract()?.as_os_str().as_encoded_bytes(), b"\n"].concat())
}

/// A bare word that names no file was meant as a command.
fn refuse_stray_word(file: &Path) -> Result<(), BuildError> {
    let is_word = |word: &&str| !word.contains(['.', '/']) && !file.exists();
    let Some(word) = file.to_str().filter(is_word) else { return Ok(()) };
    let commands = clap::Command::new("nurl").subcommands(command().get_subcommands().cloned());
    let refusal = commands.try_get_matches_from(["nurl", word]).err();
    let advice = match refusal.as_ref().and_then(|it| it.get(ContextKind::SuggestedSubcommand)) {
        _ if file.with_extension("nu").exists() => format!("did you mean `{word}.nu`?"),
        Some(ContextValue::Strings(near)) if let Some(nearest) = near.last() => {
            format!("did you mean `{nearest}`?")
        }
        _ => "`nurl --help` lists the commands".into(),
    };
    Err(BuildError::Usage(format!("there is no command or file `{word}`; {advice}")))
}
