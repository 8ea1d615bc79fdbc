//! One build, from the source file to its published products.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::cache::{Cache, Key, Kind, StoredPath, Witness};
use crate::compile::compile_witnessed;
use crate::error::unwritable;
use crate::native::{Native, tool_environment};
use crate::publish::{Publication, refuse_as_output};
use crate::{BuildError, BuildOptions, Compiler, Effort, Input, counts_path};

/// What a build leaves at its output path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Product {
    /// Or, with [`BuildOptions::shared`], a shared library.
    Executable,
    LlvmIr,
    Assembly,
}

/// A finished build.
#[derive(Debug)]
pub struct Built {
    /// Absolute.
    pub executable: PathBuf,
    /// The library units together count as one.
    pub parts: usize,
    /// The library functions that are modules of their own, for all programs to share.
    pub library_units: usize,
    /// The `.gcno` file of a coverage build.
    pub coverage_notes: Option<PathBuf>,
    /// The program's own source files.
    pub sources: Vec<PathBuf>,
    /// Rendered warnings.
    pub warnings: String,
    pub elapsed: Duration,
    pub effort: Effort,
}

/// All that a build needs to know to publish its bytes: the product's, then those of the coverage notes.
#[derive(Serialize, Deserialize)]
struct Summary {
    product_bytes: usize,
    parts: usize,
    library_units: usize,
    header: Option<String>,
    sources: Vec<StoredPath>,
    warnings: String,
}

struct Request<'a> {
    product: Product,
    source: &'a Path,
    out: &'a Path,
    options: &'a BuildOptions,
    /// Absolute. The program has it built in.
    coverage_data: Option<PathBuf>,
    cache: Cache,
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
    let (mut effort, sanitizers) = (Effort::start(), options.sanitizers);
    if sanitizers.thread && (sanitizers.address || sanitizers.leak) {
        return Err(BuildError::Usage(
            "the thread sanitizer cannot be combined with address or leak".into(),
        ));
    }
    let executable = std::path::absolute(out).map_err(unwritable(out))?;
    let request = Request {
        product,
        source,
        out,
        options,
        coverage_data: options.coverage.then(|| executable.with_added_extension("gcda")),
        cache: Cache::from_env()?,
    };
    let (summary, mut bytes) = request.obtain(&mut effort)?;
    if let (Product::Executable, Some(data)) = (product, &request.coverage_data) {
        counts_path::fill_in(&mut bytes, data)?;
    }
    effort.lap("cache");
    let sources: Vec<_> = summary.sources.iter().map(|source| source.0.clone()).collect();
    refuse_as_output(out, &sources)?;
    let coverage_notes = request.publish(&summary, &bytes)?;
    effort.lap("publish");
    let Summary { parts, library_units, warnings, .. } = summary;
    let elapsed = effort.phases.iter().map(|phase| phase.1).sum();
    Ok(Built {
        executable,
        parts,
        library_units,
        coverage_notes,
        sources,
        warnings,
        elapsed,
        effort,
    })
}

impl Request<'_> {
    fn data_to_compile(&self) -> Option<PathBuf> {
        let data = self.coverage_data.as_deref()?;
        Some(if self.product == Product::Executable {
            counts_path::blank_for(data)
        } else {
            data.into()
        })
    }

    fn obtain(&self, effort: &mut Effort) -> Result<(Summary, Vec<u8>), BuildError> {
        let compiler =
            (self.product != Product::LlvmIr).then(|| Compiler::choose(self.options.backend));
        let witness = Witness::default();
        let (Product::Executable, Some(Ok(chosen)), false) =
            (self.product, &compiler, self.options.fresh)
        else {
            return self.make(compiler, &witness, effort);
        };
        // What the files hold is not in the key, since only the front end can tell which files count.
        let key = Key::of((
            (self.source.as_os_str(), std::env::current_dir().ok(), crate::replaced_library()),
            (format!("{:?}", self.options), self.data_to_compile()),
            (chosen, tool_environment()),
        ));
        self.cache.remembered(Kind::Build, key, &witness, |seen| self.make(compiler, seen, effort))
    }

    /// A fault in the program is reported before any in the toolchain.
    fn make(
        &self,
        compiler: Option<Result<Compiler, BuildError>>,
        witness: &Witness,
        effort: &mut Effort,
    ) -> Result<(Summary, Vec<u8>), BuildError> {
        let native =
            compiler.map(|compiler| Native::prepare(compiler?, self.options, &self.cache, witness));
        effort.was_cached = false;
        effort.lap("toolchain");
        let (input, data) = (Input::File(self.source), self.data_to_compile());
        compile_witnessed(input, self.options, data.as_deref(), witness, |compiled| {
            effort.lap("front end");
            compiled.refuse_as_output(self.out)?;
            if self.product == Product::Executable && !self.options.shared {
                compiled.require_main()?;
            }
            let (mut bytes, parts, library_units) = match native.transpose()? {
                None => (compiled.whole_llvm().into_bytes(), 1, 0),
                Some((_, native)) if self.product == Product::Assembly => {
                    (native.assembly(&compiled, effort)?, 1, 0)
                }
                Some((head_start, native)) => {
                    let linked = native.program(head_start, &compiled, witness, effort)?;
                    (linked.contents, linked.parts, linked.library_units)
                }
            };
            let product_bytes = bytes.len();
            bytes.extend_from_slice(compiled.module.coverage_notes.as_deref().unwrap_or_default());
            let header = compiled.c_header().filter(|_| self.product == Product::Executable);
            let sources = compiled.sources().into_iter().map(StoredPath).collect();
            let warnings = compiled.warnings;
            Ok((Summary { product_bytes, parts, library_units, header, sources, warnings }, bytes))
        })
    }

    /// Gives the path of the coverage notes, if there are any.
    fn publish(&self, summary: &Summary, bytes: &[u8]) -> Result<Option<PathBuf>, BuildError> {
        let (product, notes) = bytes.split_at(summary.product_bytes);
        let mut publication = Publication::default();
        let notes = self
            .coverage_data
            .as_ref()
            .map(|data| publication.add_coverage_notes(data, notes))
            .transpose()?;
        if let Some(header) = &summary.header {
            let path = self.out.with_extension("h");
            self.refuse_as_header(&path, header)?;
            publication.add(&path, header.as_bytes(), false)?;
        }
        publication.add(self.out, product, self.product == Product::Executable)?;
        publication.commit().map(|()| notes)
    }

    /// The user did not name the header, so it replaces only an earlier one of ours, known by its first line.
    fn refuse_as_header(&self, path: &Path, header: &str) -> Result<(), BuildError> {
        let banner = header.lines().next().unwrap_or_default().as_bytes();
        let reason = match std::fs::read(path) {
            _ if path == self.out => "the library itself would have that name",
            Ok(existing) if !existing.starts_with(banner) => {
                "a header that nurl did not write is there"
            }
            _ => return Ok(()),
        };
        Err(BuildError::Usage(format!("will not write the header {}: {reason}", path.display())))
    }
}
