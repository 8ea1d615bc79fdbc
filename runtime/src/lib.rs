//! What every NURL program links.
//!
//! `build.rs` compiles this crate a second time, under `--cfg embedded`, into [`OBJECT`].
//! `stdlib/` declares the exported functions and states what their callers must uphold.

#![cfg_attr(not(test), no_std)]

mod alloc_check;
mod c;
mod coverage;
mod cpu;
pub mod crash;
mod fiber;
mod files;
mod heap;
pub mod host;
mod input;
mod lost_writes;
mod native;
mod number;
mod output;
mod panic;
mod process;
mod shutdown;
mod sys;

/// The runtime as one relocatable object with a section per function. It needs only libc and
/// libgcc's unwinder.
#[cfg(not(embedded))]
pub const OBJECT: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/nurl_runtime.o"));
