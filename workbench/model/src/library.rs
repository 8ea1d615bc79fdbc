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
const FOLDERS: [&str; 12] = [
    "/include/c++/",
    "/lib/gcc/",
    "/lib/clang/",
    "/lib/rustlib/",
    "/sysroot/usr/include/",
    "/.cargo/registry/",
    "/.cargo/git/",
    "/.rustup/",
    // Where CARGO_HOME and RUSTUP_HOME are set, as in Rust's own container images.
    "/registry/src/index.crates.io-",
    "/cargo/registry/src/",
    "/cargo/git/checkouts/",
    "/rustup/toolchains/",
];

/// Whether an absolute path is a system header, or belongs to a standard library or a downloaded package.
pub fn is_library_source(path: &str) -> bool {
    ROOTS.iter().any(|root| path.starts_with(root))
        || FOLDERS.iter().any(|folder| path.contains(folder))
        || NURL_LIBRARY.as_ref().is_some_and(|folder| Path::new(path).starts_with(folder))
}

/// Whether an executable came with the system.
pub fn is_system_program(path: &str) -> bool {
    ["/bin/", "/sbin/", "/usr/bin/", "/usr/sbin/", "/usr/lib/", "/usr/libexec/"]
        .iter()
        .any(|folder| path.starts_with(folder))
}
