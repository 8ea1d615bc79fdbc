//! What is known of the memory that the library's containers own.

use nurl_sema::{Program, Ty};

use crate::ir::*;

impl Function {
    /// Whether its [`Rvalue::Offset`]s lead to elements, which overlap no control block.
    /// A program's raw code, and the builtins that serve it, may index into anything.
    pub fn indexes_only_elements(&self, program: &Program) -> bool {
        let id = match self.origin {
            Origin::Instance(id) => id,
            _ => return false,
        };
        let source = &program.functions[id];
        !source.is_unsafe()
            || program.sources.in_library(source.span) && !source.name.starts_with("nurl_")
    }
}

impl Projection {
    /// Whether it is the field `length` of a control block, which is never negative.
    pub fn is_length(self, program: &Program, control_block: Ty) -> bool {
        matches!(self, Self::Field(index, Ty::INT)
            if &program.names[program.types.fields(control_block)[index as usize].name] == "length")
    }
}
