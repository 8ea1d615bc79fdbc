//! Writes a coverage build's counts.

/// Called when the process is about to end, or be replaced, without running its exit handlers.
pub fn dump() {}
