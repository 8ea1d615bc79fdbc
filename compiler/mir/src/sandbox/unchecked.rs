//! The ways in which a program can act on memory that the compiler does not check. Each needs `ffi`, since from there
//! it could do anything.

use nurl_sema::{FunctionKind, Program, Ty, TyKind};

use crate::ir::*;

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
    let element = (callee.params.first())
        .and_then(|&first| program.types.type_arguments(callee.ty(first)).first().copied());
    let is_numbers = |ty: Ty| {
        ty.is_integer() || ty.is_float() || matches!(program.types[ty], TyKind::Struct(..))
    };
    let is_more = |ty| program.needs_drop(ty) || program.contains(ty, |part| !is_numbers(part));
    (written == "vec_set_len" && element.is_some_and(is_more)).then(|| {
        format!("`{written}` can expose uninitialised elements that are more than numbers")
    })
}
