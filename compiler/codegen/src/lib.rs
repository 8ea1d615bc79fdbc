//! Prints NURL's MIR as LLVM IR.
