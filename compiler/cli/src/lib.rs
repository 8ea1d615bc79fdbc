//! The `nurl` and `nurlc` commands.

mod build;
mod cache;
mod check;
mod doc;
mod explain;
mod fmt;
mod fuzz;
mod lsp;
mod nurl;
mod nurlc;
mod repl;
mod run;
mod terminal;
mod test;

pub use nurl::{command as nurl_command, main as nurl_main};
pub use nurlc::{command as nurlc_command, main as nurlc_main};

/// The front end makes many small allocations, on which libc's allocator spends a quarter of its time.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;
