//! What each name means, for an editor. Unlike a check, a survey goes on past errors.

use nurl_syntax::ast::{self, FunctionBody, Name, TypeKind};
use nurl_syntax::{FileId, Span, Symbol, Token, TokenKind};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::declarations::{DeclId, Declared};
use crate::names::Namespace;
use crate::resolve::Context;
use crate::{Program, Ty, TyKind};

#[derive(Clone, Copy, Debug)]
pub struct Meaning {
    /// The name in its declaration.
    pub definition: Span,
    /// Of a binding or a field.
    pub ty: Option<Ty>,
}

#[derive(Default)]
pub struct Survey {
    /// The bindings in scope at the cursor, innermost last.
    pub visible: Vec<(Symbol, Meaning)>,
    pub(crate) cursor: Option<u32>,
    /// The names that only typing can resolve, by their start.
    pub(crate) meanings: FxHashMap<u32, Meaning>,
    pub(crate) seen_blocks: FxHashSet<Span>,
}

impl Program<'_> {
    /// In place of [`Self::check`]: types the function around `cursor`, or without one all of the program's own.
    pub fn survey(&mut self, cursor: Option<u32>) -> Survey {
        let mut survey = Survey { cursor, ..Survey::default() };
        let fields = self.items.structs.values().flat_map(|declared| &declared.ast.fields);
        let params = self.items.functions.values().flat_map(|declared| &declared.ast.params);
        for name in fields.map(|field| field.1).chain(params.map(|param| param.name)) {
            if name.symbol != nurl_syntax::sym::EMPTY {
                survey.meanings.insert(name.span.start, Meaning::of_item(name.span));
            }
        }
        self.survey = Some(survey.into());
        for declaration in self.items.functions.keys() {
            let Declared { file, ast } = &self.items.functions[declaration];
            let is_wanted = match cursor {
                Some(cursor) => (ast.span.start..=ast.span.end).contains(&cursor),
                None => self.is_own(*file) || Some(*file) == self.root,
            };
            if is_wanted && matches!(ast.body, FunctionBody::Block(_)) {
                self.survey_function(declaration);
            }
        }
        self.survey.take().map_or_else(Survey::default, |survey| *survey)
    }

    /// Each type parameter stands for an empty struct of its own name, and so does any other unknown type.
    fn survey_function(&mut self, declaration: DeclId) {
        let Declared { file, ast } = self.items.functions[declaration].clone();
        let mut unknown: Vec<_> = ast.type_params.iter().map(|param| param.name).collect();
        let mut written: Vec<_> =
            ast.params.iter().map(|param| &param.ty).chain([&ast.result]).collect();
        while let Some(ty) = written.pop() {
            match &ty.kind {
                TypeKind::Named(name, arguments) => {
                    let is_known = name.symbol.is_type_keyword()
                        || self.find(file, name.symbol, Namespace::Type).is_some()
                        || unknown.iter().any(|other| other.symbol == name.symbol);
                    unknown.extend((!is_known).then_some(*name));
                    written.extend(arguments);
                }
                TypeKind::Pointer(inner) | TypeKind::Option(inner) | TypeKind::Slice(inner) => {
                    written.push(inner)
                }
                TypeKind::Result(ok, error) => written.extend([&**ok, error]),
                TypeKind::Closure { result, params } => {
                    written.extend(params.iter().map(|param| &param.1).chain([&**result]))
                }
                TypeKind::Dyn(_) => {}
            }
        }
        let stand_ins: Vec<_> = unknown.iter().map(|&name| self.stand_in(name)).collect();
        let bindings = unknown.iter().map(|name| name.symbol).zip(stand_ins.iter().copied());
        let context = Context { file, bindings: bindings.collect() };
        if let Ok(id) = self.instantiate_in(declaration, context, &stand_ins, Span::NONE) {
            self.body(id);
        }
    }

    /// It belongs to the prelude, whose names have no alias.
    fn stand_in(&mut self, name: Name) -> Ty {
        let file = FileId::from_u32(0);
        let (prefixes, type_params, fields) = Default::default();
        let empty = Declared::new(file, ast::Struct { prefixes, name, type_params, fields });
        let id = self.items.structs.push(empty);
        self.complete(TyKind::Struct(id, Vec::new()))
    }

    pub fn tokens(&self, file: FileId) -> &[Token] {
        &self.files[file].tokens
    }

    /// What the name at this index of the file's tokens means.
    pub fn meaning(&self, survey: &Survey, file: FileId, at: usize) -> Option<Meaning> {
        let tokens = self.tokens(file);
        let token = tokens.get(at).filter(|token| token.kind.is_name())?;
        if let Some(&meaning) = survey.meanings.get(&token.span.start) {
            return Some(meaning);
        }
        // The cursor's own line may have been too broken to type.
        let is_at_cursor =
            survey.cursor.is_some_and(|it| (token.span.start..=token.span.end).contains(&it));
        let binding = survey.visible.iter().rev().find(|binding| binding.0 == token.symbol);
        if let Some(binding) = binding.filter(|_| is_at_cursor && token.kind == TokenKind::Ident) {
            return Some(binding.1);
        }
        let methods = || {
            let all = self.items.functions.values().skip(self.items.free_functions);
            all.map(|method| method.ast.name).filter(|name| name.symbol == token.symbol)
        };
        let entries = self.items.by_name.get(&token.symbol).into_iter().flatten();
        let mut declared = entries.map(|entry| entry.span).chain(methods().map(|name| name.span));
        if declared.any(|span| span == token.span) {
            return Some(Meaning::of_item(token.span));
        }
        use Namespace::*;
        let spaces: &[_] = match at.checked_sub(1).map(|before| tokens[before].kind) {
            Some(TokenKind::OpenParen) => &[Callable, Type, Value],
            _ if token.kind == TokenKind::TypeKeyword => return None,
            Some(TokenKind::Percent) => &[Trait, Value],
            _ => &[Type, Value, Trait, Callable],
        };
        let item = spaces.iter().find_map(|&space| self.find(file, token.symbol, space));
        let method = || methods().next().map(|name| name.span);
        item.map(|entry| entry.span).or_else(method).map(Meaning::of_item)
    }

    /// The whole of the root function that holds `inner`, after a check.
    pub fn root_around(&self, inner: Span) -> Option<Span> {
        let declarations = self.roots().iter().filter_map(|&id| self.functions[id].source.as_ref());
        declarations.map(|it| self.items.functions[it.0].ast.span).find(|span| span.contains(inner))
    }

    /// The start of the file that an import at the cursor names.
    pub fn imported_at(&self, file: FileId, cursor: u32) -> Option<Span> {
        let tokens = self.tokens(file);
        let [.., sigil, path] = &tokens[..tokens.partition_point(|it| it.span.start <= cursor)]
        else {
            return None;
        };
        if (sigil.kind, path.kind) != (TokenKind::Dollar, TokenKind::Str) || cursor > path.span.end
        {
            return None;
        }
        let found =
            self.provider.locate(&self.names[path.symbol], Some(&self.sources[file])).ok()?;
        let start = self.sources.iter().find(|(_, source)| source.path == found.path)?.1.start();
        Some(Span { start, end: start })
    }

    /// Each top-level name and method that `file` may use, with its declaration.
    pub fn names_for(&self, file: FileId) -> Vec<(Symbol, Span)> {
        use Namespace::*;
        let items = self.items.by_name.keys().flat_map(|&name| {
            let found = [Callable, Type, Value, Trait].map(|space| self.find(file, name, space));
            let usable = found.into_iter().flatten().filter(move |entry| entry.is_open_to(file));
            usable.map(move |entry| (name, entry.span))
        });
        let mut seen = FxHashSet::default();
        let methods = self.items.functions.values().skip(self.items.free_functions);
        let methods = methods.map(|method| (method.ast.name.symbol, method.ast.name.span));
        items.chain(methods.filter(|method| seen.insert(method.0))).collect()
    }

    /// The name in the declaration of a struct's field or an enum's variant.
    pub(crate) fn member_name(&self, ty: Ty, index: usize) -> Option<Name> {
        match self.types[ty] {
            TyKind::Struct(id, _) => Some(self.items.structs[id].ast.fields.get(index)?.1),
            TyKind::Enum(id) => Some(self.items.variants[id].get(index)?.name),
            _ => None,
        }
    }
}

impl Meaning {
    pub(crate) fn of_item(definition: Span) -> Self {
        Self { definition, ty: None }
    }
}
