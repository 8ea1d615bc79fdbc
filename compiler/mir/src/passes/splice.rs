//! Copies blocks from one function into another.

use nurl_syntax::Span;

use crate::ir::*;

/// Where an inlined statement came from.
#[derive(Clone, Copy)]
pub struct Inlined {
    pub function: FnId,
    /// In that function.
    pub span: Span,
    /// Of the call, which may be inlined in turn.
    pub call: Span,
}

/// The span of an inlined statement starts where the outermost call does, and its end is a key to this table.
#[derive(Default)]
pub struct InlinedSpans(Vec<Inlined>);

impl InlinedSpans {
    pub fn get(&self, span: Span) -> Option<Inlined> {
        self.0.get((u32::MAX - span.end) as usize).copied()
    }

    fn add(&mut self, inlined: Inlined) -> Span {
        if inlined.span == Span::NONE || inlined.call == Span::NONE {
            return inlined.call;
        }
        self.0.push(inlined);
        Span { start: inlined.call.start, end: u32::MAX - (self.0.len() - 1) as u32 }
    }
}

impl Operand {
    fn rename(&mut self, rename: &mut impl FnMut(Local) -> Local) {
        if let Self::Local(local) = self {
            *local = rename(*local);
        }
    }
}

impl Place {
    fn rename(&mut self, rename: &mut impl FnMut(Local) -> Local) {
        if let Base::Local(local) = &mut self.base {
            *local = rename(*local);
        }
    }
}

impl Rvalue {
    fn rename(&mut self, rename: &mut impl FnMut(Local) -> Local) {
        match self {
            Self::Use(operand) | Self::Not(operand) | Self::Convert(operand) => {
                operand.rename(rename)
            }
            Self::Read(place) | Self::Take(place, _) | Self::Bits(place) | Self::Address(place) => {
                place.rename(rename)
            }
            Self::Aggregate(parts) => parts.iter_mut().for_each(|part| part.1.rename(rename)),
            Self::Binary(_, left, right) | Self::Offset(left, right) => {
                left.rename(rename);
                right.rename(rename);
            }
            Self::Machine(_, operands) => operands.iter_mut().for_each(|each| each.rename(rename)),
        }
    }
}

impl Block {
    /// The same block over other locals and blocks. Its drops and copies are calls already.
    pub(super) fn translated(
        &self,
        mut rename: impl FnMut(Local) -> Local,
        mut retarget: impl FnMut(BlockId) -> BlockId,
    ) -> Block {
        let (mut block, rename) = (self.clone(), &mut rename);
        for statement in &mut block.statements {
            match &mut statement.kind {
                StatementKind::Assign(to, value) => {
                    to.rename(rename);
                    value.rename(rename);
                }
                StatementKind::Call(call) => {
                    match &mut call.callee {
                        Callee::Function(_) => {}
                        Callee::Pointer(code) => code.rename(rename),
                        Callee::Closure { code, closure } => {
                            code.rename(rename);
                            *closure = rename(*closure);
                        }
                    }
                    call.args.iter_mut().for_each(|arg| arg.rename(rename));
                    call.result = rename(call.result);
                    call.result_flag = call.result_flag.map(&mut *rename);
                    call.unwind = call.unwind.map(&mut retarget);
                }
                StatementKind::Live(local) | StatementKind::Dead(local) => *local = rename(*local),
                _ => {}
            }
        }
        if let Terminator::Branch { condition: operand, .. }
        | Terminator::Switch { value: operand, .. } = &mut block.terminator
        {
            operand.rename(rename);
        }
        block.terminator.retarget(retarget);
        block
    }
}

impl Function {
    /// Replaces a call by `callee`'s blocks. They come last, after a block with what followed the call.
    pub(super) fn inline(
        &mut self,
        (block, position): (BlockId, usize),
        (id, callee): (FnId, &Function),
        spans: &mut InlinedSpans,
    ) {
        let site = &mut self.blocks[block];
        let rest = site.statements.split_off(position + 1);
        let Some(Statement { kind: StatementKind::Call(call), span }) = site.statements.pop()
        else {
            unreachable!("there is a call at that position")
        };
        let terminator = std::mem::replace(&mut site.terminator, Terminator::Unreachable);
        let after = Block { kind: site.kind, statements: rest, terminator, span: site.span };
        let after = self.blocks.push(after);

        let (first_local, first_block) = (self.locals.len() as u32, self.blocks.len() as u32);
        let local = |local: Local| Local::from_u32(first_local + local.as_u32());
        let target = |block: BlockId| BlockId::from_u32(first_block + block.as_u32());
        callee.locals.values().for_each(|info| _ = self.add_local(info.ty, Role::Hidden));
        let copy = |to: Place, from: Operand| Statement {
            kind: StatementKind::Assign(to, Rvalue::Use(from)),
            span,
        };
        for (&param, &arg) in callee.params.iter().zip(&call.args) {
            let statement = copy(self.place(local(param)), arg);
            self.blocks[block].statements.push(statement);
        }
        self.blocks[block].terminator = Terminator::Goto(target(Function::ENTRY));
        self.blocks[block].span = span;

        let results = [(call.result, callee.result)].into_iter();
        let results = results.chain(call.result_flag.zip(callee.result_flag));
        for block in callee.blocks.values() {
            let mut block = block.translated(local, target);
            let statements = block.statements.iter_mut().map(|statement| &mut statement.span);
            for own in statements.chain([&mut block.span]) {
                *own = spans.add(Inlined { function: id, span: *own, call: span });
            }
            match (&block.terminator, call.unwind) {
                (Terminator::Return, _) => {
                    let values = results.clone().filter(|&(to, _)| !self.ty(to).has_no_value());
                    let values =
                        values.map(|(to, from)| copy(self.place(to), Operand::Local(local(from))));
                    block.statements.extend(values);
                    block.terminator = Terminator::Goto(after);
                }
                (Terminator::Resume, cleanup) => {
                    block.terminator = Terminator::Goto(cleanup.unwrap_or(after))
                }
                _ => {}
            }
            self.blocks.push(block);
        }
    }
}
