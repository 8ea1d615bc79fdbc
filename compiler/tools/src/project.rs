//! Which program a file belongs to. All of a program's files share one namespace, so a module may lean on what its
//! importer imports.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use nurl_driver::{BuildError, BuildOptions, Input};

use crate::files;

/// The `main.nu` files that may import `file`, nearest first, up to the top of its package or repository.
pub(crate) fn mains_near(file: &Path) -> Vec<PathBuf> {
    let mut found = Vec::new();
    for folder in file.ancestors().skip(1) {
        let mains = ["main.nu", "src/main.nu"].map(|main| folder.join(main));
        found.extend(mains.into_iter().filter(|main| main.is_file()));
        if ["nurl.toml", ".git"].iter().any(|mark| folder.join(mark).exists()) {
            break;
        }
    }
    found.dedup();
    found
}

/// Each file that is named, and for a folder the file that each of its programs starts from.
pub fn roots_in(paths: &[PathBuf], options: &BuildOptions) -> Result<Vec<PathBuf>, BuildError> {
    let (mut programs, mut roots, mut seen) = (Programs::new(options), Vec::new(), HashSet::new());
    for path in paths {
        if !path.is_dir() {
            roots.push(path.clone());
            continue;
        }
        for file in files::sources_in(std::slice::from_ref(path))? {
            let root = programs.main_of(&file).unwrap_or(file);
            roots.extend(seen.insert(root.clone()).then_some(root));
        }
    }
    Ok(roots)
}

/// Remembers what each program imports.
pub(crate) struct Programs<'a> {
    options: &'a BuildOptions,
    sources: HashMap<PathBuf, HashSet<PathBuf>>,
}

impl<'a> Programs<'a> {
    pub fn new(options: &'a BuildOptions) -> Self {
        Self { options, sources: HashMap::new() }
    }

    /// `file` is canonical.
    pub fn imports(&mut self, main: &Path, file: &Path) -> bool {
        let load = || {
            nurl_driver::load(Input::File(main), self.options, |program| {
                Ok(program.sources.iter().map(|(_, source)| source.path.clone()).collect())
            })
        };
        let sources = self.sources.entry(main.to_owned());
        sources.or_insert_with(|| load().unwrap_or_default()).contains(file)
    }

    /// The nearest `main.nu` that imports a module, from the current folder if it lies below.
    pub fn main_of(&mut self, module: &Path) -> Option<PathBuf> {
        let module = module.canonicalize().ok()?;
        let main = mains_near(&module).into_iter().find(|main| self.imports(main, &module))?;
        let here = std::env::current_dir().unwrap_or_default();
        Some(main.strip_prefix(here).unwrap_or(&main).to_owned())
    }
}
