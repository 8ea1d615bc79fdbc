//! Builds NURL programs: modes, toolchain, linking and publication. All of the compiler's I/O is here.

mod build;
mod cache;
mod compile;
mod compiled;
mod counts_path;
mod diagnostics;
mod effort;
mod embedded;
mod environment;
mod error;
mod exports;
mod flags;
mod insight;
mod native;
mod options;
mod publish;
mod scratch;
mod sources;
mod toolchain;

pub use build::{Built, Product, build, produce};
pub use cache::{Cache, Kind as CacheKind};
pub use compile::{compile, exit_after_next_build, load};
pub use compiled::Compiled;
pub use diagnostics::{in_order, render};
pub use effort::Effort;
pub use embedded::{library_folder, runtime_object};
pub use error::BuildError;
pub use flags::{BuildFlags, Sanitizer, SourceFlags};
pub use insight::{HiddenCopy, hidden_copies, inspect};
pub use nurl_sema::TestFunction;
pub use options::{
    Backend, BuildOptions, Capability, ErrorFormat, Lto, OptLevel, Sanitizers, Split,
};
pub use publish::{publish, refuse_as_output, rewrite};
pub use scratch::scratch_for_programs;
pub use sources::{
    Generated, Input, LIBRARY_FOLDERS, LIBRARY_PREFIX, library_source, replaced_library,
};
pub use toolchain::{Compiler, Toolchain, fallback_notice};
