//! A panic is a return path: after each call that may panic, a test of the thread's flag.

use cranelift_entity::SecondaryMap;

use super::rewrite_statements;
use crate::context::Context;
use crate::graph::components;
use crate::ir::*;

pub(crate) fn expand_unwinding(context: &mut Context) {
    let panicking = context.panicking();
    let may_panic = find_panicking(&context.module, &panicking);
    for id in context.module.functions.keys() {
        let mut function = context.module.take(id);
        function.attributes.never_returns &= !may_panic[id];
        context.module.functions[id] = rewrite_statements(
            function,
            |kind| kind.unwind().is_some(),
            |builder, statement| {
                let StatementKind::Call(mut call) = statement else {
                    return builder.emit(statement);
                };
                let cleanup = call.unwind.take().filter(
                    |_| !matches!(call.callee, Callee::Function(callee) if !may_panic[callee]),
                );
                builder.emit(StatementKind::Call(call));
                if let Some(cleanup) = cleanup {
                    builder.branch_if_set(panicking.clone(), cleanup);
                }
            },
        );
    }
}

fn find_panicking(module: &Module, panicking: &Place) -> SecondaryMap<FnId, bool> {
    let mut may_panic = SecondaryMap::<FnId, bool>::with_capacity(module.functions.len());
    for component in
        components(module.functions.keys(), |id| module.functions[id].referenced_functions())
    {
        let panics =
            component.members.iter().flat_map(|&id| module.functions[id].statements()).any(
                |statement| match &statement.kind {
                    StatementKind::Assign(to, Rvalue::Use(Operand::Int(1, _))) => to == panicking,
                    StatementKind::Call(call) => {
                        !matches!(call.callee, Callee::Function(callee) if !may_panic[callee])
                    }
                    _ => false,
                },
            );
        component.members.iter().for_each(|&id| may_panic[id] = panics);
    }
    may_panic
}
