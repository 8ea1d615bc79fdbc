//! Instruction counts, samples and comparisons.

#[derive(Debug, thiserror::Error)]
pub enum Error {}
