//! Crashes and sanitizer findings.
