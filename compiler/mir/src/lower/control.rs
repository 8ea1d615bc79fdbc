//! Blocks, `?`, joins and loops.

use nurl_sema::Ty;
use nurl_sema::typed::{ExprId, ExprKind, Intrinsic, VarId};
use nurl_syntax::{Span, with_stack};

use super::Lowerer;
use super::acquire::Purpose;
use super::bindings::Kind;
use super::scopes::{Depth, FUNCTION};
use super::values::{Evaluated, Lender, Own, Value, Want, unite};
use crate::ir::*;

pub(super) struct Loop {
    next: BlockId,
    exit: BlockId,
    /// Of its body.
    depth: Depth,
}

/// Where the arms of a branch meet, and what they have brought so far.
pub(super) struct Join {
    pub want: Want,
    pub after: BlockId,
    target: Option<(Local, Option<Local>)>,
    owned: bool,
    lent: bool,
    empty: bool,
    lenders: Vec<Lender>,
    /// Set by the first arm that lends.
    whole_of: Option<Option<Local>>,
}

fn nothing() -> Evaluated {
    Evaluated::Value(Value::plain(Operand::VOID))
}

impl Lowerer<'_, '_, '_> {
    /// What a block binds belongs to the enclosing scope if its value is used. An arm opens a scope of its own.
    pub fn block(&mut self, statements: &[ExprId], ty: Ty, want: Want) -> Evaluated {
        let tail = statements
            .last()
            .filter(|_| want == Want::Return || want != Want::Nothing && !ty.has_no_value());
        for &statement in &statements[..statements.len() - usize::from(tail.is_some())] {
            self.statement(statement);
        }
        match tail {
            Some(&tail) if want == Want::Return => {
                self.scoped(None, |lowerer| lowerer.evaluate(tail, want));
                nothing()
            }
            Some(&tail) => self.evaluate(tail, want),
            None => {
                self.builder.span = self.builder.span.closer();
                self.deliver(nothing(), want)
            }
        }
    }

    pub fn statement(&mut self, id: ExprId) {
        let block = matches!(self.body[id].kind, ExprKind::Block(_)).then_some(self.body[id].span);
        self.spanned(id, |lowerer| {
            lowerer.scoped(block, |lowerer| lowerer.evaluate(id, Want::Nothing))
        });
    }

    /// The value of an expression whose bindings end with it.
    pub fn in_own_scope(&mut self, id: ExprId, want: Want) -> Evaluated {
        let mut join = self.open_join(self.body[id].ty, want);
        self.arm(&mut join, id, self.body[id].span, |_| {});
        self.close_join(join)
    }

    pub fn open_join(&mut self, ty: Ty, want: Want) -> Join {
        let want = match want {
            Want::Return
                if !ty.has_no_value()
                    || self.builder.function.ty(self.builder.function.result) == Ty::VOID =>
            {
                Want::Return
            }
            _ if ty.has_no_value() => Want::Nothing,
            Want::ReturnedPart { .. } => Want::Any,
            _ => want,
        };
        let target = (!matches!(want, Want::Nothing | Want::Return)).then(|| {
            let flag =
                self.can_own(ty).then(|| self.builder.function.add_local(Ty::BYTE, Role::Flag));
            (self.builder.temp(ty), flag)
        });
        Join {
            want,
            after: self.source_block(),
            target,
            owned: false,
            lent: false,
            empty: false,
            lenders: Vec::new(),
            whole_of: None,
        }
    }

    /// Lowers one arm in a scope of its own, which `prepare` may bind names in, and goes on to the join.
    pub fn arm(
        &mut self,
        join: &mut Join,
        body: ExprId,
        span: Span,
        prepare: impl FnOnce(&mut Self),
    ) {
        self.scoped(Some(span), |lowerer| {
            prepare(lowerer);
            let depth = lowerer.depth();
            lowerer.scoped(None, |lowerer| {
                let finishes = lowerer.body[body].ty != Ty::NEVER;
                let evaluated = lowerer.evaluate(
                    body,
                    if finishes || join.want == Want::Return { join.want } else { Want::Nothing },
                );
                if finishes {
                    lowerer.spanned(body, |lowerer| lowerer.bring_to_join(join, evaluated, depth));
                }
            });
        });
        self.builder.terminate(Terminator::Goto(join.after));
    }

    fn bring_to_join(&mut self, join: &mut Join, evaluated: Evaluated, depth: Depth) {
        let Some((target, flag)) = join.target else { return };
        let value = match &evaluated {
            Evaluated::Place(site) if join.want == Want::Binding && self.moves_when_bound(site) => {
                self.acquire(evaluated, Purpose::Rebind)
            }
            Evaluated::Place(site)
                if join.want == Want::Binding && self.is_payload_of_own_enum(site) =>
            {
                self.acquire(evaluated, Purpose::Copy)
            }
            _ => self.secure(evaluated, depth, Purpose::HandOut(depth)),
        };
        let operand = self.release(&value);
        self.builder.set(target, operand);
        if let Some(flag) = flag {
            self.builder.set(flag, value.flag());
        }
        join.owned |= value.owner().is_some();
        if value.may_borrow() {
            join.lent = true;
            join.whole_of = Some(
                value
                    .whole_of
                    .filter(|_| join.whole_of.is_none_or(|known| known == value.whole_of)),
            );
        }
        let lasting: Vec<_> = value
            .lenders
            .iter()
            .copied()
            .filter(|&lender| !self.ends_by(&[lender], depth))
            .collect();
        unite(&mut join.lenders, &lasting);
        join.empty |= value.own == Own::Empty;
    }

    pub fn close_join(&mut self, join: Join) -> Evaluated {
        self.resume_at(join.after);
        let Some((target, flag)) = join.target else { return nothing() };
        let whole_of = join.whole_of.flatten();
        Evaluated::Value(match (join.owned, join.lent) {
            (true, false) => self.owned(target, None, join.lenders),
            (true, true) => Value { whole_of, ..self.owned(target, flag, join.lenders) },
            (false, true) => Value {
                whole_of: whole_of.filter(|_| !join.empty),
                ..Value::lent(Operand::Local(target), join.lenders)
            },
            (false, false) => Value {
                own: if join.empty { Own::Empty } else { Own::No },
                ..Value::lent(Operand::Local(target), join.lenders)
            },
        })
    }

    pub fn needs_value(&self, join: &Join) -> bool {
        join.target.is_some()
            || join.want == Want::Return
                && self.builder.function.ty(self.builder.function.result) != Ty::VOID
    }

    pub fn conditional(
        &mut self,
        condition: ExprId,
        arms: [ExprId; 2],
        ty: Ty,
        want: Want,
    ) -> Evaluated {
        if let ExprKind::Intrinsic(Intrinsic::Unwinds, _) = self.body[condition].kind {
            let (mut join, chosen) =
                (self.open_join(ty, want), arms[usize::from(!self.context.unwinds)]);
            self.arm(&mut join, chosen, self.body[chosen].span, |_| {});
            return self.close_join(join);
        }
        let blocks = [self.source_block(), self.source_block()];
        self.branch(condition, blocks[0], blocks[1]);
        let mut join = self.open_join(ty, want);
        for (arm, block) in arms.into_iter().zip(blocks) {
            self.resume_at(block);
            self.arm(&mut join, arm, self.body[arm].span, |_| {});
        }
        self.close_join(join)
    }

    /// Goes to one block or the other, with no `b` made for `&&`, `||` and `!`.
    pub fn branch(&mut self, condition: ExprId, then: BlockId, otherwise: BlockId) {
        let span = self.body[condition].span;
        self.mark_line(span);
        with_stack(|| match self.body[condition].kind {
            ExprKind::Binary(op @ (BinaryOp::LogicalAnd | BinaryOp::LogicalOr), left, right) => {
                let undecided = self.source_block();
                if op == BinaryOp::LogicalAnd {
                    self.branch(left, undecided, otherwise)
                } else {
                    self.branch(left, then, undecided)
                }
                self.resume_at(undecided);
                self.branch(right, then, otherwise);
            }
            ExprKind::Not(operand) => self.branch(operand, otherwise, then),
            _ => self.spanned(condition, |lowerer| {
                let condition = lowerer.scoped(Some(span), |lowerer| lowerer.operand(condition));
                lowerer.builder.terminate(Terminator::Branch { condition, then, otherwise });
            }),
        });
    }

    pub fn while_loop(&mut self, condition: ExprId, body: ExprId) {
        let (head, round, exit) = (self.source_block(), self.source_block(), self.source_block());
        self.builder.terminate(Terminator::Goto(head));
        self.resume_at(head);
        // A jump in the condition is for an outer loop, but what is learnt there is learnt in this one.
        self.loops.push(
            self.loops.last().map_or(Loop { next: head, exit, depth: self.depth() + 1 }, |outer| {
                Loop { ..*outer }
            }),
        );
        // Any other constant condition keeps both ways, so that no verdict depends on its value.
        if matches!(self.body[condition].kind, ExprKind::Const(1)) {
            self.mark_line(self.body[condition].span);
            self.builder.terminate(Terminator::Goto(round));
        } else {
            self.branch(condition, round, exit);
        }
        self.loops.pop();
        self.resume_at(round);
        self.loop_body(body, head, exit, |_| {});
    }

    pub fn foreach(&mut self, var: VarId, over: ExprId, body: ExprId) {
        let over = self.value(over, Want::Any);
        let over = self.borrow(over);
        let slice = self.builder.in_local(over.operand);
        let (length, index) = (
            self.builder.read(self.builder.place(slice).field(self.types(), 1)),
            self.hidden(Ty::INT),
        );
        self.builder.set(index, Operand::int(0));
        let (head, round, exit) = (self.source_block(), self.source_block(), self.source_block());
        self.builder.terminate(Terminator::Goto(head));
        self.resume_at(head);
        self.mark_line(self.builder.span);
        self.builder.note(Note::Iterate(slice));
        let condition = self.builder.binary(BinaryOp::Less, Operand::Local(index), length);
        self.builder.terminate(Terminator::Branch { condition, then: round, otherwise: exit });
        self.resume_at(round);
        self.loop_body(body, head, exit, |lowerer| {
            let element = lowerer.slice_element(slice, Operand::Local(index), over.lenders);
            lowerer.bind(var, Kind::Payload, Evaluated::Place(element));
            lowerer.builder.assign(
                lowerer.builder.place(index),
                Rvalue::Binary(BinaryOp::Add, Operand::Local(index), Operand::int(1)),
            );
        });
    }

    fn loop_body(
        &mut self,
        body: ExprId,
        next: BlockId,
        exit: BlockId,
        prepare: impl FnOnce(&mut Self),
    ) {
        self.loops.push(Loop { next, exit, depth: self.depth() + 1 });
        self.scoped(Some(self.body[body].span), |lowerer| {
            prepare(lowerer);
            lowerer.evaluate(body, Want::Nothing);
        });
        self.loops.pop();
        self.builder.terminate(Terminator::Goto(next));
        self.resume_at(exit);
    }

    pub fn leave_loop(&mut self, breaks: bool) {
        let Some(&Loop { next, exit, depth }) = self.loops.last() else { return };
        self.leave_scopes(depth);
        self.leave(Terminator::Goto(if breaks { exit } else { next }));
    }

    /// The outermost scope that the code here runs only once in.
    pub fn depth_of_round(&self) -> Depth {
        self.loops.last().map_or(FUNCTION, |innermost| innermost.depth)
    }
}
