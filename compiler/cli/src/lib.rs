//! The `nurl` and `nurlc` commands.

mod build;
mod cache;
mod doc;
mod explain;
mod fmt;
mod lsp;
mod nurl;
mod nurlc;
mod run;
mod terminal;
mod test;

pub use nurl::main as nurl_main;
pub use nurlc::main as nurlc_main;
