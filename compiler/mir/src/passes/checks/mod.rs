//! Takes the index checks out of counted loops, so that they can be vectorised.
//!
//! Where an index moves by a fixed stride, it is in range throughout if it is in the first round and the last. A guard
//! tests that once, and then runs a copy of the loop without the check. Otherwise the original runs, so a check that
//! fails still does so in its own round.

mod effects;
mod guard;
mod loops;
mod round;
mod terms;

use cranelift_entity::EntitySet;
use nurl_sema::{Program, Ty};
use rustc_hash::FxHashMap;

use self::effects::{Effects, Writes, as_check};
use self::guard::{Count, Guard};
use self::round::{Round, Uses};
use self::terms::{Finding, Findings, Terms, ZERO};
use crate::InlinedSpans;
use crate::ir::*;

/// Statements in a loop, before its accessors are inlined.
const MAX_STATEMENTS: usize = 300;

/// Gives the functions that it changed.
pub(crate) fn hoist_checks(program: &Program, module: &mut Module) -> Vec<FnId> {
    let (mut effects, mut changed) = (Effects::new(program), Vec::new());
    let mut spans = InlinedSpans::default();
    for id in module.functions.keys() {
        let function = &module.functions[id];
        if function.is_generated() || !function.has_backward_jump() {
            continue;
        }
        if !function
            .statements()
            .any(|statement| checked_index(module, &mut effects, function, statement).is_some())
        {
            continue;
        }
        let mut candidates = loops::innermost(function);
        candidates.retain(|blocks| is_promising(module, &mut effects, function, blocks));
        let mut uses = None;
        for blocks in candidates {
            let function = &module.functions[id];
            let uses = uses.get_or_insert_with(|| Uses::of(function));
            if let Some(round) =
                without_checks(module, &mut effects, &mut spans, function, uses, &blocks)
            {
                round.install(&mut module.functions[id], &blocks);
                changed.push(id);
            }
        }
    }
    module.inlined = spans;
    changed.dedup();
    changed
}

/// The operands that may be an index, if the statement checks one. The library's accessors take theirs first.
fn checked_index(
    module: &Module,
    effects: &mut Effects,
    function: &Function,
    statement: &Statement,
) -> Option<Vec<Operand>> {
    match &statement.kind {
        StatementKind::Assign(_, value) => as_check(function, value).map(|check| vec![check.0]),
        StatementKind::Call(call)
            if let Callee::Function(id) = call.callee
                && effects.of_call(module, call).checks =>
        {
            let integers = call.args.iter().copied().filter(|arg| arg.ty(function).is_integer());
            let is_library = effects.program.sources.in_library(module.functions[id].span);
            Some(integers.take(if is_library { 1 } else { usize::MAX }).collect())
        }
        _ => None,
    }
}

/// A quick look that spares most loops the full one: whether some index may move by a stride.
fn is_promising(
    module: &Module,
    effects: &mut Effects,
    function: &Function,
    blocks: &[BlockId],
) -> bool {
    #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
    enum Motion {
        Still,
        Steady,
        Erratic,
    }
    let statements = || blocks.iter().flat_map(|&id| &function.blocks[id].statements);
    if statements().count() > MAX_STATEMENTS {
        return false;
    }
    let mut motions = FxHashMap::default();
    statements().for_each(|statement| {
        statement.kind.for_each_output(|local| _ = motions.insert(local, Motion::Steady))
    });
    statements().any(|statement| {
        let motion_of = |operand: Operand| {
            operand.local().and_then(|local| motions.get(&local).copied()).unwrap_or(Motion::Still)
        };
        let indices = checked_index(module, effects, function, statement);
        if indices.iter().flatten().any(|&index| motion_of(index) == Motion::Steady) {
            return true;
        }
        let mut motion = Motion::Still;
        statement.kind.for_each_input(|operand| motion = motion.max(motion_of(operand)));
        let is_linear = match &statement.kind {
            StatementKind::Assign(_, Rvalue::Binary(op, ..)) => {
                matches!(op, BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul | BinaryOp::Shl)
            }
            StatementKind::Assign(_, Rvalue::Read(from)) => !from.is_indirect(),
            StatementKind::Call(call) => {
                indices.is_none() && effects.of_call(module, call).is_accessor
            }
            _ => true,
        };
        if motion == Motion::Steady && !is_linear {
            motion = Motion::Erratic;
        }
        statement.kind.for_each_output(|local| _ = motions.insert(local, motion));
        false
    })
}

fn without_checks(
    module: &Module,
    effects: &mut Effects,
    spans: &mut InlinedSpans,
    function: &Function,
    uses: &Uses,
    blocks: &[BlockId],
) -> Option<Round> {
    let program = effects.program;
    let original = blocks.iter().map(|&id| &function.blocks[id]);
    let writes =
        effects.of_blocks(module, function, original, |local| uses.addressed.contains(local));
    // Then no container's length is known to last, and only slices are left.
    let is_slice = |ty: Ty| program.types.fields(ty).len() == 2;
    let mut round = Round::extract(function, uses, blocks);
    if writes == Writes::Anything && !round.body.locals.values().any(|local| is_slice(local.ty)) {
        return None;
    }
    round.inline_accessors(module, effects, spans);
    let order = round.continuing_blocks()?;
    let (mut terms, findings) = Terms::of(program, &round, &order, writes);
    let (counter, count) = find_count(&round, &mut terms, &findings)?;
    let checked = checked_blocks(&round, &order, counter, &mut terms, &findings);

    let body = std::mem::replace(
        &mut round.body,
        Function::declared(function.origin, String::new(), function.span, Ty::VOID),
    );
    let mut guard = Guard::new(program, body, terms, round.fallback);
    guard.count(count)?;
    let (mut gains, mut certain) = (false, Some(round.header));
    for &id in &order {
        let is_certain = certain == Some(id) && !calls(&guard.builder.function.blocks[id]);
        for &(position, finding) in &findings[id] {
            let function = &guard.builder.function;
            let StatementKind::Assign(to, value) = &function.blocks[id].statements[position].kind
            else {
                continue;
            };
            let (to, check) = (to.clone(), as_check(function, value));
            let known = match (finding, check) {
                (Finding::Load(term), _) if program.types.size(to.ty) == 8 => {
                    (guard.terms.is_invariant(term) && guard.can_compute(term, is_certain))
                        .then(|| guard.value(term))
                }
                (Finding::Comparison(index, length), Some((.., in_range)))
                    if checked.contains(id) && is_check(&round, function, id, &to) =>
                {
                    let index =
                        guard.terms.affine(index).filter(|_| guard.terms.is_invariant(length));
                    let index = index.filter(|&index| guard.cover(index, length, is_certain));
                    // LLVM needs no help where the loop's own test is the check.
                    gains |= index.is_some_and(|index| {
                        index.stride != ZERO
                            && (index.start, length) != (count.low.start, count.high.start)
                    });
                    index.map(|_| Operand::Int(in_range.into(), Ty::BOOL))
                }
                _ => None,
            };
            known
                .into_iter()
                .for_each(|known| settle(&mut guard.builder.function.blocks[id], position, known));
        }
        if is_certain {
            certain = match guard.builder.function.blocks[id].terminator {
                Terminator::Goto(next) => Some(next),
                Terminator::Branch { then, otherwise, .. } if id == counter => {
                    Some(if order.contains(&then) { then } else { otherwise })
                }
                _ => None,
            };
        }
    }
    guard.builder.terminate(Terminator::Goto(round.header));
    round.body = guard.builder.function;
    gains.then_some(round)
}

fn calls(block: &Block) -> bool {
    block.statements.iter().any(|statement| matches!(statement.kind, StatementKind::Call(_)))
}

/// Gives an assignment the value that it is known to have.
fn settle(block: &mut Block, position: usize, known: Operand) {
    let is_last = position + 1 == block.statements.len();
    let StatementKind::Assign(to, value) = &mut block.statements[position].kind else { return };
    *value = Rvalue::Use(known);
    if let (Terminator::Branch { condition, then, otherwise }, Operand::Int(truth, _)) =
        (&block.terminator, known)
        && is_last
        && condition.local().is_some_and(|local| to.as_local() == Some(local))
    {
        block.terminator = Terminator::Goto(if truth == 0 { *otherwise } else { *then });
    }
}

/// Whether a comparison is the library's or the compiler's, and so is expected to find its index in range.
fn is_check(round: &Round, body: &Function, id: BlockId, result: &Place) -> bool {
    let terminator = &body.blocks[id].terminator;
    round.in_library.contains(id)
        || terminator.operand().and_then(Operand::local) == result.as_local()
            && terminator.successors().any(|next| round.failures.contains(next))
}

/// The loop's own test, with its block. Nothing may come before it that could keep it from being reached.
fn find_count(round: &Round, terms: &mut Terms, findings: &Findings) -> Option<(BlockId, Count)> {
    let mut id = round.header;
    loop {
        let block = &round.body.blocks[id];
        if calls(block) {
            return None;
        }
        match block.terminator {
            Terminator::Goto(next) => id = next,
            _ => break,
        }
    }
    let block = &round.body.blocks[id];
    let Terminator::Branch { condition, then, otherwise } = block.terminator else { return None };
    let &(position, Finding::Comparison(left, right)) = findings[id].last()? else { return None };
    let StatementKind::Assign(to, Rvalue::Binary(op, operand, _)) =
        &block.statements[position].kind
    else {
        return None;
    };
    let decides = position + 1 == block.statements.len()
        && to.as_local().map(Operand::Local) == Some(condition);
    if !decides || operand.ty(&round.body) != Ty::INT {
        return None;
    }
    let (left, right) = (terms.affine(left)?, terms.affine(right)?);
    let count = match op {
        BinaryOp::Less | BinaryOp::LessEq => {
            Count { low: left, high: right, is_strict: *op == BinaryOp::Less }
        }
        BinaryOp::Greater | BinaryOp::GreaterEq => {
            Count { low: right, high: left, is_strict: *op == BinaryOp::Greater }
        }
        _ => return None,
    };
    match (round.exits[then], round.exits[otherwise]) {
        (None, Some(_)) => Some((id, count)),
        (Some(_), None) => {
            Some((id, Count { low: count.high, high: count.low, is_strict: !count.is_strict }))
        }
        _ => None,
    }
}

/// The blocks whose checks the guard takes over.
///
/// A loop that tests its counter, as at a grid's edge, may have indices out of range in the rounds that do not use
/// them. Then only the blocks that every round runs count.
fn checked_blocks(
    round: &Round,
    order: &[BlockId],
    counter: BlockId,
    terms: &mut Terms,
    findings: &Findings,
) -> EntitySet<BlockId> {
    let mut tests_counter = false;
    for &id in order.iter().filter(|&&id| id != counter) {
        for &(position, finding) in &findings[id] {
            if let (Finding::Comparison(left, right), StatementKind::Assign(to, _)) =
                (finding, &round.body.blocks[id].statements[position].kind)
                && !is_check(round, &round.body, id, to)
            {
                tests_counter |= terms.affine(left).zip(terms.affine(right)).is_some();
            }
        }
    }
    let (mut blocks, mut furthest, mut is_counted) = (EntitySet::new(), 0, false);
    for (rank, &id) in order.iter().enumerate() {
        blocks.extend((is_counted && (!tests_counter || furthest <= rank)).then_some(id));
        is_counted |= id == counter;
        let next = round.body.blocks[id].terminator.successors();
        furthest = next
            .filter_map(|next| order.iter().position(|&id| id == next))
            .fold(furthest, usize::max);
    }
    blocks
}
