//! Turns a function's last call of itself into a jump, so that it needs no stack.

use nurl_sema::{Program, Ty};

use crate::ir::*;

pub(crate) fn loop_tail_calls(program: &Program, id: FnId, function: &mut Function) {
    let is_self_call = |statement: &Statement| matches!(&statement.kind, StatementKind::Call(call) if call.callee == Callee::Function(id));
    let takes_own_address = |statement: &Statement| matches!(&statement.kind, StatementKind::Assign(_, Rvalue::Address(place)) if !place.is_indirect());
    let may_point = |&param: &Local| {
        function.ty(param) != Ty::TEXT && program.lifecycle(function.ty(param)).holds_views
    };
    // An argument that points into this frame needs the frame to stay.
    if !function.statements().any(is_self_call)
        || function.params.iter().any(may_point) && function.statements().any(takes_own_address)
    {
        return;
    }
    let mut start = None;
    for block in function.blocks.keys() {
        let Some(position) = function.blocks[block].statements.iter().rposition(is_self_call)
        else {
            continue;
        };
        let Statement { kind: StatementKind::Call(call), span } =
            function.blocks[block].statements[position].clone()
        else {
            continue;
        };
        if !only_returns(function, &call, block, position + 1) {
            continue;
        }
        let mut statements = std::mem::take(&mut function.blocks[block].statements);
        statements.truncate(position);
        // Each argument is copied first, since it may be another parameter.
        let copies: Vec<_> = function
            .params
            .clone()
            .into_iter()
            .map(|param| function.add_local(function.ty(param), Role::Temporary))
            .collect();
        let sources =
            call.args.iter().copied().chain(copies.iter().map(|&copy| Operand::Local(copy)));
        let assignments = copies.iter().chain(&function.params).zip(sources);
        statements.extend(assignments.map(|(&to, from)| Statement {
            kind: StatementKind::Assign(function.place(to), Rvalue::Use(from)),
            span,
        }));
        let start = *start.get_or_insert(function.blocks.next_key());
        function.blocks[block] = Block {
            statements,
            terminator: Terminator::Goto(start),
            span,
            kind: BlockKind::Generated,
        };
    }
    if let Some(start) = start {
        let entry = Block {
            kind: BlockKind::Generated,
            statements: Vec::new(),
            terminator: Terminator::Goto(start),
            span: function.span,
        };
        let body = std::mem::replace(&mut function.blocks[Function::ENTRY], entry);
        function.blocks.push(body);
    }
}

/// Whether all that follows the call is to return its result.
fn only_returns(function: &Function, call: &Call, mut block: BlockId, mut first: usize) -> bool {
    let (mut values, mut flags) = (vec![call.result], Vec::from_iter(call.result_flag));
    for _ in 0..function.blocks.len() {
        for statement in &function.blocks[block].statements[first..] {
            match &statement.kind {
                // The arcs of the way out have no lines, so it does not matter that a loop takes them only once.
                StatementKind::Dead(_) | StatementKind::Count(..) => {}
                StatementKind::Assign(to, Rvalue::Use(from)) if let Some(to) = to.as_local() => {
                    for copies in [&mut values, &mut flags] {
                        copies.retain(|&copy| copy != to);
                        if from.local().is_some_and(|from| copies.contains(&from)) {
                            copies.push(to);
                        }
                    }
                }
                _ => return false,
            }
        }
        match function.blocks[block].terminator {
            Terminator::Goto(next) => (block, first) = (next, 0),
            Terminator::Return => {
                let returns_value =
                    function.ty(function.result) == Ty::VOID || values.contains(&function.result);
                return returns_value
                    && function.result_flag.is_none_or(|flag| flags.contains(&flag));
            }
            _ => return false,
        }
    }
    false
}
