//! `__shown`, which gives any value as text by taking its type apart. stdlib/std/testing_show.nu has the pieces.

use nurl_syntax::ast::TypeKind;
use nurl_syntax::{Span, sym};

use super::Checker;
use super::calls::Call;
use crate::declarations::DeclId;
use crate::names::{Item, Namespace};
use crate::typed::{Arm, Callee, ExprId, ExprKind, Var, VarId};
use crate::{Checked, Program, Stop, Ty, TyKind};

impl Program<'_> {
    /// `X_show` beside a program's own type `X`, or `__X_show` for one of the library's.
    fn show_hook(&self, ty: Ty) -> Option<DeclId> {
        let (file, name) = match self.types[ty] {
            TyKind::Struct(id, _) => (self.items.structs[id].file, self.items.structs[id].ast.name),
            TyKind::Enum(id) => (self.items.enums[id].file, self.items.enums[id].ast.name),
            _ => return None,
        };
        let hook = format!("{}_show", &self.names[name.symbol]);
        if self.sources[file].is_library {
            let hook = self.names.get(&format!("__{hook}"))?;
            return match self.find_in_library(hook, Namespace::Callable)?.item {
                Item::Function(id) => Some(id),
                _ => None,
            };
        }
        let string = self.find_in_library(self.names.get("String")?, Namespace::Type)?.item;
        self.function_in(file, &hook).filter(|&id| {
            let hook = &self.items.functions[id].ast;
            let named = |ty: &TypeKind| match ty {
                TypeKind::Named(name, _) => self.find(file, name.symbol, Namespace::Type),
                _ => None,
            };
            matches!(&hook.params[..], [only] if only.mode == nurl_syntax::ast::Mode::Default
                && named(&only.ty.kind).is_some_and(|entry| entry.span == name.span))
                && named(&hook.result.kind).is_some_and(|entry| entry.item == string)
                && hook.type_params.len() == self.types.type_arguments(ty).len()
        })
    }

    fn is_opaque(&self, ty: Ty) -> bool {
        matches!(self.types[ty], TyKind::Closure { .. } | TyKind::Dyn(_) | TyKind::Vector { .. })
            || self.is_sealed(ty)
    }

    /// A type inside `ty` of which only the name can be shown.
    pub(crate) fn hidden_part(&self, ty: Ty) -> Option<Ty> {
        let (mut pending, mut seen) = (vec![ty], rustc_hash::FxHashSet::default());
        while let Some(part) = pending.pop() {
            let inner = match self.show_hook(part) {
                Some(_) if self.is_library_type(part) => self.types.type_arguments(part).to_vec(),
                Some(_) => Vec::new(),
                None if self.is_opaque(part) => return Some(part),
                None => self.parts(part),
            };
            pending.extend(inner.into_iter().filter(|&inner| seen.insert(inner)));
        }
        None
    }
}

impl Checker<'_, '_> {
    pub(super) fn text(&mut self, text: &str, span: Span) -> ExprId {
        let text = self.program.names.intern(text);
        self.add(ExprKind::Text(text), Ty::TEXT, span)
    }

    /// `( __shown binding )`: a `String`.
    pub(super) fn shown(&mut self, call: Call) -> Checked<ExprId> {
        let (value, span) =
            (self.value(call.args.first().ok_or(Stop::Reported)?.value)?, call.span);
        let ExprKind::Var(var) = self.typed(value).kind else { return Err(Stop::Reported) };
        let ty = self.ty(value);
        if let Some(hook) = self.program.show_hook(ty) {
            let arguments = self.program.types.type_arguments(ty).to_vec();
            let id = self.program.instantiate(hook, &arguments, span)?;
            let call = ExprKind::Call { callee: Callee::Function(id), args: [(0, value)].into() };
            return Ok(self.add(call, self.program.functions[id].result, span));
        }
        let (function, as_type) = match self.program.types[ty] {
            _ if self.program.is_opaque(ty) => {
                return self.word_shown(&format!("<{}>", self.spell(ty)), span);
            }
            TyKind::Bool => ("__show_bool", ty),
            TyKind::Int { signed: true, .. } => ("__show_signed", Ty::INT),
            TyKind::Int { .. } | TyKind::Pointer(_) => ("__show_unsigned", Ty::U64),
            TyKind::Float { .. } => ("__show_float", Ty::FLOAT),
            TyKind::Text => ("__show_text", ty),
            TyKind::Slice(element) => {
                return self.library_call("__show_items", &[element], vec![value], span);
            }
            TyKind::Struct(..) => return self.struct_shown(var, ty, span),
            TyKind::Option(payload) => {
                return self.cases_shown(value, fallible(payload, Ty::VOID), span);
            }
            TyKind::Result(ok, error) => return self.cases_shown(value, fallible(ok, error), span),
            TyKind::Enum(_) => {
                let variants = self.program.types.variants(ty).iter();
                let cases =
                    variants.map(|it| (self.program.names[it.name].into(), it.payloads.clone()));
                return self.cases_shown(value, cases.collect(), span);
            }
            _ => return self.word_shown("", span),
        };
        let value = self.converted(value, as_type);
        self.library_call(function, &[], vec![value], span)
    }

    fn word_shown(&mut self, word: &str, span: Span) -> Checked<ExprId> {
        let word = self.text(word, span);
        self.library_call("string_from", &[], vec![word], span)
    }

    fn followed_by(&mut self, shown: ExprId, part: ExprId, span: Span) -> Checked<ExprId> {
        self.library_call("__show_next", &[self.ty(part)], vec![shown, part], span)
    }

    // Point { 1 2 }
    fn struct_shown(&mut self, var: VarId, ty: Ty, span: Span) -> Checked<ExprId> {
        let mut shown = self.word_shown(&format!("{} {{", self.spell(ty)), span)?;
        for (index, field) in (0..).zip(self.program.types.fields(ty).to_vec()) {
            if field.ty != Ty::VOID {
                let whole = self.read(var, span);
                let part = self.add(ExprKind::Field(whole, index), field.ty, span);
                shown = self.followed_by(shown, part, span)?;
            }
        }
        self.library_call("__show_closed", &[], vec![shown], span)
    }

    // Range 1 5
    fn cases_shown(&mut self, scrutinee: ExprId, cases: Cases, span: Span) -> Checked<ExprId> {
        let mut arms = Vec::new();
        for (tag, (name, payloads)) in (0..).zip(cases) {
            let (mut body, mut bindings) = (self.word_shown(&name, span)?, Vec::new());
            for (position, ty) in (0..).zip(payloads).filter(|payload| payload.1 != Ty::VOID) {
                let var = self.frame.body.vars.push(Var::new(sym::EMPTY, ty, span, false));
                let part = self.read(var, span);
                body = self.followed_by(body, part, span)?;
                bindings.push((position, var));
            }
            arms.push(Arm { bindings, ..Arm::plain(vec![tag], body, span) });
        }
        let Some(ty) = arms.first().map(|arm| self.ty(arm.body)) else {
            return self.word_shown("", span);
        };
        Ok(self.add(ExprKind::Match { scrutinee, arms: arms.into(), exhaustive: true }, ty, span))
    }
}

/// Each tag's name and payloads.
type Cases = Vec<(String, Vec<Ty>)>;

fn fallible(ok: Ty, error: Ty) -> Cases {
    vec![("F".into(), vec![error]), ("T".into(), vec![ok])]
}
