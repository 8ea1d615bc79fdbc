//! Bodies, local names and captures.

use nurl_syntax::ast::{self, Mode, Name, TypeKind};
use nurl_syntax::{Code, Diagnostic, Span, Symbol};

use super::convert::Boundary;
use super::{Checker, Frame};
use crate::names::{Item, Namespace};
use crate::typed::{Body, Capture, ExprId, ExprKind, Var, VarId};
use crate::{Checked, Function, FunctionKind, GlobalId, Initialiser, Parameter, Ty, TyKind};

impl Checker<'_, '_> {
    /// Checks a body in the current frame, and takes it out.
    pub(super) fn body(
        &mut self,
        params: &[Parameter],
        written: &[ast::Param],
        result: (Ty, Span),
        block: ast::ExprId,
    ) -> Checked<Body> {
        self.frame.result = Some(result);
        let mut root = self.scoped(|checker| {
            for (param, written) in params.iter().zip(written) {
                let var = checker.bind(written.name, param.ty, param.mode == Mode::Inout);
                checker.frame.body.vars[var].points_to_type_param =
                    checker.points_to_type_param(&written.ty);
                checker.frame.body.params.push(var);
            }
            checker.expr(block)
        })?;
        if result.0 != Ty::VOID {
            root = self.convert(root, result.0, Boundary::Result(result.1))?;
        }
        if let Some(&(variant, payload)) = self.frame.incomplete_variants.first() {
            self.require_zero(payload, self.span(variant), "this variant's payload")?;
        }
        if self.program.lints() {
            self.lint_bindings();
        }
        self.frame.body.root = Some(root);
        Ok(std::mem::take(&mut self.frame.body))
    }

    fn lint_bindings(&mut self) {
        let body = &self.frame.body;
        for expr in body.exprs.values() {
            let ExprKind::Let(id, _) = expr.kind else { continue };
            let var = &body.vars[id];
            let name = &self.program.names[var.name];
            // An owner may be bound for its destructor, and `~` on one makes a cursor.
            let lifecycle = self.program.lifecycle(var.ty);
            let warning = if name.is_empty() || name.starts_with('_') {
                continue;
            } else if !var.read && !lifecycle.drop_runs_code {
                Diagnostic::warning(
                    Code::UnusedBinding,
                    var.span,
                    format!("`{name}` is never read"),
                )
                .fix(var.span, format!("_{name}"))
            } else if var.mutable && !var.written && !lifecycle.needs_drop {
                Diagnostic::warning(
                    Code::NeedlessMutable,
                    var.span,
                    format!("`{name}` is never changed"),
                )
                .help("leave out the `~`")
            } else {
                continue;
            };
            self.program.report(warning);
        }
    }

    pub(super) fn scoped<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.bound_in_order.len();
        let checked = check(self);
        for (name, hidden) in self.bound_in_order.drain(outer..).rev() {
            match hidden {
                Some(binding) => self.bindings.insert(name, binding),
                None => self.bindings.remove(&name),
            };
        }
        checked
    }

    pub(super) fn bind(&mut self, name: Name, ty: Ty, mutable: bool) -> VarId {
        let var = self.frame.body.vars.push(Var::new(name.symbol, ty, name.span, mutable));
        self.note_binding(name, ty);
        self.bring_into_scope(name.symbol, var);
        var
    }

    pub(super) fn bring_into_scope(&mut self, name: Symbol, var: VarId) {
        let hidden = self.bindings.insert(name, (self.outer_frames.len(), var));
        self.bound_in_order.push((name, hidden));
    }

    pub(super) fn points_to_type_param(&self, written: &ast::Type) -> bool {
        let TypeKind::Pointer(target) = &written.kind else { return false };
        matches!(target.kind, TypeKind::Named(name, _) if self.context.bound(name.symbol).is_some())
    }

    fn frame_at(&mut self, depth: usize) -> &mut Frame {
        self.outer_frames.get_mut(depth).unwrap_or(&mut self.frame)
    }

    /// The type of a local name, without capturing it.
    pub(super) fn local_type(&self, name: Symbol) -> Option<Ty> {
        let &(depth, var) = self.bindings.get(&name)?;
        Some(self.outer_frames.get(depth).unwrap_or(&self.frame).body.vars[var].ty)
    }

    pub(super) fn local_names(&self) -> Vec<Symbol> {
        self.bound_in_order.iter().map(|bound| bound.0).collect()
    }

    /// The current body's binding for a local name. One of an enclosing body is captured on the way in.
    pub(super) fn local(&mut self, name: Symbol) -> Option<VarId> {
        let &(depth, mut var) = self.bindings.get(&name)?;
        self.frame_at(depth).defers.iter_mut().for_each(|mentioned| mentioned.push(var));
        for inner_depth in depth + 1..=self.outer_frames.len() {
            let outer = self.outer_frames[inner_depth - 1].body.vars[var].clone();
            let body = &mut self.frame_at(inner_depth).body;
            var = match body.captures.iter().find(|capture| capture.outer == var) {
                Some(capture) => capture.inner,
                None => {
                    let fresh = Var::new(outer.name, outer.ty, outer.span, outer.mutable);
                    let inner = body
                        .vars
                        .push(Var { points_to_type_param: outer.points_to_type_param, ..fresh });
                    body.captures.push(Capture { inner, outer: var, by_reference: false });
                    inner
                }
            };
        }
        Some(var)
    }

    pub(super) fn read(&mut self, var: VarId, span: Span) -> ExprId {
        self.frame.body.vars[var].read = true;
        self.add(ExprKind::Var(var), self.frame.body.vars[var].ty, span)
    }

    pub(super) fn name(&mut self, name: Name) -> Checked<ExprId> {
        if let Some(var) = self.local(name.symbol) {
            return Ok(self.read(var, name.span));
        }
        match self.program.look_up(self.context.file, name, Namespace::Value)? {
            Some(Item::Global(id)) => self.global(id, name.span),
            Some(Item::Variant(id, tag)) => {
                let ty = self.program.complete(TyKind::Enum(id));
                Ok(self.bare_variant(ty, tag, name.span))
            }
            _ => Err(self.not_a_value(name).into()),
        }
    }

    fn not_a_value(&self, name: Name) -> Diagnostic {
        let (file, text) = (self.context.file, self.program.sources.text(name.span));
        let error = |what| {
            Diagnostic::error(
                Code::NotAValue,
                name.span,
                format!("`{text}` is {what}, not a value"),
            )
        };
        if self.program.find(file, name.symbol, Namespace::Callable).is_some() {
            error("a function").help(format!(
                "call it as `( {text} … )`; to pass it on, wrap the call in a closure"
            ))
        } else if self.program.find(file, name.symbol, Namespace::Type).is_some() {
            error("a type").help(format!("a literal is written `@ {text} {{ … }}`"))
        } else {
            self.program.unknown(file, name, Namespace::Value, &self.local_names())
        }
    }

    fn global(&mut self, id: GlobalId, span: Span) -> Checked<ExprId> {
        let (ty, initialiser) = self.program.global(id)?;
        let is_constant =
            !self.program.globals[id].is_mutable() && self.program.types.is_scalar(ty);
        let kind = match initialiser {
            Initialiser::Int(value) if is_constant => ExprKind::Const(value),
            Initialiser::Zero if is_constant => ExprKind::Const(0),
            Initialiser::Float(value) if is_constant => ExprKind::Float(value),
            Initialiser::Text(text) if is_constant => ExprKind::Text(text),
            Initialiser::Zero if !self.program.types.is_scalar(ty) => {
                self.require_unsafe(span, || {
                    format!(
                        "use a global of type `{}`, which threads could race on",
                        self.spell(ty)
                    )
                })?;
                ExprKind::Global(id)
            }
            _ => ExprKind::Global(id),
        };
        Ok(self.add(kind, ty, span))
    }

    pub(super) fn closure(
        &mut self,
        written: &[ast::Param],
        result: &ast::Type,
        block: ast::ExprId,
        span: Span,
    ) -> Checked<ExprId> {
        if let Some(param) =
            written.iter().find(|param| param.mode == Mode::Sink || param.default.is_some())
        {
            let message = "a closure's parameter cannot be `sink`, or have a default";
            return Err(Diagnostic::error(Code::BadDeclaration, param.name.span, message).into());
        }
        let (params, result_ty) =
            (self.program.parameters(self.context, written)?, self.resolve(result)?);
        self.closure_count += 1;
        let name = format!(
            "{}{{closure#{}}}",
            self.program.functions[self.function].name, self.closure_count
        );

        self.outer_frames.push(std::mem::take(&mut self.frame));
        let body = self.body(&params, written, (result_ty, result.span), block);
        self.frame = self.outer_frames.pop().unwrap_or_default();
        let mut body = body?;
        for capture in &mut body.captures {
            let (inner, outer) =
                (&body.vars[capture.inner], &mut self.frame.body.vars[capture.outer]);
            let is_record = matches!(self.program.types[inner.ty], TyKind::Struct(..))
                && self.program.types.fields(inner.ty).len() > 1;
            capture.by_reference = inner.mutable && (inner.written || is_record);
            outer.read = true;
            outer.written |= inner.mutable && inner.written;
            outer.written_by_closure |= inner.mutable && inner.written;
            outer.reassigned |= inner.reassigned;
        }

        let modes = params.iter().map(|param| (param.mode == Mode::Inout, param.ty)).collect();
        let ty = self.program.types.intern(TyKind::Closure { result: result_ty, params: modes });
        let mut function =
            Function::new(name, span.sigil(), FunctionKind::Closure, params, result_ty);
        function.prefixes.is_unsafe = self.is_unsafe;
        function.first_call = self.program.functions[self.function].first_call;
        function.body = Some(body.into());
        let id = self.program.functions.push(function);
        Ok(self.add(ExprKind::Closure(id), ty, span))
    }
}
