//! Ordinary mess: each case gives the right result or a message that names the cause, and loses nothing.

#[path = "../support/mod.rs"]
mod support;

mod desk;
mod mishaps;

mod programs;
mod surroundings;
mod toolchain;
