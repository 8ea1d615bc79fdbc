//! `nurl-wb build`

use std::path::PathBuf;

use anyhow::ensure;
use nurl_wb_measure::{MeasureError, Mode};
use nurl_wb_model::{Outcome, units};

use crate::console;
use crate::destination::Destination;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The program's main .nu file
    file: PathBuf,
    #[arg(long, default_value = "debug")]
    mode: ModeName,
    /// The executable to write [default: FILE without .nu]
    #[arg(short, long, value_name = "OUT")]
    out: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum ModeName {
    /// Unoptimised, for a debugger
    Debug,
    /// Writes OUT.gcno, and counts into OUT.gcda
    Coverage,
    /// With the address, leak and undefined-behaviour sanitizers
    Sanitize,
    /// Optimised, with debug info
    Perf,
}

pub fn run(Args { file, mode, out }: Args) -> anyhow::Result<Outcome> {
    let is_nurl = file.extension().is_some_and(|extension| extension == "nu");
    ensure!(
        is_nurl,
        "cannot build {}: it is not a .nu file; other languages are built by their own tools",
        file.display()
    );
    let out = out.unwrap_or_else(|| file.with_extension(""));
    Destination::Path(out.clone()).check(std::slice::from_ref(&file))?;
    let mode = match mode {
        ModeName::Debug => Mode::Debug,
        ModeName::Coverage => Mode::Coverage,
        ModeName::Sanitize => Mode::Sanitize,
        ModeName::Perf => Mode::Perf,
    };
    let built = nurl_driver::build(&file, &out, &mode.options())
        .map_err(|cause| MeasureError::Build { path: file, cause: cause.into() })?;
    if !built.warnings.is_empty() {
        console::warning(&built.warnings);
    }
    console::note(format!("built {} in {}", out.display(), units::duration(built.elapsed)));
    Ok(Outcome::Pass)
}
