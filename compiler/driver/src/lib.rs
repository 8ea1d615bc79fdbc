//! Builds NURL programs: modes, toolchain, linking and publication. All of the compiler's I/O is here.

mod compile;
mod embedded;
mod error;
mod flags;
mod native;
mod options;
mod publish;
mod sources;
mod toolchain;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use nurl_syntax::{Code, Diagnostic};
use nurl_wb_process::Scratch;

pub use compile::{Compiled, compile, defines_main, render};
pub use embedded::{library_folder, runtime_object};
pub use error::BuildError;
pub use flags::{BuildFlags, Sanitizer, SourceFlags};
pub use options::{
    Backend, BuildOptions, Capability, ErrorFormat, Lto, OptLevel, Sanitizers, Split,
};
pub use publish::{publish, rewrite};
pub use sources::{Input, LIBRARY_PREFIX, library_source};
pub use toolchain::Toolchain;

use self::error::unwritable;
use self::native::Clang;

/// What a build leaves at its output path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Product {
    Executable,
    LlvmIr,
    Assembly,
}

/// A finished build.
#[derive(Debug)]
pub struct Built {
    /// Absolute.
    pub executable: PathBuf,
    pub parts: usize,
    /// The `.gcno` file of a coverage build.
    pub coverage_notes: Option<PathBuf>,
    /// The program's own source files.
    pub sources: Vec<PathBuf>,
    /// Rendered warnings.
    pub warnings: String,
    pub elapsed: Duration,
    /// How much of that the front end took.
    pub front_end: Duration,
    /// Each run of clang.
    pub commands: Vec<String>,
}

pub fn build(source: &Path, out: &Path, options: &BuildOptions) -> Result<Built, BuildError> {
    produce(Product::Executable, source, out, options)
}

pub fn produce(
    product: Product,
    source: &Path,
    out: &Path,
    options: &BuildOptions,
) -> Result<Built, BuildError> {
    let (start, sanitizers) = (Instant::now(), options.sanitizers);
    if sanitizers.thread && (sanitizers.address || sanitizers.leak) {
        return Err(BuildError::Usage(
            "the thread sanitizer cannot be combined with address or leak".into(),
        ));
    }
    let absolute = std::path::absolute(out).map_err(unwritable(out))?;
    let data = options.coverage.then(|| absolute.with_added_extension("gcda"));
    compile(Input::File(source), options, data.as_deref(), |compiled| {
        compiled.refuse_as_output(out)?;
        let front_end = start.elapsed();
        let (contents, parts, commands) = match product {
            Product::LlvmIr => (compiled.whole_llvm().into_bytes(), 1, Vec::new()),
            _ => run_clang(product, &compiled, options)?,
        };
        publish(out, &contents, product == Product::Executable)?;
        let coverage_notes =
            data.as_ref().map(|data| compiled.publish_coverage_notes(data)).transpose()?;
        let (sources, warnings) = (compiled.sources(), compiled.warnings);
        Ok(Built {
            executable: absolute,
            parts,
            coverage_notes,
            sources,
            warnings,
            elapsed: start.elapsed(),
            front_end,
            commands,
        })
    })
}

/// The product's bytes, the count of parts, and the commands that made it.
fn run_clang(
    product: Product,
    compiled: &Compiled,
    options: &BuildOptions,
) -> Result<(Vec<u8>, usize, Vec<String>), BuildError> {
    if product == Product::Executable && compiled.program.main().is_none() {
        let error = Diagnostic::error(
            Code::BadMain,
            compiled.program.root_span(),
            "this program has no `main`",
        );
        let error = error.help("add `@ main → i { … }`, or only check the file, with `nurl check`");
        return Err(BuildError::Rejected(compile::render(
            vec![error],
            &compiled.program.sources,
            options,
        )));
    }
    let scratch = Scratch::new().map_err(unwritable(&std::env::temp_dir()))?;
    let (mut clang, made) = (
        Clang {
            toolchain: Toolchain::find()?,
            options,
            folder: scratch.path(),
            commands: Vec::new(),
        },
        scratch.path().join("program"),
    );
    let mut parts = 1;
    if product == Product::Assembly {
        clang.assemble(&compiled.whole_llvm(), &made)?;
    } else {
        let inputs = clang.compile(compiled, &compiled.partition())?;
        parts = inputs.len();
        clang.link(compiled, &inputs, &made)?;
    }
    Ok((std::fs::read(&made).map_err(unwritable(&made))?, parts, clang.commands))
}

impl Compiled<'_> {
    /// Writes the `.gcno` file beside `data`, whose counts are of an earlier build and so are removed.
    pub fn publish_coverage_notes(&self, data: &Path) -> Result<PathBuf, BuildError> {
        let notes = data.with_extension("gcno");
        publish(&notes, self.module.coverage_notes.as_deref().unwrap_or_default(), false)?;
        match std::fs::remove_file(data) {
            Err(cause) if cause.kind() != std::io::ErrorKind::NotFound => {
                Err(unwritable(data)(cause))
            }
            _ => Ok(notes),
        }
    }
}
