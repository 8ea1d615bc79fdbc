//! Builds NURL programs: modes, toolchain, linking and publication. All of the compiler's I/O is here.

mod build;
mod cache;
mod compile;
mod effort;
mod embedded;
mod error;
mod exports;
mod flags;
mod insight;
mod native;
mod options;
mod publish;
mod sources;
mod toolchain;

pub use build::{Built, Product, build, produce};
pub use cache::{Cache, Kind as CacheKind};
pub use compile::{
    Compiled, compile, exit_after_next_build, in_order, load, refuse_as_output, render,
};
pub use effort::Effort;
pub use embedded::{library_folder, runtime_object};
pub use error::BuildError;
pub use flags::{BuildFlags, Sanitizer, SourceFlags};
pub use insight::{HiddenCopy, hidden_copies, inspect};
pub use nurl_sema::TestFunction;
pub use options::{
    Backend, BuildOptions, Capability, ErrorFormat, Lto, OptLevel, Sanitizers, Split,
};
pub use publish::{publish, rewrite};
pub use sources::{Input, LIBRARY_PREFIX, library_source};
pub use toolchain::{Compiler, Toolchain, fallback_notice};
