//! Selectors, and the places that can be assigned or passed `inout`.

use nurl_syntax::ast::{self, ExprKind as Syntax, Name};
use nurl_syntax::{Code, Diagnostic, Span, sym};

use super::Checker;
use super::convert::Boundary;
use crate::names::{Item, Namespace};
use crate::typed::{Callee, ExprId, ExprKind, Intrinsic};
use crate::{Checked, Stop, Ty, TyKind, suggest};

impl Checker<'_, '_> {
    /// `stores` says that the selected place is assigned, where `. xs 0` is a slice's first element.
    pub(super) fn member(
        &mut self,
        object: ast::ExprId,
        selector: ast::ExprId,
        stores: bool,
        span: Span,
    ) -> Checked<ExprId> {
        let value = self.value(object)?;
        let ty = self.ty(value);
        let (name, number) = match self.syntax[selector].kind {
            Syntax::Name(name) => (Some(name.symbol), None),
            Syntax::Int(number) => (None, Some(number)),
            _ => (None, None),
        };
        let field_of =
            |ty| self.program.types.fields(ty).iter().position(|field| Some(field.name) == name);
        let field_count = self.program.types.fields(ty).len() as i64;
        let index = match (&self.program.types[ty], number) {
            (&TyKind::Pointer(target), _) => {
                let field =
                    field_of(target).filter(|_| !self.is_written_as_param_pointer(object, value));
                return self.through_pointer(value, target, field, selector, span);
            }
            (TyKind::Slice(_), _) if name == Some(sym::PTR) => Some(0),
            (TyKind::Slice(_), _) if name == Some(sym::LENGTH) => Some(1),
            (TyKind::Slice(_), Some(part @ (0 | 1))) if !stores => Some(part as usize),
            (&TyKind::Slice(element), _) => {
                let index = self.index_or_member(value, ty, selector)?;
                return Ok(self.add(ExprKind::Element(value, index), element, span));
            }
            (TyKind::Option(_) | TyKind::Result(..) | TyKind::Enum(_), Some(0)) if !stores => {
                self.frame.tag_selectors.insert(value);
                return Ok(value);
            }
            (TyKind::Option(_) | TyKind::Result(..) | TyKind::Struct(..), Some(part))
                if (0..field_count).contains(&part) =>
            {
                Some(part as usize)
            }
            (TyKind::Struct(..), _) => field_of(ty),
            _ => None,
        };
        match index {
            Some(index) => self.field(value, index, span),
            None => Err(self.no_such_member(value, ty, selector).into()),
        }
    }

    fn field(&mut self, object: ExprId, index: usize, span: Span) -> Checked<ExprId> {
        let ty = self.ty(object);
        let field = self.program.types.fields(ty)[index].ty;
        if !self.in_library()
            && self.program.is_library_type(ty)
            && (self.program.lifecycle(ty).is_handle && self.program.types.is_address(field)
                || self.program.names_internal_type(field))
        {
            self.require_unsafe(span, || format!("look inside a `{}`", self.spell(ty)))?;
        }
        match field {
            Ty::ERROR => Err(Stop::Reported),
            ty => Ok(self.add(ExprKind::Field(object, index as u32), ty, span)),
        }
    }

    fn through_pointer(
        &mut self,
        pointer: ExprId,
        target: Ty,
        field: Option<usize>,
        selector: ast::ExprId,
        span: Span,
    ) -> Checked<ExprId> {
        self.require_unsafe(span.sigil(), || "go through a raw pointer".into())?;
        if let Some(field) = field {
            let object = self.add(ExprKind::Deref(pointer, None), target, span);
            return self.field(object, field, span);
        }
        let index = self.index_or_member(pointer, target, selector)?;
        Ok(self.add(
            ExprKind::Deref(pointer, Some(index)),
            if target == Ty::VOID { Ty::BYTE } else { target },
            span,
        ))
    }

    /// An unknown name was meant as a member, where `ty` has any.
    fn index_or_member(
        &mut self,
        object: ExprId,
        ty: Ty,
        selector: ast::ExprId,
    ) -> Checked<ExprId> {
        self.value_as(selector, Ty::INT, Boundary::Argument(Span::NONE)).map_err(|stop| {
            match (&stop, &self.program.types[ty], &self.syntax[selector].kind) {
                (Stop::Error(error), TyKind::Struct(..) | TyKind::Slice(_), Syntax::Name(_))
                    if error.code == Code::UnknownName =>
                {
                    self.no_such_member(object, ty, selector).into()
                }
                _ => stop,
            }
        })
    }

    /// Whether a pointer's type is written `*A` in its binding, cast, field or callee.
    pub(super) fn is_written_as_param_pointer(&self, written: ast::ExprId, value: ExprId) -> bool {
        let is_param_pointer = |ty: &ast::Type, params: &[ast::TypeParam]| {
            matches!(&ty.kind, ast::TypeKind::Pointer(target) if matches!(target.kind, ast::TypeKind::Named(name, _)
                if params.iter().any(|param| param.name.symbol == name.symbol)))
        };
        let items = &self.program.items;
        match (&self.syntax[written].kind, &self.typed(value).kind) {
            (Syntax::Cast { ty, .. }, _) => self.points_to_type_param(ty),
            (_, &ExprKind::Var(var)) => self.frame.body.vars[var].points_to_type_param,
            _ if self.context.bindings.is_empty() => false,
            (_, &ExprKind::Field(object, index)) => {
                matches!(self.program.types[self.ty(object)], TyKind::Struct(id, _)
                if is_param_pointer(&items.structs[id].ast.fields[index as usize].0, &items.structs[id].ast.type_params))
            }
            (
                Syntax::Call { type_args, .. },
                &ExprKind::Call { callee: Callee::Function(callee), .. },
            ) => {
                let is_param = |ty: &ast::Type| matches!(ty.kind, ast::TypeKind::Named(name, _) if self.context.bound(name.symbol).is_some());
                let declared = self.program.functions[callee]
                    .source
                    .as_ref()
                    .map(|source| &items.functions[source.0].ast);
                type_args.iter().any(is_param)
                    && declared
                        .is_some_and(|callee| is_param_pointer(&callee.result, &callee.type_params))
            }
            _ => false,
        }
    }

    fn no_such_member(&self, object: ExprId, ty: Ty, selector: ast::ExprId) -> Diagnostic {
        let (span, spelt) = (self.syntax[selector].span, self.spell(ty));
        let error = Diagnostic::error(
            Code::NoSuchMember,
            span,
            format!("`{spelt}` has no member {}", self.program.quote(span)),
        )
        .label(self.span(object), format!("this is `{}`", self.spell(self.ty(object))));
        let names: Vec<_> = self
            .program
            .types
            .fields(ty)
            .iter()
            .map(|field| &self.program.names[field.name])
            .collect();
        match self.program.types[ty] {
            _ if spelt.starts_with("( Vec ") => {
                error.help("a `Vec` has functions for that: `vec_len`, `vec_at`, `vec_get`")
            }
            TyKind::Slice(_) => error.help("a slice has `length` and `ptr`, and takes an index"),
            TyKind::Text => error.help("`( nurl_str_get text k )` reads a byte"),
            TyKind::Option(_) | TyKind::Result(..) | TyKind::Enum(_) => {
                error.help("match on it with `??`")
            }
            TyKind::Struct(..) => {
                match suggest::closest(self.program.sources.text(span), names.iter().copied()) {
                    Some(meant) => error.help(format!("did you mean `{meant}`?")).fix(span, meant),
                    None => error.note(format!("its fields are: {}", names.join(" "))),
                }
            }
            _ => error.note("the object comes first, then the selector: `. point x`"),
        }
    }

    pub(super) fn assignment(
        &mut self,
        target: ast::ExprId,
        value: ast::ExprId,
        span: Span,
    ) -> Checked<ExprId> {
        let place = self.place(target)?;
        self.write(place, false)?;
        let declared = match self.typed(place).kind {
            ExprKind::Var(var) => self.frame.body.vars[var].span,
            _ => self.span(place),
        };
        let value = self.value_as(value, self.ty(place), Boundary::Store(declared))?;
        Ok(self.add(ExprKind::Assign(place, value), Ty::VOID, span))
    }

    /// An expression that is about to be written to, and so is not yet read or folded.
    fn place(&mut self, id: ast::ExprId) -> Checked<ExprId> {
        let span = self.syntax[id].span;
        match self.syntax[id].kind {
            Syntax::Member(object, selector) => self.member(object, selector, true, span),
            Syntax::Name(name) => match self.local(name.symbol) {
                Some(var) => Ok(self.add(ExprKind::Var(var), self.frame.body.vars[var].ty, span)),
                None => self.mutable_global(name),
            },
            _ => self.value(id),
        }
    }

    fn mutable_global(&mut self, name: Name) -> Checked<ExprId> {
        if let Some(Item::Global(id)) =
            self.program.look_up(self.context.file, name, Namespace::Value)?
            && !self.program.globals[id].is_mutable()
        {
            let error = Diagnostic::error(
                Code::Immutable,
                name.span,
                format!("{} is a constant", self.program.quote(name.span)),
            );
            return Err(error
                .label(self.program.globals[id].name().span, "declared without `~`")
                .help("declare it with `: ~`")
                .into());
        }
        self.name(name)
    }

    pub(super) fn inout_argument(
        &mut self,
        id: ast::ExprId,
        ty: Ty,
        declared: Span,
    ) -> Checked<ExprId> {
        let place = self.place(id)?;
        self.write(place, true)?;
        if self.ty(place) != ty {
            let message = format!(
                "an `inout` argument has exactly its parameter's type: expected `{}`, found `{}`",
                self.spell(ty),
                self.spell(self.ty(place))
            );
            return Err(Diagnostic::error(Code::Mismatch, self.span(place), message)
                .label(declared, "the parameter")
                .into());
        }
        Ok(place)
    }

    /// Checks that a place may be written, and notes that on its binding.
    fn write(&mut self, place: ExprId, inout: bool) -> Checked<()> {
        let (mut root, span) = (place, self.span(place));
        while let ExprKind::Field(object, index) = self.typed(root).kind {
            let ty = self.ty(object);
            let is_tag =
                index == 0 && self.program.types.is_fallible(ty) && self.program.needs_drop(ty);
            if self.program.is_sealed(ty)
                || is_tag
                || matches!(self.program.types[ty], TyKind::Slice(_))
            {
                self.require_unsafe(span, || format!("write to a part of `{}`", self.spell(ty)))?;
            }
            root = object;
        }
        let var = match self.typed(root).kind {
            ExprKind::Var(var) => var,
            ExprKind::Deref(..)
            | ExprKind::Element(..)
            | ExprKind::Global(_)
            | ExprKind::Intrinsic(Intrinsic::ElementOf, _) => return Ok(()),
            _ => {
                let error = Diagnostic::error(
                    Code::Immutable,
                    self.span(root),
                    "this is a value, not a place that can be changed",
                );
                return Err(error.help("bind it with `: ~` first").into());
            }
        };
        let body = &mut self.frame.body;
        let binding = &mut body.vars[var];
        binding.written = true;
        binding.read |= inout;
        binding.reassigned |= root == place;
        if binding.mutable || root != place && !inout {
            return Ok(());
        }
        let name = &self.program.names[binding.name];
        let action = if inout { "passed `inout`" } else { "assigned" };
        let error = Diagnostic::error(
            Code::Immutable,
            self.frame.body[root].span,
            format!("`{name}` is immutable, so it cannot be {action}"),
        );
        let declared = self.frame.body.vars[var].span;
        Err(match self.frame.body.params.contains(&var) {
            true => error
                .label(declared, "a parameter")
                .help("declare it `inout`, or copy it to a `: ~` binding"),
            false => error.label(declared, "bound without `~`").help("bind it with `: ~`"),
        }
        .into())
    }
}
