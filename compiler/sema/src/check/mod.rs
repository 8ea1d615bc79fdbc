//! Types one function's body. Types flow upward only: no expected type is pushed into an expression.

mod assertions;
mod branches;
mod calls;
mod casts;
mod convert;
mod intrinsics;
mod literals;
mod machine;
mod operators;
mod patterns;
mod places;
mod scopes;
mod select;
mod show;
mod statements;
mod survey;

use nurl_syntax::ast::{self, ExprKind as Syntax};
use nurl_syntax::{Code, Diagnostic, Span, Symbol, with_stack};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::resolve::Context;
use crate::typed::{Body, Expr, ExprId, ExprKind, VarId};
use crate::{Checked, FuncId, Program, Ty};

pub(crate) fn function(
    program: &mut Program,
    id: FuncId,
    context: &Context,
    syntax: &ast::Body,
) -> Checked<Body> {
    let function = &program.functions[id];
    let (params, result, is_unsafe) =
        (function.params.clone(), function.result, function.is_unsafe());
    let declared =
        function.source.as_ref().map(|source| program.items.functions[source.0].ast.clone());
    let declared = declared.ok_or(crate::Stop::Reported)?;
    let mut checker = Checker::new(program, id, context, syntax, is_unsafe);
    checker.body(&params, &declared.params, (result, declared.result.span), syntax.root)
}

struct Checker<'a, 'p> {
    program: &'a mut Program<'p>,
    function: FuncId,
    context: &'a Context,
    syntax: &'a ast::Body,
    is_unsafe: bool,
    /// The innermost body: the function's, or a closure's.
    frame: Frame,
    outer_frames: Vec<Frame>,
    /// The innermost binding of each name, with its frame's depth.
    bindings: FxHashMap<Symbol, (usize, VarId)>,
    /// Each name with the binding that it hides.
    bound_in_order: Vec<(Symbol, Option<(usize, VarId)>)>,
    closure_count: u32,
    /// The error on its way out already shows how its statement was grouped.
    grouping_shown: bool,
}

#[derive(Default)]
struct Frame {
    body: Body,
    /// The result type, and where it is written.
    result: Option<(Ty, Span)>,
    /// For each enclosing loop, whether a `break` leaves it.
    loops: Vec<bool>,
    /// For each enclosing defer, the bindings that it has mentioned.
    defers: Vec<Vec<VarId>>,
    /// `. option 0`: the whole value, or its tag where a `b` is needed.
    tag_selectors: FxHashSet<ExprId>,
    /// Joins without a value, each with two arms that disagree.
    disagreements: FxHashMap<ExprId, (ExprId, ExprId)>,
    /// Bare variants that lack a payload which has no zero. They may only give their tag.
    incomplete_variants: Vec<(ExprId, Ty)>,
}

impl<'a, 'p> Checker<'a, 'p> {
    fn new(
        program: &'a mut Program<'p>,
        function: FuncId,
        context: &'a Context,
        syntax: &'a ast::Body,
        is_unsafe: bool,
    ) -> Self {
        let mut frame = Frame::default();
        // Conversions add a few.
        frame.body.exprs.reserve(syntax.exprs.len() * 9 / 8);
        Self {
            program,
            function,
            context,
            syntax,
            is_unsafe,
            frame,
            outer_frames: Vec::new(),
            bindings: FxHashMap::with_capacity_and_hasher(28, Default::default()),
            bound_in_order: Vec::with_capacity(28),
            closure_count: 0,
            grouping_shown: false,
        }
    }

    fn expr(&mut self, id: ast::ExprId) -> Checked<ExprId> {
        with_stack(|| self.dispatch(id))
    }

    fn dispatch(&mut self, id: ast::ExprId) -> Checked<ExprId> {
        let ast::Expr { kind, span } = &self.syntax[id];
        let span = *span;
        match kind {
            &Syntax::Int(value) => Ok(self.add(ExprKind::Literal(value), Ty::INT, span)),
            &Syntax::Float(value) => Ok(self.add(ExprKind::Float(value), Ty::FLOAT, span)),
            &Syntax::Str(text) => Ok(self.add(ExprKind::Text(text), Ty::TEXT, span)),
            &Syntax::Bool(value) => Ok(self.boolean(value, span)),
            &Syntax::Name(name) => self.name(name),
            Syntax::Block(statements) => self.block(statements, span),
            &Syntax::Binary(op, left, right) => self.binary(op, left, right, span),
            &Syntax::Not(operand) => self.not(operand, span),
            &Syntax::Complement(operand) => self.complement(operand, span),
            &Syntax::Return(value) => self.return_value(value, span),
            &Syntax::Try(operand) => self.try_value(operand, span),
            Syntax::Closure { params, result, body } => self.closure(params, result, *body, span),
            &Syntax::If(condition, then, otherwise) => {
                self.conditional(condition, then, otherwise, span)
            }
            Syntax::Match(scrutinee, arms) => self.match_value(*scrutinee, arms, span),
            Syntax::Select(arms, otherwise) => self.select(arms, *otherwise, span),
            Syntax::Call { callee, type_args, args } => self.call(*callee, type_args, args, span),
            &Syntax::Dyn(name, value) => self.trait_object(name, value, span),
            &Syntax::Member(object, selector) => self.member(object, selector, false, span),
            Syntax::Cast { ty, value, closure_part } => self.cast(ty, *value, *closure_part, span),
            Syntax::SizeOf(ty) => {
                let ty = self.resolve(ty)?;
                Ok(self.add(ExprKind::Const(self.program.types.size(ty) as i64), Ty::INT, span))
            }
            Syntax::Aggregate(ty, fields) => self.aggregate(ty, fields, span),
            Syntax::Slice(ty, elements) => self.slice(ty, elements, span),
            Syntax::Let { mutable, ty, name, value } => {
                self.binding(*mutable, ty.as_deref(), *name, *value, span)
            }
            &Syntax::Assign(target, value) => self.assignment(target, value, span),
            &Syntax::Defer(block) => self.defer(block, span),
            &Syntax::Foreach { name, over, body } => self.foreach(name, over, body, span),
            &Syntax::While(condition, body) => self.while_loop(condition, body, span),
            Syntax::Break => self.jump(ExprKind::Break, span),
            Syntax::Continue => self.jump(ExprKind::Continue, span),
        }
    }

    fn add(&mut self, kind: ExprKind, ty: Ty, span: Span) -> ExprId {
        if self.program.survey.is_some() {
            self.note_names(&kind, ty, span);
        }
        self.frame.body.add(kind, ty, span)
    }

    fn boolean(&mut self, value: bool, span: Span) -> ExprId {
        self.add(ExprKind::Const(value.into()), Ty::BOOL, span)
    }

    fn typed(&self, id: ExprId) -> &Expr {
        &self.frame.body[id]
    }

    fn tail(&self, id: ExprId) -> ExprId {
        self.frame.body.tail(id)
    }

    fn ty(&self, id: ExprId) -> Ty {
        self.typed(id).ty
    }

    fn span(&self, id: ExprId) -> Span {
        self.typed(id).span
    }

    fn resolve(&mut self, written: &ast::Type) -> Checked<Ty> {
        self.program.resolve(self.context, written)
    }

    fn spell(&self, ty: Ty) -> String {
        self.program.spell(ty)
    }

    fn in_library(&self) -> bool {
        self.program.sources[self.context.file].is_library
    }

    /// `action` completes "only `unsafe` code may …".
    fn require_unsafe(&self, span: Span, action: impl FnOnce() -> String) -> Checked<()> {
        if self.is_unsafe {
            return Ok(());
        }
        let error = Diagnostic::error(
            Code::NeedsUnsafe,
            span,
            format!("only `unsafe` code may {}", action()),
        );
        let error =
            error.label(self.program.functions[self.function].span, "this function is safe");
        Err(error.help("write `unsafe` before the function's `@`; its callers stay safe").into())
    }
}
