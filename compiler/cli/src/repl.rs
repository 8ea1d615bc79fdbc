//! `nurl repl`.

use std::path::PathBuf;

use clap::Args;
use nurl_driver::{BuildError, BuildOptions};

#[derive(Args)]
pub struct Repl {
    /// Import these first
    #[arg(value_name = "FILE.nu")]
    files: Vec<PathBuf>,
}

impl Repl {
    pub fn run(self, options: BuildOptions) -> Result<u8, BuildError> {
        nurl_tools::repl::run(&self.files, options)
    }
}
