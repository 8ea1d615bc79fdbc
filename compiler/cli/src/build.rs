//! `nurl build`, and the options that `nurl run` shares with it.

use std::path::{Path, PathBuf};

use clap::Args;
use nurl_driver::{BuildError, BuildFlags, BuildOptions, Built, Product};
use nurl_wb_process::interrupt;

use crate::terminal;

#[derive(Args)]
pub struct Build {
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
pub struct How {
    #[command(flatten)]
    flags: BuildFlags,
    /// Say how long the build took
    #[arg(long)]
    timings: bool,
    /// Show each command that the build ran
    #[arg(short, long)]
    verbose: bool,
}

impl How {
    pub fn options(&self, mut options: BuildOptions) -> BuildOptions {
        self.flags.clone().apply(&mut options);
        options
    }

    pub fn produce(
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
pub fn executable_of(file: &Path) -> PathBuf {
    if file.extension().is_some_and(|extension| extension == "nu") {
        file.with_extension("")
    } else {
        file.to_owned()
    }
}

impl Build {
    pub fn run(self, options: BuildOptions) -> Result<(), BuildError> {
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
