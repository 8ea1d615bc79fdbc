//! The everyday tools around the NURL compiler. Each is a thin layer on the one front end.

pub mod files;
pub mod format;
