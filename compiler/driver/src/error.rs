//! Why a build did not happen.

use std::io;
use std::path::{Path, PathBuf};

#[derive(Debug, thiserror::Error)]
pub enum BuildError {
    /// The rendered diagnostics.
    #[error("{0}")]
    Rejected(String),
    #[error("{0}")]
    Usage(String),
    /// The name of a source file, and the cause.
    #[error("cannot read {0}")]
    Unreadable(String),
    #[error("cannot write {}: {cause}", path.display())]
    Unwritable { path: PathBuf, cause: io::Error },
    /// There is neither a clang nor any other C compiler, so only the interpreter can run the program.
    #[error("{0}")]
    NoCompiler(String),
    /// clang or the linker is missing, or failed.
    #[error("{0}")]
    Toolchain(String),
    /// A fault of the compiler's own.
    #[error("internal compiler error: {0}")]
    Internal(String),
}

pub(crate) fn unwritable(path: &Path) -> impl FnOnce(io::Error) -> BuildError {
    |cause| BuildError::Unwritable { path: path.to_owned(), cause }
}

pub(crate) fn failed(cause: impl ToString) -> BuildError {
    BuildError::Toolchain(cause.to_string())
}
