//! Written types to interned ones.

use nurl_syntax::ast::{self, Mode, Name, TypeKind};
use nurl_syntax::diagnostic::counted;
use nurl_syntax::{Code, Diagnostic, FileId, Span, Symbol, sym, with_stack};

use crate::declarations::{Declared, StructId, TraitId};
use crate::names::{Item, Namespace};
use crate::{Checked, Field, Program, Ty, TyKind, Variant};

/// Limit on the words in one type. Only a generic that feeds itself ever larger types comes near.
const MAX_TYPE_WEIGHT: u32 = 512;
/// Limit on the bytes of one value.
const MAX_SIZE: u64 = 1 << 28;

/// Where a type is written: the file, and what its type parameters stand for.
#[derive(Clone)]
pub(crate) struct Context {
    pub file: FileId,
    pub bindings: Vec<(Symbol, Ty)>,
}

impl Context {
    pub fn new(file: FileId, params: &[ast::TypeParam], arguments: &[Ty]) -> Self {
        Self {
            file,
            bindings: params
                .iter()
                .map(|param| param.name.symbol)
                .zip(arguments.iter().copied())
                .collect(),
        }
    }

    pub fn of_file(file: FileId) -> Self {
        Self::new(file, &[], &[])
    }

    pub fn bound(&self, name: Symbol) -> Option<Ty> {
        self.bindings.iter().rev().find(|binding| binding.0 == name).map(|binding| binding.1)
    }
}

impl Program<'_> {
    pub(crate) fn resolve(&mut self, context: &Context, written: &ast::Type) -> Checked<Ty> {
        let resolved = self.resolve_shallow(context, written);
        self.complete_types();
        resolved
    }

    pub(crate) fn complete(&mut self, kind: TyKind) -> Ty {
        let ty = self.types.intern(kind);
        self.complete_types();
        ty
    }

    /// Resolves the members of every struct and enum that the program's own files declare.
    pub(crate) fn check_types(&mut self) {
        for id in self.items.structs.keys() {
            let Declared { file, ref ast } = self.items.structs[id];
            if self.is_own(file) && ast.type_params.is_empty() {
                self.complete(TyKind::Struct(id, Vec::new()));
            }
        }
        for id in self.items.enums.keys() {
            if self.is_own(self.items.enums[id].file) {
                self.complete(TyKind::Enum(id));
            }
        }
    }

    fn resolve_shallow(&mut self, context: &Context, written: &ast::Type) -> Checked<Ty> {
        let kind = match &written.kind {
            TypeKind::Named(name, arguments) => self.resolve_named(context, *name, arguments)?,
            TypeKind::Pointer(target) => TyKind::Pointer(self.resolve_shallow(context, target)?),
            TypeKind::Option(payload) => TyKind::Option(self.resolve_shallow(context, payload)?),
            TypeKind::Slice(element) => TyKind::Slice(self.resolve_shallow(context, element)?),
            TypeKind::Result(ok, error) => TyKind::Result(
                self.resolve_shallow(context, ok)?,
                self.resolve_shallow(context, error)?,
            ),
            TypeKind::Dyn(name) => TyKind::Dyn(self.resolve_trait(context.file, *name)?),
            TypeKind::Closure { result, params } => {
                let result = self.resolve_shallow(context, result)?;
                let params = params.iter().map(|(mode, ty)| {
                    Ok((*mode == Mode::Inout, self.resolve_shallow(context, ty)?))
                });
                TyKind::Closure { result, params: params.collect::<Checked<_>>()? }
            }
        };
        let ty = self.types.intern(kind);
        if self.types.data[ty].weight > MAX_TYPE_WEIGHT {
            self.types.incomplete.clear();
            self.instances.runaway = true;
            let message = format!("this type has grown past {MAX_TYPE_WEIGHT} words");
            let error = Diagnostic::error(Code::InfiniteType, written.span, message);
            return Err(error.note("a generic that uses itself with a larger type argument has no end of instances").into());
        }
        Ok(ty)
    }

    pub(crate) fn resolve_trait(&mut self, file: FileId, name: Name) -> Checked<TraitId> {
        match self.look_up(file, name, Namespace::Trait)? {
            Some(Item::Trait(id)) => Ok(id),
            _ => Err(self.unknown(file, name, Namespace::Trait, &[]).into()),
        }
    }

    /// One of the library's `_` structs, whose integers may be addresses or descriptors that its own code trusts.
    fn is_internal(&self, id: StructId) -> bool {
        let Declared { file, ast } = &self.items.structs[id];
        self.sources[*file].is_library && self.names[ast.name.symbol].starts_with('_')
    }

    /// Whether the type cannot be written without naming an internal one.
    pub(crate) fn names_internal_type(&self, ty: Ty) -> bool {
        match self.types[ty] {
            TyKind::Option(part) | TyKind::Slice(part) => self.names_internal_type(part),
            TyKind::Result(ok, error) => {
                self.names_internal_type(ok) || self.names_internal_type(error)
            }
            TyKind::Struct(id, ref arguments) => {
                self.is_internal(id) || arguments.iter().any(|&part| self.names_internal_type(part))
            }
            _ => false,
        }
    }

    fn resolve_named(
        &mut self,
        context: &Context,
        name: Name,
        arguments: &[ast::Type],
    ) -> Checked<TyKind> {
        let (kind, wanted) = match context.bound(name.symbol).or(Ty::of_keyword(name.symbol)) {
            Some(ty) => (self.types[ty].clone(), 0),
            None => match self.look_up(context.file, name, Namespace::Type)? {
                Some(Item::Enum(id)) => (TyKind::Enum(id), 0),
                Some(Item::Struct(id))
                    if self.is_internal(id) && !self.sources[context.file].is_library =>
                {
                    let message = format!("{} is internal to the library", self.quote(name.span));
                    return Err(Diagnostic::error(Code::Private, name.span, message).into());
                }
                Some(Item::Struct(id)) => {
                    let arguments =
                        arguments.iter().map(|argument| self.resolve_shallow(context, argument));
                    (
                        TyKind::Struct(id, arguments.collect::<Checked<_>>()?),
                        self.items.structs[id].ast.type_params.len(),
                    )
                }
                _ => {
                    let params: Vec<_> = context.bindings.iter().map(|binding| binding.0).collect();
                    return Err(self.unknown(context.file, name, Namespace::Type, &params).into());
                }
            },
        };
        if arguments.len() != wanted {
            let text = self.sources.text(name.span);
            let message = format!(
                "`{text}` takes {}, but has {}",
                counted(wanted, "type argument"),
                arguments.len()
            );
            let example = if wanted == 0 {
                text.to_owned()
            } else {
                format!("( {text}{} )", " i".repeat(wanted))
            };
            return Err(Diagnostic::error(Code::TypeArguments, name.span, message)
                .help(format!("it is written like `{example}`"))
                .into());
        }
        Ok(kind)
    }

    /// A work list, not recursion: types may name one another in a circle.
    fn complete_types(&mut self) {
        let mut completed = Vec::new();
        while let Some(ty) = self.types.incomplete.pop() {
            match self.types[ty].clone() {
                TyKind::Struct(id, arguments) => {
                    self.complete_struct(ty, &self.items.structs[id].clone(), &arguments)
                }
                TyKind::Enum(id) => {
                    let context = Context::of_file(self.items.enums[id].file);
                    for variant in self.items.variants[id].clone().iter() {
                        let payloads = variant
                            .payloads
                            .iter()
                            .map(|payload| self.member_type(&context, payload))
                            .collect();
                        self.types.data[ty]
                            .variants
                            .push(Variant { name: variant.name.symbol, payloads });
                    }
                }
                _ => {}
            }
            completed.push(ty);
        }
        for ty in completed {
            self.check_size(ty, &mut Vec::new());
        }
    }

    fn complete_struct(&mut self, ty: Ty, declared: &Declared<ast::Struct>, arguments: &[Ty]) {
        let context = Context::new(declared.file, &declared.ast.type_params, arguments);
        let mut seen = rustc_hash::FxHashMap::default();
        for (written, name) in &declared.ast.fields {
            if let Some(first) =
                seen.insert(name.symbol, name.span).filter(|_| name.symbol != sym::EMPTY)
            {
                let message = format!("the field {} is declared twice", self.quote(name.span));
                self.report(
                    Diagnostic::error(Code::Duplicate, name.span, message)
                        .label(first, "first declared here"),
                );
            }
            let field = Field { name: name.symbol, ty: self.member_type(&context, written) };
            self.types.data[ty].fields.push(field);
        }
    }

    fn member_type(&mut self, context: &Context, written: &ast::Type) -> Ty {
        let resolved = self.resolve_shallow(context, written);
        self.settle(resolved).unwrap_or(Ty::ERROR)
    }

    /// Lays `ty` out, and empties a struct that holds itself or is too large.
    fn check_size(&mut self, ty: Ty, enclosing: &mut Vec<Ty>) {
        if self.types.data[ty].layout.get().is_some() {
            return;
        }
        let name = match self.types[ty] {
            TyKind::Struct(id, _) => self.items.structs[id].ast.name.span,
            _ => Span::NONE,
        };
        if name != Span::NONE && enclosing.contains(&ty) {
            let error = Diagnostic::error(
                Code::InfiniteType,
                name,
                format!("`{}` holds itself, so it has no size", self.spell(ty)),
            );
            return self.refuse_fields(
                ty,
                error.help("put the inner one in a `Box`, a `Vec` or an enum's payload"),
            );
        }
        enclosing.push(ty);
        let mut size = 0;
        for index in 0..self.types.fields(ty).len() {
            with_stack(|| self.check_size(self.types.fields(ty)[index].ty, enclosing));
        }
        enclosing.pop();
        for field in self.types.fields(ty) {
            size += self.types.data[field.ty].layout.get().map_or(0, |layout| layout.size);
        }
        if size > MAX_SIZE && name != Span::NONE {
            let message = format!("`{}` is larger than {} MiB", self.spell(ty), MAX_SIZE >> 20);
            self.refuse_fields(ty, Diagnostic::error(Code::InfiniteType, name, message));
        }
        self.types.layout(ty);
    }

    fn refuse_fields(&mut self, ty: Ty, error: Diagnostic) {
        self.report(error);
        self.types.data[ty].fields.iter_mut().for_each(|field| field.ty = Ty::ERROR);
        self.types.layout(ty);
    }
}
