//! Explains crashes and sanitizer reports.
