//! Calls of functions, methods and closures.

use nurl_syntax::ast::{self, Argument, Mode, Name, TypeKind};
use nurl_syntax::diagnostic::counted;
use nurl_syntax::{Code, Diagnostic, Span, sym};
use smallvec::SmallVec;
use thin_vec::ThinVec;

use super::Checker;
use super::convert::Boundary;
use crate::declarations::DeclId;
use crate::names::{Item, Namespace};
use crate::resolve::Context;
use crate::typed::{Callee, ExprId, ExprKind};
use crate::{Checked, FuncId, FunctionKind, Hook, Parameter, Stop, Ty, TyKind};

/// The library's generic functions that give values which nobody has written.
const MAKE_ZEROS: [&str; 7] = [
    "vec_zeroed",
    "vec_resize_zeroed",
    "vec_set_len",
    "box_zero",
    "rc_zero",
    "arc_zero",
    "locked_zero",
];

/// Of a library function: its name says so, or it is a hook that calls the visitor whose address it is given.
fn is_internal(name: &str) -> bool {
    let takes_visitor =
        |hook: &Hook| name.strip_suffix(hook.suffix()).is_some_and(|owner| owner.ends_with('_'));
    name.starts_with("__")
        || name.starts_with(char::is_uppercase)
            && [Hook::Trace, Hook::SendCheck].iter().any(takes_visitor)
}

/// A call as written.
#[derive(Clone, Copy)]
pub(super) struct Call<'a> {
    pub callee: Name,
    pub type_args: &'a [ast::Type],
    pub args: &'a [Argument],
    pub span: Span,
}

impl Checker<'_, '_> {
    pub(super) fn call(
        &mut self,
        callee: Name,
        type_args: &[ast::Type],
        args: &[Argument],
        span: Span,
    ) -> Checked<ExprId> {
        let (call, file) = (Call { callee, type_args, args, span }, self.context.file);
        if self.local_type(callee.symbol).is_some_and(|ty| self.program.types.is_closure(ty)) {
            return self.call_closure(call);
        }
        let mut receiver = None;
        if type_args.is_empty()
            && self.program.impls.method_names.binary_search(&callee.symbol).is_ok()
            && let Some(first) = args.first().filter(|first| first.label.is_none())
        {
            let value = self.value(first.value)?;
            receiver = Some(value);
            let method = match self.program.dyn_method(self.ty(value), callee)? {
                Some(method) => Some(method),
                None => self.program.method(callee.symbol, self.ty(value), callee.span)?,
            };
            if let Some(method) = method {
                return self.call_function(call, method, receiver);
            }
        }
        if let Some(Item::Function(declaration) | Item::Foreign(declaration)) =
            self.program.look_up(file, callee, Namespace::Callable)?
        {
            if self.is_assertion(declaration) {
                return self.assertion(call, declaration);
            }
            let function = self.instance(call, declaration)?;
            return self.call_function(call, function, receiver);
        }
        if let Some(value) = self.intrinsic(call)? {
            return Ok(value);
        }
        if let Some(receiver) = receiver {
            let (ty, name) = (self.spell(self.ty(receiver)), self.program.quote(callee.span));
            let error = Diagnostic::error(
                Code::MissingImpl,
                callee.span,
                format!("no impl gives `{ty}` a method {name}"),
            );
            return Err(error
                .label(self.span(receiver), "the first argument's type chooses the method")
                .into());
        }
        if self.local_type(callee.symbol).is_some()
            || self.program.find(file, callee.symbol, Namespace::Value).is_some()
        {
            return self.call_closure(call);
        }
        let others = [self.local_names(), self.program.impls.method_names.clone()].concat();
        Err(self.program.unknown(file, callee, Namespace::Callable, &others).into())
    }

    pub(super) fn type_arguments(&mut self, call: Call) -> Checked<Vec<Ty>> {
        call.type_args.iter().map(|written| self.resolve(written)).collect()
    }

    fn instance(&mut self, call: Call, declaration: DeclId) -> Checked<FuncId> {
        let type_args = self.type_arguments(call)?;
        let instance = self.program.instantiate(declaration, &type_args, call.callee.span);
        match instance {
            Err(Stop::Error(error))
                if error.code == Code::TypeArguments && type_args.is_empty() =>
            {
                let generic = self.program.items.functions[declaration].ast.clone();
                Err(self.suggest_type_arguments(call, &generic, error).into())
            }
            other => other,
        }
    }

    /// The first argument often shows what the missing ones are: `( Vec i )` for `( Vec A )`.
    fn suggest_type_arguments(
        &mut self,
        call: Call,
        generic: &ast::Function,
        error: Diagnostic,
    ) -> Diagnostic {
        let (Some(first), Some(param)) = (call.args.first(), generic.params.first()) else {
            return error;
        };
        let (Ok(value), TypeKind::Named(_, written)) = (self.expr(first.value), &param.ty.kind)
        else {
            return error;
        };
        let arguments: Vec<_> = self
            .program
            .types
            .type_arguments(self.ty(value))
            .iter()
            .map(|&ty| self.spell(ty))
            .collect();
        if written.is_empty()
            || written.len() != generic.type_params.len()
            || arguments.len() != written.len()
        {
            return error;
        }
        let fixed =
            format!("{} [{}]", self.program.sources.text(call.callee.span), arguments.join(" "));
        error
            .help(format!("type arguments are never inferred; write `{fixed}`"))
            .fix(call.callee.span, fixed)
    }

    fn call_closure(&mut self, call: Call) -> Checked<ExprId> {
        let closure = self.name(call.callee)?;
        let (name, ty) = (self.program.quote(call.callee.span), self.ty(closure));
        let TyKind::Closure { result, params } = self.program.types[ty].clone() else {
            let error = Diagnostic::error(
                Code::NotAValue,
                call.callee.span,
                format!("{name} is `{}`, which cannot be called", self.spell(ty)),
            );
            return Err(match self.program.types[ty] {
                TyKind::Enum(_) => error.help(format!(
                    "a variant with payloads is built as `@ {} {{ … }}`",
                    self.spell(ty)
                )),
                _ => error.note("parentheses make a call, and never group"),
            }
            .into());
        };
        if let Some(first) = call.type_args.first() {
            return Err(Diagnostic::error(
                Code::TypeArguments,
                first.span,
                format!("{name} is a closure, and takes no type arguments"),
            )
            .into());
        }
        let param = |&(inout, ty): &(bool, Ty)| Parameter {
            name: sym::EMPTY,
            ty,
            mode: if inout { Mode::Inout } else { Mode::Default },
            may_be_kept: false,
            span: Span::NONE,
        };
        let params: Vec<_> = params.iter().map(param).collect();
        self.refuse_labels(call, "a closure")?;
        if call.args.len() != params.len() {
            return Err(self
                .wrong_count(call, params.len())
                .note(format!("its type is `{}`", self.spell(ty)))
                .into());
        }
        let args = call
            .args
            .iter()
            .zip(&params)
            .map(|(arg, param)| self.argument(arg.value, None, param, false));
        let args = args.collect::<Checked<Vec<_>>>()?.into_iter().enumerate().collect();
        Ok(self.add(ExprKind::Call { callee: Callee::Closure(closure), args }, result, call.span))
    }

    /// `receiver` is the first argument, where choosing a method has checked it already.
    fn call_function(
        &mut self,
        call: Call,
        id: FuncId,
        mut receiver: Option<ExprId>,
    ) -> Checked<ExprId> {
        let never_returns = self.program.never_returns(id);
        let function = &self.program.functions[id];
        let (params, declared_at) =
            (SmallVec::<[_; 6]>::from_slice(&function.params), function.span);
        let result = if never_returns { Ty::NEVER } else { function.result };
        let foreign = match &function.kind {
            FunctionKind::Foreign(foreign) => Some(foreign.variadic),
            _ => None,
        };
        let declared =
            function.source.as_ref().map(|source| self.program.items.functions[source.0].clone());
        let is_loose = foreign.is_some()
            || declared
                .as_ref()
                .is_some_and(|declared| self.program.files[declared.file].is_prelude);
        if let Some(declared) = &declared {
            self.check_callable(call, id, &declared.ast)?;
        }
        if foreign.is_some() || !call.type_args.is_empty() {
            self.refuse_labels(call, "a generic or foreign function")?;
        }

        let signature = |checker: &Self, error: Diagnostic| {
            let spelt = checker.program.spell_signature(
                call.callee.symbol,
                &params,
                checker.program.functions[id].result,
            );
            let error = if checker.program.sources.in_library(declared_at) {
                error
            } else {
                error.label(declared_at, "declared here")
            };
            Stop::from(error.note(format!("its signature is `{spelt}`")))
        };
        let indices =
            self.parameter_indices(call, &params).map_err(|error| signature(self, error))?;
        let default_of = |index: usize| {
            declared
                .as_ref()
                .and_then(|declared| Some((declared.file, declared.ast.params[index].default?)))
        };
        let omitted: Vec<_> = (0..params.len()).filter(|index| !indices.contains(index)).collect();
        if omitted.iter().any(|&index| default_of(index).is_none())
            || call.args.len() > params.len() && foreign != Some(true)
        {
            return Err(signature(self, self.wrong_count(call, params.len())));
        }

        let mut args = ThinVec::with_capacity(params.len());
        for (arg, index) in call.args.iter().zip(indices) {
            let value = match params.get(index) {
                Some(param) => self.argument(arg.value, receiver.take(), param, is_loose)?,
                None => self.variadic_argument(arg.value)?,
            };
            args.push((index, value));
        }
        for index in omitted {
            let (file, start) = default_of(index).ok_or(Stop::Reported)?;
            args.push((
                index,
                self.default_argument(&Context::of_file(file), start, &params[index], call.span)?,
            ));
        }
        Ok(self.add(ExprKind::Call { callee: Callee::Function(id), args }, result, call.span))
    }

    fn check_callable(&self, call: Call, id: FuncId, declared: &ast::Function) -> Checked<()> {
        let function = &self.program.functions[id];
        let is_pointer = |ty: &ast::Type| matches!(ty.kind, TypeKind::Pointer(_));
        let reason = if function.prefixes.raw {
            "it is `raw`"
        } else if matches!(function.kind, FunctionKind::Foreign(_)) && function.prefixes.is_unsafe {
            "it is foreign code that the compiler cannot check"
        } else if is_pointer(&declared.result)
            || declared.params.iter().any(|param| is_pointer(&param.ty))
        {
            "it takes or returns a raw pointer"
        } else if !self.in_library()
            && is_internal(&self.program.names[declared.name.symbol])
            && self.program.sources.in_library(function.span)
        {
            "it is internal to the library"
        } else if !call.type_args.is_empty()
            && function.name.split_once('[').is_some_and(|(name, _)| MAKE_ZEROS.contains(&name))
            && self.program.sources.in_library(function.span)
        {
            let element = function.source.as_ref().map_or(Ty::INT, |source| source.1.bindings[0].1);
            if self.in_library() {
                return Ok(());
            }
            self.require_zero(element, call.callee.span, "what it makes")?;
            if !function.name.starts_with("vec_set_len[")
                || !self.program.lifecycle(element).is_tracked()
            {
                return Ok(());
            }
            "it can expose addresses that were never set; `vec_truncate` and `vec_resize_zeroed` are safe"
        } else {
            return Ok(());
        };
        self.require_unsafe(call.callee.span, || {
            format!("call {}: {reason}", self.program.quote(call.callee.span))
        })
    }

    fn refuse_labels(&self, call: Call, callee: &str) -> Checked<()> {
        match call.args.iter().find_map(|arg| arg.label) {
            Some(label) => Err(Diagnostic::error(
                Code::BadLabel,
                label.span,
                format!("the arguments of {callee} have no labels"),
            )
            .into()),
            None => Ok(()),
        }
    }

    /// The parameter that each argument is for.
    fn parameter_indices(
        &self,
        call: Call,
        params: &[Parameter],
    ) -> Result<SmallVec<[usize; 8]>, Diagnostic> {
        let mut indices = SmallVec::new();
        for (position, arg) in call.args.iter().enumerate() {
            let Some(label) = arg.label else {
                if position > 0 && call.args[position - 1].label.is_some() {
                    return Err(Diagnostic::error(
                        Code::BadLabel,
                        self.syntax[arg.value].span,
                        "a positional argument cannot follow a labelled one",
                    ));
                }
                indices.push(position);
                continue;
            };
            let error = |problem| {
                Diagnostic::error(
                    Code::BadLabel,
                    label.span,
                    format!("{} {problem}", self.program.quote(label.span)),
                )
            };
            match params.iter().position(|param| param.name == label.symbol) {
                None => return Err(error("names no parameter")),
                Some(index) if indices.contains(&index) => {
                    return Err(error("already has an argument"));
                }
                Some(index) if params[index].mode != Mode::Default => {
                    return Err(error("is `inout` or `sink`, so it is passed by position"));
                }
                Some(index) => indices.push(index),
            }
        }
        Ok(indices)
    }

    pub(super) fn wrong_count(&self, call: Call, wanted: usize) -> Diagnostic {
        let message = format!(
            "{} takes {}, but has {}",
            self.program.quote(call.callee.span),
            counted(wanted, "argument"),
            call.args.len()
        );
        let error = Diagnostic::error(Code::ArgumentCount, call.callee.span, message);
        let groups: Vec<_> = call.args.iter().map(|arg| self.grouping(arg.value)).collect();
        if groups.is_empty() {
            error
        } else {
            error.note(format!("they were read as: ⟨{}⟩", groups.join("⟩ ⟨")))
        }
    }

    fn argument(
        &mut self,
        written: ast::ExprId,
        checked: Option<ExprId>,
        param: &Parameter,
        is_loose: bool,
    ) -> Checked<ExprId> {
        let declared =
            if self.program.sources.in_library(param.span) { Span::NONE } else { param.span };
        if param.mode == Mode::Inout {
            return self.inout_argument(written, param.ty, declared);
        }
        let value = match checked {
            Some(value) => value,
            None => self.expr(written)?,
        };
        self.convert(
            value,
            param.ty,
            if is_loose { Boundary::LooseArgument(declared) } else { Boundary::Argument(declared) },
        )
    }

    /// Promoted as in C.
    fn variadic_argument(&mut self, written: ast::ExprId) -> Checked<ExprId> {
        let value = self.value(written)?;
        let promoted = match self.ty(value) {
            Ty::F32 => Ty::FLOAT,
            Ty::BOOL | Ty::I8 | Ty::I16 | Ty::BYTE | Ty::U16 => Ty::I32,
            ty if self.program.types.is_scalar(ty) => ty,
            ty => {
                let message = format!(
                    "an argument after `...` is a number or a pointer, not `{}`",
                    self.spell(ty)
                );
                return Err(Diagnostic::error(Code::Mismatch, self.span(value), message).into());
            }
        };
        Ok(self.converted(value, promoted))
    }

    /// Checked where it is written, which has none of the caller's names.
    fn default_argument(
        &mut self,
        context: &Context,
        start: ast::TokenIndex,
        param: &Parameter,
        call: Span,
    ) -> Checked<ExprId> {
        let syntax = self.program.parse(context, start, None, &[])?;
        let mut checker =
            Checker::new(self.program, self.function, context, &syntax, self.is_unsafe);
        checker.frame = std::mem::take(&mut self.frame);
        let first = checker.frame.body.exprs.len();
        let value = checker.value_as(syntax.root, param.ty, Boundary::Argument(param.span));
        self.frame = checker.frame;
        self.frame.body.exprs.values_mut().skip(first).for_each(|expr| expr.span = call.closer());
        value
    }
}
