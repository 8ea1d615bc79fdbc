//! `nurl check`

use std::path::PathBuf;

use clap::Args;
use nurl_driver::{BuildError, BuildOptions, Input, SourceFlags};

use crate::terminal;

#[derive(Args)]
pub struct Check {
    /// Files, and folders of them
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    flags: SourceFlags,
}

impl Check {
    /// A file that fails does not stop the others.
    pub fn run(self, mut options: BuildOptions) -> Result<u8, BuildError> {
        self.flags.apply(&mut options);
        let roots = nurl_tools::project::roots_in(&self.paths, &options)?;
        let check = |(index, root): (usize, &PathBuf)| {
            if index + 1 == roots.len() {
                nurl_driver::exit_after_next_build();
            }
            let checked = nurl_driver::compile(Input::File(root), &options, None, |compiled| {
                terminal::complain(&compiled.warnings);
                Ok(0)
            });
            checked.unwrap_or_else(|error| terminal::report(&error))
        };
        Ok(roots.iter().enumerate().map(check).max().unwrap_or(0))
    }
}
