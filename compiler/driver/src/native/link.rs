//! Links the objects with the runtime and the foreign libraries that the program reaches.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use nurl_mir::{Function, Linkage};
use nurl_syntax::{Code, Diagnostic};

use super::Native;
use super::tools::Early;
use crate::cache::Witness;
use crate::error::failed;
use crate::{BuildError, Compiled, Compiler, Lto, render};

/// Below this, lld spends more on starting its threads than they save.
const THREADED_LINK_BYTES: u64 = 4 << 20;

fn live_functions<'a>(compiled: &Compiled<'a>) -> impl Iterator<Item = &'a Function> {
    let module = compiled.module;
    module.live_functions.iter().map(|&id| &module.functions[id])
}

fn library_of(function: &Function) -> Option<&str> {
    if let Linkage::Foreign { library, .. } = &function.linkage { library.as_deref() } else { None }
}

/// For a linker script.
fn quoted_symbols<'a>(functions: impl Iterator<Item = &'a Function>, after_each: &str) -> String {
    functions.map(|function| format!("\"{}\"{after_each}", function.symbol)).collect()
}

impl Native<'_> {
    pub(super) fn link(
        &self,
        compiled: &Compiled,
        mut objects: Vec<PathBuf>,
        mut early: Option<Early>,
        witness: &Witness,
    ) -> Result<Vec<u8>, BuildError> {
        objects.push(self.tools.write("runtime.o", nurl_runtime::OBJECT)?);
        let is_kept = |function: &&Function| match function.linkage {
            Linkage::Internal => self.options.keep_all,
            _ => function.linkage == Linkage::Exported,
        };
        // Or the linker would drop a part that nothing calls.
        let kept = quoted_symbols(live_functions(compiled).filter(is_kept), " ");
        if !kept.is_empty() {
            objects.push(self.tools.write("kept.ld", format!("EXTERN({kept})\n").as_bytes())?);
        }
        let flags = self.linker_flags(compiled, &objects)?;
        let mut libraries: Vec<&str> = live_functions(compiled).filter_map(library_of).collect();
        libraries.sort();
        libraries.dedup();
        let all = libraries.iter().copied().chain(self.recipe.link_options("-l"));
        let unseen: Vec<&str> = all.filter(|library| !self.look_for(library, witness)).collect();

        let (out, mut absent) = (self.tools.folder().join("program"), Vec::new());
        loop {
            let named = libraries.iter().map(|library| format!("-l{library}").into());
            let inputs: Vec<OsString> = objects.iter().map(Into::into).chain(named).collect();
            let command = self.tools.here(self.recipe.link(&inputs, &flags, &out));
            let finished = self.tools.run(&command, early.take())?;
            if finished.exit.success() {
                // The linker has found it in a place that we do not watch.
                if unseen.iter().any(|library| !absent.contains(library)) {
                    witness.give_up();
                }
                return self.tools.read(out);
            }
            let said = finished.stderr.text();
            // Symbols are resolved by name alone, so a library that is not there may not be needed.
            let is_absent = |library: &mut &str| {
                said.lines()
                    .flat_map(|line| line.split([' ', ':']))
                    .any(|word| word.strip_prefix("-l") == Some(library))
            };
            let known = absent.len();
            absent.extend(libraries.extract_if(.., is_absent));
            if absent.len() == known {
                let explained = self.explain_undefined(compiled, &said, &absent);
                return Err(
                    explained.unwrap_or_else(|| self.link_failure(&finished.stderr.last_lines(20)))
                );
            }
        }
    }

    fn linker_flags(
        &self,
        compiled: &Compiled,
        objects: &[PathBuf],
    ) -> Result<Vec<OsString>, BuildError> {
        let mut flags = Vec::new();
        let bytes: u64 =
            objects.iter().flat_map(|path| path.metadata()).map(|file| file.len()).sum();
        let is_lld = self.recipe.early_linker().is_some();
        // Writing through a mapping would crash it on a full disk.
        flags.extend(is_lld.then(|| "--no-mmap-output-file".into()));
        if is_lld && bytes < THREADED_LINK_BYTES && self.options.lto == Lto::Off {
            flags.push("--threads=1".into());
        }
        if self.options.shared {
            // The runtime's symbols stay inside, so that two libraries in one host do not meet.
            let exported =
                live_functions(compiled).filter(|function| function.linkage == Linkage::Exported);
            let names = quoted_symbols(exported, "; ");
            let global = if names.is_empty() { "" } else { "global: " };
            let script = format!("{{ {global}{names}local: *; }};\n");
            let script = self.tools.write("exports", script.as_bytes())?;
            flags.extend(["--version-script".into(), script.into()]);
        }
        Ok(flags)
    }

    /// Looks where the linker will, so that the build is redone if the library changes, or a new one shadows it.
    fn look_for(&self, library: &str, witness: &Witness) -> bool {
        let named = std::env::var_os("LIBRARY_PATH").unwrap_or_default();
        let has_it = |folder: &Path| {
            ["so", "a"]
                .iter()
                .any(|kind| witness.stamp(&folder.join(format!("lib{library}.{kind}"))))
        };
        // gcc leaves a folder that does not exist yet off its link line.
        let is_named = std::env::split_paths(&named).filter(|folder| has_it(folder)).count() > 0;
        self.recipe.link_options("-L").any(|folder| has_it(folder.as_ref())) || is_named
    }

    fn link_failure(&self, said: &str) -> BuildError {
        match &self.recipe.compiler {
            Compiler::Llvm(toolchain) if said.contains("libclang_rt") => failed(format!(
                "this clang has no sanitizer runtimes (Debian: libclang-rt-{}-dev):\n{said}",
                toolchain.version
            )),
            compiler => failed(format!("{} failed to link:\n{said}", compiler.program().display())),
        }
    }

    fn explain_undefined(
        &self,
        compiled: &Compiled,
        said: &str,
        absent: &[&str],
    ) -> Option<BuildError> {
        let is_undefined = |symbol: &str| {
            said.lines().any(|line| {
                line.ends_with(&format!("undefined symbol: {symbol}"))
                    || line.ends_with(&format!("undefined reference to `{symbol}'"))
            })
        };
        let mut errors = Vec::new();
        for function in live_functions(compiled).filter(|function| function.is_foreign()) {
            let error =
                |message: String| Diagnostic::error(Code::ForeignMissing, function.span, message);
            errors.push(match library_of(function).filter(|library| absent.contains(library)) {
                _ if function.is_generated() || !is_undefined(&function.symbol) => continue,
                Some(library) => error(format!("`{}` is in the library `{library}`, which is not installed", function.name))
                    .help(format!("install the package that has lib{library}.so, or add its folder to LIBRARY_PATH")),
                None => error(format!("no linked library has a function called `{}`", function.name)).help("check its spelling, and the library's name before the `@`"),
            });
        }
        (!errors.is_empty())
            .then(|| BuildError::Rejected(render(errors, &compiled.program.sources, self.options)))
    }
}
