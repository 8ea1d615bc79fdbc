//! Finds and reads source files: the program's on disk, and the library's in this binary.

use std::borrow::Cow;
use std::collections::HashMap;
use std::path::{Component, Path, PathBuf};

use nurl_sema::{ImportError, Located, SourceProvider};
use nurl_syntax::SourceFile;

use crate::BuildOptions;
use crate::cache::Witness;
use crate::environment::named_in;

/// Debug info and coverage notes name the embedded library's files under this folder.
pub const LIBRARY_PREFIX: &str = "/nurl/stdlib/";

pub const LIBRARY_FOLDERS: [&str; 3] = ["core", "std", "ext"];

/// The text of an embedded library file, by the path that debug info gives it.
pub fn library_source(path: &Path) -> Option<&'static str> {
    nurl_stdlib::file(path.to_str()?.strip_prefix(LIBRARY_PREFIX)?)
}

/// `$NURL_STDLIB/stdlib`, which replaces the embedded library.
pub fn replaced_library() -> Option<PathBuf> {
    named_in("NURL_STDLIB").map(|folder| Path::new(&folder).join("stdlib"))
}

/// A source that a tool has made of a user's file, line for line, and that no disk holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Generated {
    /// Absolute. The text's own imports are tried beside it.
    pub path: PathBuf,
    /// What messages call it.
    pub name: String,
    pub text: String,
    /// Further files that it imports. No literal could spell every path.
    pub imports: Vec<PathBuf>,
}

/// Starts the import of one of [`Generated::imports`], and is followed by its index.
const BY_INDEX: &str = "generated import ";

impl Generated {
    fn located(&self) -> Located {
        Located { name: self.name.clone(), path: self.path.clone(), is_library: false }
    }

    fn whole_text(&self) -> String {
        let imports = (0..self.imports.len()).map(|index| format!("$ `{BY_INDEX}{index}`\n"));
        [self.text.clone()].into_iter().chain(imports).collect()
    }
}

/// The file that a build starts from.
#[derive(Clone, Copy)]
pub enum Input<'a> {
    File(&'a Path),
    /// Text that stands in for the file at a path, which need not exist.
    Text(&'a Path, &'a str),
    /// A canonical path, and an editor's buffers, which stand in for the files at theirs.
    Unsaved(&'a Path, &'a HashMap<PathBuf, String>),
}

impl Input<'_> {
    pub fn path(&self) -> &Path {
        let (Self::File(path) | Self::Text(path, _) | Self::Unsaved(path, _)) = self;
        path
    }
}

pub(crate) struct Files<'a> {
    /// Of [`replaced_library`].
    library_folder: Option<PathBuf>,
    import_roots: Option<Vec<PathBuf>>,
    /// A diagnostic quotes its file, which would let a sandboxed program read any.
    only_sources: bool,
    stand_ins: HashMap<PathBuf, &'a str>,
    generated: HashMap<&'a Path, &'a Generated>,
    /// The root file, and the text that follows it.
    harness: Option<(PathBuf, &'a str)>,
    /// Every look at the disk goes through it, or the cache would serve an outdated build.
    witness: &'a Witness,
}

impl<'a> Files<'a> {
    pub fn open(
        input: Input<'a>,
        options: &'a BuildOptions,
        witness: &'a Witness,
    ) -> Result<(Self, Located), String> {
        let cause = |path: &Path, cause: std::io::Error| format!("{}: {cause}", path.display());
        let library_folder = replaced_library()
            .map(|folder| {
                witness
                    .canonicalize(&folder)
                    .map_err(|error| cause(&folder, error) + " (from NURL_STDLIB)")
            })
            .transpose()?;
        let roots = (options.import_roots)
            .iter()
            .map(|root| witness.canonicalize(root).map_err(|error| cause(root, error)))
            .collect::<Result<Vec<_>, _>>()?;
        let generated: HashMap<_, _> = options.generated.iter().map(|it| (&*it.path, it)).collect();
        let path = match input {
            Input::File(path) if generated.contains_key(path) => Ok(path.to_owned()),
            // A pipe behind /dev/stdin has no other name.
            Input::File(path) => witness
                .canonicalize(path)
                .or_else(|_| path.metadata().and_then(|_| std::path::absolute(path))),
            Input::Text(path, _) => path.canonicalize().or_else(|_| std::path::absolute(path)),
            Input::Unsaved(path, _) => Ok(path.to_owned()),
        };
        let path = path.map_err(|error| cause(input.path(), error))?;
        let stand_ins = match input {
            Input::File(_) => HashMap::new(),
            Input::Text(_, text) => HashMap::from([(path.clone(), text)]),
            Input::Unsaved(_, all) => all.iter().map(|(at, text)| (at.clone(), &**text)).collect(),
        };
        let files = Self {
            library_folder,
            import_roots: (!roots.is_empty()).then_some(roots),
            only_sources: options.sandbox.is_some(),
            stand_ins,
            generated,
            harness: options.harness.as_deref().map(|text| (path.clone(), text)),
            witness,
        };
        let root = files.located(input.path(), path);
        Ok((files, root))
    }

    /// `path` is the canonical form of `name`.
    fn located(&self, name: &Path, path: PathBuf) -> Located {
        match self.generated.get(&*path) {
            Some(generated) => generated.located(),
            None => Located {
                name: name.display().to_string(),
                is_library: self.is_in_library(&path),
                path,
            },
        }
    }

    fn imported_by_index(&self, written: &str, importer: &SourceFile) -> Option<Located> {
        let index: usize = written.strip_prefix(BY_INDEX)?.parse().ok()?;
        let name = self.generated.get(&*importer.path)?.imports.get(index)?;
        Some(self.located(name, self.witness.canonicalize(name).unwrap_or_else(|_| name.clone())))
    }

    fn text_of(&self, file: &Located) -> Result<Cow<'static, str>, ImportError> {
        if let Some(generated) = self.generated.get(&*file.path) {
            return Ok(generated.whole_text().into());
        }
        if let Some(text) = self.stand_ins.get(&file.path) {
            return Ok(text.to_string().into());
        }
        if let Some(text) = library_source(&file.path).filter(|_| file.is_library) {
            return Ok(text.into());
        }
        self.witness
            .read(&file.path)
            .map(Cow::Owned)
            .map_err(|cause| ImportError::Unreadable(format!("{}: {cause}", file.name)))
    }

    fn is_in_library(&self, path: &Path) -> bool {
        self.library_folder.iter().any(|library| {
            LIBRARY_FOLDERS.iter().any(|folder| path.starts_with(library.join(folder)))
        })
    }

    /// `module` is a path such as `core/vec.nu`.
    fn library_file(&self, module: &Path) -> Option<Located> {
        let path = match &self.library_folder {
            Some(folder) => self
                .witness
                .canonicalize(&folder.join(module))
                .ok()
                .filter(|path| self.is_in_library(path))?,
            None => nurl_stdlib::file(module.to_str()?)
                .map(|_| Path::new(LIBRARY_PREFIX).join(module))?,
        };
        Some(Located {
            name: Path::new("stdlib").join(module).display().to_string(),
            path,
            is_library: true,
        })
    }

    fn own_file(&self, path: &Path, importer: &SourceFile) -> Option<Located> {
        let beside =
            |file: &Path| file.parent().map_or(path.to_owned(), |folder| folder.join(path));
        [
            (beside(&importer.path), beside(Path::new(&importer.name))),
            (path.to_owned(), path.to_owned()),
        ]
        .into_iter()
        .find_map(|(tried, name)| {
            let is_allowed = |path: &PathBuf| {
                self.import_roots
                    .as_ref()
                    .is_none_or(|roots| roots.iter().any(|root| path.starts_with(root)))
                    && (!self.only_sources || path.extension() == Some("nu".as_ref()))
            };
            let path = self
                .witness
                .canonicalize(&tried)
                .ok()
                .filter(|path| !path.is_dir() && is_allowed(path))?;
            Some(self.located(&without_dots(&name), path))
        })
    }
}

/// Resolves `.` and `..` by the text alone.
fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if plain.file_name().is_some() => drop(plain.pop()),
            _ => plain.push(part),
        }
    }
    plain
}

/// `core/vec.nu` for `stdlib/core/vec.nu`, however many `../` come before that.
fn library_module(path: &Path) -> Option<PathBuf> {
    let plain = without_dots(path);
    let mut parts = plain.components().skip_while(|part| *part == Component::ParentDir);
    (parts.next()?.as_os_str() == "stdlib").then(|| parts.collect())
}

impl SourceProvider for Files<'_> {
    fn locate(&self, written: &str, importer: Option<&SourceFile>) -> Result<Located, ImportError> {
        if let Some(found) = importer.and_then(|it| self.imported_by_index(written, it)) {
            return Ok(found);
        }
        let with_extension =
            (!written.ends_with(".nu")).then(|| PathBuf::from(format!("{written}.nu")));
        for path in [PathBuf::from(written)].into_iter().chain(with_extension) {
            let module = library_module(&path);
            if let Some(found) = module.as_deref().and_then(|module| self.library_file(module)) {
                return Ok(found);
            }
            if module.as_deref().and_then(Path::to_str).is_some_and(nurl_stdlib::is_planned) {
                return Err(ImportError::NotAvailable);
            }
            if let Some(found) = importer.and_then(|importer| self.own_file(&path, importer)) {
                return Ok(found);
            }
        }
        Err(ImportError::NotFound)
    }

    fn read(&self, file: &Located) -> Result<Cow<'static, str>, ImportError> {
        let text = self.text_of(file)?;
        Ok(match self.harness.as_ref().filter(|harness| harness.0 == file.path) {
            Some((_, harness)) => format!("{text}\n{harness}").into(),
            None => text,
        })
    }

    fn library_modules(&self) -> Vec<String> {
        nurl_stdlib::FILES.iter().map(|(module, _)| format!("stdlib/{module}")).collect()
    }

    fn package_version(&self, file: &Path) -> Option<String> {
        let manifest = file
            .ancestors()
            .skip(1)
            .find_map(|folder| self.witness.read(&folder.join("nurl.toml")).ok())?;
        Some(
            manifest
                .parse::<toml::Table>()
                .ok()?
                .get("package")?
                .get("version")?
                .as_str()?
                .to_owned(),
        )
    }
}
