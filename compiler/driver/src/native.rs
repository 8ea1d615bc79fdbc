//! LLVM IR to an executable, through clang.

use std::collections::VecDeque;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use nurl_mir::{Linkage, Partition};
use nurl_syntax::{Code, Diagnostic};
use nurl_wb_process::{Finished, Launch, Running};

use crate::compile::{Compiled, render};
use crate::error::unwritable;
use crate::{BuildError, BuildOptions, Toolchain};

pub(crate) struct Clang<'a> {
    pub toolchain: Toolchain,
    pub options: &'a BuildOptions,
    /// For the intermediate files.
    pub folder: &'a Path,
    /// Each command that has been run.
    pub commands: Vec<String>,
}

fn failed(cause: impl ToString) -> BuildError {
    BuildError::Toolchain(cause.to_string())
}

impl Clang<'_> {
    fn start(&mut self, args: Vec<OsString>) -> Result<Running, BuildError> {
        let mut all: Vec<OsString> = vec![
            format!("-O{}", self.options.opt_level as u8).into(),
            "-Wno-override-module".into(),
            "-Qunused-arguments".into(),
        ];
        let sanitizers = self.options.sanitizers.names();
        all.extend(
            (!sanitizers.is_empty()).then(|| format!("-fsanitize={}", sanitizers.join(",")).into()),
        );
        all.extend(
            [None, Some("-flto=thin"), Some("-flto=full")][self.options.lto as usize]
                .map(OsString::from),
        );
        all.extend(args);
        self.commands.push(format!(
            "{} {}",
            self.toolchain.clang.display(),
            all.join(" ".as_ref()).display()
        ));
        Launch::new(&self.toolchain.clang)
            .args(all)
            .env("TMPDIR", self.folder)
            .env("LC_ALL", "C")
            .spawn()
            .map_err(failed)
    }

    fn write(&self, name: &str, contents: &[u8]) -> Result<PathBuf, BuildError> {
        let path = self.folder.join(name);
        std::fs::write(&path, contents).map_err(unwritable(&path))?;
        Ok(path)
    }

    fn succeed(&self, finished: Finished) -> Result<(), BuildError> {
        let said = finished.stderr.last_lines(20);
        match finished.exit.success() {
            true => Ok(()),
            false if said.contains(".ll:") || said.contains("input module is broken") => {
                Err(BuildError::Internal(format!("clang refused the generated code:\n{said}")))
            }
            false if said.contains("libclang_rt") => Err(failed(format!(
                "this clang has no sanitizer runtimes (Debian: libclang-rt-{}-dev):\n{said}",
                self.toolchain.version
            ))),
            false => Err(failed(format!("{} failed:\n{said}", self.toolchain.clang.display()))),
        }
    }

    pub fn assemble(&mut self, ir: &str, out: &Path) -> Result<(), BuildError> {
        let source = self.write("whole.ll", ir.as_bytes())?;
        let running = self.start(vec![
            "-S".into(),
            "-fno-lto".into(),
            source.into(),
            "-o".into(),
            out.into(),
        ])?;
        self.succeed(running.wait().map_err(failed)?)
    }

    /// The inputs of the link. Each part compiles as soon as it is printed; a lone one is left for the link's own clang.
    pub fn compile(
        &mut self,
        compiled: &Compiled,
        partition: &Partition,
    ) -> Result<Vec<PathBuf>, BuildError> {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let (mut inputs, mut running) = (Vec::new(), VecDeque::<Running>::new());
        for (index, part) in partition.parts.iter().enumerate() {
            let source =
                self.write(&format!("part{index}.ll"), compiled.llvm(partition, part).as_bytes())?;
            if partition.parts.len() == 1 {
                return Ok(vec![source]);
            }
            while running.len() >= cores {
                self.await_any(&mut running)?;
            }
            let object = source.with_extension("o");
            running.push_back(self.start(vec![
                "-c".into(),
                source.into(),
                "-o".into(),
                object.clone().into(),
            ])?);
            inputs.push(object);
        }
        running.into_iter().try_for_each(|part| self.succeed(part.wait().map_err(failed)?))?;
        Ok(inputs)
    }

    fn await_any(&self, running: &mut VecDeque<Running>) -> Result<(), BuildError> {
        const GLANCE: std::time::Duration = std::time::Duration::from_millis(1);
        let Some(part) = running.pop_front() else { return Ok(()) };
        if part.ends_within(GLANCE) {
            return self.succeed(part.wait().map_err(failed)?);
        }
        running.push_back(part);
        Ok(())
    }

    pub fn link(
        &mut self,
        compiled: &Compiled,
        inputs: &[PathBuf],
        out: &Path,
    ) -> Result<(), BuildError> {
        let mut args: Vec<OsString> = inputs.iter().map(Into::into).collect();
        args.push(self.write("runtime.o", nurl_runtime::OBJECT)?.into());
        args.extend(
            self.toolchain
                .lld()
                .map(|lld| [OsString::from("--ld-path="), lld.into()].join("".as_ref())),
        );
        // The crash report unwinds with libgcc, which would otherwise be loaded at every start.
        args.extend(
            ["-static-libgcc", "-Wl,--gc-sections,--build-id,--as-needed", "-o"]
                .map(OsString::from),
        );
        args.push(out.into());

        let reached =
            compiled.module.live_functions.iter().map(|&id| &compiled.module.functions[id].linkage);
        let mut libraries: Vec<&str> = reached
            .filter_map(|linkage| {
                if let Linkage::Foreign { library, .. } = linkage {
                    library.as_deref()
                } else {
                    None
                }
            })
            .collect();
        libraries.sort();
        libraries.dedup();
        let mut absent = Vec::new();
        loop {
            let flags = libraries
                .iter()
                .chain(&["m", "pthread", "dl"])
                .map(|library| format!("-l{library}").into());
            let finished =
                self.start(args.iter().cloned().chain(flags).collect())?.wait().map_err(failed)?;
            let said = finished.stderr.text().into_owned();
            // Symbols are resolved by name alone, so a library that is not there may not be needed.
            let is_absent = |library: &mut &str| {
                said.lines()
                    .flat_map(|line| line.split([' ', ':']))
                    .any(|word| word.strip_prefix("-l") == Some(library))
            };
            let known = absent.len();
            absent.extend(libraries.extract_if(.., is_absent));
            if finished.exit.success() || absent.len() == known {
                return self.succeed(finished).map_err(|error| {
                    self.explain_undefined(compiled, &said, &absent).unwrap_or(error)
                });
            }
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
        for function in
            compiled.module.live_functions.iter().map(|&id| &compiled.module.functions[id])
        {
            let Linkage::Foreign { library, .. } = &function.linkage else { continue };
            let error =
                |message: String| Diagnostic::error(Code::ForeignMissing, function.span, message);
            errors.push(match library.as_deref().filter(|library| absent.contains(library)) {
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
