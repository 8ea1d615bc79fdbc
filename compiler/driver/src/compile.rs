//! The front end: from a source file to diagnostics and MIR.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use nurl_sema::{ImportError, Program};
use nurl_syntax::flat_name;

use crate::cache::Witness;
use crate::sources::Files;
use crate::{BuildError, BuildOptions, Compiled, Input, OptLevel, render};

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
