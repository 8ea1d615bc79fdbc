//! `nurl fmt`

use std::io::{IsTerminal, stdin};
use std::path::{Path, PathBuf};

use clap::Args;
use nurl_driver::{BuildError, BuildOptions};
use nurl_syntax::diagnostic::inert;
use nurl_tools::files;
use nurl_tools::format::canonical;

use crate::terminal;

const DIFFERS: u8 = 1;
const FAILED: u8 = 2;

#[derive(Args)]
pub struct Fmt {
    /// Files, and folders of them [default: standard input; with --write, or --check and no input, the current folder]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Name the files that would change, and exit with 1 if there is one
    #[arg(long)]
    check: bool,
    /// Rewrite the files in place
    #[arg(long, short, conflicts_with_all = ["check", "stdin"])]
    write: bool,
    /// Read standard input
    #[arg(long, conflicts_with = "paths")]
    stdin: bool,
}

impl Fmt {
    /// A file that fails does not stop the others.
    pub fn run(self, options: &BuildOptions) -> Result<u8, BuildError> {
        let is_asked_for = self.stdin || self.paths == [Path::new("-")];
        let may_check_folder = self.check && !is_asked_for;
        if !self.write
            && (is_asked_for || self.paths.is_empty())
            && !(may_check_folder && stdin().is_terminal())
        {
            let name = Path::new("<stdin>");
            match files::read_from(name, stdin()) {
                // As in a CI job, where a check of nothing would always pass.
                Ok(text) if text.is_empty() && may_check_folder => {}
                text => return Ok(self.one(name, text, options)),
            }
        }
        if self.write {
            terminal::handle_interrupts()?;
        }
        let here = [PathBuf::from(".")];
        let files = files::sources_in(if self.paths.is_empty() { &here } else { &self.paths })?;
        Ok(files.iter().map(|file| self.one(file, files::read(file), options)).max().unwrap_or(0))
    }

    fn one(&self, path: &Path, text: Result<String, BuildError>, options: &BuildOptions) -> u8 {
        let status = text.and_then(|text| {
            let formatted = canonical(path, &text, options)?;
            if !self.check && !self.write {
                terminal::print(&formatted)?;
            } else if formatted != text && self.write {
                nurl_driver::rewrite(path, formatted.as_bytes())?;
            } else if formatted != text {
                terminal::complain(&format!("{}: not formatted\n", inert(&path.to_string_lossy())));
                return Ok(DIFFERS);
            }
            Ok(0)
        });
        status.unwrap_or_else(|error| {
            terminal::report(&error);
            FAILED
        })
    }
}
