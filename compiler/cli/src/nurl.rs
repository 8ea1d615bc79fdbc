//! `nurl`: build and run.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use nurl_driver::{BuildError, BuildOptions, Input, SourceFlags};
use nurl_syntax::Code;

use crate::build::Build;
use crate::cache::CacheCommand;
use crate::fmt::Fmt;
use crate::run::Run;
use crate::terminal::{self, Colour};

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
    Check {
        #[arg(value_name = "FILE.nu", required = true)]
        files: Vec<PathBuf>,
        #[command(flatten)]
        flags: SourceFlags,
    },
    /// Put source files in their canonical form
    Fmt(Fmt),
    /// Explain a diagnostic's code, or list all codes
    Explain { code: Option<String> },
    /// Show or clear the build cache
    Cache(CacheCommand),
    /// Print the path of the runtime's object file, for linking nurlc's output by hand
    RuntimePath,
    /// Write the standard library's sources out, and print their folder
    StdlibPath,
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
}

pub fn main() -> ExitCode {
    let Arguments { command, build, colour } = Arguments::parse();
    terminal::run(|| {
        let options = colour.base_options()?;
        let line = |path: PathBuf| terminal::print(&format!("{}\n", path.display()));
        match command.unwrap_or(Command::Build(build)) {
            Command::Build(build) => build.run(options)?,
            Command::Run(run) => return run.run(options),
            Command::Check { files, flags } => check(&files, flags, options)?,
            Command::Fmt(fmt) => return fmt.run(&options),
            Command::Explain { code } => terminal::print(&explain(code.as_deref())?)?,
            Command::Cache(cache) => cache.run()?,
            Command::RuntimePath => line(nurl_driver::runtime_object()?)?,
            Command::StdlibPath => line(nurl_driver::library_folder()?)?,
            Command::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Arguments::command(), "nurl", &mut script);
                terminal::print(&String::from_utf8_lossy(&script))?;
            }
        }
        Ok(0)
    })
}

fn check(
    files: &[PathBuf],
    flags: SourceFlags,
    mut options: BuildOptions,
) -> Result<(), BuildError> {
    flags.apply(&mut options);
    let mut rejections = String::new();
    for file in files {
        match nurl_driver::compile(Input::File(file), &options, None, |compiled| {
            Ok(compiled.warnings)
        }) {
            Ok(warnings) => terminal::complain(&warnings),
            Err(BuildError::Rejected(diagnostics)) => rejections += &diagnostics,
            Err(other) => return Err(other),
        }
    }
    if rejections.is_empty() { Ok(()) } else { Err(BuildError::Rejected(rejections)) }
}

fn explain(code: Option<&str>) -> Result<String, BuildError> {
    let Some(code) = code else {
        return Ok(Code::ALL
            .iter()
            .map(|code| format!("{}\n", code.explanation().lines().next().unwrap_or_default()))
            .collect());
    };
    let unknown =
        || BuildError::Usage(format!("there is no diagnostic {code:?}; `nurl explain` lists them"));
    Ok(Code::parse(code).ok_or_else(unknown)?.explanation().to_owned())
}
