//! Something wrong with a program, and where.

use serde::{Deserialize, Serialize};

use crate::Stack;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Finding {
    /// A stable name such as `heap-use-after-free`; a sanitizer's findings keep its spelling.
    pub kind: String,
    /// One line.
    pub message: String,
    pub stack: Stack,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub related: Vec<RelatedStack>,
    /// How often it was seen.
    pub count: u64,
}

/// Another stack that explains a finding, such as where the block was freed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RelatedStack {
    pub label: String,
    pub stack: Stack,
}

impl Finding {
    /// The message, less the kind where it starts with that.
    pub fn detail(&self) -> &str {
        let rest =
            self.message.strip_prefix(&self.kind).filter(|rest| rest.starts_with([' ', ':']));
        rest.map_or(&self.message, |rest| rest.trim_start_matches([' ', ':']))
    }

    pub fn is_leak(&self) -> bool {
        matches!(self.kind.as_str(), "direct-leak" | "indirect-leak")
    }

    /// False where the stack is only the name of a function, which the message gives.
    pub fn has_places(&self) -> bool {
        !matches!(&self.stack[..], [frame] if frame.location().is_none() && frame.module.is_none())
    }

    pub fn new(kind: impl Into<String>, message: impl Into<String>, stack: Stack) -> Self {
        Finding { kind: kind.into(), message: message.into(), stack, related: Vec::new(), count: 1 }
    }
}
