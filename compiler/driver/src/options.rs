//! What a build is asked to do.

use std::path::PathBuf;

/// How hard the back end optimises: `-O0` to `-O3`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum OptLevel {
    O0,
    O1,
    #[default]
    O2,
    O3,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Sanitizers {
    pub address: bool,
    pub undefined: bool,
    pub leak: bool,
    pub thread: bool,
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

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct BuildOptions {
    pub opt_level: OptLevel,
    /// Emit DWARF. It does not change the optimisation level.
    pub debug_info: bool,
    /// Write `OUT.gcno`, and make the program add its counts to `OUT.gcda`.
    pub coverage: bool,
    /// Files that count as not run where the program does not import them.
    pub coverage_sources: Vec<PathBuf>,
    pub sanitizers: Sanitizers,
    pub split: Split,
}
