//! Explains crashes and sanitizer reports.

mod frame_text;
pub mod sanitizer;
