//! Follows imports. Each file is lexed and scanned once.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use cranelift_entity::PrimaryMap;
use nurl_syntax::ast::{Declarations, Import, Name};
use nurl_syntax::parser::scan_declarations;
use nurl_syntax::{Code, Diagnostic, FileId, SourceFile, SourceMap, Token, lex, with_stack};
use rustc_hash::FxHashMap;

use crate::{Program, suggest};

const PRELUDE: &str = "stdlib/core/builtins.nu";
const HARNESS: &str = "stdlib/core/harness.nu";
const VECTOR_PRELUDE: &str = "stdlib/core/builtins_vector.nu";

/// A file that exists.
#[derive(Clone, Debug)]
pub struct Located {
    /// As diagnostics show it.
    pub name: String,
    /// Canonical: two spellings of one file give one path.
    pub path: PathBuf,
    pub is_library: bool,
}

#[derive(Debug)]
pub enum ImportError {
    NotFound,
    /// A module of NURL's standard library that this one lacks.
    NotAvailable,
    /// The file's name and the cause.
    Unreadable(String),
}

/// All that the front end knows of the outside world.
pub trait SourceProvider {
    /// Without an importer, `path` names a library file.
    fn locate(&self, path: &str, importer: Option<&SourceFile>) -> Result<Located, ImportError>;
    fn read(&self, file: &Located) -> Result<Cow<'static, str>, ImportError>;
    /// The import path of every library module.
    fn library_modules(&self) -> Vec<String>;
    /// The version in the nearest `nurl.toml` above a file.
    fn package_version(&self, file: &Path) -> Option<String>;
}

pub(crate) type Files = PrimaryMap<FileId, File>;

pub(crate) struct File {
    pub tokens: Vec<Token>,
    pub declarations: Declarations,
    /// The alias of its first import, which fixes its names.
    pub alias: Option<Name>,
    /// Later aliases that this file gives to others.
    pub other_aliases: Vec<(Name, FileId)>,
    pub is_prelude: bool,
    pub is_dependency: bool,
}

type Loaded = FxHashMap<PathBuf, FileId>;

impl Program<'_> {
    pub(crate) fn load_files(&mut self, root: Located) -> Result<(), ImportError> {
        let mut loaded = Loaded::default();
        self.load_prelude(PRELUDE, &mut loaded)?;
        self.root = Some(match loaded.get(&root.path) {
            Some(&prelude) => prelude,
            None => self.load_file(root, None, &mut loaded)?,
        });
        if !self.options.tests.is_empty() {
            self.load_prelude(crate::test_entry::MODULE, &mut loaded)?;
        }
        if self.options.has_harness {
            self.harness_module = Some(self.files.next_key());
            self.load_prelude(HARNESS, &mut loaded)?;
        }
        let is_vector = |name: &str| {
            ["nurl_v128_", "nurl_v256_", "nurl_v512_"].iter().any(|prefix| name.starts_with(prefix))
        };
        if self.names.iter().any(is_vector) {
            self.load_prelude(VECTOR_PRELUDE, &mut loaded)?;
        }
        Ok(())
    }

    fn load_prelude(&mut self, path: &str, loaded: &mut Loaded) -> Result<(), ImportError> {
        let missing = |_| ImportError::Unreadable(format!("{path}: the standard library lacks it"));
        let located = self.provider.locate(path, None).map_err(missing)?;
        let file = match loaded.get(&located.path) {
            Some(&file) => file,
            None => self.load_file(located, None, loaded)?,
        };
        self.files[file].is_prelude = true;
        Ok(())
    }

    fn load_file(
        &mut self,
        located: Located,
        alias: Option<Name>,
        loaded: &mut Loaded,
    ) -> Result<FileId, ImportError> {
        let text = self.provider.read(&located)?;
        let Located { name, path, is_library } = located;
        let too_large =
            format!("{name}: a program's sources may total {} MiB", SourceMap::MAX_BYTES >> 20);
        let is_dependency = Path::new(&name).components().any(|part| part.as_os_str() == "deps");
        let file = self
            .sources
            .add(name, path.clone(), text, is_library)
            .ok_or(ImportError::Unreadable(too_large))?;
        loaded.insert(path, file);

        let tokens = lex(&self.sources[file], &mut self.names, &mut self.diagnostics);
        let reported = self.diagnostics.len();
        let mut declarations = Declarations::default();
        if self.diagnostics.last().is_none_or(|last| last.code != Code::UnclosedString) {
            declarations = scan_declarations(&self.sources, &tokens, &mut self.diagnostics);
        } else {
            self.names_incomplete = true;
        }
        self.names_incomplete |= self.diagnostics.len() > reported;
        let imports = std::mem::take(&mut declarations.imports);
        // The file given on the command line is the program's own, wherever it lies.
        let is_dependency = is_dependency && self.files.values().any(|file| !file.is_prelude);
        let other_aliases = Vec::new();
        self.files.push(File {
            tokens,
            declarations,
            alias,
            other_aliases,
            is_prelude: false,
            is_dependency,
        });

        for import in imports {
            if let Err(error) = with_stack(|| self.follow(file, &import, loaded)) {
                let diagnostic = self.import_error(&import, error);
                self.report(diagnostic);
                self.names_incomplete = true;
            }
        }
        Ok(file)
    }

    fn follow(
        &mut self,
        importer: FileId,
        import: &Import,
        loaded: &mut Loaded,
    ) -> Result<(), ImportError> {
        let located =
            self.provider.locate(&self.names[import.path.symbol], Some(&self.sources[importer]))?;
        // Library files keep their plain names, which other library files use.
        let first_alias = import.alias.filter(|_| !located.is_library);
        let file = match loaded.get(&located.path) {
            Some(&file) => file,
            None => self.load_file(located, first_alias, loaded)?,
        };
        match (import.alias, self.files[file].alias) {
            (Some(alias), first) if first.is_none_or(|first| first.symbol != alias.symbol) => {
                self.files[importer].other_aliases.push((alias, file));
            }
            (None, Some(first)) if file != importer => {
                let message = "this file was first imported under an alias, so its names are not the plain ones";
                let error = Diagnostic::error(Code::BadAlias, import.path.span, message)
                    .label(first.span, "the alias");
                self.report(error.help("give this import an alias too"));
            }
            _ => {}
        }
        Ok(())
    }

    fn import_error(&self, import: &Import, error: ImportError) -> Diagnostic {
        let (path, span) = (&self.names[import.path.symbol], import.path.span);
        match error {
            ImportError::Unreadable(cause) => {
                Diagnostic::error(Code::ImportNotFound, span, format!("cannot read {cause}"))
            }
            ImportError::NotAvailable => {
                let message = format!(
                    "`{path}` is part of NURL's standard library, but this toolchain does not have it yet"
                );
                Diagnostic::error(Code::ModuleNotAvailable, span, message)
                    .help("docs/library.md lists the modules that exist")
            }
            ImportError::NotFound => {
                let error =
                    Diagnostic::error(Code::ImportNotFound, span, format!("cannot find `{path}`"));
                let modules = self.provider.library_modules();
                let same_file = modules
                    .iter()
                    .map(String::as_str)
                    .find(|module| Path::new(module).file_stem() == Path::new(path).file_stem());
                match same_file
                    .or_else(|| suggest::closest(path, modules.iter().map(String::as_str)))
                {
                    Some(module) => error.fix(span, format!("`{module}`")),
                    None => error.note(
                        "a path is tried beside the importing file, then in the working directory",
                    ),
                }
            }
        }
    }
}
