//! The typed tree to MIR. This is where each value's owner is decided: what moves, what is lent and what is
//! copied. It refuses only what no decision can serve; the ownership check then judges the result.
//!
//! A variable that may own its value has a flag that says whether it does. Most flags fold away later.

mod acquire;
mod assign;
mod bindings;
mod calls;
mod closures;
mod control;
mod convention;
mod defers;
mod frees;
mod intrinsics;
mod literals;
mod matches;
mod payloads;
mod places;
mod returns;
mod scalars;
mod schedule;
mod scopes;
mod values;

use cranelift_entity::SecondaryMap;
use nurl_sema::typed::{Body, ExprId, ExprKind, VarId};
use nurl_sema::{FuncId, FunctionKind, Lifecycle, Ty, Types};
use nurl_syntax::{Diagnostic, Span, with_stack};
use rustc_hash::FxHashMap;

pub(crate) use closures::{CaptureKind, Environment};
pub(crate) use convention::{Convention, Parameter, Passing};

use self::bindings::{Binding, Facts};
use self::values::{Evaluated, Value, Want};
use crate::builder::Builder;
use crate::context::Context;
use crate::ir::*;

/// Lowers the body again whenever it learns something of a variable or parameter that earlier code relied on.
fn lower_body(
    context: &mut Context,
    id: FuncId,
    body: &Body,
    convention: &mut Convention,
) -> (Function, Vec<Diagnostic>) {
    let (mut facts, result) =
        (SecondaryMap::with_capacity(body.vars.len()), convention.result.clone());
    let mut outlasting = FxHashMap::default();
    loop {
        let lent = |convention: &Convention| {
            convention.params.iter().filter(|param| param.passing == Passing::Lent).count()
        };
        let (source, lent_before) = (&context.program.functions[id], lent(convention));
        let outlasting_before = outlasting.clone();
        let counts_lines = context.options.coverage.is_some()
            && !matches!(source.kind, FunctionKind::Thunk { .. });
        let mut lowerer = Lowerer {
            is_unsafe: source.is_unsafe(),
            is_closure: matches!(source.kind, FunctionKind::Closure),
            builder: Builder::new(context.declaration(id)),
            context,
            id,
            body,
            convention,
            facts: &mut facts,
            outlasting: &mut outlasting,
            bindings: SecondaryMap::with_capacity(body.vars.len()),
            aliases: Default::default(),
            replaced_soon: Vec::new(),
            scopes: Default::default(),
            loops: Vec::new(),
            defers: Default::default(),
            line: counts_lines.then_some(0),
            stale: false,
            errors: Vec::new(),
        };
        lowerer.function();
        let Lowerer { builder, stale, errors, .. } = lowerer;
        if !stale {
            return (builder.function, errors);
        }
        convention.result = result.clone();
        if lent(convention) != lent_before || outlasting != outlasting_before {
            // All that was learnt took an owner for a borrow.
            facts.clear();
        }
    }
}

struct Lowerer<'l, 'a, 'p> {
    context: &'l mut Context<'a, 'p>,
    id: FuncId,
    body: &'l Body,
    is_unsafe: bool,
    is_closure: bool,
    convention: &'l mut Convention,
    builder: Builder,
    /// Kept from one attempt to the next.
    facts: &'l mut SecondaryMap<VarId, Facts>,
    /// Likewise: the closure literals that must outlast the scope at a depth, and so cannot stay on the stack.
    outlasting: &'l mut FxHashMap<FuncId, scopes::Depth>,
    bindings: SecondaryMap<VarId, Option<Binding>>,
    /// The variables that were bound to a place in each local.
    aliases: FxHashMap<Local, Vec<VarId>>,
    /// The variables that a call will replace, while its later arguments are evaluated. They must go on owning.
    replaced_soon: Vec<VarId>,
    scopes: scopes::Scopes,
    loops: Vec<control::Loop>,
    defers: defers::Defers,
    /// The last line marked for coverage in this block, if lines are counted.
    line: Option<u32>,
    /// This attempt must be made again.
    stale: bool,
    errors: Vec<Diagnostic>,
}

impl Lowerer<'_, '_, '_> {
    fn function(&mut self) {
        let Some(root) = self.body.root else { return };
        self.builder.function.locals.reserve(self.body.exprs.len() * 2 / 3);
        self.builder.function.attributes.cold |= self.body.is_cold;
        if !self.is_closure {
            self.mark_line(self.builder.span);
        }
        self.open_function_scope(self.body[root].span);
        self.prepare_defers();
        self.bind_parameters();
        self.evaluate(root, Want::Return);
        self.lower_epilogues();
        if !self.convention.result.is_mixed() {
            self.builder.function.result_flag = None;
        }
    }

    fn evaluate(&mut self, id: ExprId, want: Want) -> Evaluated {
        let expr = &self.body[id];
        let outer = std::mem::replace(&mut self.builder.span, expr.span);
        if !matches!(expr.kind, ExprKind::Block(_)) {
            self.mark_line(expr.span);
        }
        let evaluated = with_stack(|| match expr.kind {
            // These pass the want on to their arms.
            ExprKind::Block(ref statements) => self.block(statements, expr.ty, want),
            ExprKind::If(condition, then, otherwise) => {
                self.conditional(condition, [then, otherwise], expr.ty, want)
            }
            ExprKind::Match { scrutinee, ref arms, exhaustive } => {
                self.match_value(scrutinee, arms, exhaustive, expr.ty, want)
            }
            _ => {
                let evaluated = self.dispatch(id, want);
                self.deliver(evaluated, want)
            }
        });
        self.builder.span = outer;
        evaluated
    }

    fn dispatch(&mut self, id: ExprId, want: Want) -> Evaluated {
        let (kind, ty) = (&self.body[id].kind, self.body[id].ty);
        if let Some(place) = self.place(id) {
            return Evaluated::Place(place);
        }
        let value = match *kind {
            ExprKind::Literal(value) | ExprKind::Const(value) => {
                Value::plain(Operand::Int(value, ty))
            }
            ExprKind::Float(value) => Value::plain(Operand::Float(value, ty)),
            ExprKind::Text(text) => Value::plain(Operand::Text(text)),
            ExprKind::Zero => self.zero(ty),
            ExprKind::Binary(op, left, right) => self.binary(id, op, left, right),
            ExprKind::Not(operand) => {
                let operand = self.operand(operand);
                Value::plain(Operand::Local(self.builder.compute(ty, Rvalue::Not(operand))))
            }
            ExprKind::Convert(operand) => self.convert(operand, ty),
            ExprKind::Aggregate(ref fields) => self.aggregate(fields, ty, want),
            ExprKind::Variant(tag, ref payloads) => self.variant(tag, payloads, ty, want),
            ExprKind::Slice(ref elements) => self.slice(elements, ty),
            ExprKind::Dyn(value, vtable) => self.trait_object(value, vtable, ty),
            ExprKind::Closure(function) => self.closure(function, ty, want),
            ExprKind::Call { callee, ref args } => self.call(callee, args, ty),
            ExprKind::Intrinsic(ref intrinsic, ref operands) => {
                self.intrinsic(intrinsic, operands, ty)
            }
            ExprKind::Try(operand) => return self.try_value(operand),
            _ => {
                self.effect(kind);
                Value::plain(Operand::VOID)
            }
        };
        Evaluated::Value(value)
    }

    fn effect(&mut self, kind: &ExprKind) {
        match *kind {
            ExprKind::Let(var, value) => self.bind_value(var, value),
            ExprKind::Assign(place, value) => self.assign(place, value),
            ExprKind::While(condition, body) => self.while_loop(condition, body),
            ExprKind::Foreach { var, over, body } => self.foreach(var, over, body),
            ExprKind::Defer(block, ref mentioned) => self.defer(block, mentioned),
            ExprKind::Return(Some(value)) => drop(self.evaluate(value, Want::Return)),
            ExprKind::Return(None) => {
                self.return_value(Evaluated::Value(Value::plain(Operand::VOID)))
            }
            ExprKind::Break => self.leave_loop(true),
            ExprKind::Continue => self.leave_loop(false),
            _ => {}
        }
    }

    fn types(&self) -> &Types {
        &self.context.program.types
    }

    fn lifecycle(&self, ty: Ty) -> Lifecycle {
        self.context.program.lifecycle(ty)
    }

    /// An integer, float or `b`.
    fn is_number(&self, ty: Ty) -> bool {
        ty.is_integer() || ty.is_float() || ty == Ty::BOOL
    }

    fn can_own(&self, ty: Ty) -> bool {
        self.context.program.can_own(ty)
    }

    fn mark_line(&mut self, span: Span) {
        let Some(last) = self.line else { return };
        let line = self.context.program.sources.line(span);
        if line != last {
            self.line = Some(line);
            self.builder.function.blocks[self.builder.block]
                .statements
                .push(Statement { kind: StatementKind::Line, span });
        }
    }

    fn source_block(&mut self) -> BlockId {
        self.builder.new_block(BlockKind::Source)
    }

    /// Goes on in a block that a decision of the program's leads to.
    fn resume_at(&mut self, block: BlockId) {
        self.builder.block = block;
        self.line = self.line.and(Some(0));
    }

    /// Ends the current block. What follows is dead code, which coverage still lists.
    fn leave(&mut self, terminator: Terminator) {
        self.builder.terminate(terminator);
        let dead = self.source_block();
        self.resume_at(dead);
    }
}
