//! Copies that NURL's compiler makes without the source saying so.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct DeepCopy {
    /// Absolute, as in a frame.
    pub file: String,
    pub line: u32,
    /// What is copied, and why.
    pub message: String,
}
