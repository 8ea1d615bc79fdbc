//! `nurl`: build and run.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Args, CommandFactory, Parser, Subcommand};
use nurl_driver::{BuildError, BuildFlags, BuildOptions, Built, Input, Product, SourceFlags};
use nurl_syntax::Code;
use nurl_wb_process::{Exit, Launch, Output, Scratch, interrupt};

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
    /// Explain a diagnostic's code, or list all codes
    Explain { code: Option<String> },
    /// Print the path of the runtime's object file, for linking nurlc's output by hand
    RuntimePath,
    /// Write the standard library's sources out, and print their folder
    StdlibPath,
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
}

#[derive(Args)]
struct Build {
    #[arg(value_name = "FILE.nu", required = true)]
    file: Option<PathBuf>,
    /// The executable [default: FILE without .nu]
    out: Option<PathBuf>,
    /// Write LLVM IR to OUT.ll instead
    #[arg(long)]
    emit_ir: bool,
    /// Write assembly to OUT.s instead
    #[arg(long, conflicts_with = "emit_ir")]
    emit_asm: bool,
    #[command(flatten)]
    how: How,
}

#[derive(Args)]
struct Run {
    #[arg(value_name = "FILE.nu")]
    file: PathBuf,
    /// The program's arguments
    #[arg(last = true)]
    args: Vec<OsString>,
    #[command(flatten)]
    how: How,
}

#[derive(Args)]
struct How {
    #[command(flatten)]
    flags: BuildFlags,
    /// Say how long the build took
    #[arg(long)]
    timings: bool,
    /// Show each command that the build ran
    #[arg(short, long)]
    verbose: bool,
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
            Command::Explain { code } => terminal::print(&explain(code.as_deref())?)?,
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

impl How {
    fn options(&self, mut options: BuildOptions) -> BuildOptions {
        self.flags.clone().apply(&mut options);
        options
    }

    fn produce(
        &self,
        product: Product,
        file: &Path,
        out: &Path,
        options: &BuildOptions,
    ) -> Result<Built, BuildError> {
        interrupt::install()
            .map_err(|cause| BuildError::Toolchain(format!("cannot handle interrupts: {cause}")))?;
        let built = nurl_driver::produce(product, file, out, options)?;
        terminal::complain(&built.warnings);
        built
            .commands
            .iter()
            .filter(|_| self.verbose)
            .for_each(|command| terminal::complain(&format!("{command}\n")));
        if self.timings {
            let Built { front_end, elapsed, parts, .. } = built;
            let parts = nurl_syntax::diagnostic::counted(parts, "part");
            terminal::complain(&format!(
                "front end {front_end:.1?}, back end and link {:.1?} ({parts}), total {elapsed:.1?}\n",
                elapsed - front_end
            ));
        }
        Ok(built)
    }
}

/// The executable that a source file gives by default.
fn executable_of(file: &Path) -> PathBuf {
    if file.extension().is_some_and(|extension| extension == "nu") {
        file.with_extension("")
    } else {
        file.to_owned()
    }
}

impl Build {
    fn run(self, options: BuildOptions) -> Result<(), BuildError> {
        let file = self.file.unwrap_or_default();
        let out = self.out.unwrap_or_else(|| executable_of(&file));
        let with_extension = |extension: &str| {
            if out.extension().is_some_and(|own| own == extension || own == "nu") {
                out.clone()
            } else {
                out.with_added_extension(extension)
            }
        };
        let (product, out) = match (self.emit_ir, self.emit_asm) {
            (true, _) => (Product::LlvmIr, with_extension("ll")),
            (_, true) => (Product::Assembly, with_extension("s")),
            _ => (Product::Executable, out.clone()),
        };
        self.how.produce(product, &file, &out, &self.how.options(options)).map(drop)
    }
}

impl Run {
    fn run(self, options: BuildOptions) -> Result<u8, BuildError> {
        let scratch = Scratch::new()
            .map_err(|cause| BuildError::Unwritable { path: std::env::temp_dir(), cause })?;
        let (options, name) = (self.how.options(options), executable_of(&self.file));
        // Counts are of no use without their notes, so a coverage build stays.
        let out = if options.coverage {
            name
        } else {
            scratch.path().join(name.file_name().unwrap_or("program".as_ref()))
        };
        let built = self.how.produce(Product::Executable, &self.file, &out, &options)?;
        let launch = Launch::new(built.executable)
            .args(self.args)
            .stdin(nurl_wb_process::Input::Inherit)
            .stdout(Output::Inherit)
            .stderr(Output::Inherit);
        Ok(match launch.run().map_err(|cause| BuildError::Toolchain(cause.to_string()))?.exit {
            Exit::Code(code) => code as u8,
            Exit::Signal(signal) => 128 + signal as u8,
            _ => 1,
        })
    }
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
