//! The back ends. MIR has decided everything, so they only print.

pub mod llvm;
