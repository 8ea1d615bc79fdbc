//! Appends blocks and statements to a function.

use cranelift_entity::PrimaryMap;
use nurl_sema::{Ty, Types};
use nurl_syntax::Span;

use crate::ir::*;

pub(crate) struct Builder {
    pub function: Function,
    pub block: BlockId,
    /// Given to each new statement.
    pub span: Span,
}

pub(crate) struct CountedLoop {
    index: Local,
    head: BlockId,
    after: BlockId,
}

impl Function {
    pub(crate) fn declared(origin: Origin, name: String, span: Span, result: Ty) -> Self {
        let mut locals = PrimaryMap::new();
        let result = locals.push(LocalInfo {
            ty: result,
            role: Role::Hidden,
            may_own: false,
            is_exclusive: false,
        });
        let (symbol, params, blocks, attributes) = Default::default();
        Self {
            origin,
            name,
            symbol,
            span,
            linkage: Linkage::Internal,
            attributes,
            locals,
            params,
            result,
            result_flag: None,
            blocks,
        }
    }

    pub(crate) fn add_local(&mut self, ty: Ty, role: Role) -> Local {
        self.locals.push(LocalInfo { ty, role, may_own: false, is_exclusive: false })
    }

    pub fn place(&self, local: Local) -> Place {
        Place { base: Base::Local(local), path: Default::default(), ty: self.ty(local) }
    }
}

impl Place {
    pub(crate) fn field(self, types: &Types, index: u32) -> Place {
        let ty = types.fields(self.ty)[index as usize].ty;
        self.project(Projection::Field(index, ty))
    }
}

impl Builder {
    pub fn new(function: Function) -> Self {
        let mut builder = Self { span: function.span, function, block: Function::ENTRY };
        builder.new_block(BlockKind::Source);
        builder
    }

    pub fn param(&mut self, ty: Ty) -> Local {
        let local = self.function.add_local(ty, Role::Hidden);
        self.function.params.push(local);
        local
    }

    pub fn temp(&mut self, ty: Ty) -> Local {
        self.function.add_local(ty, Role::Temporary)
    }

    pub fn place(&self, local: Local) -> Place {
        self.function.place(local)
    }

    pub fn ty(&self, operand: Operand) -> Ty {
        operand.ty(&self.function)
    }

    pub fn new_block(&mut self, kind: BlockKind) -> BlockId {
        self.function.blocks.push(Block {
            kind,
            statements: Vec::new(),
            terminator: Terminator::Unreachable,
            span: self.span,
        })
    }

    pub fn generated_block(&mut self) -> BlockId {
        let in_cleanup = self.function.blocks[self.block].kind == BlockKind::Cleanup;
        self.new_block(if in_cleanup { BlockKind::Cleanup } else { BlockKind::Generated })
    }

    pub fn emit(&mut self, kind: StatementKind) {
        self.function.blocks[self.block].statements.push(Statement { kind, span: self.span });
    }

    /// Takes back the last statement, if all that it did was to give this number to the newest temporary. The caller
    /// emits it again, for another local.
    pub fn retract(&mut self, number: Operand) -> Option<Statement> {
        let (temp, locals) = (number.local()?, &mut self.function.locals);
        let is_newest =
            locals.last().is_some_and(|(last, info)| last == temp && info.role == Role::Temporary);
        let sets_it = |statement: &mut Statement| match &statement.kind {
            StatementKind::Assign(_, Rvalue::Use(_)) => false,
            StatementKind::Assign(to, _) => to.as_local() == Some(temp),
            _ => false,
        };
        self.function.blocks[self.block].statements.pop_if(|last| is_newest && sets_it(last))
    }

    /// Sets a local to a number, by way of the statement that was retracted for it.
    pub fn set_instead(&mut self, to: Local, number: Operand, retracted: Option<Statement>) {
        match retracted {
            Some(Statement { kind: StatementKind::Assign(_, value), span }) => {
                let kind = StatementKind::Assign(self.place(to), value);
                self.function.blocks[self.block].statements.push(Statement { kind, span });
            }
            _ => self.set(to, number),
        }
    }

    pub fn note(&mut self, note: Note) {
        self.emit(StatementKind::Note(note));
    }

    pub fn assign(&mut self, to: Place, value: Rvalue) {
        self.emit(StatementKind::Assign(to, value));
    }

    pub fn set(&mut self, to: Local, value: Operand) {
        self.assign(self.place(to), Rvalue::Use(value));
    }

    pub fn compute(&mut self, ty: Ty, value: Rvalue) -> Local {
        let temp = self.temp(ty);
        self.assign(self.place(temp), value);
        temp
    }

    pub fn read(&mut self, place: Place) -> Operand {
        Operand::Local(self.compute(place.ty, Rvalue::Read(place)))
    }

    pub fn address(&mut self, place: Place) -> Operand {
        Operand::Local(self.compute(Ty::ADDRESS, Rvalue::Address(place)))
    }

    pub fn in_local(&mut self, operand: Operand) -> Local {
        operand.local().unwrap_or_else(|| self.compute(self.ty(operand), Rvalue::Use(operand)))
    }

    pub fn deref(&mut self, pointer: Operand, ty: Ty) -> Place {
        let pointer = self.in_local(pointer);
        self.place(pointer).project(Projection::Deref(ty))
    }

    /// The element at `index` from `data`, whatever `data` is typed as.
    pub fn element(&mut self, types: &mut Types, data: Operand, index: Operand, ty: Ty) -> Place {
        let pointer = self.compute(types.pointer_to(ty), Rvalue::Offset(data, index));
        self.deref(Operand::Local(pointer), ty)
    }

    pub fn binary(&mut self, op: BinaryOp, left: Operand, right: Operand) -> Operand {
        let ty = if op.is_comparison() { Ty::BOOL } else { self.ty(left) };
        Operand::Local(self.compute(ty, Rvalue::Binary(op, left, right)))
    }

    pub fn convert(&mut self, operand: Operand, to: Ty) -> Operand {
        if self.ty(operand) == to {
            operand
        } else {
            Operand::Local(self.compute(to, Rvalue::Convert(operand)))
        }
    }

    pub fn is_nonzero(&mut self, operand: Operand) -> Operand {
        self.binary(BinaryOp::NotEq, operand, Operand::Zero(self.ty(operand)))
    }

    pub fn call(
        &mut self,
        callee: Callee,
        args: Vec<Operand>,
        ty: Ty,
        unwind: Option<BlockId>,
    ) -> Operand {
        let result = self.temp(ty);
        self.emit(StatementKind::Call(Box::new(Call {
            callee,
            args,
            result,
            result_flag: None,
            unwind,
        })));
        Operand::Local(result)
    }

    /// Calls with all of this function's own arguments, and returns what that gives.
    pub fn forward_to(&mut self, callee: Callee) {
        let Function { ref params, result, result_flag, .. } = self.function;
        let args = params.iter().map(|&param| Operand::Local(param)).collect();
        let call = Call { callee, args, result, result_flag, unwind: None };
        self.emit(StatementKind::Call(Box::new(call)));
        self.terminate(Terminator::Return);
    }

    pub fn terminate(&mut self, terminator: Terminator) {
        let block = &mut self.function.blocks[self.block];
        (block.terminator, block.span) = (terminator, self.span);
    }

    /// Ends the current block, and goes on in `next`.
    pub fn fall_into(&mut self, next: BlockId) {
        self.terminate(Terminator::Goto(next));
        self.block = next;
    }

    /// Goes on where `condition` holds, and returns the block for where it does not.
    pub fn enter_if(&mut self, condition: Operand) -> BlockId {
        let (then, otherwise) = (self.generated_block(), self.generated_block());
        self.terminate(Terminator::Branch { condition, then, otherwise });
        self.block = then;
        otherwise
    }

    /// Goes to `then` if the word is not zero, and otherwise on.
    pub fn branch_if_set(&mut self, word: Place, then: BlockId) {
        let word = self.read(word);
        let (condition, otherwise) = (self.is_nonzero(word), self.generated_block());
        self.terminate(Terminator::Branch { condition, then, otherwise });
        self.block = otherwise;
    }

    /// As [`Self::enter_if`], for a flag having a value.
    pub fn enter_if_flag(&mut self, flag: Local, value: u8) -> BlockId {
        let (then, otherwise) = (self.generated_block(), self.generated_block());
        self.terminate(Terminator::Switch {
            value: Operand::Local(flag),
            cases: vec![(value.into(), then)],
            otherwise,
        });
        self.block = then;
        otherwise
    }

    /// Ends the first arm of a branch and goes on in `otherwise`. Returns the block in which both meet.
    pub fn enter_else(&mut self, otherwise: BlockId) -> BlockId {
        let join = self.generated_block();
        self.terminate(Terminator::Goto(join));
        self.block = otherwise;
        join
    }

    /// Goes on in the body of a loop over the indices below `count`, and returns the index.
    pub fn enter_loop(&mut self, count: Operand) -> (Operand, Option<CountedLoop>) {
        if count == Operand::int(1) {
            return (Operand::int(0), None);
        }
        let (index, head) =
            (self.function.add_local(Ty::INT, Role::Hidden), self.generated_block());
        self.set(index, Operand::int(0));
        self.fall_into(head);
        let more = self.binary(BinaryOp::Less, Operand::Local(index), count);
        (Operand::Local(index), Some(CountedLoop { index, head, after: self.enter_if(more) }))
    }

    pub fn leave_loop(&mut self, open: Option<CountedLoop>) {
        let Some(CountedLoop { index, head, after }) = open else { return };
        self.assign(
            self.place(index),
            Rvalue::Binary(BinaryOp::Add, Operand::Local(index), Operand::int(1)),
        );
        self.terminate(Terminator::Goto(head));
        self.block = after;
    }

    pub fn finish(mut self, result: Operand) -> Function {
        self.set(self.function.result, result);
        self.terminate(Terminator::Return);
        self.function
    }
}
