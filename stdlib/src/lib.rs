//! The NURL standard library, embedded.

mod planned;

pub use planned::is_planned;

macro_rules! embed {
    ($path:literal) => {
        ($path, include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/", $path)))
    };
}

/// Every file's path under `stdlib/` and its text, sorted by path.
pub const FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/files.rs"));

/// The text of a file such as `core/vec.nu`.
pub fn file(path: &str) -> Option<&'static str> {
    FILES.binary_search_by_key(&path, |entry| entry.0).ok().map(|index| FILES[index].1)
}
