//! The everyday tools around the NURL compiler. Each is a thin layer on the one front end.

mod arguments;
pub mod doc;
pub mod entry;
pub mod files;
pub mod format;
pub mod fuzz;
pub mod insight;
pub mod lsp;
mod outline;
pub mod project;
pub mod repl;
pub mod testing;
