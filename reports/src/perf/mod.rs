//! Instruction counts, samples and comparisons.
