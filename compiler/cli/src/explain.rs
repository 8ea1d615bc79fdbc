//! `nurl explain` and `nurl types`

use std::path::{Path, PathBuf};

use clap::Args;
use nurl_driver::{BuildError, BuildOptions, SourceFlags};
use nurl_syntax::Code;
use nurl_tools::insight::Request;

use crate::terminal;

#[derive(Args)]
pub struct Explain {
    /// A source file, or a diagnostic's code [default: list the codes]
    #[arg(value_name = "FILE.nu|CODE")]
    subject: Option<PathBuf>,
    /// Show only the hidden deep copies
    #[arg(long, requires = "subject")]
    copies: bool,
    #[command(flatten)]
    view: View,
}

#[derive(Args)]
pub struct Types {
    #[arg(value_name = "FILE.nu")]
    file: PathBuf,
    #[command(flatten)]
    view: View,
}

#[derive(Args)]
struct View {
    /// Take in all of the program's own files
    #[arg(long)]
    all: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    flags: SourceFlags,
}

impl View {
    fn request<'a>(self, file: &'a Path, options: &mut BuildOptions) -> Request<'a> {
        self.flags.apply(options);
        Request { file, all_files: self.all, json: self.json }
    }
}

impl Types {
    pub fn run(self, mut options: BuildOptions) -> Result<(), BuildError> {
        terminal::print(&self.view.request(&self.file, &mut options).types(&options)?)
    }
}

impl Explain {
    pub fn run(self, mut options: BuildOptions) -> Result<(), BuildError> {
        let Some(subject) = self.subject else {
            let titles = Code::ALL.iter().filter_map(|code| code.explanation().lines().next());
            return terminal::print(&titles.flat_map(|title| [title, "\n"]).collect::<String>());
        };
        if let Some(code) = subject.to_str().and_then(Code::parse) {
            return terminal::print(code.explanation());
        }
        if !nurl_tools::files::has_extension(&subject, "nu") && !subject.is_file() {
            let message = format!("there is no diagnostic {subject:?}; `nurl explain` lists them");
            return Err(BuildError::Usage(message));
        }
        terminal::print(&self.view.request(&subject, &mut options).explain(&options, self.copies)?)
    }
}
