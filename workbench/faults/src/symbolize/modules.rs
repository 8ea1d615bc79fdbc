//! Finds the binary that a trace names, and makes sure that it is the same build.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexSet;
use nurl_wb_symbols::{Binaries, Binary};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::frame_text::{ModuleName, file_name};

/// Why frames were left as they were.
#[derive(Clone, Debug, PartialEq, Eq, Hash, thiserror::Error)]
pub enum Problem {
    #[error("{path} is another build: the trace has build id {wanted}, and the file has {found}")]
    OtherBuild { path: String, wanted: String, found: String },
    #[error("cannot read {0} as an ELF file; name a copy of it with --exe")]
    Missing(String),
    #[error("{0} has no debug info or symbols for some frames; name an unstripped copy with --exe")]
    Stripped(String),
    #[error("a Rust backtrace does not name its executable; name it with --exe")]
    RustWithoutExecutable,
    #[error("a Rust backtrace does not fit the code of {0}")]
    RustDoesNotFit(String),
}

#[derive(Default)]
pub struct Modules {
    /// From `--exe`.
    pub given: Vec<Arc<Binary>>,
    pub problems: IndexSet<Problem>,
    on_disk: Binaries,
    paths: FxHashSet<String>,
    functions: FxHashMap<(PathBuf, String), Option<u64>>,
    chosen: FxHashMap<ModuleName, Result<Arc<Binary>, Problem>>,
}

impl Modules {
    pub fn new(given: Vec<Arc<Binary>>) -> Self {
        Self { given, ..Self::default() }
    }

    pub fn find(&mut self, module: &ModuleName) -> Result<Arc<Binary>, Problem> {
        if !self.chosen.contains_key(module) {
            self.chosen.insert(module.clone(), self.choose(module));
        }
        self.chosen[module].clone()
    }

    /// Whether the text could be a binary's path at all: most that precedes `+0x` is not.
    pub fn knows(&mut self, path: &str) -> bool {
        let is_known = self.paths.contains(path);
        let is_new = !is_known && (self.given_as(path).is_some() || Path::new(path).is_file());
        self.paths.extend(is_new.then(|| path.to_owned()));
        is_known || is_new
    }

    /// The address of a function that a trace names.
    pub fn function(&mut self, binary: &Binary, name: &str) -> Option<u64> {
        let key = (binary.path().to_owned(), name.to_owned());
        *self.functions.entry(key).or_insert_with(|| binary.address_of(name))
    }

    fn given_as(&self, path: &str) -> Option<&Arc<Binary>> {
        self.given.iter().find(|binary| {
            let is_named =
                |name: Option<&std::ffi::OsStr>| name.is_some_and(|n| n == file_name(path));
            is_named(binary.path().file_name()) || is_named(binary.path().file_stem())
        })
    }

    fn choose(&self, module: &ModuleName) -> Result<Arc<Binary>, Problem> {
        let by_name = self
            .given_as(&module.path)
            .cloned()
            .or_else(|| self.on_disk.get(Path::new(&module.path)));
        let Some(wanted) = &module.build_id else {
            return by_name.ok_or_else(|| Problem::Missing(module.path.clone()));
        };
        let same_build = self.given.iter().chain(&by_name).find(|b| module.is_build_of(b)).cloned();
        same_build.or_else(|| Binary::by_build_id(wanted).map(Arc::new)).ok_or_else(
            || match by_name {
                None => Problem::Missing(module.path.clone()),
                Some(other) => Problem::OtherBuild {
                    path: other.path().display().to_string(),
                    wanted: wanted.clone(),
                    found: other.build_id().unwrap_or("none".into()),
                },
            },
        )
    }
}
