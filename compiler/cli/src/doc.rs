//! `nurl doc`

use std::path::PathBuf;

use clap::Args;
use nurl_driver::{BuildError, BuildOptions};
use nurl_tools::doc::{self, Detail};

use crate::terminal;

#[derive(Args)]
pub struct Doc {
    /// Files, folders of them, or parts of the library such as stdlib/std/fs
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,
    /// One line for each item, and no examples
    #[arg(long)]
    brief: bool,
}

impl Doc {
    pub fn run(self, options: &BuildOptions) -> Result<(), BuildError> {
        let (detail, mut pages) =
            (if self.brief { Detail::Brief } else { Detail::Full }, Vec::new());
        for source in doc::sources(&self.paths, &["nu"])? {
            pages.push(doc::page(&source, detail, options)?);
        }
        pages.retain(|page| !page.is_empty());
        if pages.is_empty() {
            terminal::complain("note: these files declare nothing public\n");
        }
        terminal::print(&pages.join("\n"))
    }
}
