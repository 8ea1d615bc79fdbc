//! Calls of C, and from it.

mod abi;
mod callbacks;
mod checked;
mod symbols;
mod x86_64;

use std::ffi::CStr;

pub use abi::{Signature, parameter_slots};
pub use callbacks::Callable;
pub use symbols::Symbols;

use self::abi::{Registers, Returned};
use self::checked::Contract;
use crate::fault::{self, Fault};
use crate::memory::heap::Block;
use crate::memory::{Access, Kind, Misuse};

pub struct ForeignCall {
    name: &'static str,
    /// Or why there can be no call.
    target: Result<u64, String>,
    signature: &'static Signature,
    contract: Contract,
}

impl ForeignCall {
    pub fn new(name: &str, target: Result<u64, String>, signature: &'static Signature) -> Self {
        let (name, contract) = (String::from(name).leak(), Contract::of(name));
        let target = signature.obstacle.map_or(target, |obstacle| Err(obstacle.into()));
        Self { name, target, signature, contract }
    }

    /// # Safety
    /// As for [`call`].
    pub unsafe fn run(&self, args: *const u8, result: *mut u8) {
        let name = self.name;
        let target = match &self.target {
            Ok(target) => *target,
            Err(reason) => Fault::CannotCall { name, reason }.report(),
        };
        // SAFETY: the caller's promise.
        unsafe {
            let registers = self.signature.registers(args, result);
            if self.contract.check(registers.integers()) {
                for (address, is_pointer) in self.signature.addresses(&registers) {
                    lend(name, address, is_pointer);
                }
            }
            self.signature.receive(&x86_64::call(target, &registers), result);
        }
    }
}

/// C may do what it likes with a block that it is given. The library passes some addresses as integers.
fn lend(function: &'static str, address: u64, is_pointer: bool) {
    match Block::around(address) {
        Some(block) if block.is_freed() && is_pointer => {
            let access = Access { address, size: 0, is_write: false };
            Misuse { kind: Kind::PassedAfterFree(function), access, block: Some(block) }.report()
        }
        Some(block) => block.take_as_initialised(),
        None => {}
    }
}

/// Calls code that is not the interpreter's.
///
/// # Safety
/// The frame at `args` holds the arguments, `result` has room, and the program is right about the function.
pub unsafe fn call(target: u64, signature: &'static Signature, args: *const u8, result: *mut u8) {
    let (name, contract) = ("a function pointer", Contract::Unknown);
    let target = signature.obstacle.map_or(Ok(target), |obstacle| Err(obstacle.into()));
    // SAFETY: the caller's promise.
    unsafe { ForeignCall { name, target, signature, contract }.run(args, result) }
}

/// Makes the process look to the program as its own would, and tells the runtime whose guest it is.
pub fn take_over_process() {
    let host = nurl_runtime::host::Host {
        reallocate: checked::realloc_for_runtime,
        print_stack: fault::print_stack,
    };
    redirect_frees();
    // SAFETY: the toolchain's own handlers are of no use to the program, and the rest take plain values.
    unsafe {
        for signal in [libc::SIGSEGV, libc::SIGBUS, libc::SIGPIPE] {
            libc::signal(signal, libc::SIG_DFL);
        }
        for signal in [libc::SIGINT, libc::SIGTERM, libc::SIGHUP] {
            if libc::signal(signal, libc::SIG_DFL) == libc::SIG_IGN {
                libc::signal(signal, libc::SIG_IGN);
            }
        }
        libc::pthread_atfork(Some(crate::execute::restart_count), None, None);
        let (ss_sp, ss_flags) = (std::ptr::null_mut(), libc::SS_DISABLE);
        libc::sigaltstack(&libc::stack_t { ss_sp, ss_flags, ss_size: 0 }, std::ptr::null_mut());
        nurl_runtime::host::install(crate::leak(host));
        *libc::__errno_location() = 0;
    }
}

/// Lets the libraries that are loaded release what the program has allocated.
pub fn redirect_frees() {
    let redirected: [(&CStr, usize); 2] = [
        (c"free", checked::free as *const () as usize),
        (c"realloc", checked::realloc_for_c as *const () as usize),
    ];
    // SAFETY: each replacement passes on the blocks that are libc's. A library that still meets the old function on
    // another thread has been given no other kind yet.
    unsafe { nurl_runtime::host::redirect(&redirected) }
}
