//! What a build is asked to do.

use std::path::PathBuf;

pub use nurl_mir::sandbox::Capability;

/// How hard the back end optimises: `-O0` to `-O3`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum OptLevel {
    #[value(name = "0")]
    O0,
    #[value(name = "1")]
    O1,
    #[default]
    #[value(name = "2")]
    O2,
    #[value(name = "3")]
    O3,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Sanitizers {
    pub address: bool,
    pub undefined: bool,
    pub leak: bool,
    pub thread: bool,
}

impl Sanitizers {
    /// As clang names them.
    pub fn names(self) -> Vec<&'static str> {
        let all = [
            (self.address, "address"),
            (self.undefined, "undefined"),
            (self.leak, "leak"),
            (self.thread, "thread"),
        ];
        all.into_iter().filter(|sanitizer| sanitizer.0).map(|sanitizer| sanitizer.1).collect()
    }
}

/// Into how many separately compiled parts the program is cut.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Split {
    /// By the program's size.
    #[default]
    Auto,
    OneModule,
    /// This many, or as many as the program has functions for.
    Parts(usize),
}

impl Split {
    /// As `--split` and `NURL_SPLIT` give it.
    pub fn of_count(parts: usize) -> Self {
        if parts < 2 { Self::OneModule } else { Self::Parts(parts) }
    }
}

/// Optimisation across parts at link time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Lto {
    #[default]
    Off,
    Thin,
    Full,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum ErrorFormat {
    #[default]
    Human,
    /// One object a line.
    Json,
}

/// What turns MIR into a running program.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Backend {
    Llvm,
    C,
    Interp,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct BuildOptions {
    /// By default LLVM, or C on a machine without clang.
    pub backend: Option<Backend>,
    /// Make a shared library and its C header, not an executable.
    pub shared: bool,
    /// Refuse a program that reaches any capability but these.
    pub sandbox: Option<Vec<Capability>>,
    /// Compile the program's own code even if the cache has it, so that the time of the build means something.
    pub fresh: bool,
    pub opt_level: OptLevel,
    /// Emit DWARF. It does not change the optimisation level.
    pub debug_info: bool,
    /// Write `OUT.gcno`, and make the program add its counts to `OUT.gcda`.
    pub coverage: bool,
    /// Files that count as not run where the program does not import them.
    pub coverage_sources: Vec<PathBuf>,
    pub sanitizers: Sanitizers,
    pub split: Split,
    /// A program with fewer bytes of its own source is one module.
    pub split_min_bytes: usize,
    pub lto: Lto,
    /// Keep the program's functions that nothing calls.
    pub keep_all: bool,
    /// Functions to keep, under their plain symbols.
    pub keep: Vec<String>,
    /// If there are any, a file outside all of them cannot be imported.
    pub import_roots: Vec<PathBuf>,
    pub lint: bool,
    /// If there are any, the program runs the one whose index `NURL_TEST` gives, in place of `main`.
    pub tests: Vec<nurl_sema::TestFunction>,
    /// NURL that follows the root file's own. The program starts in its function `_harness`, in place of `main`.
    pub harness: Option<String>,
    /// Sources that stand in for the files at their paths.
    pub generated: Vec<crate::Generated>,
    /// A block after a `?` with an unbraced arm is only a warning.
    pub lax_arity: bool,
    pub error_format: ErrorFormat,
    /// Diagnostics carry ANSI styles.
    pub colour: bool,
}
