//! The front end: from a source file to diagnostics and MIR.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use nurl_codegen::{c, llvm};
use nurl_mir::{Cut, Module, Part, Partition};
use nurl_sema::{ImportError, Program};
use nurl_syntax::diagnostic::{counted, render_human, render_json};
use nurl_syntax::{Diagnostic, SourceMap, flat_name};

use crate::cache::Witness;
use crate::sources::Files;
use crate::{BuildError, BuildOptions, ErrorFormat, Input, OptLevel, Split};

/// Later errors mostly follow from earlier ones.
const MAX_ERRORS: usize = 20;

/// A program that the compiler has accepted.
pub struct Compiled<'a> {
    pub program: &'a Program<'a>,
    pub module: &'a Module,
    options: &'a BuildOptions,
    /// Rendered.
    pub warnings: String,
}

/// Checks and lowers a program, and hands it to `finish`. With `coverage_data`, the program writes its counts there.
pub fn compile<T>(
    input: Input,
    options: &BuildOptions,
    coverage_data: Option<&Path>,
    finish: impl FnOnce(Compiled) -> Result<T, BuildError>,
) -> Result<T, BuildError> {
    compile_witnessed(input, options, coverage_data, &Witness::default(), finish)
}

/// `witness` learns every file that the result depends on.
pub(crate) fn compile_witnessed<T>(
    input: Input,
    options: &BuildOptions,
    coverage_data: Option<&Path>,
    witness: &Witness,
    finish: impl FnOnce(Compiled) -> Result<T, BuildError>,
) -> Result<T, BuildError> {
    with_program(input, options, witness, |program| {
        program.check();
        let coverage =
            coverage_data.map(|path| coverage(program, path, options, witness)).transpose()?;
        let lowering = nurl_mir::Options {
            coverage,
            keep_all: options.keep_all,
            keep: options.keep.clone(),
            keep_frames: options.debug_info
                && options.opt_level == OptLevel::O0
                && !options.coverage
                && options.sanitizers.names().is_empty(),
            optimise: options.opt_level != OptLevel::O0
                && !options.coverage
                && options.sanitizers.names().is_empty(),
            simd_copies: cfg!(target_arch = "x86_64") && options.opt_level != OptLevel::O0,
            shared: options.shared,
            sandbox: options.sandbox.clone(),
        };
        let module = nurl_mir::build(program, &lowering);
        program.diagnostics.extend(module.iter().flat_map(crate::exports::clashes));
        let rendered = render(program.diagnostics.clone(), &program.sources, options);
        let module = module
            .filter(|_| !program.has_errors())
            .ok_or_else(|| BuildError::Rejected(rendered.clone()))?;
        if cfg!(debug_assertions) {
            nurl_mir::verify(&module, &program.types).map_err(BuildError::Internal)?;
        }
        let is_declared = |name: &&String| {
            program
                .roots()
                .iter()
                .any(|&root| flat_name(&program.functions[root].name) == flat_name(name))
        };
        if let Some(unknown) = options.keep.iter().find(|name| !is_declared(name)) {
            return Err(BuildError::Usage(format!(
                "--keep names `{unknown}`, but the program has no such function without type parameters"
            )));
        }
        let finished = finish(Compiled { program, module: &module, options, warnings: rendered });
        dispose(module);
        finished
    })
}

/// Reads a program's declarations, for a tool that takes it on from there itself.
pub fn load<T>(
    input: Input,
    options: &BuildOptions,
    act: impl FnOnce(&mut Program) -> Result<T, BuildError>,
) -> Result<T, BuildError> {
    with_program(input, options, &Witness::default(), act)
}

static EXITS_NEXT: AtomicBool = AtomicBool::new(false);

/// Promises that the process ends after the next build, which then leaves its memory to the kernel. Freeing a large
/// program takes a tenth of the front end's time.
pub fn exit_after_next_build() {
    EXITS_NEXT.store(true, Ordering::Relaxed);
}

fn dispose<T>(value: T) {
    if EXITS_NEXT.load(Ordering::Relaxed) {
        std::mem::forget(value);
    }
}

fn with_program<T>(
    input: Input,
    options: &BuildOptions,
    witness: &Witness,
    act: impl FnOnce(&mut Program) -> Result<T, BuildError>,
) -> Result<T, BuildError> {
    let (files, root) = Files::open(input, options, witness).map_err(BuildError::Unreadable)?;
    let checking = nurl_sema::Options {
        lint: options.lint,
        lax_arity: options.lax_arity,
        sanitize_address: options.sanitizers.address,
        sanitize_thread: options.sanitizers.thread,
        tests: options.tests.clone(),
        has_harness: options.harness.is_some(),
    };
    match Program::load(root, &files, checking) {
        Ok(mut program) => {
            let outcome = act(&mut program);
            dispose(program);
            outcome
        }
        Err(ImportError::Unreadable(cause)) => Err(BuildError::Unreadable(cause)),
        Err(_) => Err(BuildError::Unreadable(input.path().display().to_string())),
    }
}

/// Each further source file is read as a program of its own, since its names may clash with this one's.
fn coverage(
    program: &Program,
    data: &Path,
    options: &BuildOptions,
    witness: &Witness,
) -> Result<nurl_mir::Coverage, BuildError> {
    let is_imported = |file: &&PathBuf| {
        witness
            .canonicalize(file)
            .is_ok_and(|path| program.sources.iter().any(|(_, source)| source.path == path))
    };
    let mut others = Vec::new();
    for file in options.coverage_sources.iter().filter(|file| !is_imported(file)) {
        others.extend(with_program(Input::File(file), options, witness, |other| {
            Ok(nurl_mir::outline(other, true))
        })?);
    }
    Ok(nurl_mir::Coverage {
        data_path: std::path::absolute(data).map_err(crate::error::unwritable(data))?,
        others,
    })
}

/// In source order, each once.
pub fn in_order(mut diagnostics: Vec<Diagnostic>) -> Vec<Diagnostic> {
    diagnostics.sort_by_key(|diagnostic| (diagnostic.span.start, diagnostic.code.as_str()));
    diagnostics.dedup_by(|later, earlier| {
        (later.span.start, later.code) == (earlier.span.start, earlier.code)
    });
    diagnostics
}

/// With a closing count if any is an error.
pub fn render(diagnostics: Vec<Diagnostic>, sources: &SourceMap, options: &BuildOptions) -> String {
    let (mut text, mut errors) = (String::new(), 0);
    for diagnostic in &in_order(diagnostics) {
        errors += usize::from(diagnostic.is_error());
        match options.error_format {
            ErrorFormat::Json => text += &render_json(diagnostic, sources),
            ErrorFormat::Human if errors <= MAX_ERRORS => {
                text += &render_human(diagnostic, sources, options.colour)
            }
            ErrorFormat::Human => {}
        }
    }
    if errors > 0 && options.error_format == ErrorFormat::Human {
        text += &format!("error: aborting due to {}\n", counted(errors, "previous error"));
    }
    text
}

/// An output must not replace a source.
pub fn refuse_as_output(out: &Path, sources: &[PathBuf]) -> Result<(), BuildError> {
    let is_input = out.canonicalize().is_ok_and(|out| sources.contains(&out));
    if is_input || out.extension().is_some_and(|extension| extension == "nu") {
        let reason = if is_input {
            "it is a source of this program"
        } else {
            "it ends in .nu, like a source file"
        };
        return Err(BuildError::Usage(format!("will not write to {}: {reason}", out.display())));
    }
    Ok(())
}

impl Compiled<'_> {
    /// The program's own files.
    pub fn sources(&self) -> Vec<PathBuf> {
        self.program
            .sources
            .iter()
            .filter(|(_, file)| !file.is_library)
            .map(|(_, file)| file.path.clone())
            .collect()
    }

    pub fn refuse_as_output(&self, out: &Path) -> Result<(), BuildError> {
        refuse_as_output(out, &self.sources())
    }

    pub fn partition(&self) -> Partition {
        let own_bytes: usize = self
            .program
            .sources
            .iter()
            .filter(|(_, file)| !file.is_library)
            .map(|(_, file)| file.text().len())
            .sum();
        self.cut(match self.options.split {
            _ if own_bytes < self.options.split_min_bytes => Cut::Parts(1),
            Split::OneModule => Cut::Parts(1),
            Split::Parts(parts) => Cut::Parts(parts),
            Split::Auto => Cut::BySize,
        })
    }

    /// The program in one part.
    pub(crate) fn whole(&self) -> Partition {
        self.cut(Cut::Parts(1))
    }

    fn cut(&self, cut: Cut) -> Partition {
        let mut partition =
            self.module.partition(self.program, cut, self.options.opt_level != OptLevel::O0);
        if self.options.keep_all {
            // An optimiser removes what is private to its module and not called.
            let homes = partition.parts.iter().flat_map(|part| &part.functions);
            homes.for_each(|&id| partition.is_shared[id] = true);
        }
        partition
    }

    fn printing(&self) -> nurl_codegen::Options {
        let sanitizers = self.options.sanitizers;
        let vendor = if cfg!(target_arch = "x86_64") { "pc" } else { "unknown" };
        nurl_codegen::Options {
            target_triple: format!("{}-{vendor}-linux-gnu", std::env::consts::ARCH),
            debug_info: self.options.debug_info,
            optimised: self.options.opt_level != OptLevel::O0,
            sanitize_address: sanitizers.address,
            sanitize_thread: sanitizers.thread,
            frame_pointers: !sanitizers.names().is_empty(),
        }
    }

    pub fn llvm(&self, partition: &Partition, part: &Part) -> String {
        llvm::print(self.program, self.module, partition, part, &self.printing())
    }

    pub fn c(&self, partition: &Partition, part: &Part) -> String {
        c::print(self.program, self.module, partition, part, &self.printing())
    }

    /// The whole program as one file, for people to read: it always has its lines and its variables' names.
    pub fn whole_c(&self) -> String {
        let whole = self.whole();
        let options = nurl_codegen::Options { debug_info: true, ..self.printing() };
        c::print(self.program, self.module, &whole, &whole.parts[0], &options)
    }

    /// The whole program as one module.
    pub fn whole_llvm(&self) -> String {
        let whole = self.whole();
        self.llvm(&whole, &whole.parts[0])
    }

    /// Of a shared library.
    pub fn c_header(&self) -> Option<String> {
        self.module.library.as_ref().map(|library| c::header(self.program, library))
    }

    pub fn mir(&self) -> String {
        nurl_mir::print(self.module, self.program)
    }
}
