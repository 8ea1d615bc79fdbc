//! Builds NURL programs: modes, toolchain, linking and publication.

mod options;

use std::path::{Path, PathBuf};
use std::time::Duration;

pub use options::{BuildOptions, OptLevel, Sanitizers, Split};

/// Debug info and coverage notes name the embedded library's files under this folder.
pub const LIBRARY_PREFIX: &str = "/nurl/stdlib/";

#[derive(Debug, thiserror::Error)]
pub enum BuildError {
    /// The rendered diagnostics.
    #[error("{0}")]
    Rejected(String),
    #[error("{0}")]
    Toolchain(String),
}

/// A finished build.
#[derive(Debug)]
pub struct Built {
    pub executable: PathBuf,
    pub parts: usize,
    /// The `.gcno` file of a coverage build.
    pub coverage_notes: Option<PathBuf>,
    /// The program's own source files.
    pub sources: Vec<PathBuf>,
    /// Rendered warnings.
    pub warnings: String,
    pub elapsed: Duration,
}

/// The clang that builds use.
#[derive(Clone, Debug)]
pub struct Toolchain {
    pub clang: PathBuf,
    pub version: String,
}

impl Toolchain {
    pub fn find() -> Result<Self, BuildError> {
        Err(BuildError::Toolchain("the driver cannot build yet".into()))
    }
}

impl BuildOptions {
    /// Applies `nurl`'s command-line flags, such as `-O1` or `--split=4`, on top of these options.
    pub fn with_flags(self, _flags: &[String]) -> Result<Self, BuildError> {
        Toolchain::find().map(|_| self)
    }
}

pub fn build(_source: &Path, _out: &Path, _options: &BuildOptions) -> Result<Built, BuildError> {
    Err(BuildError::Toolchain("the driver cannot build yet".into()))
}

/// The text of an embedded library file, by the path that debug info gives it.
pub fn library_source(_path: &Path) -> Option<&'static str> {
    None
}
