//! The names under which debuggers show types and fields.

use nurl_sema::{Program, Ty, TyKind};

/// A generic struct is `Vec[i]`, since debuggers take parentheses for a function type.
pub(crate) fn type_name(program: &Program, ty: Ty) -> String {
    let (spelt, arguments) = (program.spell(ty), program.types.type_arguments(ty));
    match spelt.split(' ').nth(1).filter(|_| !arguments.is_empty()) {
        Some(name) => {
            let arguments: Vec<_> = arguments.iter().map(|&ty| type_name(program, ty)).collect();
            format!("{name}[{}]", arguments.join(" "))
        }
        None => spelt,
    }
}

/// Empty in a record that the compiler made.
pub(crate) fn field_name<'p>(program: &'p Program, ty: Ty, index: usize) -> &'p str {
    match program.types[ty] {
        TyKind::Option(_) | TyKind::Result(..) | TyKind::Enum(_) => {
            ["tag", "value", "error"][index]
        }
        TyKind::Slice(_) => ["ptr", "length"][index],
        TyKind::Closure { .. } => ["code", "env"][index],
        TyKind::Dyn(_) => ["box", "vtable"][index],
        _ => &program.names[program.types.fields(ty)[index].name],
    }
}
