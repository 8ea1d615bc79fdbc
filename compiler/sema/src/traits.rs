//! Impls, their conformance to their traits, and method selection.

use nurl_syntax::ast::{self, FunctionBody, Name, TypeKind};
use nurl_syntax::{Code, Diagnostic, FileId, Span, Symbol, sym};
use rustc_hash::FxHashMap;

use crate::declarations::{DeclId, Declared, StructId, TraitId};
use crate::names::{Item, Namespace};
use crate::resolve::Context;
use crate::{Checked, FuncId, Marker, Program, Ty, TyKind, Types};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Subject {
    Type(Ty),
    /// Every instance of a generic struct.
    Generic(StructId),
}

#[derive(Clone, Copy)]
pub(crate) struct Method {
    pub declaration: DeclId,
    pub trait_name: Symbol,
    block: usize,
    /// The trait's default, not the impl's own.
    is_default: bool,
}

#[derive(Default)]
pub(crate) struct Impls {
    blocks: Vec<(Declared<ast::Impl>, Subject)>,
    by_trait: FxHashMap<(Symbol, Subject), Span>,
    methods: FxHashMap<(Symbol, Subject), Method>,
    /// The declarations of each trait's methods.
    pub trait_methods: FxHashMap<TraitId, Vec<DeclId>>,
    pub method_names: Vec<Symbol>,
}

fn subjects(types: &Types, ty: Ty) -> impl Iterator<Item = Subject> {
    let generic = match types[ty] {
        TyKind::Struct(id, _) => Some(Subject::Generic(id)),
        _ => None,
    };
    std::iter::once(Subject::Type(ty)).chain(generic)
}

impl Impls {
    pub fn implements(&self, types: &Types, trait_name: Symbol, ty: Ty) -> bool {
        subjects(types, ty).any(|subject| self.by_trait.contains_key(&(trait_name, subject)))
    }

    pub fn method_for(&self, types: &Types, name: Symbol, ty: Ty) -> Option<Method> {
        subjects(types, ty).find_map(|subject| self.methods.get(&(name, subject)).copied())
    }

    /// The `drop` methods of `% Drop` impls.
    pub fn destructors(&self) -> impl Iterator<Item = DeclId> {
        self.methods
            .values()
            .filter(|method| method.trait_name == sym::DROP)
            .map(|method| method.declaration)
    }
}

impl Program<'_> {
    pub(crate) fn declare_impls(&mut self) {
        for id in self.items.traits.keys() {
            let Declared { file, ast } = self.items.traits[id].clone();
            let methods = ast
                .methods
                .iter()
                .map(|method| self.items.functions.push(Declared::new(file, method.clone())));
            self.impls.trait_methods.insert(id, methods.collect());
            self.impls.method_names.extend(ast.methods.iter().map(|method| method.name.symbol));
        }
        for file in self.files.keys() {
            for block in std::mem::take(&mut self.files[file].declarations.impls) {
                let declared = self.declare_impl(Declared::new(file, block));
                self.names_incomplete |= self.settle(declared).is_none();
            }
        }
        self.impls.method_names.sort();
        self.impls.method_names.dedup();
    }

    fn declare_impl(&mut self, declared: Declared<ast::Impl>) -> Checked<()> {
        let Declared { file, ast } = declared.clone();
        let (subject, block, trait_name) =
            (self.subject_of(file, &ast)?, self.impls.blocks.len(), ast.trait_name.symbol);
        if let Some(first) = self.impls.by_trait.insert((trait_name, subject), ast.trait_name.span)
            && (self.trait_named(file, trait_name).is_some() || trait_name == sym::DROP)
            && !ast.methods.is_empty()
        {
            let message = format!(
                "{} already has an impl of {}",
                self.quote(ast.subject.span),
                self.quote(ast.trait_name.span)
            );
            return Err(Diagnostic::error(Code::Duplicate, ast.trait_name.span, message)
                .label(first, "the first impl")
                .into());
        }
        self.impls.blocks.push((declared, subject));
        let mut methods: Vec<_> = ast
            .methods
            .iter()
            .map(|method| (self.items.functions.push(Declared::new(file, method.clone())), false))
            .collect();
        for &default in
            self.trait_named(file, trait_name).map_or(&[][..], |id| &self.impls.trait_methods[&id])
        {
            let method = &self.items.functions[default].ast;
            let is_given = ast.methods.iter().any(|given| given.name.symbol == method.name.symbol);
            if !is_given && matches!(method.body, FunctionBody::Block(_)) {
                methods.push((default, true));
            }
        }
        for (declaration, is_default) in methods {
            let name = self.items.functions[declaration].ast.name;
            self.impls.method_names.push(name.symbol);
            if let Some(first) = self.impls.methods.insert(
                (name.symbol, subject),
                Method { declaration, trait_name, block, is_default },
            ) {
                let message = format!(
                    "{} already has a method {}",
                    self.quote(ast.subject.span),
                    self.quote(name.span)
                );
                let error = Diagnostic::error(
                    Code::Duplicate,
                    if is_default { ast.trait_name.span } else { name.span },
                    message,
                );
                return Err(error
                    .label(self.items.functions[first.declaration].ast.name.span, "the first one")
                    .into());
            }
        }
        Ok(())
    }

    fn subject_of(&mut self, file: FileId, block: &ast::Impl) -> Checked<Subject> {
        if let TypeKind::Named(name, arguments) = &block.subject.kind
            && let Some(Item::Struct(id)) = self.look_up(file, *name, Namespace::Type)?
        {
            let wanted = self.items.structs[id].ast.type_params.len();
            let is_param = |argument: &ast::Type| matches!(&argument.kind, TypeKind::Named(name, _) if block.type_params.iter().any(|param| param.name.symbol == name.symbol));
            let is_marker = arguments.is_empty() && block.methods.is_empty();
            if wanted > 0
                && (is_marker || arguments.len() == wanted && arguments.iter().all(is_param))
            {
                return Ok(Subject::Generic(id));
            }
        }
        Ok(Subject::Type(self.resolve(&Context::of_file(file), &block.subject)?))
    }

    fn trait_named(&self, file: FileId, name: Symbol) -> Option<TraitId> {
        match self.find(file, name, Namespace::Trait)?.item {
            Item::Trait(id) => Some(id),
            _ => None,
        }
    }

    /// A trait and its declared supertraits at any depth, each once.
    pub(crate) fn trait_closure(&self, id: TraitId) -> Vec<TraitId> {
        let mut found = vec![id];
        let mut next = 0;
        while let Some(&current) = found.get(next) {
            let Declared { file, ast } = &self.items.traits[current];
            for supertrait in
                ast.supertraits.iter().filter_map(|name| self.trait_named(*file, name.symbol))
            {
                if !found.contains(&supertrait) {
                    found.push(supertrait);
                }
            }
            next += 1;
        }
        found
    }

    fn supertrait_names(&self, id: TraitId) -> Vec<Name> {
        self.trait_closure(id)
            .into_iter()
            .flat_map(|id| self.items.traits[id].ast.supertraits.clone())
            .collect()
    }

    pub(crate) fn trait_implies(&self, id: TraitId, name: Symbol) -> bool {
        self.items.traits[id].ast.name.symbol == name
            || self.supertrait_names(id).iter().any(|other| other.symbol == name)
    }

    /// Refuses `ty` unless it has the trait. `demand` is where that is asked for.
    pub(crate) fn require_impl(&self, ty: Ty, demand: Name, at: Span) -> Checked<()> {
        let (spelt, name) = (self.spell(ty), &self.names[demand.symbol]);
        let marker = [(sym::SEND, Marker::Send), (sym::SYNC_TRAIT, Marker::Sync)]
            .into_iter()
            .find(|marker| marker.0 == demand.symbol);
        let error = match (marker, &self.types[ty]) {
            (Some((_, marker)), _) => match self.part_lacking(ty, marker) {
                None => return Ok(()),
                Some(part) => {
                    Diagnostic::error(Code::NotThreadSafe, at, format!("`{spelt}` is not `{name}`"))
                        .note(format!("`{}` cannot be used from another thread", self.spell(part)))
                }
            },
            (_, &TyKind::Dyn(id)) if self.trait_implies(id, demand.symbol) => return Ok(()),
            _ if self.impls.implements(&self.types, demand.symbol, ty) => return Ok(()),
            _ => Diagnostic::error(
                Code::MissingImpl,
                at,
                format!("`{spelt}` has no impl of `{name}`"),
            )
            .help(format!("add `% {name} {spelt} {{ … }}`")),
        };
        Err(if demand.span == at { error } else { error.label(demand.span, "required here") }
            .into())
    }

    /// The instance of the method that a receiver of type `ty` selects.
    pub(crate) fn method(&mut self, name: Symbol, ty: Ty, call: Span) -> Checked<Option<FuncId>> {
        let Some(method) = self.impls.method_for(&self.types, name, ty) else { return Ok(None) };
        let context = self.method_context(method, ty)?;
        self.instantiate_in(method.declaration, context, &[ty], call).map(Some)
    }

    fn method_context(&mut self, method: Method, ty: Ty) -> Checked<Context> {
        let (Declared { file, ast }, subject) = self.impls.blocks[method.block].clone();
        let mut context = Context::of_file(file);
        if let (Subject::Generic(_), TypeKind::Named(_, written)) = (subject, &ast.subject.kind) {
            for (written, &argument) in written.iter().zip(self.types.type_arguments(ty)) {
                if let TypeKind::Named(name, _) = written.kind {
                    context.bindings.push((name.symbol, argument));
                }
            }
        }
        for (name, written) in &ast.associated_types {
            let bound = self.resolve(&context, written)?;
            context.bindings.push((name.symbol, bound));
        }
        if let Some(id) = self.trait_named(file, method.trait_name).filter(|_| method.is_default) {
            context.file = self.items.traits[id].file;
            context
                .bindings
                .extend(self.implementer_name(id, method.declaration).map(|name| (name, ty)));
        }
        Ok(context)
    }

    /// The word that stands for the implementing type in one of a trait's methods.
    pub(crate) fn implementer_name(&self, id: TraitId, method: DeclId) -> Option<Symbol> {
        match (
            self.items.traits[id].ast.type_params.first(),
            self.items.functions[method].ast.params.first(),
        ) {
            (Some(param), _) => Some(param.name.symbol),
            (
                None,
                Some(ast::Param { ty: ast::Type { kind: TypeKind::Named(name, _), .. }, .. }),
            ) => Some(name.symbol),
            _ => None,
        }
    }

    pub(crate) fn check_impls(&mut self) {
        for (declared, subject) in self.impls.blocks.clone() {
            if let (Subject::Type(ty), true) = (subject, self.is_own(declared.file)) {
                let checked = self.check_impl(&declared, ty);
                self.settle(checked);
            }
        }
    }

    /// Where the program has an `unsafe` impl, as of `Send`.
    pub fn unchecked_promises(&self) -> impl Iterator<Item = Span> {
        (self.impls.blocks.iter())
            .filter(|(block, _)| {
                block.ast.prefixes.is_unsafe && !self.sources[block.file].is_library
            })
            .map(|(block, _)| block.ast.trait_name.span)
    }

    fn check_impl(
        &mut self,
        Declared { file, ast: block }: &Declared<ast::Impl>,
        ty: Ty,
    ) -> Checked<()> {
        let bad = |span, message: String| Diagnostic::error(Code::BadImpl, span, message);
        let trait_name = block.trait_name;
        if matches!(trait_name.symbol, sym::SEND | sym::SYNC_TRAIT) && !block.prefixes.is_unsafe {
            let error = Diagnostic::error(
                Code::NeedsUnsafe,
                trait_name.span,
                "this impl is a promise that the compiler cannot check",
            );
            return Err(error.help("write `unsafe` before the `%`").into());
        }
        for given in &block.methods {
            let Some(instance) = self.method(given.name.symbol, ty, Span::NONE)? else { continue };
            self.instances.roots.push(instance);
            let function = &self.functions[instance];
            let is_destructor =
                trait_name.symbol == sym::DROP && given.name.symbol == sym::DROP_METHOD;
            let takes_value = matches!(&function.params[..], [only] if only.ty == ty && only.mode != ast::Mode::Inout);
            let is_nominal = matches!(self.types[ty], TyKind::Struct(..) | TyKind::Enum(_));
            if is_destructor
                && self.is_library_type(ty)
                && !self.sources.in_library(given.name.span)
            {
                let error = bad(
                    given.name.span,
                    format!("`{}` is the library's, which says how it is dropped", self.spell(ty)),
                );
                return Err(error.help("wrap it in a struct of your own").into());
            }
            if is_destructor && !(takes_value && is_nominal && function.result == Ty::VOID) {
                let error = bad(
                    given.name.span,
                    "a destructor takes one struct or enum by value, and returns `v`".into(),
                );
                return Err(error.help(format!("write `@ drop {} x → v`", self.spell(ty))).into());
            }
        }
        let Some(id) = self.trait_named(*file, trait_name.symbol) else { return Ok(()) };
        for name in self.items.traits[id].ast.clone().associated_types.iter() {
            if !block.associated_types.iter().any(|(bound, _)| bound.symbol == name.symbol) {
                let error = bad(
                    trait_name.span,
                    format!("this impl does not bind the type {}", self.quote(name.span)),
                );
                return Err(error
                    .label(name.span, "declared here")
                    .help(format!("add `type {} …`", &self.names[name.symbol]))
                    .into());
            }
        }
        for declaration in self.impls.trait_methods[&id].clone() {
            self.check_method(id, declaration, ty, trait_name.span)?;
        }
        self.supertrait_names(id)
            .into_iter()
            .try_for_each(|supertrait| self.require_impl(ty, supertrait, trait_name.span))
    }

    fn check_method(&mut self, id: TraitId, declaration: DeclId, ty: Ty, at: Span) -> Checked<()> {
        let wanted = self.items.functions[declaration].ast.clone();
        let Some(method) = self.impls.method_for(&self.types, wanted.name.symbol, ty) else {
            let error = Diagnostic::error(
                Code::BadImpl,
                at,
                format!("this impl lacks the method {}", self.quote(wanted.name.span)),
            );
            return Err(error.label(wanted.name.span, "declared without a default").into());
        };
        let Some(given) = self.method(wanted.name.symbol, ty, at)? else { return Ok(()) };
        self.instances.roots.push(given);
        let mut context =
            self.method_context(Method { is_default: true, declaration, ..method }, ty)?;
        // A keyword as the placeholder stands for the implementer in the first parameter only.
        context.bindings.retain(|binding| !binding.0.is_type_keyword());
        let (mut params, result) = self.signature(&context, &wanted)?;
        if let Some(first) =
            params.first_mut().filter(|_| self.items.traits[id].ast.type_params.is_empty())
        {
            first.ty = ty;
        }
        let given = &self.functions[given];
        let shape = |params: &[crate::Parameter]| {
            params.iter().map(|param| (param.mode, param.ty)).collect::<Vec<_>>()
        };
        if shape(&params) != shape(&given.params) || result != given.result {
            let error = Diagnostic::error(
                Code::BadImpl,
                given.span,
                "this method's signature differs from its trait's",
            );
            let error = error.label(wanted.name.span, "declared here");
            return Err(error
                .help(format!(
                    "write `{}`",
                    self.spell_signature(wanted.name.symbol, &params, result)
                ))
                .into());
        }
        Ok(())
    }
}
