//! The files that a measurement has opened.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::FxHashMap;

use crate::Binary;

/// Opens each binary once. Clones share what is open.
#[derive(Clone, Default)]
pub struct Binaries(Arc<Mutex<FxHashMap<PathBuf, Option<Arc<Binary>>>>>);

impl Binaries {
    /// `None` where the file is not a readable ELF file. `[vdso]` is the kernel's own library.
    pub fn get(&self, path: &Path) -> Option<Arc<Binary>> {
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(binary) = known.get(path) {
            return binary.clone();
        }
        let binary = if path == crate::address_space::VDSO {
            crate::address_space::own_vdso()
        } else {
            Binary::open(path).ok()
        };
        known.entry(path.to_owned()).or_insert(binary.map(Arc::new)).clone()
    }
}
