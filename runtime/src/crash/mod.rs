//! Reports of panics and fatal signals. Nothing here uses the heap or stdio, so a report works
//! whatever the program has broken.

pub(crate) mod backtrace;
pub(crate) mod line;
pub(crate) mod modules;
pub mod repeats;
mod signal;

use core::ffi::c_int;
use core::slice;
use core::sync::atomic::Ordering::SeqCst;
use core::sync::atomic::{AtomicI32, AtomicUsize};

use backtrace::Printer;
use line::Line;
pub use signal::Fault;

use crate::{alloc_check, coverage, sys};

/// The section in which a tracer finds the message of a panic: its address, then its length.
/// Unlike a symbol, a section survives `strip`.
pub const PANIC_SECTION: &str = ".nurl_panic";

#[unsafe(link_section = ".nurl_panic")]
#[unsafe(no_mangle)]
static __nurl_panic_message: [AtomicUsize; 2] = [const { AtomicUsize::new(0) }; 2];

/// Enough for a 64 MiB stack of the smallest frames.
const MAX_FRAMES: usize = 1 << 22;

/// The thread that is reporting, and the signal that the process is to die of.
static REPORTER: AtomicI32 = AtomicI32::new(0);
static FATAL_SIGNAL: AtomicI32 = AtomicI32::new(0);
/// The stack as far as it has been walked. Walking a smashed stack can fault.
static WALKED: AtomicUsize = AtomicUsize::new(0);
static WALKED_COUNT: AtomicUsize = AtomicUsize::new(0);

/// Called once, before global initialisers and `main`.
pub(crate) fn install() {
    signal::catch(on_signal);
}

/// Called on the panicking thread after the message is written, just before `abort`.
pub(crate) fn report_panic(message: &[u8]) {
    begin_report(signal::SIGABRT);
    __nurl_panic_message[0].store(message.as_ptr() as usize, SeqCst);
    __nurl_panic_message[1].store(message.len(), SeqCst);
    if wants_backtrace() {
        walk(Start::Here);
        print_walked(&mut Printer::default());
    }
    end_report();
}

/// Reports a misuse of the heap that has been found on this thread, and aborts.
pub(crate) fn abort_with(misuse: &alloc_check::Misuse) -> ! {
    begin_report(signal::SIGABRT);
    report_misuse(misuse, Start::Here);
    end_report();
    coverage::dump();
    crate::c::abort()
}

/// Whether a function of the library, by its NURL name, only starts a panic.
pub fn is_panic_function(name: &[u8]) -> bool {
    matches!(name, b"panic" | b"nurl_panic")
        || name.starts_with(b"__panic")
        || name.starts_with(b"__abort")
}

fn wants_backtrace() -> bool {
    sys::variable(c"NURL_CRASH_REPORT") != b"0"
}

/// Lets one thread report. Any other waits here for the process to die.
fn begin_report(signal: c_int) {
    while REPORTER.compare_exchange(0, sys::gettid(), SeqCst, SeqCst).is_err() {
        sys::usleep(100_000);
    }
    FATAL_SIGNAL.store(signal, SeqCst);
}

fn end_report() {
    if sys::variable(c"NURL_CRASH_WAIT") == b"1" {
        wait_for_debugger();
    }
    signal::restore_default(FATAL_SIGNAL.load(SeqCst));
}

unsafe extern "C" fn on_signal(
    signal: c_int,
    info: *const sys::SignalInfo,
    context: *mut arch::Registers,
) {
    if REPORTER.load(SeqCst) == sys::gettid() {
        print_walked(&mut Printer::default());
        end_report();
        sys::raise(FATAL_SIGNAL.load(SeqCst));
    }
    begin_report(signal);
    // SAFETY: the kernel passes a `siginfo_t`, and a `ucontext_t` that is ours to change.
    let (info, saved) = unsafe { (&*info, *context) };
    let (pc, sp) = (saved[arch::PC], saved[arch::SP]);
    let (code, address) = (info.code, info.address);
    let fault = Fault { signal, code, address, pc, sp, sp_is_readable: sys::is_readable(sp) };
    let mut start = Start::AtSignal;
    if fault.is_wild_jump() && fault.sp_is_readable {
        // There is no unwind table for the target, so the walk starts at the call.
        start = Start::AtCallOf(pc);
        // SAFETY: the stack pointer is readable. The unwinder reads the context where it lies.
        unsafe { context.write_volatile(arch::before_call(saved)) };
    }
    if let Some(misuse) = fault.bad_address().and_then(alloc_check::explain) {
        report_misuse(&misuse, start);
    } else if wants_backtrace() {
        fault.describe(&mut Line::new("nurl crash: "));
        walk(start);
        print_walked(&mut Printer::default());
    }
    // SAFETY: as above.
    unsafe { context.write_volatile(saved) };
    end_report();
    coverage::dump();
    // A faulting instruction runs again on return, so that a core shows the fault itself.
    if !fault.recurs() {
        sys::raise(signal);
    }
}

fn report_misuse(misuse: &alloc_check::Misuse, start: Start) {
    let mut printer = Printer::default();
    misuse.describe(&mut Line::new("nurl alloc check: "));
    walk(start);
    print_walked(&mut printer);
    misuse.print_history(&mut printer);
}

#[derive(Clone, Copy)]
enum Start {
    Here,
    AtSignal,
    AtCallOf(usize),
}

fn walk(start: Start) {
    if let Some(host) = crate::host::current() {
        return (host.print_stack)();
    }
    let Some(buffer) = sys::map_zeroes(MAX_FRAMES * size_of::<usize>()) else { return };
    WALKED.store(buffer, SeqCst);
    let push = |address| {
        let count = WALKED_COUNT.load(SeqCst);
        // SAFETY: the walk ends when the buffer is full.
        unsafe { (buffer as *mut usize).add(count).write(address) };
        WALKED_COUNT.store(count + 1, SeqCst);
        count + 1 < MAX_FRAMES
    };
    if let Start::AtCallOf(target) = start {
        push(target);
    }
    let mut started = matches!(start, Start::Here);
    backtrace::walk(|address, interrupted| {
        started |= interrupted;
        !started || push(address)
    });
}

/// Prints once: a fault while printing does not start it again.
fn print_walked(printer: &mut Printer) {
    let buffer = WALKED.swap(0, SeqCst);
    if buffer == 0 {
        return;
    }
    // SAFETY: `walk` wrote that many addresses.
    let stack = unsafe { slice::from_raw_parts(buffer as *const usize, WALKED_COUNT.load(SeqCst)) };
    let mut heading = Line::new("in ");
    if printer.is_on_fiber(stack) {
        heading.text("a fiber on ");
    }
    if sys::gettid() == sys::getpid() {
        heading.text("the main thread:");
    } else {
        heading.text("thread ").number(sys::gettid() as usize).text(":");
    }
    drop(heading);
    printer.print(stack);
}

fn wait_for_debugger() {
    const PR_SET_PTRACER: c_int = 0x5961_6d61;
    // SAFETY: the option takes a number. It lets Yama accept a debugger that is not our parent.
    unsafe { sys::prctl(PR_SET_PTRACER, -1isize, 0usize, 0usize, 0usize) };
    Line::new("nurl: waiting for a debugger: gdb -p ").number(sys::getpid() as usize);
    while !is_traced() {
        sys::usleep(50_000);
    }
}

fn is_traced() -> bool {
    const UNTRACED: &[u8] = b"TracerPid:\t0";
    let mut status = [0; 1024];
    let file = sys::open_to_read(c"/proc/self/status");
    // SAFETY: the size is the buffer's, and the descriptor is ours.
    unsafe {
        sys::read(file, status.as_mut_ptr(), status.len());
        sys::close(file);
    }
    file >= 0 && !status.windows(UNTRACED.len()).any(|field| field == UNTRACED)
}

/// `ucontext_t` as words.
#[cfg(target_arch = "x86_64")]
mod arch {
    pub type Registers = [usize; 22];
    pub const SP: usize = 20;
    pub const PC: usize = 21;

    pub unsafe fn before_call(mut registers: Registers) -> Registers {
        // SAFETY: the caller has found the stack pointer readable.
        registers[PC] = unsafe { (registers[SP] as *const usize).read_unaligned() }.wrapping_sub(1);
        registers[SP] += 8;
        registers
    }
}

#[cfg(target_arch = "aarch64")]
mod arch {
    pub type Registers = [usize; 56];
    const LINK: usize = 53;
    pub const SP: usize = 54;
    pub const PC: usize = 55;

    pub unsafe fn before_call(mut registers: Registers) -> Registers {
        registers[PC] = registers[LINK].wrapping_sub(4);
        registers
    }
}
