//! Fatal signals: catching them, on a stack of their own, and saying what they mean.

use core::ffi::c_int;
use core::sync::atomic::{AtomicU32, Ordering::Relaxed};

use super::line::Line;
use crate::sys::{self, SignalAction, SignalInfo, SignalStack};

const SIGILL: c_int = 4;
const SIGTRAP: c_int = 5;
pub const SIGABRT: c_int = 6;
const SIGBUS: c_int = 7;
const SIGFPE: c_int = 8;
const SIGSEGV: c_int = 11;

/// `SA_SIGINFO | SA_ONSTACK | SA_NODEFER`: a fault while reporting comes back to the handler.
const FLAGS: c_int = 0x4800_0004;
const SS_DISABLE: c_int = 2;
/// The kernel's frame alone takes up to 12 KiB. Untouched pages cost nothing.
const STACK_SIZE: usize = 128 << 10;

static mut MAIN_STACK: [u8; STACK_SIZE] = [0; STACK_SIZE];
/// The key whose destructor frees a thread's signal stack.
static STACK_KEY: AtomicU32 = AtomicU32::new(u32::MAX);

pub type Handler = unsafe extern "C" fn(c_int, *const SignalInfo, *mut super::arch::Registers);

/// Leaves alone what a sanitizer or the parent has set.
pub fn catch(handler: Handler) {
    let ours = SignalAction { handler: handler as usize, flags: FLAGS, ..SignalAction::default() };
    for signal in [SIGILL, SIGTRAP, SIGABRT, SIGBUS, SIGFPE, SIGSEGV] {
        let mut before = SignalAction::default();
        sys::sigaction(signal, &ours, Some(&mut before));
        if before.handler != 0 {
            sys::sigaction(signal, &before, None);
        }
    }
    let mut key = 0;
    if sys::pthread_key_create(&mut key, free_stack) == 0 {
        STACK_KEY.store(key, Relaxed);
    }
    offer_stack(&raw mut MAIN_STACK as usize);
}

/// Gives a new thread a signal stack, without which its overflow could not be reported.
#[unsafe(no_mangle)]
extern "C" fn __nurl_crash_thread_start() {
    let Some(start) = sys::map_zeroes(STACK_SIZE) else { return };
    if offer_stack(start) {
        sys::pthread_setspecific(STACK_KEY.load(Relaxed), start);
    } else {
        // SAFETY: nothing uses the mapping.
        unsafe { sys::munmap(start, STACK_SIZE) };
    }
}

/// False where the thread has one already.
fn offer_stack(start: usize) -> bool {
    let mut before = SignalStack::default();
    // SAFETY: both stacks stay mapped while they are in use.
    unsafe {
        sys::sigaltstack(
            Some(&SignalStack { start, flags: 0, size: STACK_SIZE }),
            Some(&mut before),
        );
        let had_none = before.flags & SS_DISABLE != 0;
        if !had_none {
            sys::sigaltstack(Some(&before), None);
        }
        had_none
    }
}

unsafe extern "C" fn free_stack(start: usize) {
    // SAFETY: the ending thread is not on its signal stack, and stops using it first.
    unsafe {
        sys::sigaltstack(Some(&SignalStack { flags: SS_DISABLE, ..SignalStack::default() }), None);
        sys::munmap(start, STACK_SIZE);
    }
}

pub fn restore_default(signal: c_int) {
    sys::sigaction(signal, &SignalAction::default(), None);
}

/// A fatal signal, as the handler or a tracer sees it.
#[derive(Clone, Copy)]
pub struct Fault {
    pub signal: c_int,
    /// `si_code`
    pub code: c_int,
    /// `si_addr`
    pub address: usize,
    pub pc: usize,
    pub sp: usize,
    pub sp_is_readable: bool,
}

impl Fault {
    /// Whether the processor raised it, rather than `kill` or `abort`.
    pub fn is_from_hardware(&self) -> bool {
        self.code > 0
    }

    /// Whether returning from the handler raises it again.
    pub(super) fn recurs(&self) -> bool {
        self.is_from_hardware() && self.signal != SIGTRAP
    }

    /// The address that could not be accessed.
    pub fn bad_address(&self) -> Option<usize> {
        const SI_KERNEL: c_int = 0x80;
        let has_one = matches!(self.signal, SIGSEGV | SIGBUS) && self.is_from_hardware();
        (has_one && self.code != SI_KERNEL).then_some(self.address)
    }

    pub fn is_stack_overflow(&self) -> bool {
        /// Pushes, red zones and stack probes reach this far below the stack pointer.
        const REACH: usize = 64 << 10;
        let just_below = |address: usize| self.sp.wrapping_sub(address) <= REACH;
        self.bad_address().is_some_and(|address| just_below(address) || !self.sp_is_readable)
    }

    pub fn is_wild_jump(&self) -> bool {
        self.bad_address() == Some(self.pc)
    }

    /// What happened. Where there is a [`Self::bad_address`], ` at ADDRESS` completes it.
    pub fn meaning(&self) -> &'static str {
        const NULL_PAGE: usize = 4096;
        const SEGV_ACCERR: c_int = 2;
        const FPE_INTDIV: c_int = 1;
        match (self.signal, self.bad_address()) {
            (SIGABRT, _) => "the program aborted",
            _ if !self.is_from_hardware() => "the signal was sent to the program",
            _ if self.is_stack_overflow() => "stack overflow",
            _ if self.is_wild_jump() => "call of an address that holds no code",
            (SIGSEGV, Some(0..NULL_PAGE)) => "access through a null pointer",
            (SIGSEGV, Some(_)) if self.code == SEGV_ACCERR => "access to protected memory",
            (SIGSEGV, Some(_)) => "access to unmapped memory",
            (SIGSEGV | SIGBUS, None) => "access through an invalid or misaligned pointer",
            (SIGBUS, _) => "access past the end of a mapped file, or misaligned",
            (SIGFPE, _) if self.code == FPE_INTDIV => "integer division by zero, or its overflow",
            (SIGFPE, _) => "arithmetic exception",
            (SIGILL, _) => "illegal instruction, or a trap",
            (SIGTRAP, _) => "breakpoint or trap",
            _ => "fatal signal",
        }
    }

    pub(super) fn describe(&self, line: &mut Line) {
        line.text(match self.signal {
            SIGILL => "SIGILL",
            SIGTRAP => "SIGTRAP",
            SIGABRT => "SIGABRT",
            SIGBUS => "SIGBUS",
            SIGFPE => "SIGFPE",
            _ => "SIGSEGV",
        });
        line.text(": ").text(self.meaning());
        if let Some(address) = self.bad_address().filter(|_| !self.is_stack_overflow()) {
            line.text(" at ").address(address);
        }
    }
}
