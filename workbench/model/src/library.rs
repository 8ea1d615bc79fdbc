//! Tells the user's source from that of toolchains and dependencies.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

/// The folder that replaces NURL's embedded library, as debug info names it.
static NURL_LIBRARY: LazyLock<Option<PathBuf>> = LazyLock::new(|| {
    let parent = std::env::var_os("NURL_STDLIB").filter(|parent| !parent.is_empty())?;
    Path::new(&parent).join("stdlib").canonicalize().ok()
});

const ROOTS: [&str; 8] = [
    "/nurl/stdlib/",
    "/rustc/",
    "/rust/deps/",
    "/usr/include/",
    "/usr/lib/",
    "/usr/local/include/",
    "/usr/local/lib/",
    "/usr/share/",
];

/// These mark a toolchain or a package store, wherever it is installed.
const FOLDERS: [&str; 8] = [
    "/include/c++/",
    "/lib/gcc/",
    "/lib/clang/",
    "/lib/rustlib/",
    "/sysroot/usr/include/",
    "/.cargo/registry/",
    "/.cargo/git/",
    "/.rustup/",
];

/// Whether an absolute path is a system header, or belongs to a standard library or a downloaded package.
pub fn is_library_source(path: &str) -> bool {
    ROOTS.iter().any(|root| path.starts_with(root))
        || FOLDERS.iter().any(|folder| path.contains(folder))
        || NURL_LIBRARY.as_ref().is_some_and(|folder| Path::new(path).starts_with(folder))
}
