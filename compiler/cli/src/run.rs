//! `nurl run`.

use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use clap::Args;
use nurl_driver::{Backend, BuildError, BuildOptions, Input, OptLevel, Product};
use nurl_wb_process::{Exit, run_in_foreground, signal_name};

use crate::build::{How, executable_of};
use crate::terminal;

const CRASHES: [&str; 5] = ["SIGABRT", "SIGSEGV", "SIGBUS", "SIGFPE", "SIGILL"];

#[derive(Args)]
pub struct Run {
    #[arg(value_name = "FILE.nu", required_unless_present = "args")]
    file: Option<PathBuf>,
    /// The program's arguments, or the --entry function's
    #[arg(value_name = "VALUE", allow_negative_numbers = true)]
    values: Vec<OsString>,
    /// More of them, which may start with a dash
    #[arg(last = true)]
    args: Vec<OsString>,
    /// Call this function in place of main, and print its result
    #[arg(long, value_name = "FUNCTION")]
    entry: Option<String>,
    /// Interpret the program, and stop it after this many calls and rounds of loops
    #[arg(long, value_name = "N")]
    max_steps: Option<u64>,
    #[command(flatten)]
    how: How,
}

impl Run {
    pub fn run(mut self, options: BuildOptions) -> Result<u8, BuildError> {
        // A name that starts with a dash comes after `--`.
        let file = &self.file.take().unwrap_or_else(|| self.args.remove(0).into());
        self.args.splice(..0, std::mem::take(&mut self.values));
        let mut options = self.how.options(options);
        if options.shared {
            return Err(BuildError::Usage("--shared makes a library, which cannot be run".into()));
        }
        if let Some(function) = &self.entry {
            let invocation = nurl_tools::entry::invocation(file, &options, function, &self.args)?;
            (options.harness, self.args) = (Some(invocation.harness), invocation.words);
        }
        match (options.backend, self.max_steps) {
            (Some(Backend::Interp), _) | (None, Some(_)) => self.interpret(file, &options),
            (Some(_), Some(_)) => {
                Err(BuildError::Usage("only --backend=interp counts steps for --max-steps".into()))
            }
            (Some(_), None) => self.build_and_run(file, &options),
            (None, None) => match self.build_and_run(file, &options) {
                Err(BuildError::NoCompiler(_)) if needs_compiler(&options).is_none() => {
                    terminal::complain(
                        "note: no C compiler is installed, so the program is interpreted\n",
                    );
                    self.interpret(file, &options)
                }
                ran => ran,
            },
        }
    }

    /// Returns only if the program does not start.
    fn interpret(&self, file: &Path, options: &BuildOptions) -> Result<u8, BuildError> {
        if let Some(flag) = needs_compiler(options) {
            return Err(BuildError::Usage(format!(
                "{flag} needs a compiled program, not an interpreted one"
            )));
        }
        let options = BuildOptions { opt_level: OptLevel::O0, ..options.clone() };
        let loaded = nurl_driver::compile(Input::File(file), &options, None, |compiled| {
            compiled.require_main()?;
            terminal::complain(&compiled.warnings);
            let options = nurl_interp::Options { max_steps: self.max_steps };
            nurl_interp::load(compiled.program, compiled.module, &options)
                .map_err(|cause| BuildError::Toolchain(cause.to_string()))
        })?;
        loaded.run([executable_of(file).into()].into_iter().chain(self.args.iter().cloned()))
    }

    fn build_and_run(&self, file: &Path, options: &BuildOptions) -> Result<u8, BuildError> {
        terminal::handle_interrupts()?;
        let scratch;
        let mut out = executable_of(file);
        // Counts are of no use without their notes, so a coverage build stays.
        if !options.coverage {
            scratch = nurl_driver::scratch_for_programs()?;
            out = scratch.path().join(out.file_name().unwrap_or("program".as_ref()));
        }
        let built = self.how.produce(Product::Executable, file, &out, options)?;
        let exit = run_in_foreground(&built.executable, &self.args);
        match exit.map_err(|cause| BuildError::Toolchain(cause.to_string()))? {
            Exit::Signal(signal) => {
                // In a script, standard error stays the program's own.
                if CRASHES.contains(&signal_name(signal).as_str()) && io::stderr().is_terminal() {
                    terminal::complain("note: `nurl-wb run` shows these frames with their lines\n");
                }
                Ok(128 + signal as u8)
            }
            Exit::Code(code) => Ok(code as u8),
            Exit::TimedOut(_) | Exit::Stopped => Ok(1),
        }
    }
}

/// A flag that the interpreter cannot honour.
fn needs_compiler(options: &BuildOptions) -> Option<&'static str> {
    let flags =
        [(options.coverage, "--coverage"), (!options.sanitizers.names().is_empty(), "--sanitize")];
    flags.into_iter().find(|flag| flag.0).map(|flag| flag.1)
}
