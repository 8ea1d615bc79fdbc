//! Aggregate, slice and trait-object literals.

use nurl_syntax::ast::{self, ExprKind as Syntax, Name};
use nurl_syntax::diagnostic::counted;
use nurl_syntax::{Code, Diagnostic, Span, sym};

use super::Checker;
use super::convert::Boundary;
use crate::names::{Item, Namespace};
use crate::typed::{ExprId, ExprKind, Intrinsic, Var};
use crate::{Checked, Ty, TyKind};

impl Checker<'_, '_> {
    /// Safe code may not make a zero handle or closure.
    pub(super) fn require_zero(&self, ty: Ty, span: Span, subject: &str) -> Checked<()> {
        if self.is_unsafe || self.program.lifecycle(ty).zero_is_valid {
            return Ok(());
        }
        let error = Diagnostic::error(
            Code::InvalidZero,
            span,
            format!("{subject} would be a zero `{}`, which is not a value", self.spell(ty)),
        );
        Err(error.help("give a real value, or make the type an option").into())
    }

    pub(super) fn aggregate(
        &mut self,
        written: &ast::Type,
        values: &[ast::ExprId],
        span: Span,
    ) -> Checked<ExprId> {
        let ty = self.resolve(written)?;
        match self.program.types[ty] {
            TyKind::Option(_) | TyKind::Result(..) => self.fallible(ty, values, span),
            TyKind::Enum(_) => self.variant(ty, values, span),
            TyKind::Struct(id, _) => {
                if self.program.is_sealed(ty) {
                    self.require_unsafe(span.sigil(), || format!("build a `{}`", self.spell(ty)))?;
                }
                let declared = self.program.items.structs[id].ast.clone();
                let fields = self.program.types.fields(ty).iter().zip(&declared.fields);
                let slots: Vec<_> =
                    fields.map(|(field, written)| (field.ty, written.1.span)).collect();
                let fields = self.fill(ty, &slots, values, span)?;
                Ok(self.add(ExprKind::Aggregate((0..).zip(fields).collect()), ty, span))
            }
            TyKind::Slice(_) | TyKind::Closure { .. } => {
                if !values.is_empty() || self.program.types.is_closure(ty) {
                    self.require_unsafe(span.sigil(), || {
                        format!("make a `{}` from a pointer", self.spell(ty))
                    })?;
                }
                let slots: Vec<_> = self
                    .program
                    .types
                    .fields(ty)
                    .iter()
                    .map(|field| (field.ty, Span::NONE))
                    .collect();
                let parts = self.fill(ty, &slots, values, span)?;
                Ok(self.add(ExprKind::Intrinsic(Intrinsic::Assemble, parts.into()), ty, span))
            }
            _ => Err(Diagnostic::error(
                Code::BadLiteral,
                written.span,
                format!("`{}` has no `@` literal", self.spell(ty)),
            )
            .into()),
        }
    }

    /// Converts `values` to the first of `slots`. The rest will be zero.
    fn fill(
        &mut self,
        ty: Ty,
        slots: &[(Ty, Span)],
        values: &[ast::ExprId],
        span: Span,
    ) -> Checked<Vec<ExprId>> {
        self.refuse_extra(ty, slots.len(), values)?;
        let filled = values
            .iter()
            .zip(slots)
            .map(|(&value, &(ty, declared))| self.value_as(value, ty, Boundary::Store(declared)));
        let filled = filled.collect::<Checked<Vec<_>>>()?;
        for &(missing, _) in &slots[values.len()..] {
            self.require_zero(missing, span.closer(), "the value left out here")?;
        }
        Ok(filled)
    }

    fn refuse_extra(&self, ty: Ty, wanted: usize, values: &[ast::ExprId]) -> Checked<()> {
        let Some(&extra) = values.get(wanted) else { return Ok(()) };
        let message = format!(
            "this `{}` takes {}, but has {}",
            self.spell(ty),
            counted(wanted, "value"),
            values.len()
        );
        let groups: Vec<_> = values.iter().map(|&value| self.grouping(value)).collect();
        Err(Diagnostic::error(Code::BadLiteral, self.syntax[extra].span, message)
            .note(format!("they were read as: ⟨{}⟩", groups.join("⟩ ⟨")))
            .into())
    }

    // @ ?i { T 9 }    @ !v s { F `no` }
    fn fallible(&mut self, ty: Ty, values: &[ast::ExprId], span: Span) -> Checked<ExprId> {
        let field_count = self.program.types.fields(ty).len();
        self.refuse_extra(ty, field_count, values)?;
        let tag = match values.first() {
            Some(&tag) => self.value(tag)?,
            None => self.boolean(false, span),
        };
        if self.ty(tag) != Ty::BOOL && !matches!(self.typed(tag).kind, ExprKind::Literal(0 | 1)) {
            let error = Diagnostic::error(
                Code::BadLiteral,
                self.span(tag),
                format!("a `{}` starts with its tag, `T` or `F`", self.spell(ty)),
            );
            return Err(error.into());
        }
        let tag = self.converted(tag, Ty::BOOL);
        let ExprKind::Const(is_ok) = self.typed(tag).kind else {
            return self.fallible_by_value(ty, tag, &values[1..], span);
        };
        let live = if is_ok == 1 { 1 } else { 2 };
        let (mut fields, mut discarded) = (vec![(0, tag)], Vec::new());
        for (position, &value) in values.iter().enumerate().skip(1) {
            let index = if values.len() == 2 && field_count == 3 { live } else { position };
            let slot = self.program.types.fields(ty)[index].ty;
            if (index != live || slot == Ty::VOID) && self.is_filler(value) {
                continue;
            }
            let value = self.value_as(value, slot, Boundary::Store(Span::NONE))?;
            if index == live || !self.program.needs_drop(slot) {
                fields.push((index as u32, value))
            } else {
                discarded.push(value)
            }
        }
        if let Some(slot) = self.program.types.fields(ty).get(live).filter(|_| values.len() < 2) {
            self.require_zero(slot.ty, span.closer(), "the payload left out here")?;
        }
        let literal = self.add(ExprKind::Aggregate(fields.into()), ty, span);
        if discarded.is_empty() {
            return Ok(literal);
        }
        discarded.push(literal);
        Ok(self.add(ExprKind::Block(discarded.into()), ty, span))
    }

    /// A zero that only holds the place of an unused payload.
    fn is_filler(&self, value: ast::ExprId) -> bool {
        match &self.syntax[value].kind {
            Syntax::Int(0) => true,
            Syntax::Cast { value, .. } => matches!(self.syntax[*value].kind, Syntax::Int(0)),
            Syntax::Aggregate(_, values) => values.iter().all(|&value| self.is_filler(value)),
            _ => false,
        }
    }

    /// The tag is known only at run time, so the payload that it leaves unused is dropped.
    fn fallible_by_value(
        &mut self,
        ty: Ty,
        tag: ExprId,
        payloads: &[ast::ExprId],
        span: Span,
    ) -> Checked<ExprId> {
        let slots: Vec<_> =
            self.program.types.fields(ty)[1..].iter().map(|field| (field.ty, Span::NONE)).collect();
        let payloads = match payloads {
            &[only] if slots[0].0 == Ty::VOID && self.is_filler(only) => {
                self.fill(ty, &slots, &[], span)?
            }
            _ => self.fill(ty, &slots, payloads, span)?,
        };
        if !self.program.needs_drop(ty) {
            return Ok(self.add(
                ExprKind::Aggregate((0..).zip([tag].into_iter().chain(payloads)).collect()),
                ty,
                span,
            ));
        }
        let (mut statements, mut vars) = (Vec::new(), Vec::new());
        for value in [tag].into_iter().chain(payloads) {
            let var = self.frame.body.vars.push(Var::new(sym::EMPTY, self.ty(value), span, false));
            statements.push(self.add(ExprKind::Let(var, value), Ty::VOID, span));
            vars.push(var);
        }
        let [then, otherwise] = [1, 2].map(|index| {
            let mut fields = vec![(0, self.boolean(index == 1, span))];
            fields.extend(vars.get(index).map(|&var| (index as u32, self.read(var, span))));
            self.add(ExprKind::Aggregate(fields.into()), ty, span)
        });
        let tag = self.read(vars[0], span);
        statements.push(self.add(ExprKind::If(tag, then, otherwise), ty, span));
        Ok(self.add(ExprKind::Block(statements.into()), ty, span))
    }

    /// The variant of `ty` that a word names, under its plain name or an alias.
    pub(super) fn variant_named(&self, ty: Ty, name: nurl_syntax::Symbol) -> Option<u32> {
        let TyKind::Enum(id) = self.program.types[ty] else { return None };
        let aliased =
            self.program.candidates(self.context.file, name, Namespace::Value).find_map(|entry| {
                match entry.item {
                    Item::Variant(owner, tag) if owner == id => Some(tag),
                    _ => None,
                }
            });
        aliased.or_else(|| {
            self.program
                .types
                .variants(ty)
                .iter()
                .position(|variant| variant.name == name)
                .map(|tag| tag as u32)
        })
    }

    // @ Token { Pair 1 2.5 }
    fn variant(&mut self, ty: Ty, values: &[ast::ExprId], span: Span) -> Checked<ExprId> {
        let head = values.first().map(|&head| &self.syntax[head]);
        let tag = match head.map(|head| &head.kind) {
            Some(Syntax::Name(name)) => self.variant_named(ty, name.symbol),
            _ => None,
        };
        let Some(tag) = tag else {
            if let &[only] = values
                && let Ok(value) = self.expr(only)
                && self.ty(value) == ty
            {
                return Ok(value);
            }
            return Err(self
                .no_such_variant(ty, head.map_or(span.closer(), |head| head.span), Code::BadLiteral)
                .into());
        };
        let slots: Vec<_> = self.program.types.variants(ty)[tag as usize]
            .payloads
            .iter()
            .map(|&ty| (ty, Span::NONE))
            .collect();
        let payloads = self.fill(ty, &slots, &values[1..], span)?;
        Ok(self.add(ExprKind::Variant(tag, payloads.into()), ty, span))
    }

    pub(super) fn no_such_variant(&self, ty: Ty, span: Span, code: Code) -> Diagnostic {
        let error = Diagnostic::error(
            code,
            span,
            format!(
                "expected a variant of `{}`, found {}",
                self.spell(ty),
                self.program.quote(span)
            ),
        );
        let names: Vec<_> = self
            .program
            .types
            .variants(ty)
            .iter()
            .map(|variant| &self.program.names[variant.name])
            .collect();
        match crate::suggest::closest(self.program.sources.text(span), names.iter().copied()) {
            Some(meant) => error.help(format!("did you mean `{meant}`?")).fix(span, meant),
            None => error.note(format!("its variants are: {}", names.join(" "))),
        }
    }

    pub(super) fn bare_variant(&mut self, ty: Ty, tag: u32, span: Span) -> ExprId {
        let value = self.add(ExprKind::Variant(tag, Default::default()), ty, span);
        let payloads = &self.program.types.variants(ty)[tag as usize].payloads;
        let without_zero =
            payloads.iter().find(|&&payload| !self.program.lifecycle(payload).zero_is_valid);
        self.frame.incomplete_variants.extend(without_zero.map(|&payload| (value, payload)));
        value
    }

    // [i | 1 3 5]
    pub(super) fn slice(
        &mut self,
        written: &ast::Type,
        elements: &[ast::ExprId],
        span: Span,
    ) -> Checked<ExprId> {
        let element = self.resolve(written)?;
        let elements = elements
            .iter()
            .map(|&value| self.value_as(value, element, Boundary::Store(written.span)))
            .collect::<Checked<_>>()?;
        let ty = self.program.types.intern(TyKind::Slice(element));
        Ok(self.add(ExprKind::Slice(elements), ty, span))
    }

    // ( dyn Area span )
    pub(super) fn trait_object(
        &mut self,
        name: Name,
        value: ast::ExprId,
        span: Span,
    ) -> Checked<ExprId> {
        let (id, value) =
            (self.program.resolve_trait(self.context.file, name)?, self.value(value)?);
        let vtable = self.program.vtable(id, self.ty(value), name)?;
        Ok(self.add(ExprKind::Dyn(value, vtable), self.program.vtables[vtable].object, span))
    }
}
