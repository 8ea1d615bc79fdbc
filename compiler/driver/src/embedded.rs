//! Copies of the embedded runtime and library on disk, for linkers, debuggers and editors.

use std::path::PathBuf;

use crate::error::failed;
use crate::{BuildError, cache, publish};

/// The folder is named after the contents, so that versions never mix.
fn extract(kind: &str, files: &[(&str, &[u8])]) -> Result<PathBuf, BuildError> {
    let mut hasher = blake3::Hasher::new();
    for (name, contents) in files {
        hasher.update(name.as_bytes()).update(contents);
    }
    let folder = cache::folder()?.join(format!("{kind}-{}", &hasher.finalize().to_hex()[..16]));
    for (name, contents) in files {
        let path = folder.join(name);
        if std::fs::read(&path).ok().as_deref() != Some(contents) {
            publish(&path, contents, false).map_err(|error| {
                failed(format!("{error}; name another folder in NURL_CACHE_DIR"))
            })?;
        }
    }
    Ok(folder)
}

/// The object file that a hand-made link needs.
pub fn runtime_object() -> Result<PathBuf, BuildError> {
    Ok(extract("runtime", &[("nurl_runtime.o", nurl_runtime::OBJECT)])?.join("nurl_runtime.o"))
}

/// The folder that [`crate::LIBRARY_PREFIX`] stands for. Its parent serves as `NURL_STDLIB`.
pub fn library_folder() -> Result<PathBuf, BuildError> {
    let names: Vec<_> =
        nurl_stdlib::FILES.iter().map(|(module, _)| format!("stdlib/{module}")).collect();
    let files: Vec<_> = names
        .iter()
        .zip(nurl_stdlib::FILES)
        .map(|(name, (_, text))| (name.as_str(), text.as_bytes()))
        .collect();
    Ok(extract("library", &files)?.join("stdlib"))
}
