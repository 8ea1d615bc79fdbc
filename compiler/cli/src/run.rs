//! `nurl run`.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::Args;
use nurl_driver::{BuildError, BuildOptions, Product};
use nurl_wb_process::{Exit, Launch, Output, Scratch};

use crate::build::{How, executable_of};

#[derive(Args)]
pub struct Run {
    #[arg(value_name = "FILE.nu")]
    file: PathBuf,
    /// The program's arguments
    #[arg(last = true)]
    args: Vec<OsString>,
    #[command(flatten)]
    how: How,
}

impl Run {
    pub fn run(self, options: BuildOptions) -> Result<u8, BuildError> {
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
