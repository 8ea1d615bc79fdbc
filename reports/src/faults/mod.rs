//! Crashes and sanitizer findings.

pub mod crash;
pub mod sanitize;
