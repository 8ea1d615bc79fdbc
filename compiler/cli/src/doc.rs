//! `nurl doc`

use std::path::PathBuf;

use clap::Args;
use nurl_driver::{BuildError, BuildOptions};
use nurl_tools::doc::{self, Detail};

use crate::terminal;

#[derive(Args)]
pub struct Doc {
    /// Files, folders of them, or parts of the library such as stdlib, std/fs and vec_push
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,
    /// One line for each item, and no examples
    #[arg(long)]
    brief: bool,
}

impl Doc {
    pub fn run(self, options: &BuildOptions) -> Result<(), BuildError> {
        let detail = if self.brief { Detail::Brief } else { Detail::Full };
        let is_name = |path: &PathBuf| doc::is_library_name(path);
        let (names, paths): (Vec<_>, Vec<_>) = self.paths.into_iter().partition(is_name);
        let mut pages = Vec::new();
        for source in doc::sources(&paths, &["nu"])? {
            pages.push(doc::page(&source, None, detail, options)?);
        }
        for name in names {
            pages.extend(doc::look_up(&name.to_string_lossy(), detail, options)?);
        }
        pages.retain(|page| !page.is_empty());
        if pages.is_empty() {
            terminal::complain("note: these files declare nothing public\n");
        }
        terminal::print(&pages.join("\n"))
    }
}
