//! Explains crashes and sanitizer reports, and resolves the frames in logs.

pub mod crash;
mod frame_text;
mod giving_up;
pub mod sanitizer;
pub mod symbolize;

/// Python that teaches gdb to print NURL's strings, collections, options, results and enums.
pub const GDB_PRINTERS: &str = include_str!("gdb_printers.py");
