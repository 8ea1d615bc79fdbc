//! Crashes and sanitizer findings.

#[derive(Debug, thiserror::Error)]
pub enum Error {}
