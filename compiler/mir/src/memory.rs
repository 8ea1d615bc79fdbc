//! What is known of the memory that the library's containers own.

use nurl_sema::{Program, Ty};

use crate::ir::*;

/// Functions of libm that programs call for their value alone, so that they may be inlined or hoisted.
const PURE_MATH: [&str; 22] = [
    "sqrt", "fabs", "floor", "ceil", "round", "rint", "trunc", "log", "log2", "log10", "exp",
    "sin", "cos", "tan", "pow", "atan2", "cbrt", "hypot", "sqrtf", "fabsf", "floorf", "ceilf",
];

impl Function {
    pub fn is_pure_math(&self) -> bool {
        self.is_foreign() && PURE_MATH.contains(&&*self.name)
    }

    /// Whether its [`Rvalue::Offset`]s lead to elements, which overlap no control block.
    /// A program's raw code, and the builtins that serve it, may index into anything.
    pub fn indexes_only_elements(&self, program: &Program) -> bool {
        let Origin::Instance(id) = self.origin else { return false };
        let source = &program.functions[id];
        !source.is_unsafe()
            || program.sources.in_library(source.span) && !source.name.starts_with("nurl_")
    }
}

impl Place {
    pub(crate) fn is_in_control_block(&self, program: &Program) -> bool {
        self.path
            .iter()
            .any(|step| matches!(*step, Projection::Deref(ty) if program.is_control_block(ty)))
    }
}

impl Projection {
    /// Whether it is the field `length` of a control block, which is never negative.
    pub fn is_length(self, program: &Program, control_block: Ty) -> bool {
        matches!(self, Self::Field(index, Ty::INT)
            if &program.names[program.types.fields(control_block)[index as usize].name] == "length")
    }
}
