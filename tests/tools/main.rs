//! The everyday tools, through the binaries.

mod doc;
mod first_steps;
mod fmt;
mod insight;
mod lsp;
#[path = "../support/mod.rs"]
mod support;
mod test;
