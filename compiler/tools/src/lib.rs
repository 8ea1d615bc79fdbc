//! The everyday tools around the NURL compiler. Each is a thin layer on the one front end.

pub mod doc;
pub mod files;
pub mod format;
pub mod insight;
pub mod lsp;
mod outline;
mod project;
pub mod testing;
