//! Resolves addresses to frames, and unwinds stacks.
//!
//! - [`Binary`] is one ELF file: its symbols, and frames with inlining from DWARF.
//! - [`Binaries`] opens each file once.
//! - [`AddressSpace`] places binaries in a process, and unwinds its stacks.
//! - [`Origin`] and [`trim_stack`] tell the user's frames from noise.

mod address_space;
mod binaries;
mod binary;
mod debug_file;
mod demangle;
mod dwarf;
mod elf;
mod origin;
mod ranges;
mod real_path;
mod symtab;
mod unwind;

use std::path::PathBuf;

pub use address_space::{AddressSpace, Mapping};
pub use binaries::Binaries;
pub use binary::{Binary, Location};
pub use demangle::demangle;
pub use origin::{Origin, trim_stack};
pub use symtab::Symbol;
pub use unwind::{Registers, UnwindCache};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot read {}: {cause}", path.display())]
    Read { path: PathBuf, cause: std::io::Error },
    #[error("{} is not a little-endian ELF file", path.display())]
    NotElf { path: PathBuf },
    #[error("{} is a damaged ELF file: {cause}", path.display())]
    Damaged { path: PathBuf, cause: object::Error },
}
