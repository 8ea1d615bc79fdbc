//! Explains crashes and sanitizer reports, and resolves the frames in logs.

pub mod crash;
mod frame_text;
pub mod sanitizer;
pub mod symbolize;
