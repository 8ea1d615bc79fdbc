//! Transformations of lowered functions.

mod checks;
mod exclusive;
mod expand;
mod flags;
mod reach;
mod simplify;
mod splice;
mod tail_calls;
mod unwinding;

pub(crate) use checks::hoist_checks;
pub(crate) use exclusive::mark_exclusive;
pub(crate) use expand::expand_ownership;
pub(crate) use flags::fold_flags;
pub(crate) use reach::keep_reached;
pub(crate) use simplify::simplify;
pub use splice::{Inlined, InlinedSpans};
pub(crate) use tail_calls::loop_tail_calls;
pub(crate) use unwinding::expand_unwinding;

use crate::builder::Builder;
use crate::ir::*;

/// Passes each statement to `rewrite`, which emits what stands in its place and may open further blocks. Those before
/// the first `selected` one of their block stay as they are.
fn rewrite_statements(
    function: Function,
    selected: impl Fn(&StatementKind) -> bool,
    mut rewrite: impl FnMut(&mut Builder, StatementKind),
) -> Function {
    let mut builder = Builder { span: function.span, function, block: Function::ENTRY };
    for id in builder.function.blocks.keys() {
        let block = &mut builder.function.blocks[id];
        let Some(first) = block.statements.iter().position(|statement| selected(&statement.kind))
        else {
            continue;
        };
        let (statements, span) = (block.statements.split_off(first), block.span);
        let terminator = std::mem::replace(&mut block.terminator, Terminator::Unreachable);
        builder.block = id;
        for statement in statements {
            builder.span = statement.span;
            rewrite(&mut builder, statement.kind);
        }
        builder.span = span;
        builder.terminate(terminator);
    }
    builder.function
}
