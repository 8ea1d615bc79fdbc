//! The `nurl` and `nurlc` commands.

mod build;
mod cache;
mod fmt;
mod nurl;
mod nurlc;
mod run;
mod terminal;

pub use nurl::main as nurl_main;
pub use nurlc::main as nurlc_main;
