//! The program-wide namespace: aliases, visibility and which declaration a name means.

use nurl_syntax::ast::Name;
use nurl_syntax::{Code, Diagnostic, FileId, Span, Symbol};

use crate::declarations::{DeclId, EnumId, StructId, TraitId};
use crate::{Checked, GlobalId, Program};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Item {
    Function(DeclId),
    Foreign(DeclId),
    Struct(StructId),
    Enum(EnumId),
    Variant(EnumId, u32),
    Global(GlobalId),
    Trait(TraitId),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Namespace {
    Callable,
    Type,
    Value,
    Trait,
}

impl Item {
    pub fn namespace(self) -> Namespace {
        match self {
            Self::Function(_) | Self::Foreign(_) => Namespace::Callable,
            Self::Struct(_) | Self::Enum(_) => Namespace::Type,
            Self::Variant(..) | Self::Global(_) => Namespace::Value,
            Self::Trait(_) => Namespace::Trait,
        }
    }

    fn clashes_with(self, other: Item) -> bool {
        match (self, other) {
            (Self::Foreign(_), _) | (_, Self::Foreign(_)) => false,
            (Self::Variant(ours, _), Self::Variant(theirs, _)) => ours == theirs,
            (
                Self::Function(_) | Self::Struct(_) | Self::Enum(_),
                Self::Function(_) | Self::Struct(_) | Self::Enum(_),
            ) => true,
            _ => self.namespace() == other.namespace(),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Reach {
    Everywhere,
    /// A file with a `pub` elsewhere.
    Private,
    /// A function named `__x`, which other files may still call if it is the only one.
    OwnFileFirst,
    /// A spelling that only this file has.
    Only(FileId),
}

#[derive(Clone, Copy)]
pub(crate) struct Entry {
    pub item: Item,
    pub file: FileId,
    pub span: Span,
    reach: Reach,
}

impl Entry {
    /// Whether `file` may use it without an error or a warning.
    pub fn is_open_to(&self, file: FileId) -> bool {
        self.file == file || !matches!(self.reach, Reach::Private | Reach::OwnFileFirst)
    }
}

impl Program<'_> {
    pub(crate) fn enter(&mut self, file: FileId, name: Name, public: bool, item: Item) {
        let is_library = self.sources[file].is_library;
        let reach = match item {
            Item::Function(_) if !is_library && self.names[name.symbol].starts_with("__") => {
                Reach::OwnFileFirst
            }
            _ if public || is_library || !self.files[file].declarations.has_pub => {
                Reach::Everywhere
            }
            _ => Reach::Private,
        };
        let entry = Entry { item, file, span: name.span, reach };
        if matches!(item, Item::Foreign(_) | Item::Trait(_)) {
            return self.enter_as(name.symbol, entry);
        }
        if let Some(alias) = self.files[file].alias {
            let renamed = self.aliased(alias, name);
            self.enter_as(renamed, entry);
            self.items
                .by_name
                .entry(name.symbol)
                .or_default()
                .push(Entry { reach: Reach::Only(file), ..entry });
        } else {
            self.enter_as(name.symbol, entry);
        }
        for importer in self.files.keys().filter(|_| reach == Reach::Everywhere) {
            for index in 0..self.files[importer].other_aliases.len() {
                let (alias, imported) = self.files[importer].other_aliases[index];
                if imported == file {
                    let renamed = self.aliased(alias, name);
                    self.items
                        .by_name
                        .entry(renamed)
                        .or_default()
                        .push(Entry { reach: Reach::Only(importer), ..entry });
                }
            }
        }
    }

    fn aliased(&mut self, alias: Name, name: Name) -> Symbol {
        let renamed = format!("{}__{}", &self.names[alias.symbol], &self.names[name.symbol]);
        self.names.intern(&renamed)
    }

    fn enter_as(&mut self, name: Symbol, entry: Entry) {
        let is_library = |file: FileId| self.sources[file].is_library;
        let entries = self.items.by_name.entry(name).or_default();
        let both_exported = |other: &Entry| {
            other.reach == Reach::Everywhere
                && entry.reach == Reach::Everywhere
                && is_library(other.file) == is_library(entry.file)
        };
        let clash = entries.iter().find(|other| {
            other.item.clashes_with(entry.item)
                && (other.file == entry.file || both_exported(other))
        });
        let Some(other) = clash else { return entries.push(entry) };
        let (first, second) = match other.file == entry.file && entry.span < other.span {
            true => (entry.span, other.span),
            false => (other.span, entry.span),
        };
        let mut error = Diagnostic::error(
            Code::Duplicate,
            second,
            format!("`{}` is declared twice", &self.names[name]),
        );
        if matches!(entry.item, Item::Variant(..)) {
            error = error.note("a word in an enum that names no type starts a new variant, so this may be a misspelt payload type");
        }
        self.report(error.label(first, "first declared here"));
    }

    /// The entries that `file` can spell `name`, private ones included.
    pub(crate) fn candidates(
        &self,
        file: FileId,
        name: Symbol,
        space: Namespace,
    ) -> impl Iterator<Item = &Entry> {
        let from_library = self.sources[file].is_library;
        let is_hidden = |file| {
            self.harness_module.is_some_and(|last| file > last) && !self.files[file].is_prelude
        };
        self.items.by_name.get(&name).into_iter().flatten().filter(move |entry| {
            entry.item.namespace() == space
                && (from_library || !is_hidden(entry.file))
                && (!from_library || self.sources[entry.file].is_library)
                && !matches!(entry.reach, Reach::Only(only) if only != file)
        })
    }

    pub(crate) fn find(&self, file: FileId, name: Symbol, space: Namespace) -> Option<Entry> {
        let rank = |entry: &&Entry| {
            let is_library = self.sources[entry.file].is_library;
            let is_foreign = matches!(entry.item, Item::Foreign(_));
            let is_builtin = is_library
                && (self.files[entry.file].is_prelude || self.names[name].starts_with("nurl_"));
            // A program's declaration of a builtin that is written in NURL still means that function.
            let origin = match (is_library, is_foreign) {
                (false, false) => 0,
                (true, false) if is_builtin => 1,
                (false, true) => 2,
                (true, false) => 3,
                (true, true) => 4,
            };
            (entry.file != file && entry.reach == Reach::Private, origin, entry.file != file)
        };
        self.candidates(file, name, space).min_by_key(rank).copied()
    }

    /// As [`Self::find`], but refuses what is private to another file.
    pub(crate) fn look_up(
        &mut self,
        file: FileId,
        name: Name,
        space: Namespace,
    ) -> Checked<Option<Item>> {
        let Some(entry) = self.find(file, name.symbol, space) else { return Ok(None) };
        let text = &self.names[name.symbol];
        let owner = &self.sources[entry.file].name;
        match entry.reach {
            Reach::Private if entry.file != file => {
                let error = Diagnostic::error(
                    Code::Private,
                    name.span,
                    format!("`{text}` is private to {owner}"),
                );
                let error = error.label(entry.span, "declared without `pub`");
                return Err(error
                    .help("one `pub` makes a file's other items private; mark this one `pub` too")
                    .into());
            }
            Reach::OwnFileFirst if entry.file != file => {
                let owners: Vec<_> = self
                    .candidates(file, name.symbol, space)
                    .filter(|other| other.reach == entry.reach)
                    .collect();
                if let [first, second, ..] = owners[..] {
                    let error = Diagnostic::error(
                        Code::Private,
                        name.span,
                        format!("several other files have their own `{text}`"),
                    );
                    return Err(error
                        .label(first.span, "one is here")
                        .label(second.span, "another is here")
                        .into());
                }
                let warning = Diagnostic::warning(
                    Code::ForeignPrivateName,
                    name.span,
                    format!("`{text}` belongs to {owner}"),
                );
                self.report(warning.help("calling another file's `__` function is deprecated; drop the underscores from its name"));
            }
            _ => {}
        }
        Ok(Some(entry.item))
    }

    /// The function that `file` itself declares under this name.
    pub(crate) fn function_in(&self, file: FileId, name: &str) -> Option<DeclId> {
        self.candidates(file, self.names.get(name)?, Namespace::Callable).find_map(|entry| {
            match entry.item {
                Item::Function(id) if entry.file == file => Some(id),
                _ => None,
            }
        })
    }

    /// Whether it is a free function that other files may call.
    pub fn is_public(&self, id: crate::FuncId) -> bool {
        let function = &self.functions[id];
        let entries = self.names.get(&function.name).and_then(|name| self.items.by_name.get(&name));
        (entries.into_iter().flatten())
            .any(|entry| entry.span == function.span && entry.reach == Reach::Everywhere)
    }

    pub(crate) fn find_in_library(&self, name: Symbol, space: Namespace) -> Option<Entry> {
        self.find(FileId::from_u32(0), name, space)
    }
}
