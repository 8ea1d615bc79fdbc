//! `nurl run`.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::Args;
use nurl_driver::{Backend, BuildError, BuildOptions, Input, OptLevel, Product};
use nurl_wb_process::{Exit, Launch, Output, Scratch};

use crate::build::{How, executable_of};
use crate::terminal;

#[derive(Args)]
pub struct Run {
    #[arg(value_name = "FILE.nu")]
    file: PathBuf,
    /// The arguments of the --entry function
    #[arg(value_name = "VALUE", requires = "entry", allow_negative_numbers = true)]
    values: Vec<OsString>,
    /// The program's arguments, or more of the --entry function's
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
        let mut options = self.how.options(options);
        if options.shared {
            return Err(BuildError::Usage("--shared makes a library, which cannot be run".into()));
        }
        if let Some(function) = &self.entry {
            let args = [&self.values[..], &self.args].concat();
            let invocation = nurl_tools::entry::invocation(&self.file, &options, function, &args)?;
            (options.harness, self.args) = (Some(invocation.harness), invocation.words);
        }
        match (options.backend, self.max_steps) {
            (Some(Backend::Interp), _) | (None, Some(_)) => self.interpret(&options),
            (Some(_), Some(_)) => {
                Err(BuildError::Usage("only --backend=interp counts steps for --max-steps".into()))
            }
            (Some(_), None) => self.build_and_run(&options),
            (None, None) => match self.build_and_run(&options) {
                Err(BuildError::NoCompiler(_)) if needs_compiler(&options).is_none() => {
                    terminal::complain(
                        "note: no C compiler is installed, so the program is interpreted\n",
                    );
                    self.interpret(&options)
                }
                ran => ran,
            },
        }
    }

    /// Returns only if the program does not start.
    fn interpret(&self, options: &BuildOptions) -> Result<u8, BuildError> {
        if let Some(flag) = needs_compiler(options) {
            return Err(BuildError::Usage(format!(
                "{flag} needs a compiled program, not an interpreted one"
            )));
        }
        let options = BuildOptions { opt_level: OptLevel::O0, ..options.clone() };
        let loaded = nurl_driver::compile(Input::File(&self.file), &options, None, |compiled| {
            terminal::complain(&compiled.warnings);
            let options = nurl_interp::Options { max_steps: self.max_steps };
            nurl_interp::load(compiled.program, compiled.module, &options)
                .map_err(|cause| BuildError::Toolchain(cause.to_string()))
        })?;
        loaded.run([executable_of(&self.file).into()].into_iter().chain(self.args.iter().cloned()))
    }

    fn build_and_run(&self, options: &BuildOptions) -> Result<u8, BuildError> {
        let scratch = Scratch::new()
            .map_err(|cause| BuildError::Unwritable { path: std::env::temp_dir(), cause })?;
        let name = executable_of(&self.file);
        // Counts are of no use without their notes, so a coverage build stays.
        let out = if options.coverage {
            name
        } else {
            scratch.path().join(name.file_name().unwrap_or("program".as_ref()))
        };
        let built = self.how.produce(Product::Executable, &self.file, &out, options)?;
        let launch = Launch::new(built.executable)
            .args(&self.args)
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

/// A flag that the interpreter cannot honour.
fn needs_compiler(options: &BuildOptions) -> Option<&'static str> {
    let flags =
        [(options.coverage, "--coverage"), (!options.sanitizers.names().is_empty(), "--sanitize")];
    flags.into_iter().find(|flag| flag.0).map(|flag| flag.1)
}
