//! The commands that compile and link in one build mode.
//!
//! clang's driver takes as long to start as the work on a small program does. So it is asked once, with `-###`, what it
//! would run, and builds then run that themselves.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use nurl_codegen::c;
use nurl_wb_process::Launch;
use serde::{Deserialize, Serialize};

use super::tools::Tools;
use crate::cache::{Cache, Key, Kind, Witness};
use crate::error::failed;
use crate::{BuildError, BuildOptions, Compiler, Lto};

/// Those that gcc, clang, the linkers or their loader read, and by prefix those of Nix's and Homebrew's wrappers.
const TOOL_VARIABLES: [&str; 13] = [
    "CCC_",
    "CLANG_",
    "COMPILER_PATH",
    "CPATH",
    "C_INCLUDE_PATH",
    "GCC_",
    "HOMEBREW_",
    "LDEMULATION",
    "LD_LIBRARY_PATH",
    "LD_RUN_PATH",
    "LIBRARY_PATH",
    "NIX_",
    "SOURCE_DATE_EPOCH",
];
const USUAL_LIBRARIES: [&str; 3] = ["-lm", "-lpthread", "-ldl"];

pub(crate) fn tool_environment() -> Vec<(OsString, OsString)> {
    let matters = |name: &str| TOOL_VARIABLES.iter().any(|prefix| name.starts_with(prefix));
    let mut found: Vec<_> =
        std::env::vars_os().filter(|(name, _)| name.to_str().is_some_and(matters)).collect();
    found.sort();
    found
}

/// What the compiler's driver said that it would do.
#[derive(Default, Serialize, Deserialize)]
struct Probe {
    /// Of the compiler's version and bytes, so it is the same on every machine that has that compiler.
    identity: String,
    is_gcc: bool,
    /// Not for gcc, nor for a wrapper, which is there to be run.
    is_direct: bool,
    /// Without its input and output.
    compile: Vec<String>,
    /// Without its output: the words before the objects, and those after.
    link: [Vec<String>; 2],
}

pub(super) struct Recipe {
    pub compiler: Compiler,
    /// The compiler's driver, with the flags of every step.
    driver: Launch,
    link_flags: Vec<OsString>,
    probe: Probe,
    /// Of all that an object depends on, but for its source.
    pub key: Key,
}

fn driver_flags(compiler: &Compiler, options: &BuildOptions) -> Vec<String> {
    let sanitizers = options.sanitizers.names();
    let mut flags = Vec::new();
    let mut add = |wanted: bool, words: &[&str]| {
        flags.extend(words.iter().filter(|_| wanted).map(|&word| word.to_owned()))
    };
    match compiler {
        Compiler::Llvm(_) => {
            add(true, &["-Wno-override-module", "-Qunused-arguments"]);
            add(options.lto == Lto::Thin, &["-flto=thin"]);
            add(options.lto == Lto::Full, &["-flto=full"]);
        }
        Compiler::C { args, .. } => {
            add(true, &args.iter().map(String::as_str).collect::<Vec<_>>());
            add(options.lto != Lto::Off, &["-flto"]);
            add(options.debug_info, &["-gdwarf-4"]);
            add(
                !sanitizers.is_empty(),
                &["-fno-omit-frame-pointer", "-fno-optimize-sibling-calls"],
            );
        }
    }
    add(true, &[&format!("-O{}", options.opt_level as u8)]);
    add(!sanitizers.is_empty(), &[&format!("-fsanitize={}", sanitizers.join(","))]);
    add(options.shared, &["-fPIC"]);
    flags
}

fn link_flags(compiler: &Compiler, options: &BuildOptions) -> Vec<OsString> {
    // The crash report unwinds with libgcc, which would otherwise be loaded at every start.
    let mut flags: Vec<OsString> =
        vec!["-static-libgcc".into(), "-Wl,--gc-sections,--build-id,--as-needed".into()];
    if let Compiler::Llvm(toolchain) = compiler {
        flags.extend(
            toolchain.lld().map(|lld| ["--ld-path=".as_ref(), lld.as_os_str()].join("".as_ref())),
        );
    }
    if options.shared {
        flags.extend(["-shared".into(), "-Wl,-Bsymbolic".into()]);
        // A sanitizer's functions come from the host.
        flags.extend(options.sanitizers.names().is_empty().then(|| "-Wl,-z,defs".into()));
    }
    flags
}

fn launch_of(words: &[String]) -> Launch {
    Launch::new(&words[0]).args(&words[1..])
}

impl Recipe {
    pub fn find(
        compiler: Compiler,
        options: &BuildOptions,
        cache: &Cache,
        witness: &Witness,
        tools: &Tools,
    ) -> Result<Self, BuildError> {
        let driver = Launch::new(compiler.program()).args(driver_flags(&compiler, options));
        let link_flags = link_flags(&compiler, options);
        let compiling = Key::of((&driver.args, tool_environment()));
        let question = Key::of((&compiler, compiling, &link_flags));
        let mut recipe =
            Self { compiler, driver, link_flags, probe: Probe::default(), key: compiling };
        let ask = |seen: &Witness| Ok((recipe.ask(seen, tools)?, Vec::new()));
        recipe.probe = cache.remembered(Kind::Probe, question, witness, ask)?.0;
        recipe.key = Key::of((&recipe.probe.identity, compiling, recipe.source_flags()));
        Ok(recipe)
    }

    pub fn extension(&self) -> &'static str {
        if matches!(self.compiler, Compiler::Llvm(_)) { "ll" } else { "c" }
    }

    /// What the printed text asks of its compiler.
    fn source_flags(&self) -> Vec<&'static str> {
        match self.compiler {
            Compiler::Llvm(_) => Vec::new(),
            Compiler::C { .. } => {
                let for_gcc = c::GCC_FLAGS.iter().filter(|_| self.probe.is_gcc);
                c::FLAGS.iter().chain(for_gcc).copied().collect()
            }
        }
    }

    fn ask(&self, witness: &Witness, tools: &Tools) -> Result<Probe, BuildError> {
        witness.stamp(self.compiler.program());
        let source = format!("part.{}", self.extension());
        tools.write(&source, &[])?;
        let question = self.driver.clone().args(self.source_flags()).args(["-###", &source]);
        let question =
            question.args(USUAL_LIBRARIES).args(&self.link_flags).args(["-o", "program"]);
        // The answer quotes the temporary folder, whose own name may not be legible.
        let answer = tools.inside(question).env("TMPDIR", ".").run().map_err(failed)?;
        let said = answer.stderr.text();
        let (commands, banner): (Vec<_>, Vec<_>) =
            said.lines().partition(|line| line.starts_with(' '));
        let commands: Vec<_> =
            commands.into_iter().filter_map(shlex::split).filter(|words| words.len() > 1).collect();

        let configurations =
            banner.iter().filter_map(|line| line.strip_prefix("Configuration file: "));
        let backend = commands.first().and_then(|words| words.first()).map(String::as_str);
        let wrapped = match &self.compiler {
            Compiler::C { args, .. } => args.first().and_then(nurl_wb_process::find_program),
            Compiler::Llvm(_) => None,
        };
        let mut identity = blake3::Hasher::new();
        let files = configurations.chain(backend).map(Path::new).chain(wrapped.as_deref());
        for file in files.chain([self.compiler.program()]) {
            witness.stamp(file);
            // What we cannot read is still known by the version that it states.
            let _ = std::fs::File::open(file).map(|file| identity.update_reader(file).is_ok());
        }
        for line in
            banner.iter().filter(|line| line.contains(" version ") || line.starts_with("Target:"))
        {
            identity.update(line.as_bytes());
        }
        let mut probe = Probe {
            identity: identity.finalize().to_string(),
            is_gcc: banner.iter().any(|line| line.starts_with("gcc version ")),
            ..Probe::default()
        };
        let is_legible = answer.exit.success() && str::from_utf8(&answer.stderr.bytes).is_ok();
        if !is_legible || probe.learn(commands, &source, self.compiler.program()).is_none() {
            witness.give_up();
        }
        let inputs = probe.link.iter().flatten().map(Path::new);
        inputs.filter(|input| input.is_absolute()).for_each(|input| _ = witness.stamp(input));
        Ok(probe)
    }

    /// A command that turns each source into an object file of the same name.
    pub fn compile(&self, sources: &[PathBuf]) -> Launch {
        let command = match self.probe.is_direct {
            true => launch_of(&self.probe.compile),
            false => self.driver.clone().args(self.source_flags()).arg("-c"),
        };
        match sources {
            [only] => command.arg(only).arg("-o").arg(only.with_extension("o")),
            several => command.args(several),
        }
    }

    pub fn assemble(&self, source: &Path, out: &Path) -> Launch {
        let command = self.driver.clone().args(self.source_flags()).args(["-S", "-fno-lto"]);
        command.arg(source).arg("-o").arg(out)
    }

    /// `inputs` are files and `-l` options; `flags` are the linker's own.
    pub fn link(&self, inputs: &[OsString], flags: &[OsString], out: &Path) -> Launch {
        let [before, after] = &self.probe.link;
        let command = if self.probe.is_direct {
            launch_of(before).args(inputs).args(after).args(flags)
        } else {
            let command = self.driver.clone().args(inputs).args(USUAL_LIBRARIES);
            let passed_on = flags.iter().flat_map(|flag| ["-Xlinker".into(), flag.clone()]);
            command.args(&self.link_flags).args(passed_on)
        };
        command.arg("-o").arg(out)
    }

    /// The start of the compile command, if its program can read the rest from a pipe.
    pub fn early_compiler(&self) -> Option<Launch> {
        self.probe.is_direct.then(|| launch_of(&self.probe.compile[..1]))
    }

    /// The same for the linker, which only lld can. Without `-m` it would read the pipe once just to look for that.
    pub fn early_linker(&self) -> Option<Launch> {
        let words = &self.probe.link[0];
        let emulation = words.windows(2).find(|pair| pair[0] == "-m")?;
        let is_lld = Path::new(&words[0]).file_name()?.to_str()?.starts_with("ld.lld");
        (self.probe.is_direct && is_lld).then(|| Launch::new(&words[0]).args(emulation))
    }

    /// The values of the link line's `-L` or `-l` options.
    pub fn link_options<'a>(&'a self, option: &'a str) -> impl Iterator<Item = &'a str> {
        self.probe.link.iter().flatten().filter_map(move |word| word.strip_prefix(option))
    }
}

impl Probe {
    /// The last command links what the one before it wrote.
    fn learn(
        &mut self,
        mut commands: Vec<Vec<String>>,
        source: &str,
        compiler: &Path,
    ) -> Option<()> {
        let take_output = |words: &mut Vec<String>| {
            let option =
                words.iter().position(|word| word == "-o").filter(|at| at + 1 < words.len())?;
            words.drain(option..option + 2).next_back()
        };
        let (mut link, mut compile) = (commands.pop()?, commands.pop()?);
        take_output(&mut link)?;
        let object = take_output(&mut compile)?;
        let objects_at = link.iter().position(|word| *word == object).filter(|&at| at > 0)?;
        self.link = [link[..objects_at].to_vec(), link[objects_at + 1..].to_vec()];
        let is_clang_itself =
            Path::new(compile.first()?).canonicalize().ok() == compiler.canonicalize().ok();
        self.is_direct = commands.is_empty() && is_clang_itself && compile.pop()? == source;
        self.compile = compile;
        Some(())
    }
}
