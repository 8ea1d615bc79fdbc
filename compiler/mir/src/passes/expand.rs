//! Turns drops and copies into calls, and removes what only the ownership check needed.

use nurl_sema::Ty;

use super::rewrite_statements;
use crate::builder::Builder;
use crate::context::Context;
use crate::ir::*;

pub(crate) fn expand_ownership(context: &mut Context, mut function: Function) -> Function {
    for block in function.blocks.values_mut() {
        block.statements.retain(|statement| {
            !matches!(statement.kind, StatementKind::Note(_) | StatementKind::Line)
        });
    }
    let is_expanded =
        |kind: &_| matches!(kind, StatementKind::Drop { .. } | StatementKind::Clone { .. });
    rewrite_statements(function, is_expanded, |builder, statement| match statement {
        StatementKind::Drop { place, flag, fields_only, unwind } => {
            let after = flag.map(|flag| builder.enter_if_flag(flag, flag::OWNED));
            drop_place(context, builder, place, fields_only, unwind);
            after.into_iter().for_each(|after| builder.fall_into(after));
        }
        StatementKind::Clone { to, from, unwind } => {
            let (ty, value) = (from.ty, value_at(builder, from));
            let copy = match ty {
                Ty::TEXT => context.call_library(builder, "nurl_strdup", &[value], None),
                _ if context.program.needs_drop(ty) => {
                    context.call_glue(builder, Glue::Clone(ty), vec![value], ty, unwind)
                }
                _ => value,
            };
            builder.set(to, copy);
        }
        other => builder.emit(other),
    })
}

fn value_at(builder: &mut Builder, place: Place) -> Operand {
    place.as_local().map_or_else(|| builder.read(place), Operand::Local)
}

fn drop_place(
    context: &mut Context,
    builder: &mut Builder,
    place: Place,
    fields_only: bool,
    unwind: Option<BlockId>,
) {
    let (ty, program) = (place.ty, &context.program);
    let has_owning_part = || {
        program.types.fields(ty).iter().any(|field| program.needs_drop(field.ty))
            || program.types.slot_count(ty) > 0
    };
    if ty == Ty::TEXT {
        let text = value_at(builder, place);
        context.free(builder, text);
    } else if program.needs_drop(ty) && (!fields_only || has_owning_part()) {
        let value = value_at(builder, place);
        context.call_glue(
            builder,
            if fields_only { Glue::DropFields(ty) } else { Glue::Drop(ty) },
            vec![value],
            Ty::VOID,
            unwind,
        );
    }
}
