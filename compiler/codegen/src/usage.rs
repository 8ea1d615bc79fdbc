//! Finds the locals that need no stack slot, which makes the printed code several times smaller.

use cranelift_entity::{EntityRef, SecondaryMap};
use nurl_mir::*;

#[derive(Clone, Copy, Default)]
pub(crate) struct Usage {
    /// It is assigned once, as a whole, before every use.
    pub is_single_assignment: bool,
    /// It is assigned, or a part of it is, besides being passed in.
    pub is_changed: bool,
    pub is_addressed: bool,
    definition: Option<BlockId>,
    needs_memory: bool,
}

/// The blocks are in reverse postorder.
pub(crate) fn usage(function: &Function) -> SecondaryMap<Local, Usage> {
    let dominators = Dominators::of(function);
    let mut usage = SecondaryMap::<Local, Usage>::with_capacity(function.locals.len());
    function.params.iter().for_each(|&param| usage[param].definition = Some(Function::ENTRY));
    for (id, block) in function.blocks.iter() {
        let used = |usage: &mut SecondaryMap<Local, Usage>, operand: Operand| {
            if let Some(local) = operand.local().map(|local| &mut usage[local]) {
                local.needs_memory |= !local
                    .definition
                    .is_some_and(|definition| dominators.dominates(definition, id));
            }
        };
        for statement in &block.statements {
            statement.kind.for_each_input(|operand| used(&mut usage, operand));
            if let StatementKind::Assign(to, value) = &statement.kind {
                note_places(&mut usage, to, value);
            }
            statement.kind.for_each_output(|local| {
                let local = &mut usage[local];
                local.is_changed = true;
                local.needs_memory |= local.definition.replace(id).is_some();
            });
        }
        let results = [function.result]
            .into_iter()
            .chain(function.result_flag)
            .filter(|_| matches!(block.terminator, Terminator::Return));
        results
            .map(Operand::Local)
            .chain(block.terminator.operand())
            .for_each(|operand| used(&mut usage, operand));
    }
    usage.values_mut().for_each(|local| local.is_single_assignment = !local.needs_memory);
    usage
}

fn note_places(usage: &mut SecondaryMap<Local, Usage>, to: &Place, value: &Rvalue) {
    let is_payload = |step: &Projection| matches!(step, Projection::Payload(..));
    let mut note = |place: &Place, is_changed: bool, is_addressed: bool| {
        let Some(local) = place.local().map(|local| &mut usage[local]) else { return };
        let mut own_steps = place
            .path
            .iter()
            .take_while(|step| !matches!(step, Projection::Deref(_) | Projection::Unbox(_)));
        let is_direct = !place.is_indirect();
        // A slot is read as different types, which is for memory to sort out.
        local.needs_memory |=
            own_steps.any(is_payload) || is_direct && (is_changed || is_addressed);
        local.is_changed |= is_direct && (is_changed || is_addressed);
        local.is_addressed |= is_direct && is_addressed;
    };
    let builds_payloads =
        matches!(value, Rvalue::Aggregate(parts) if parts.iter().any(|part| is_payload(&part.0)));
    note(to, !to.path.is_empty() || builds_payloads, false);
    match value {
        Rvalue::Read(from) | Rvalue::Take(from, _) | Rvalue::Bits(from) => note(from, false, false),
        Rvalue::Address(of) => note(of, false, true),
        _ => {}
    }
}

/// Each block's interval in a walk of the dominator tree.
struct Dominators(Vec<std::ops::Range<usize>>);

impl Dominators {
    /// After Cooper, Harvey and Kennedy. Structured code has no jump into a loop, so one round is enough.
    fn of(function: &Function) -> Self {
        let count = function.blocks.len();
        // Each block's forward jumps, as a list through `jumps` with the latest first.
        let (mut latest, mut jumps) = (vec![None; count], Vec::with_capacity(2 * count));
        for (id, block) in function.blocks.iter() {
            for next in block.terminator.successors().filter(|&next| next > id) {
                let earlier = latest[next.index()].replace(jumps.len());
                jumps.push((id.index(), earlier));
            }
        }
        let mut parents = vec![0; count];
        for block in 1..count {
            let common = |mut first: usize, mut second: usize| {
                while first != second {
                    if first > second { first = parents[first] } else { second = parents[second] }
                }
                first
            };
            let predecessors = std::iter::successors(latest[block], |&jump| jumps[jump].1);
            parents[block] = predecessors.map(|jump| jumps[jump].0).reduce(common).unwrap_or(0);
        }
        let mut sizes = vec![1; count];
        (1..count).rev().for_each(|block| sizes[parents[block]] += sizes[block]);
        let (mut intervals, mut next_child) = (vec![0..count; count], vec![1; count]);
        for block in 1..count {
            let start = next_child[parents[block]];
            next_child[parents[block]] += sizes[block];
            (intervals[block], next_child[block]) = (start..start + sizes[block], start + 1);
        }
        Self(intervals)
    }

    fn dominates(&self, first: BlockId, second: BlockId) -> bool {
        self.0[first.index()].contains(&self.0[second.index()].start)
    }
}
