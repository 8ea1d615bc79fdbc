//! Gives each declaration an id, and enters its name.

use std::rc::Rc;

use cranelift_entity::{PrimaryMap, entity_impl};
use nurl_syntax::ast::{self, FunctionBody, Name};
use nurl_syntax::{Code, Diagnostic, FileId, Symbol, parser};
use rustc_hash::FxHashMap;

use crate::names::{Entry, Item, Namespace};
use crate::{Global, Program};

macro_rules! ids {
    ($($name:ident)*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub struct $name(u32);
        entity_impl!($name);
    )*};
}
ids!(DeclId StructId EnumId TraitId);

pub(crate) struct Declared<T> {
    pub file: FileId,
    pub ast: Rc<T>,
}

impl<T> Clone for Declared<T> {
    fn clone(&self) -> Self {
        Self { file: self.file, ast: self.ast.clone() }
    }
}

impl<T> Declared<T> {
    pub fn new(file: FileId, ast: T) -> Self {
        Self { file, ast: Rc::new(ast) }
    }
}

#[derive(Default)]
pub(crate) struct Items {
    /// Free functions, foreign ones and methods.
    pub functions: PrimaryMap<DeclId, Declared<ast::Function>>,
    pub free_functions: usize,
    pub structs: PrimaryMap<StructId, Declared<ast::Struct>>,
    pub enums: PrimaryMap<EnumId, Declared<ast::Enum>>,
    pub variants: PrimaryMap<EnumId, Rc<[ast::Variant]>>,
    pub traits: PrimaryMap<TraitId, Declared<ast::Trait>>,
    pub by_name: FxHashMap<Symbol, Vec<Entry>>,
}

impl Program<'_> {
    pub(crate) fn declare_items(&mut self) {
        for file in self.files.keys() {
            self.declare_file(file);
        }
        self.items.free_functions = self.items.functions.len();
        // Only now are all type names known, which an enum's body needs.
        for id in self.items.enums.keys() {
            self.declare_variants(id);
        }
        for file in self.files.keys() {
            let file = &self.files[file];
            let aliases: Vec<_> = file
                .alias
                .into_iter()
                .chain(file.other_aliases.iter().map(|other| other.0))
                .collect();
            aliases.into_iter().for_each(|alias| self.check_alias(alias));
        }
    }

    fn declare_file(&mut self, file: FileId) {
        let declarations = &mut self.files[file].declarations;
        let functions = std::mem::take(&mut declarations.functions);
        let structs = std::mem::take(&mut declarations.structs);
        let enums = std::mem::take(&mut declarations.enums);
        let globals = std::mem::take(&mut declarations.globals);
        let traits = std::mem::take(&mut declarations.traits);
        for ast in structs {
            self.check_type_name(ast.name);
            self.enter(
                file,
                ast.name,
                ast.prefixes.public,
                Item::Struct(self.items.structs.next_key()),
            );
            self.items.structs.push(Declared::new(file, ast));
        }
        for ast in enums {
            self.check_type_name(ast.name);
            self.enter(
                file,
                ast.name,
                ast.prefixes.public,
                Item::Enum(self.items.enums.next_key()),
            );
            self.items.enums.push(Declared::new(file, ast));
        }
        for ast in traits {
            self.check_type_name(ast.name);
            self.enter(file, ast.name, true, Item::Trait(self.items.traits.next_key()));
            self.items.traits.push(Declared::new(file, ast));
        }
        for ast in globals {
            self.enter(file, ast.name, ast.prefixes.public, Item::Global(self.globals.next_key()));
            self.globals.push(Global::declared(Declared::new(file, ast)));
        }
        for ast in functions {
            let id = self.items.functions.next_key();
            match ast.body {
                FunctionBody::Foreign { .. } => self.enter(file, ast.name, true, Item::Foreign(id)),
                _ => self.enter(file, ast.name, ast.prefixes.public, Item::Function(id)),
            }
            self.items.functions.push(Declared::new(file, ast));
        }
    }

    fn declare_variants(&mut self, id: EnumId) {
        let Declared { file, ast } = self.items.enums[id].clone();
        let is_type = |name| self.find(file, name, Namespace::Type).is_some();
        let parsed =
            parser::parse_variants(&self.sources, &self.files[file].tokens, ast.body, &is_type);
        self.names_incomplete |= parsed.is_err();
        let variants = self.settle(parsed.map_err(Into::into)).unwrap_or_default();
        for (tag, variant) in variants.iter().enumerate() {
            self.enter(file, variant.name, ast.prefixes.public, Item::Variant(id, tag as u32));
        }
        self.items.variants.push(variants.into());
    }

    fn check_type_name(&mut self, name: Name) {
        let text = &self.names[name.symbol];
        if text.ends_with('_') || text.trim_start_matches('_').contains("__") {
            let message = format!(
                "the name of a type or trait cannot end in `_` or hold `__`, as `{text}` does"
            );
            self.report(
                Diagnostic::error(Code::BadName, name.span, message)
                    .note("`__` joins an import's alias to a name"),
            );
        }
    }

    fn check_alias(&mut self, alias: Name) {
        let (text, file) = (&self.names[alias.symbol], self.sources.file_of(alias.span));
        let message = if text.contains("__") || text.ends_with('_') {
            "an alias cannot hold `__` or end in `_`"
        } else if [Namespace::Type, Namespace::Trait]
            .iter()
            .any(|&space| self.find(file, alias.symbol, space).is_some())
        {
            "an alias cannot be the name of a type or trait"
        } else {
            return;
        };
        self.report(Diagnostic::error(Code::BadAlias, alias.span, message));
    }
}
