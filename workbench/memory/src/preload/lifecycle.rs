//! The start and end of the process, of its threads and of its libraries.

use core::arch::naked_asm;
use core::ffi::{c_char, c_int};
use core::sync::atomic::{AtomicUsize, Ordering};

use super::modules::LinkMap;
use super::setup::{self, Mode, Next, libc, weak};
use super::sys;
use super::{launches, leaks, modules, tracker};
use crate::layout::{Job, LSAN_LOG, flags};

#[cfg_attr(embedded, used, unsafe(link_section = ".init_array"))]
static CONSTRUCTOR: extern "C" fn() = on_load;

extern "C" fn on_load() {
    let mode = setup::mode();
    launches::resolve();
    START_MAIN.address();
    if setup::is_sanitized() {
        setup::configure_sanitized();
    } else {
        // SAFETY: we are never unloaded. This precedes the handler that runs the destructors of all
        // modules, so ours runs after it.
        unsafe { libc::on_exit(on_exit, 0) };
    }
    drop(tracker::lock());
    if mode == Mode::Leaks {
        leaks::plant_canary();
    }
}

static START_MAIN: Next = Next::new(c"__libc_start_main");
static RUN_DESTRUCTORS: AtomicUsize = AtomicUsize::new(0);

/// Its sixth argument is the loader's function that runs all destructors; we put ours in its place.
#[cfg_attr(embedded, unsafe(no_mangle))]
#[unsafe(naked)]
unsafe extern "C" fn __libc_start_main() {
    naked_asm!(
        "mov [rip + {loaders}], r9; lea r9, [rip + {ours}]; jmp [rip + {next}]",
        loaders = sym RUN_DESTRUCTORS, ours = sym before_destructors, next = sym START_MAIN,
    )
}

/// The last moment that is sure to precede LeakSanitizer's check. Where gcc has linked that
/// statically, all that shows of it is a `malloc` in the executable.
extern "C" fn before_destructors() {
    if setup::get().flags & (flags::SANITIZED | flags::OWN_MALLOC) != 0 {
        if setup::get().job == Job::Leaks {
            restore_report_path();
            leaks::plant_canary();
        }
        note_end();
    }
    // SAFETY: the loader passed a function without arguments, or none.
    let run_destructors: Option<extern "C" fn()> =
        unsafe { core::mem::transmute(RUN_DESTRUCTORS.load(Ordering::Relaxed)) };
    if let Some(run_destructors) = run_destructors {
        run_destructors();
    }
}

/// The first report of gcc's UBSan points LeakSanitizer's log at standard error.
#[inline(never)]
fn restore_report_path() {
    // SAFETY: the symbol is a function of this type, or 0.
    let set_path: Option<extern "C" fn(*const c_char)> =
        unsafe { core::mem::transmute(weak!("__sanitizer_set_report_path")) };
    let mut buffer = [0; sys::PATH_MAX];
    let path = sys::join(&mut buffer, &[setup::get().folder, LSAN_LOG.as_bytes()]);
    if let Some((set_path, path)) = set_path.zip(path) {
        set_path(path.as_ptr());
    }
}

extern "C" fn on_exit(status: c_int, _: usize) {
    static EXIT: Next = Next::new(c"exit");
    if setup::mode() == Mode::Leaks && leaks::has_other_threads() {
        // SAFETY: `exit` would do just this next, but it will not get that far.
        unsafe { libc::fcloseall() };
    }
    end(status, EXIT.address());
}

#[cfg_attr(embedded, unsafe(no_mangle))]
#[inline(never)]
extern "C" fn _exit(status: c_int) -> ! {
    exit_now(status)
}

#[cfg_attr(embedded, unsafe(no_mangle))]
#[allow(non_snake_case)]
extern "C" fn _Exit(status: c_int) -> ! {
    exit_now(status)
}

#[inline(never)]
extern "C" fn exit_now(status: c_int) -> ! {
    if !tracker::is_borrowed() {
        end(status, exit_now as *const () as usize);
    }
    sys::exit(status)
}

/// The program's stack ends above the frame of `exit_function`.
fn end(status: c_int, exit_function: usize) {
    // A fork that has not allocated has not leaked.
    if setup::get().job == Job::Leaks && !tracker::has_record() {
        return;
    }
    note_end();
    if setup::mode() == Mode::Leaks {
        leaks::check(status, exit_function);
    }
}

fn note_end() {
    if let Some(mut tracker) = tracker::lock() {
        tracker.note_usage();
        tracker.record.header().flags |= flags::ENDED;
    }
}

#[cfg_attr(embedded, unsafe(no_mangle))]
extern "C" fn dlclose(handle: *const LinkMap) -> c_int {
    static NEXT: Next = Next::new(c"dlclose");
    // SAFETY: the program's own call, with a handle that is a link map.
    let (inside, result) = unsafe { ((*handle).dynamic_section, NEXT.call([handle as usize])) };
    let is_unloaded = setup::mode() != Mode::Forward && modules::holding(inside).is_none();
    if let Some(mut tracker) = is_unloaded.then(tracker::lock).flatten() {
        tracker.stacks.forget_sites();
    }
    result as c_int
}

#[cfg_attr(embedded, unsafe(no_mangle))]
extern "C" fn pthread_create(
    thread: *mut usize,
    attributes: usize,
    start: usize,
    argument: usize,
) -> c_int {
    static NEXT: Next = Next::new(c"pthread_create");
    if setup::mode() != Mode::Leaks {
        // SAFETY: the program's own call.
        return unsafe { NEXT.call([thread as usize, attributes, start, argument]) } as c_int;
    }
    // SAFETY: the attributes are the program's.
    let stack_bytes = unsafe { leaks::own_stack_bytes(attributes) };
    // SAFETY: the program's own call.
    let error = unsafe { NEXT.call([thread as usize, attributes, start, argument]) } as c_int;
    if let Some(mut tracker) = (error == 0).then(tracker::lock).flatten() {
        // SAFETY: it was just written. Should the thread have freed the place already, the scan
        // finds no descriptor at what we read, and ignores it.
        let descriptor = unsafe { thread.read_volatile() };
        tracker.thread_stacks.insert(descriptor as u64, stack_bytes);
    }
    error
}
