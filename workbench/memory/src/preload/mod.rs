//! The library that is preloaded into a measured program.
//!
//! It runs inside `malloc`, so it has no `std`, no heap and no dependencies, and it makes its own
//! system calls, which leaves `errno` alone. The host crate compiles it for lints and tests only.

mod allocation;
mod blocks;
mod cfi;
mod collections;
mod launches;
mod leaks;
mod lifecycle;
mod modules;
mod record;
mod setup;
mod stacks;
mod sys;
mod tracker;

pub fn abort() -> ! {
    sys::write_all(2, &[b"nurl-wb: internal error in the preload library\n"]);
    // SAFETY: `abort` has no preconditions.
    unsafe { setup::libc::abort() }
}
