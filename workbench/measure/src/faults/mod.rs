//! Crashes and sanitizer findings.

mod run;
mod sanitize;

pub use run::run;
pub use sanitize::{SanitizeOptions, sanitize};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(
        "the build of {0} has no sanitizer runtime; install clang's compiler-rt (see `nurl-wb doctor`)"
    )]
    NoRuntime(String),
    #[error(
        "`undefined` alone checks nothing in NURL, whose arithmetic is always checked; add `address` or `thread`"
    )]
    OnlyUndefined,
    #[error("the sanitizer could not do its work: {0}")]
    SanitizerFailed(String),
}
