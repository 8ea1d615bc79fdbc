//! The crate root of the preload library, which `build.rs` compiles.

#![no_std]

#[allow(dead_code, reason = "the reader of a record uses the rest")]
mod layout;
mod preload;

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    preload::abort()
}
