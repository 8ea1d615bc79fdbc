//! NURL imports, names, types, traits and generic instances.
//!
//! [`Program::load`] reads every file's declarations. [`Program::check`] then types the program's own
//! functions and whatever they reach, each generic instance on its own.

mod bodies;
mod check;
mod declarations;
mod disposers;
mod dynamic;
mod foreign;
mod functions;
mod globals;
mod layout;
mod lifecycle;
mod load;
mod names;
mod resolve;
mod suggest;
mod survey;
mod test_entry;
mod threads;
mod traits;
pub mod typed;
mod types;

use nurl_syntax::{Diagnostic, FileId, Interner, SourceMap, Span};

pub use dynamic::{Vtable, VtableId};
pub use functions::{Foreign, FuncId, Function, FunctionKind, Parameter};
pub use globals::{Global, GlobalId, Initialiser};
pub use layout::Layout;
pub use lifecycle::{Hook, Lifecycle};
pub use load::{ImportError, Located, SourceProvider};
pub use survey::{Meaning, Survey};
pub use test_entry::TestFunction;
pub use threads::Marker;
pub use types::{Field, Ty, TyKind, Types, Variant};

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Warn of legal code that is probably not meant.
    pub lint: bool,
    /// A block after a `?` with an unbraced arm is only a warning.
    pub lax_arity: bool,
    pub sanitize_address: bool,
    pub sanitize_thread: bool,
    /// If there are any, the program runs one of them in place of `main`.
    pub tests: Vec<TestFunction>,
    /// The root file has a function `_harness`, which runs in place of `main` and may call `core/harness`.
    pub has_harness: bool,
}

/// Why the checking of one declaration ended early.
enum Stop {
    Error(Diagnostic),
    /// The cause lies in another declaration, and is reported there.
    Reported,
    /// Typing has shown whether the token selects a part of a closure; the parser guessed otherwise.
    Reparse(nurl_syntax::ast::TokenIndex, bool),
}

impl From<Diagnostic> for Stop {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::Error(diagnostic)
    }
}

type Checked<T> = Result<T, Stop>;

pub struct Program<'p> {
    pub sources: SourceMap,
    pub names: Interner,
    pub types: Types,
    pub diagnostics: Vec<Diagnostic>,
    pub functions: cranelift_entity::PrimaryMap<FuncId, Function>,
    pub globals: cranelift_entity::PrimaryMap<GlobalId, Global>,
    pub vtables: cranelift_entity::PrimaryMap<VtableId, Vtable>,
    /// Some function writes to a `( Slice u )`, which may view a literal.
    pub writes_byte_views: bool,
    options: Options,
    provider: &'p dyn SourceProvider,
    root: Option<FileId>,
    /// The library files after this one are read for its sake alone, and the program does not see their names.
    harness_module: Option<FileId>,
    /// Only while [`Self::survey`] runs.
    survey: Option<Box<Survey>>,
    files: load::Files,
    items: declarations::Items,
    impls: traits::Impls,
    instances: functions::Instances,
    lifecycles: lifecycle::Cache,
    /// A declaration could not be read, so its name may be missing through no fault of its users.
    names_incomplete: bool,
    /// How many of the first diagnostics are known to be no errors.
    leading_warnings: std::cell::Cell<usize>,
}

impl<'p> Program<'p> {
    /// Reads `root`, the prelude and all that they import.
    pub fn load(
        root: Located,
        provider: &'p dyn SourceProvider,
        options: Options,
    ) -> Result<Self, ImportError> {
        let mut program = Program {
            sources: SourceMap::default(),
            names: Interner::default(),
            types: Types::default(),
            diagnostics: Vec::new(),
            functions: Default::default(),
            globals: Default::default(),
            vtables: Default::default(),
            writes_byte_views: false,
            options,
            provider,
            root: None,
            harness_module: None,
            survey: None,
            files: Default::default(),
            items: Default::default(),
            impls: Default::default(),
            instances: Default::default(),
            lifecycles: Default::default(),
            names_incomplete: false,
            leading_warnings: Default::default(),
        };
        program.load_files(root)?;
        program.declare_items();
        program.declare_impls();
        Ok(program)
    }

    /// Checks every declaration of the program's own files, and all that their functions reach.
    pub fn check(&mut self) {
        self.check_within(None);
    }

    /// With a `focus`, it leaves out the functions that do not touch it, unless one that does reaches them.
    pub fn check_within(&mut self, focus: Option<Span>) {
        self.check_types();
        self.check_impls();
        self.check_globals();
        self.check_functions(focus);
        self.add_test_entry();
        let advised = std::mem::take(&mut self.diagnostics).into_iter().map(|error| {
            let may_be_habit = error.code.as_str().starts_with("E01")
                || error.code == nurl_syntax::Code::ArgumentCount;
            let tokens = self.files.get(self.sources.file_of(error.span)).map(|file| &file.tokens);
            match tokens.filter(|_| may_be_habit && error.fix.is_none()) {
                Some(tokens) => nurl_syntax::advise_on_habit(error, tokens, &self.sources),
                None => error,
            }
        });
        self.diagnostics = advised.collect();
    }

    /// The first line of the file that the build was asked for.
    pub fn root_span(&self) -> Span {
        let start = self.root.map_or(0, |root| self.sources[root].start());
        Span { start, end: start }
    }

    /// Whether any errors lie inside bodies, so that the other functions can still be lowered and checked.
    pub fn declarations_are_sound(&self) -> bool {
        !self.instances.declarations_failed && !self.instances.runaway
    }

    pub fn has_errors(&self) -> bool {
        // It is asked once for each function, and a program may have a warning in each.
        let known = self.leading_warnings.get();
        let more = self.diagnostics[known..].iter().take_while(|found| !found.is_error()).count();
        self.leading_warnings.set(known + more);
        known + more < self.diagnostics.len()
    }

    /// Takes back the diagnostics after the first `count`.
    pub fn retract(&mut self, count: usize) {
        self.diagnostics.truncate(count);
        self.leading_warnings.set(0);
    }

    pub fn lints(&self) -> bool {
        self.options.lint
    }

    /// The program's own files: all but the library, and the packages under `deps/`.
    pub fn is_own(&self, file: FileId) -> bool {
        !self.sources[file].is_library && !self.files[file].is_dependency
    }

    pub fn report(&mut self, diagnostic: Diagnostic) {
        self.instances.declarations_failed |= diagnostic.is_error();
        self.record(diagnostic);
    }

    fn record(&mut self, diagnostic: Diagnostic) {
        use nurl_syntax::Code::{UnknownName, UnknownType};
        let may_follow_on =
            self.names_incomplete && matches!(diagnostic.code, UnknownName | UnknownType);
        let is_noise =
            !diagnostic.is_error() && !self.is_own(self.sources.file_of(diagnostic.span));
        if !may_follow_on && !is_noise {
            self.diagnostics.push(diagnostic);
        }
    }

    /// Reports what stopped a declaration's check.
    fn settle<T>(&mut self, result: Checked<T>) -> Option<T> {
        match result {
            Ok(value) => return Some(value),
            Err(Stop::Error(diagnostic)) => self.report(diagnostic),
            Err(Stop::Reported | Stop::Reparse(..)) => {}
        }
        None
    }

    fn quote(&self, span: Span) -> String {
        nurl_syntax::diagnostic::quoted(self.sources.text(span))
    }
}
