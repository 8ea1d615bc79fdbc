//! Globals and their initialisers.

use cranelift_entity::entity_impl;
use nurl_syntax::ast::{self, BinaryOp, ExprId, ExprKind};
use nurl_syntax::{Code, Diagnostic, FileId, Span, Symbol, sym, with_stack};

use crate::declarations::Declared;
use crate::names::{Item, Namespace};
use crate::resolve::Context;
use crate::{Checked, FuncId, Marker, Program, Stop, Ty, TyKind};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct GlobalId(u32);
entity_impl!(GlobalId, "global");

#[derive(Clone, Copy, Debug)]
pub enum Initialiser {
    Zero,
    Int(i64),
    Float(f64),
    Text(Symbol),
    /// Run once before `main`.
    Call(FuncId),
}

#[derive(Clone, Copy)]
enum State {
    Unchecked,
    Checking,
    Failed,
    Checked(Ty, Initialiser),
}

pub struct Global {
    declared: Declared<ast::Global>,
    state: State,
}

impl Global {
    pub(crate) fn declared(declared: Declared<ast::Global>) -> Self {
        Self { declared, state: State::Unchecked }
    }

    pub fn name(&self) -> ast::Name {
        self.declared.ast.name
    }

    pub fn is_mutable(&self) -> bool {
        self.declared.ast.mutable
    }

    /// `None` for a library global that nothing uses.
    pub fn value(&self) -> Option<(Ty, Initialiser)> {
        match self.state {
            State::Checked(ty, initialiser) => Some((ty, initialiser)),
            _ => None,
        }
    }
}

fn bad(span: Span, message: impl Into<String>) -> Stop {
    Diagnostic::error(Code::BadInitialiser, span, message).into()
}

impl Program<'_> {
    pub(crate) fn check_globals(&mut self) {
        for id in self.globals.keys() {
            if self.is_own(self.globals[id].declared.file) {
                let checked = self.global(id);
                self.settle(checked);
            }
        }
    }

    pub(crate) fn global(&mut self, id: GlobalId) -> Checked<(Ty, Initialiser)> {
        match self.globals[id].state {
            State::Checked(ty, initialiser) => return Ok((ty, initialiser)),
            State::Failed => return Err(Stop::Reported),
            State::Checking => {
                return Err(bad(self.globals[id].name().span, "this constant depends on itself"));
            }
            State::Unchecked => self.globals[id].state = State::Checking,
        }
        let checked = with_stack(|| self.check_global(&self.globals[id].declared.clone()));
        let value = self.settle(checked);
        self.globals[id].state =
            value.map_or(State::Failed, |(ty, initialiser)| State::Checked(ty, initialiser));
        value.ok_or(Stop::Reported)
    }

    fn check_global(
        &mut self,
        Declared { file, ast }: &Declared<ast::Global>,
    ) -> Checked<(Ty, Initialiser)> {
        let context = Context::of_file(*file);
        let ty = self.resolve(&context, &ast.ty)?;
        let body = self.parse(&context, ast.value, None, &[])?;
        let span = body[body.root].span;
        let initialiser = match body[body.root].kind {
            ExprKind::Float(value) if ty.is_float() => Initialiser::Float(value),
            ExprKind::Bool(value) if ty == Ty::BOOL || ty.is_integer() => {
                Initialiser::Int(value.into())
            }
            ExprKind::Str(text) if self.types.is_address(ty) => Initialiser::Text(text),
            ExprKind::Call { callee, .. }
                if callee.symbol == sym::PKG_VERSION && ty == Ty::TEXT =>
            {
                Initialiser::Text(self.package_version(*file, span)?)
            }
            ExprKind::Call { callee, .. } => {
                Initialiser::Call(self.initialising_call(*file, ast, ty, callee)?)
            }
            ExprKind::Int(0) if !ty.is_float() && ty != Ty::VOID => Initialiser::Zero,
            ExprKind::Int(_) | ExprKind::Binary(..) | ExprKind::Name(_) if ty.is_integer() => {
                Initialiser::Int(ty.wrap(self.fold(*file, &body, body.root)?))
            }
            _ => {
                return Err(bad(
                    span,
                    format!("a global of type `{}` cannot start as this", self.spell(ty)),
                ));
            }
        };
        Ok((ty, initialiser))
    }

    fn initialising_call(
        &mut self,
        file: FileId,
        global: &ast::Global,
        ty: Ty,
        callee: ast::Name,
    ) -> Checked<FuncId> {
        let Some(Item::Function(declaration)) = self.look_up(file, callee, Namespace::Callable)?
        else {
            return Err(self.unknown(file, callee, Namespace::Callable, &[]).into());
        };
        let synchronises = matches!(self.types[ty], TyKind::Struct(..))
            && self.lifecycle(ty).is_shared
            && self.part_lacking(ty, Marker::Sync).is_none();
        if !synchronises || global.mutable {
            let message = "a call can initialise only a constant that synchronises itself: `Locked`, `Arc`, `Channel`, `Mutex`, `Cond` or `Semaphore`";
            return Err(bad(callee.span, message));
        }
        let function = self.instantiate(declaration, &[], callee.span)?;
        if !self.functions[function].params.is_empty() || self.functions[function].result != ty {
            return Err(bad(
                callee.span,
                format!("the function must take nothing and return `{}`", self.spell(ty)),
            ));
        }
        Ok(function)
    }

    fn fold(&mut self, file: FileId, body: &ast::Body, id: ExprId) -> Checked<i64> {
        let span = body[id].span;
        let (op, left, right) = match body[id].kind {
            ExprKind::Int(value) => return Ok(value),
            ExprKind::Binary(op, left, right) => (
                op,
                with_stack(|| self.fold(file, body, left))?,
                with_stack(|| self.fold(file, body, right))?,
            ),
            ExprKind::Name(name) => {
                return match self.look_up(file, name, Namespace::Value)? {
                    Some(Item::Global(other)) if !self.globals[other].is_mutable() => {
                        match self.global(other)? {
                            (ty, Initialiser::Zero) if ty.is_integer() => Ok(0),
                            (ty, Initialiser::Int(value)) if ty.is_integer() => Ok(value),
                            _ => Err(bad(span, "this is not an integer constant")),
                        }
                    }
                    Some(_) => Err(bad(span, "this is not an integer constant")),
                    None => Err(self.unknown(file, name, Namespace::Value, &[]).into()),
                };
            }
            _ => return Err(bad(span, "only integers can be folded")),
        };
        let count = u32::try_from(right).ok();
        let folded = match op {
            BinaryOp::Add => Some(left.wrapping_add(right)),
            BinaryOp::Sub => Some(left.wrapping_sub(right)),
            BinaryOp::Mul => Some(left.wrapping_mul(right)),
            BinaryOp::Div => left.checked_div(right),
            BinaryOp::Shl => count.and_then(|count| left.checked_shl(count)),
            BinaryOp::Shr => count.and_then(|count| left.checked_shr(count)),
            BinaryOp::And => Some(left & right),
            BinaryOp::Or => Some(left | right),
            BinaryOp::Xor => Some(left ^ right),
            _ => {
                return Err(bad(
                    span,
                    format!("`{}` cannot stand in a global's initialiser", op.spelling()),
                ));
            }
        };
        folded.ok_or_else(|| bad(span, format!("`{} {left} {right}` has no value", op.spelling())))
    }

    pub(crate) fn package_version(&mut self, file: FileId, span: Span) -> Checked<Symbol> {
        let version = self.provider.package_version(&self.sources[file].path);
        let missing = || bad(span, "no `nurl.toml` above this file gives a `[package]` version");
        Ok(self.names.intern(&version.ok_or_else(missing)?))
    }
}
