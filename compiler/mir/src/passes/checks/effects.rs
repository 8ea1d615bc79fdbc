//! What a stretch of code may write, and which functions only reach into a container.

use cranelift_entity::SecondaryMap;
use nurl_sema::{Program, Ty};
use rustc_hash::FxHashSet;

use crate::ir::*;

/// Statements in a function that is inlined to expose its check.
const MAX_ACCESSOR: usize = 80;
/// The same for one of the program's own that has no check.
const MAX_HELPER: usize = 16;
/// Beyond this depth of calls, anything may be written.
const MAX_DEPTH: u32 = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Writes {
    Nothing,
    /// Numbers, in elements and variables. No container changes its length or its buffer, and no handle changes.
    Numbers,
    Anything,
}

#[derive(Clone, Copy)]
pub(super) struct Summary {
    pub writes: Writes,
    /// A short function with no loop that may show a check or an index, such as `vec_at`, `string_len` or `cell_of`.
    pub is_accessor: bool,
    /// It compares an index with a length.
    pub checks: bool,
}

const UNKNOWN: Summary = Summary { writes: Writes::Anything, is_accessor: false, checks: false };

pub(super) struct Effects<'a> {
    pub program: &'a Program<'a>,
    summaries: SecondaryMap<FnId, Option<Summary>>,
    depth: u32,
}

impl<'a> Effects<'a> {
    pub fn new(program: &'a Program<'a>) -> Self {
        Self { program, summaries: SecondaryMap::new(), depth: 0 }
    }

    pub fn of_call(&mut self, module: &Module, call: &Call) -> Summary {
        let Callee::Function(id) = call.callee else { return UNKNOWN };
        if let Some(known) = self.summaries[id] {
            return known;
        }
        if self.depth == MAX_DEPTH {
            return UNKNOWN;
        }
        // This is what a recursive call sees.
        self.summaries[id] = Some(UNKNOWN);
        self.depth += 1;
        let summary = self.summarise(module, &module.functions[id]);
        self.depth -= 1;
        *self.summaries[id].insert(summary)
    }

    fn summarise(&mut self, module: &Module, function: &Function) -> Summary {
        if function.attributes.never_returns || function.is_pure_math() {
            return Summary { writes: Writes::Nothing, ..UNKNOWN };
        }
        if function.blocks.is_empty() || function.is_generated() {
            return UNKNOWN;
        }
        let returning = function.blocks.values().filter(|block| {
            block.kind != BlockKind::Cleanup && !matches!(block.terminator, Terminator::Unreachable)
        });
        let writes = self.of_blocks(module, function, returning, |_| false);
        let mut is_accessor = writes < Writes::Anything
            && function.indexes_only_elements(self.program)
            && !function.attributes.cold
            && function.statements().count() <= MAX_ACCESSOR
            && !function.has_loop();
        let mut checks = false;
        for statement in function.statements().take(if is_accessor { MAX_ACCESSOR } else { 0 }) {
            match &statement.kind {
                StatementKind::Assign(_, Rvalue::Address(of)) => is_accessor &= of.is_indirect(),
                StatementKind::Assign(_, value) => checks |= as_check(function, value).is_some(),
                StatementKind::Call(call) => checks |= self.of_call(module, call).checks,
                _ => {}
            }
        }
        is_accessor &= checks
            || function.statements().count() <= MAX_HELPER
            || self.program.sources.in_library(function.span);
        Summary { writes, is_accessor, checks: checks && is_accessor }
    }

    /// `is_in_memory` says which of the function's locals count as memory.
    pub fn of_blocks<'b>(
        &mut self,
        module: &Module,
        function: &Function,
        blocks: impl Iterator<Item = &'b Block>,
        is_in_memory: impl Fn(Local) -> bool,
    ) -> Writes {
        let program = self.program;
        let trusts_indexing = function.indexes_only_elements(program);
        let is_safe =
            matches!(function.origin, Origin::Instance(id) if !program.functions[id].is_unsafe());
        let (mut most, mut elements) = (Writes::Nothing, FxHashSet::default());
        for statement in blocks.flat_map(|block| &block.statements) {
            let stored = |place: &Place, elements: &FxHashSet<Local>| {
                let is_variable =
                    place.local().is_none_or(|local| function.locals[local].is_indirect());
                let is_element = place.local().is_some_and(|local| elements.contains(&local));
                let is_trusted = is_safe || is_variable || is_element || !place.is_indirect();
                match () {
                    _ if !place.is_indirect()
                        && place.local().is_some_and(|local| !is_in_memory(local)) =>
                    {
                        Writes::Nothing
                    }
                    _ if is_trusted
                        && holds_only_numbers(program, place.ty)
                        && !place.is_in_control_block(program) =>
                    {
                        Writes::Numbers
                    }
                    _ => Writes::Anything,
                }
            };
            most = most.max(match &statement.kind {
                StatementKind::Assign(_, Rvalue::Machine(MachineOp::Atomic(..), _)) => {
                    Writes::Anything
                }
                StatementKind::Assign(to, value) => {
                    let writes = stored(to, &elements);
                    if let (Some(local), Rvalue::Offset(..), true) =
                        (to.as_local(), value, trusts_indexing)
                    {
                        elements.insert(local);
                    }
                    writes
                }
                StatementKind::Call(call) => self
                    .of_call(module, call)
                    .writes
                    .max(stored(&function.place(call.result), &elements)),
                _ => Writes::Nothing,
            });
            if most == Writes::Anything {
                break;
            }
        }
        most
    }
}

fn holds_only_numbers(program: &Program, ty: Ty) -> bool {
    let types = &program.types;
    let payloads = types.variants(ty).iter().flat_map(|variant| &variant.payloads);
    !types.is_address(ty)
        && payloads.copied().all(|payload| types.is_scalar(payload) && !types.is_address(payload))
        && types.fields(ty).iter().all(|field| holds_only_numbers(program, field.ty))
}

/// The index, the length, and the comparison's value while the index is in range.
pub(super) fn as_check(function: &Function, value: &Rvalue) -> Option<(Operand, Operand, bool)> {
    match *value {
        Rvalue::Binary(op @ (BinaryOp::Less | BinaryOp::GreaterEq), index, length)
            if index.ty(function) == Ty::U64 =>
        {
            Some((index, length, op == BinaryOp::Less))
        }
        _ => None,
    }
}

impl Function {
    /// It may say so of a function whose blocks are merely out of order.
    pub(super) fn has_backward_jump(&self) -> bool {
        self.blocks.iter().any(|(id, block)| block.terminator.successors().any(|next| next <= id))
    }

    fn has_loop(&self) -> bool {
        self.has_backward_jump()
            && !super::loops::back_edges(self, &self.reverse_postorder()).is_empty()
    }
}
