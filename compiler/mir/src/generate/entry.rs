//! C's `main`, or a library's constructor.

use nurl_sema::{FuncId, GlobalId, Ty};
use nurl_syntax::Span;

use crate::builder::Builder;
use crate::context::Context;
use crate::ir::*;

/// `coverage` has the addresses of the data file's template and of the counters.
pub(crate) fn entry(
    context: &mut Context,
    initialisers: &[(GlobalId, FuncId)],
    coverage: Option<[Operand; 2]>,
) -> Function {
    let main = context.program.main().filter(|_| !context.options.shared);
    let (name, result, linkage) = if main.is_some() {
        ("main", Ty::I32, Linkage::Exported)
    } else {
        ("initialise", Ty::VOID, Linkage::Constructor)
    };
    let mut builder = Builder::new(Function {
        linkage,
        ..Function::declared(Origin::Entry, name.into(), Span::NONE, result)
    });
    if let Some(args) = coverage {
        context.call_runtime(&mut builder, "__nurl_coverage_start", &args, Ty::VOID);
    }
    if main.is_some() {
        let args = [Ty::I32, Ty::ADDRESS].map(|ty| Operand::Local(builder.param(ty)));
        context.call_library(&mut builder, "__program_start", &args, None);
    }
    for &(global, function) in initialisers {
        let (place, value) =
            (context.global(global), context.call_instance(&mut builder, function, &[]));
        builder.assign(place, Rvalue::Use(value));
    }
    let Some(main) = main else { return builder.finish(Operand::VOID) };
    let status = context.call_instance(&mut builder, main, &[]);
    context.call_library(&mut builder, "__program_end", &[], None);
    let status = if builder.ty(status) == Ty::VOID {
        Operand::Int(0, Ty::I32)
    } else {
        builder.convert(status, Ty::I32)
    };
    builder.finish(status)
}
