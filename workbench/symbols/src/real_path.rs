//! Gives each source file one name, however the compiler was told of it.

use std::path::Path;
use std::sync::{Mutex, PoisonError};

use nurl_wb_model::is_library_source;
use rustc_hash::FxHashMap;

/// Each is looked up on disk once.
#[derive(Default)]
pub(crate) struct RealPaths(Mutex<FxHashMap<String, String>>);

impl RealPaths {
    pub fn of(&self, recorded: &str) -> String {
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(real) = known.get(recorded) {
            return real.clone();
        }
        let real = resolve(recorded).unwrap_or_else(|| recorded.to_owned());
        known.entry(recorded.to_owned()).or_insert(real).clone()
    }
}

/// A relative path is of a folder that is not known. A library stays one, wherever its links lead.
fn resolve(recorded: &str) -> Option<String> {
    let path = Some(Path::new(recorded)).filter(|path| path.is_absolute())?;
    let real = path.canonicalize().ok()?.into_os_string().into_string().ok()?;
    (is_library_source(&real) || !is_library_source(recorded)).then_some(real)
}
