//! Measures resident memory, the heap and leaks.
//!
//! [`rss::watch`] samples a run from outside. A [`Session`] loads the library in `preload` into
//! every process of a run; [`heap`] and [`leaks`] read what those recorded.

pub mod heap;
pub mod leaks;
pub mod rss;

mod frames;
mod launches;
#[allow(dead_code, reason = "the preload library uses the rest")]
mod layout;
#[cfg(all(test, target_arch = "x86_64"))]
#[allow(dead_code, reason = "only the embedded build exports the hooks")]
mod preload;
mod process;
mod record;
mod session;
mod timeline;

use std::io;
use std::path::PathBuf;

pub use layout::Job;
pub use process::Process;
pub use session::Session;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the heap can be followed only on x86-64 Linux with glibc")]
    Unsupported,
    #[error("cannot preload a library from {}, which is mounted noexec; set TMPDIR to another folder", folder.display())]
    NoExec { folder: PathBuf },
    #[error("cannot {action} {}: {cause}", path.display())]
    Io { action: &'static str, path: PathBuf, cause: io::Error },
    #[error(transparent)]
    Launch(#[from] nurl_wb_process::LaunchError),
    #[error("{}:{line}: {problem}", path.display())]
    Suppression { path: PathBuf, line: usize, problem: &'static str },
}

impl Error {
    fn io(action: &'static str, path: impl Into<PathBuf>) -> impl FnOnce(io::Error) -> Self {
        move |cause| Error::Io { action, path: path.into(), cause }
    }
}
