//! The `nurl` and `nurlc` commands.

mod nurl;
mod nurlc;
mod terminal;

pub use nurl::main as nurl_main;
pub use nurlc::main as nurlc_main;
