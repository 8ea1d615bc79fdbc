//! The ways in which a program can act on memory that the compiler does not check. Each needs `ffi`, since from there
//! it could do anything.

use nurl_sema::{FunctionKind, Hook, Program, Ty, TyKind};
use nurl_syntax::Span;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::*;

/// Their closure may store a view in the shared value, which the ownership check does not follow.
const UPDATES_IN_PLACE: [&str; 5] =
    ["locked_update", "locked_apply", "locked_await", "wguard_update", "wguard_apply"];

/// Why a function of the program's is unchecked as a whole.
pub(super) fn of_function(program: &Program, function: &Function) -> Option<String> {
    let Origin::Instance(id) = function.origin else { return None };
    let source = &program.functions[id];
    let is_kept = function.linkage == Linkage::Exported && program.main().is_some();
    let reason = match source.kind {
        // A closure is as safe as the function around it, which is reached too.
        FunctionKind::Source if source.is_unsafe() => "is `unsafe`",
        FunctionKind::Source if source.is_exported || is_kept => {
            "could replace a C function of that name"
        }
        _ => return None,
    };
    Some(format!("`{}` {reason}", source.name))
}

/// Why the program may not itself call a function of the library.
pub(super) fn of_callee(program: &Program, callee: &Function) -> Option<String> {
    let written = program.sources.text(callee.span);
    let is_hook = |hook: &Hook| {
        written.starts_with(char::is_uppercase)
            && written.rsplit_once('_').is_some_and(|(_, suffix)| suffix == hook.suffix())
    };
    let element = (callee.params.first())
        .and_then(|&first| program.types.type_arguments(callee.ty(first)).first().copied());
    let is_numbers = |ty: Ty| {
        ty.is_integer() || ty.is_float() || matches!(program.types[ty], TyKind::Struct(..))
    };
    let reason = if callee.is_foreign() && written.starts_with("__")
        || [Hook::Drop, Hook::Trace, Hook::SendCheck].iter().any(is_hook)
    {
        "is internal to the library"
    } else if written == "vec_set_len"
        && element.is_some_and(|ty| {
            program.needs_drop(ty) || program.contains(ty, |part| !is_numbers(part))
        })
    {
        "can expose uninitialised elements that are more than numbers"
    } else if UPDATES_IN_PLACE.contains(&written)
        && element.is_some_and(|ty| program.lifecycle(ty).holds_views)
    {
        "can store a view that outlives its owner"
    } else {
        return None;
    };
    Some(format!("`{written}` {reason}"))
}

/// Finds the library's `_` structs, whose integers may be addresses or descriptors that its own code trusts.
#[derive(Default)]
pub(super) struct InternalTypes(FxHashMap<Ty, Option<Ty>>);

impl InternalTypes {
    /// The first statement that has a value of one, alone or inside a type of the program's.
    pub fn first_use(&mut self, program: &Program, function: &Function) -> Option<(Span, String)> {
        function.statements().find_map(|statement| {
            let mut types = Vec::new();
            statement.kind.for_each_input(|operand| types.push(operand.ty(function)));
            statement.kind.for_each_output(|local| types.push(function.ty(local)));
            if let StatementKind::Assign(to, value) = &statement.kind {
                let from = match value {
                    Rvalue::Read(from)
                    | Rvalue::Take(from, _)
                    | Rvalue::Bits(from)
                    | Rvalue::Address(from) => &from.path[..],
                    _ => &[],
                };
                types.extend(to.path.iter().chain(from).map(|step| step.ty()));
            }
            let internal = types.into_iter().find_map(|ty| self.within(program, ty))?;
            let reason = format!("`{}` is internal to the library", program.spell(internal));
            Some((statement.span, reason))
        })
    }

    fn within(&mut self, program: &Program, ty: Ty) -> Option<Ty> {
        *self.0.entry(ty).or_insert_with(|| {
            let (mut pending, mut seen) = (vec![ty], FxHashSet::default());
            while let Some(ty) = pending.pop() {
                let parts = match program.is_library_type(ty) {
                    true if program.spell(ty).trim_start_matches("( ").starts_with('_') => {
                        return Some(ty);
                    }
                    // What the library's own struct holds is its own business.
                    true => program.types.type_arguments(ty).to_vec(),
                    false => program.parts(ty),
                };
                pending.extend(parts.into_iter().filter(|&part| seen.insert(part)));
            }
            None
        })
    }
}
