//! `nurl build`, and the options that `nurl run` shares with it.

use std::path::{Path, PathBuf};

use clap::Args;
use nurl_driver::{BuildError, BuildFlags, BuildOptions, Built, ErrorFormat, Product};
use nurl_syntax::diagnostic::counted;

use crate::terminal;

#[derive(Args)]
pub struct Build {
    #[arg(value_name = "FILE.nu", required = true)]
    file: Option<PathBuf>,
    /// The executable [default: FILE without .nu, or libFILE.so with --shared]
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
    /// Say how long each phase took, and what came from the cache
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
        let built = nurl_driver::produce(product, file, out, options)?;
        terminal::complain(&built.warnings);
        if options.error_format == ErrorFormat::Human {
            terminal::tell_of_fallback();
        }
        if self.verbose {
            let cached = built
                .effort
                .was_cached
                .then_some("nothing has changed: the build came from the cache");
            let lines = built.effort.commands.iter().map(String::as_str).chain(cached);
            lines.for_each(|line| terminal::complain(&format!("{line}\n")));
        }
        if self.timings {
            terminal::complain(&timings(&built));
        }
        Ok(built)
    }
}

fn timings(Built { parts, library_units, elapsed, effort, .. }: &Built) -> String {
    let mut text = String::new();
    for (phase, time) in effort.phases.iter().chain([&("total", *elapsed)]) {
        text += &format!("{phase:10}{:9.1} ms\n", time.as_secs_f64() * 1e3);
    }
    let modules = counted(parts + library_units.saturating_sub(1), "module");
    let modules = format!("{} in {modules}", counted(*parts, "part"));
    text + &match effort.was_cached {
        true => format!("{modules}; the whole build came from the cache\n"),
        false => format!("{modules}; compiled {}\n", effort.compiled_modules),
    }
}

/// `dir/libfoo.so` for `dir/foo.nu`, as `-lfoo` expects.
fn shared_library_of(file: &Path) -> PathBuf {
    let name = executable_of(file).file_name().unwrap_or_default().to_owned();
    file.with_file_name(["lib".as_ref(), name.as_os_str(), ".so".as_ref()].join("".as_ref()))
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
    pub fn file(&self) -> &Path {
        self.file.as_deref().unwrap_or(Path::new(""))
    }

    pub fn run(self, options: BuildOptions) -> Result<(), BuildError> {
        let file = self.file().to_owned();
        let options = self.how.options(options);
        let is_library = options.shared && !self.emit_ir && !self.emit_asm;
        let usual_out = if is_library { shared_library_of } else { executable_of };
        let out = self.out.unwrap_or_else(|| usual_out(&file));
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
        terminal::handle_interrupts()?;
        nurl_driver::exit_after_next_build();
        self.how.produce(product, &file, &out, &options).map(drop)
    }
}
