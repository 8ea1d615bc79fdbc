//! Copies of `simd` functions for newer x86-64 processors, chosen at run time.

use crate::builder::Builder;
use crate::context::Context;
use crate::ir::*;

/// Makes the function try each level up to `level`, best first, before it runs its own body.
pub(crate) fn add_simd_copies(context: &mut Context, id: FnId, level: Simd) {
    let original = context.module.functions[id].clone();
    let mut builder =
        Builder { span: original.span, function: original.clone(), block: Function::ENTRY };
    let entry = Block {
        kind: BlockKind::Generated,
        statements: Vec::new(),
        terminator: Terminator::Unreachable,
        span: original.span,
    };
    let body = std::mem::replace(&mut builder.function.blocks[Function::ENTRY], entry);
    let body = builder.function.blocks.push(body);
    for (features, probe, suffix) in
        [(Simd::V4, "__nurl_cpu_x86_v4", "v4"), (Simd::V3, "nurl_cpu_x86_v3", "v3")]
    {
        if features > level {
            continue;
        }
        let (origin, name) =
            (Origin::SimdCopy(id, features), format!("{}{{x86-64-{suffix}}}", original.name));
        let attributes = Attributes { features, ..original.attributes };
        let copy = context.module.functions.push(Function {
            origin,
            name,
            attributes,
            linkage: Linkage::Internal,
            ..original.clone()
        });
        let level = context.call_runtime(&mut builder, probe, &[], nurl_sema::Ty::I32);
        let is_supported = builder.is_nonzero(level);
        let unsupported = builder.enter_if(is_supported);
        builder.forward_to(Callee::Function(copy));
        builder.block = unsupported;
    }
    builder.terminate(Terminator::Goto(body));
    context.module.functions[id] = builder.function;
}
