//! One round of a loop, as a function of its own with no cycle, in which it can be analysed and changed.

use cranelift_entity::{EntitySet, PrimaryMap, SecondaryMap};
use nurl_sema::Ty;
use rustc_hash::FxHashMap;

use super::effects::Effects;
use crate::InlinedSpans;
use crate::builder::Builder;
use crate::ir::*;

const MAX_INLINED_BLOCKS: usize = 500;

/// How each local of the function around the loop is used.
pub(super) struct Uses {
    mentions: SecondaryMap<Local, u32>,
    pub addressed: EntitySet<Local>,
}

fn for_each_mention(block: &Block, mut visit: impl FnMut(Local)) {
    for statement in &block.statements {
        statement.kind.for_each_input(|operand| operand.local().into_iter().for_each(&mut visit));
        statement.kind.for_each_output(&mut visit);
    }
    block.terminator.operand().and_then(Operand::local).into_iter().for_each(visit);
}

impl Uses {
    pub fn of(function: &Function) -> Self {
        let (mut mentions, mut addressed) = (SecondaryMap::new(), EntitySet::new());
        for block in function.blocks.values() {
            for_each_mention(block, |local| mentions[local] += 1);
        }
        for statement in function.statements() {
            if let StatementKind::Assign(_, Rvalue::Address(place)) = &statement.kind {
                addressed.extend(place.local().filter(|_| !place.is_indirect()));
            }
        }
        Self { mentions, addressed }
    }
}

pub(super) struct Round {
    /// Its entry is empty, and is where the guard goes.
    pub body: Function,
    pub header: BlockId,
    /// Stands for the jump back to the header.
    pub again: BlockId,
    /// Stands for the original loop.
    pub fallback: BlockId,
    /// For each block that stands for one outside the loop, that one.
    pub exits: SecondaryMap<BlockId, Option<BlockId>>,
    /// The blocks that fail a check.
    pub failures: EntitySet<BlockId>,
    /// The blocks that were inlined from the library.
    pub in_library: EntitySet<BlockId>,
    /// Each variable that the loop assigns in part or through its address, with the field if it is only that.
    pub touched: Vec<(Local, Option<Projection>)>,
    pub addressed: EntitySet<Local>,
    /// For each local that the rest of the function sees, its number there.
    outer_locals: SecondaryMap<Local, Option<Local>>,
}

fn touched(body: &Function) -> Vec<(Local, Option<Projection>)> {
    let mut touched = Vec::new();
    let part = |place: &Place| {
        body.variable_of(place).map(|(local, steps)| {
            (local, steps.first().copied().filter(|step| matches!(step, Projection::Field(..))))
        })
    };
    for statement in body.statements() {
        match &statement.kind {
            StatementKind::Assign(to, value) => {
                touched.extend(part(to).filter(|_| !to.path.is_empty()));
                if let Rvalue::Address(of) = value {
                    touched.extend(part(of));
                }
            }
            StatementKind::Call(call) => {
                let passed = call.args.iter().filter_map(|arg| arg.local());
                touched.extend(
                    passed
                        .filter(|&local| body.locals[local].is_indirect())
                        .map(|local| (local, None)),
                );
            }
            _ => {}
        }
    }
    touched
}

impl Round {
    pub fn extract(function: &Function, uses: &Uses, blocks: &[BlockId]) -> Self {
        let span = function.blocks[blocks[0]].span;
        let mut builder =
            Builder::new(Function::declared(function.origin, String::new(), span, Ty::VOID));
        let [again, fallback] = [(); 2].map(|()| builder.generated_block());
        let mut targets: FxHashMap<_, _> =
            blocks.iter().map(|&id| (id, builder.generated_block())).collect();
        let header = targets[&blocks[0]];
        let inner: Vec<_> = blocks.iter().map(|id| targets[id]).collect();
        targets.insert(blocks[0], again);

        let (mut exits, mut failures) = (SecondaryMap::new(), EntitySet::new());
        for next in blocks.iter().flat_map(|&id| function.blocks[id].successors()) {
            targets.entry(next).or_insert_with(|| {
                let exit = builder.generated_block();
                exits[exit] = Some(next);
                let fails = matches!(function.blocks[next].terminator, Terminator::Unreachable);
                failures.extend(fails.then_some(exit));
                exit
            });
        }

        let mut body = builder.function;
        let mut mentions = FxHashMap::<Local, u32>::default();
        for &id in blocks {
            for_each_mention(&function.blocks[id], |local| {
                *mentions.entry(local).or_default() += 1
            });
        }
        let (mut locals, mut outer_locals) = (FxHashMap::default(), SecondaryMap::new());
        let mut addressed = EntitySet::new();
        for (&id, inner) in blocks.iter().zip(inner) {
            let rename = |outer: Local| {
                *locals.entry(outer).or_insert_with(|| {
                    let local = body.locals.push(function.locals[outer]);
                    // A temporary that both loops assigned would need a stack slot.
                    let is_private = function.locals[outer].role == Role::Temporary
                        && mentions.get(&outer) == Some(&uses.mentions[outer]);
                    outer_locals[local] = (!is_private).then_some(outer);
                    addressed.extend(uses.addressed.contains(outer).then_some(local));
                    local
                })
            };
            let block = function.blocks[id].translated(rename, |next| targets[&next]);
            body.blocks[inner] = block;
        }
        let (in_library, touched) = (EntitySet::new(), touched(&body));
        Self {
            body,
            header,
            again,
            fallback,
            exits,
            failures,
            in_library,
            touched,
            addressed,
            outer_locals,
        }
    }

    pub fn inline_accessors(
        &mut self,
        module: &Module,
        effects: &mut Effects,
        spans: &mut InlinedSpans,
    ) {
        let mut id = Function::ENTRY;
        while self.body.blocks.is_valid(id) && self.body.blocks.len() < MAX_INLINED_BLOCKS {
            let mut statements = self.body.blocks[id].statements.iter().enumerate();
            let found = statements.find_map(|(position, statement)| match &statement.kind {
                StatementKind::Call(call) if effects.of_call(module, call).is_accessor => {
                    let Callee::Function(callee) = call.callee else { return None };
                    Some((position, callee))
                }
                _ => None,
            });
            if let Some((position, callee)) = found {
                let (after, function) = (self.body.blocks.next_key(), &module.functions[callee]);
                self.body.inline((id, position), (callee, function), spans);
                self.in_library.extend(self.in_library.contains(id).then_some(after));
                for (id, block) in self.body.blocks.iter().skip(after.as_u32() as usize + 1) {
                    self.in_library
                        .extend(effects.program.sources.in_library(function.span).then_some(id));
                    self.failures
                        .extend(matches!(block.terminator, Terminator::Unreachable).then_some(id));
                }
            }
            id = BlockId::from_u32(id.as_u32() + 1);
        }
        self.touched.extend(touched(&self.body));
    }

    /// The blocks from which the next round can be reached, in reverse postorder. `None` if a panic may lead there.
    pub fn continuing_blocks(&mut self) -> Option<Vec<BlockId>> {
        self.body.blocks[Function::ENTRY].terminator = Terminator::Goto(self.header);
        let (mut order, mut continues) = (self.body.reverse_postorder(), EntitySet::new());
        continues.insert(self.again);
        for &id in order[1..].iter().rev() {
            if self.body.blocks[id].successors().any(|next| continues.contains(next)) {
                continues.insert(id);
            }
        }
        order.retain(|&id| continues.contains(id));
        let mut cleanups = self.body.statements().filter_map(|statement| statement.kind.unwind());
        (!order.is_empty() && !cleanups.any(|id| continues.contains(id))).then_some(order)
    }

    /// Puts the round, as a loop, in front of the one that it came from.
    pub fn install(self, function: &mut Function, blocks: &[BlockId]) {
        let original = blocks[0];
        let first = function.blocks.len() as u32 + 1;
        let guard = Block {
            kind: BlockKind::Generated,
            statements: Vec::new(),
            terminator: Terminator::Goto(BlockId::from_u32(first)),
            span: function.blocks[original].span,
        };
        let header = std::mem::replace(&mut function.blocks[original], guard);
        let fallback = function.blocks.push(Block { kind: BlockKind::Fallback, ..header });
        for &id in blocks[1..].iter().chain([&fallback]) {
            let terminator = &mut function.blocks[id].terminator;
            terminator.retarget(|next| if next == original { fallback } else { next });
        }

        let locals: PrimaryMap<Local, Local> = (self.body.locals.iter())
            .map(|(local, info)| {
                self.outer_locals[local]
                    .unwrap_or_else(|| function.add_local(info.ty, Role::Hidden))
            })
            .collect();
        let placed = |id: BlockId| BlockId::from_u32(first + id.as_u32());
        let target = |id: BlockId| match self.exits[id] {
            Some(exit) => exit,
            None if id == self.again => placed(self.header),
            None if id == self.fallback => fallback,
            None => placed(id),
        };
        for block in self.body.blocks.values() {
            function.blocks.push(block.translated(|local| locals[local], target));
        }
    }
}
