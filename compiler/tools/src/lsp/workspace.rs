//! The open buffers, and the programs that they belong to.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use gen_lsp_types::{self as lsp, TextDocumentContentChangeEvent as Change};
use nurl_driver::{BuildOptions, Input, LIBRARY_PREFIX};
use nurl_sema::Program;
use nurl_syntax::{FileId, Span};

use super::{mend, positions};
use crate::project;

#[derive(Clone)]
pub struct Workspace {
    pub options: BuildOptions,
    pub texts: HashMap<PathBuf, String>,
    /// The editor's own name for each buffer, and its version.
    pub documents: HashMap<PathBuf, (lsp::Uri, i32)>,
    /// The files that have changed since the last diagnostics, with the text before if it was by an edit.
    pub changed: BTreeMap<PathBuf, Option<String>>,
    /// The file that each buffer's program was last found to start from.
    pub roots: HashMap<PathBuf, PathBuf>,
    /// Where the embedded library has been written out, for the editor to open.
    library: OnceCell<Option<PathBuf>>,
}

/// A buffer within its program, whose declarations have been read.
pub struct Place<'a, 'p> {
    pub workspace: &'a Workspace,
    pub program: &'a mut Program<'p>,
    pub root: &'a Path,
    pub file: FileId,
}

impl Workspace {
    pub fn new(options: BuildOptions) -> Self {
        let (texts, documents, changed, roots, library) = Default::default();
        Self { options, texts, documents, changed, roots, library }
    }

    pub fn open(
        &mut self,
        path: PathBuf,
        lsp::DidOpenTextDocumentParams { text_document }: lsp::DidOpenTextDocumentParams,
    ) {
        self.documents.insert(path.clone(), (text_document.uri, text_document.version));
        self.texts.insert(path.clone(), text_document.text);
        self.changed.insert(path, None);
    }

    pub fn change(&mut self, path: PathBuf, params: lsp::DidChangeTextDocumentParams) {
        let (Some(text), Some(document)) =
            (self.texts.get_mut(&path), self.documents.get_mut(&path))
        else {
            return;
        };
        self.changed.entry(path).or_insert_with(|| Some(text.clone()));
        for change in params.content_changes {
            match change {
                Change::TextDocumentContentChangeWholeDocument(whole) => *text = whole.text,
                Change::TextDocumentContentChangePartial(part) => {
                    let [start, end] =
                        [part.range.start, part.range.end].map(|it| positions::offset(text, it));
                    text.replace_range(start..end.max(start), &part.text);
                }
            }
        }
        document.1 = params.text_document.version;
    }

    pub fn close(&mut self, path: PathBuf) {
        self.texts.remove(&path);
        self.documents.remove(&path);
        self.roots.remove(&path);
        self.changed.insert(path, None);
    }

    /// Files on disk may have changed, and with them which program a buffer is part of.
    pub fn reconsider(&mut self) {
        self.roots.clear();
        self.documents.keys().for_each(|path| _ = self.changed.entry(path.clone()).or_default());
    }

    fn library_folder(&self) -> Option<&Path> {
        self.library
            .get_or_init(|| nurl_driver::library_folder().ok()?.canonicalize().ok())
            .as_deref()
    }

    /// `std/fs.nu`, for a buffer that shows that module of the embedded library.
    pub fn library_module<'a>(&self, path: &'a Path) -> Option<&'a Path> {
        let may_be = path.parent()?.parent()?.ends_with("stdlib");
        path.strip_prefix(may_be.then(|| self.library_folder()).flatten()?).ok()
    }

    pub fn uri_of(&self, path: &Path) -> lsp::Uri {
        let module = path.strip_prefix(LIBRARY_PREFIX).ok();
        let path = module
            .and_then(|module| Some(self.library_folder()?.join(module)))
            .unwrap_or_else(|| path.into());
        self.documents
            .get(&path)
            .map_or_else(|| positions::uri_of(&path), |document| document.0.clone())
    }

    /// Reads the program that `path` is part of: a `main.nu` near it, that of another buffer, or the file alone.
    pub fn with_program<T>(&mut self, path: &Path, act: impl FnOnce(Place) -> T) -> Option<T> {
        let mut act = Some(act);
        let mut attempt = |input: Input, wanted: &Path| {
            let found = nurl_driver::load(input, &self.options, |program| {
                let file =
                    program.sources.iter().find(|(_, file)| file.path == wanted).map(|it| it.0);
                Ok(file.and_then(|file| {
                    Some(act.take()?(Place { workspace: self, program, root: input.path(), file }))
                }))
            });
            found.ok().flatten()
        };
        if let Some(module) = self.library_module(path) {
            let import = format!("$ `stdlib/{}`", module.display());
            return attempt(
                Input::Text(Path::new("library"), &import),
                &Path::new(LIBRARY_PREFIX).join(module),
            );
        }
        let near = std::iter::once_with(|| project::mains_near(path)).flatten();
        let others = self.roots.values().cloned().collect::<BTreeSet<_>>();
        let mut candidates = self
            .roots
            .get(path)
            .cloned()
            .into_iter()
            .chain(near)
            .chain(others)
            .chain([path.into()]);
        let (root, result) = candidates.find_map(|root| {
            let result = attempt(Input::Unsaved(&root, &self.texts), path)?;
            Some((root, result))
        })?;
        if self.documents.contains_key(path) {
            self.roots.insert(path.into(), root);
        }
        Some(result)
    }

    /// The same with open strings and braces closed, and with the cursor as an offset among the program's sources.
    pub fn at<T>(
        &mut self,
        at: &lsp::TextDocumentPositionParams,
        act: impl FnOnce(Place, u32) -> Option<T>,
    ) -> Option<T> {
        let path = positions::path_of(&at.text_document.uri.0);
        let mended =
            self.texts.get(&path).and_then(|text| mend::mended(text, Some(at.position.line)));
        let typed = mended.and_then(|mended| self.texts.insert(path.clone(), mended));
        let result = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
            self.with_program(&path, |place| {
                let file = &place.program.sources[place.file];
                let cursor = file.start() + positions::offset(file.text(), at.position) as u32;
                act(place, cursor)
            })
        }));
        self.texts.extend(typed.map(|typed| (path, typed)));
        result.unwrap_or_else(|panic| std::panic::resume_unwind(panic))?
    }
}

impl Place<'_, '_> {
    pub fn location(&self, span: Span) -> lsp::Location {
        let file = &self.program.sources[self.program.sources.file_of(span)];
        lsp::Location::new(self.workspace.uri_of(&file.path), positions::range(file, span))
    }

    /// The index of the name that the cursor is in, or at the end of.
    pub fn name_at(&self, cursor: u32) -> Option<usize> {
        let tokens = self.program.tokens(self.file);
        let first = tokens.partition_point(|token| token.span.end < cursor);
        (first..tokens.len())
            .take_while(|&at| tokens[at].span.start <= cursor)
            .find(|&at| tokens[at].kind.is_name())
    }
}
