//! What the library finds out once: its job, its folder, and the functions that it stands in for.

use core::cell::UnsafeCell;
use core::ffi::{CStr, c_int};
use core::sync::atomic::{AtomicU8, AtomicUsize, Ordering};

use super::{modules, sys};
use crate::layout::{Job, flags};

pub mod libc {
    use core::ffi::{c_char, c_int};

    #[link(name = "c")]
    unsafe extern "C" {
        pub static mut environ: *const *const c_char;

        pub fn abort() -> !;
        pub fn clock_gettime(clock: c_int, time: *mut [u64; 2]) -> c_int;
        pub fn dlsym(handle: isize, name: *const c_char) -> usize;
        pub fn fcloseall() -> c_int;
        pub fn getenv(name: *const c_char) -> *const c_char;
        pub fn on_exit(handler: extern "C" fn(c_int, usize), argument: usize) -> c_int;
        pub fn __libc_malloc(size: usize) -> usize;
        pub fn __libc_calloc(count: usize, size: usize) -> usize;
        pub fn __libc_realloc(block: usize, size: usize) -> usize;
        pub fn __libc_free(block: usize);
    }
}

/// The definition of a function that would be used without us.
#[repr(C)]
pub struct Next {
    /// First, so that assembly can jump through it.
    address: AtomicUsize,
    pub name: &'static CStr,
}

impl Next {
    pub const fn new(name: &'static CStr) -> Self {
        Next { name, address: AtomicUsize::new(0) }
    }

    #[inline]
    pub fn address(&self) -> usize {
        match self.address.load(Ordering::Relaxed) {
            0 => self.look_up(),
            address => address,
        }
    }

    /// Calls a function whose arguments and result are integers or pointers.
    ///
    /// # Safety
    /// The function's own rules hold. It ignores arguments beyond those that it takes.
    #[inline]
    pub unsafe fn call<const N: usize>(&self, given: [usize; N]) -> usize {
        type Function = extern "C" fn(usize, usize, usize, usize) -> usize;
        let arg = |index: usize| given.get(index).copied().unwrap_or(0);
        // SAFETY: glibc defines every function that we look up, and the caller vouches for the call.
        let function = unsafe { core::mem::transmute::<usize, Function>(self.address()) };
        function(arg(0), arg(1), arg(2), arg(3))
    }

    #[cold]
    fn look_up(&self) -> usize {
        const RTLD_NEXT: isize = -1;
        // SAFETY: the name is a C string.
        let address = unsafe { libc::dlsym(RTLD_NEXT, self.name.as_ptr()) };
        self.address.store(address, Ordering::Relaxed);
        address
    }
}

pub static MALLOC: Next = Next::new(c"malloc");
pub static CALLOC: Next = Next::new(c"calloc");
pub static REALLOC: Next = Next::new(c"realloc");
pub static FREE: Next = Next::new(c"free");

/// What the allocation hooks do.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    /// Nothing is set up yet.
    Unknown,
    Forward,
    /// As `Forward`, and a call changes it to that: the test of whether calls reach us.
    Probe,
    Heap,
    Leaks,
}

static MODE: AtomicU8 = AtomicU8::new(Mode::Unknown as u8);

#[inline]
pub fn mode() -> Mode {
    match MODE.load(Ordering::Relaxed) {
        0 => start(),
        1 => Mode::Forward,
        2 => {
            set_mode(Mode::Forward);
            Mode::Forward
        }
        3 => Mode::Heap,
        _ => Mode::Leaks,
    }
}

pub fn set_mode(mode: Mode) {
    MODE.store(mode as u8, Ordering::Relaxed);
}

pub struct Setup {
    pub job: Job,
    /// What is known of the allocator, as in a record's header.
    pub flags: u64,
    /// Where the `brk` heap starts.
    pub first_break: usize,
    /// With its last `/`.
    pub folder: &'static [u8],
}

struct SetupCell(UnsafeCell<Setup>);

// SAFETY: it is written only by the first `malloc` and by our constructor. A second thread cannot
// exist before the one (`pthread_create` allocates), and has nothing to read in what the other writes.
unsafe impl Sync for SetupCell {}

static SETUP: SetupCell =
    SetupCell(UnsafeCell::new(Setup { job: Job::Rss, flags: 0, first_break: 0, folder: &[] }));

pub fn get() -> &'static Setup {
    // SAFETY: see `SetupCell`.
    unsafe { &*SETUP.0.get() }
}

/// The address of a symbol that the process may lack, or 0. It asks no library.
macro_rules! weak {
    ($symbol:literal) => {{
        let address: usize;
        core::arch::asm!(
            concat!(".weak ", $symbol), concat!("mov {}, [rip + ", $symbol, "@GOTPCREL]"),
            out(reg) address, options(pure, nomem, nostack),
        );
        address
    }};
}
pub(super) use weak;

/// Whether a sanitizer brings its own allocator, as all but UBSan do.
pub fn is_sanitized() -> bool {
    // SAFETY: it only reads our global offset table.
    unsafe { weak!("__sanitizer_get_allocated_size") != 0 }
}

/// Runs at the first allocation, which may come before our constructor.
#[cold]
fn start() -> Mode {
    set_mode(Mode::Forward);
    // Before glibc 2.34 `dlsym` allocates, so these four need an answer while it runs.
    let stand_ins = [
        (&MALLOC, libc::__libc_malloc as *const ()),
        (&CALLOC, libc::__libc_calloc as *const ()),
        (&REALLOC, libc::__libc_realloc as *const ()),
        (&FREE, libc::__libc_free as *const ()),
    ];
    let first_break = sys::ask(sys::number::BRK, []);
    for (next, stand_in) in stand_ins {
        next.address.store(stand_in as usize, Ordering::Relaxed);
    }
    for (next, _) in stand_ins {
        next.look_up();
    }
    // A sanitizer may be half-way through its own start, so the rest waits for our constructor.
    if !is_sanitized() {
        let flags = allocator_flags();
        let job = configure(flags, first_break);
        set_mode(match job {
            Job::Heap if flags & flags::OWN_MALLOC == 0 => Mode::Heap,
            Job::Leaks if flags == 0 => Mode::Leaks,
            _ => Mode::Forward,
        });
    }
    mode()
}

pub fn configure_sanitized() {
    configure(flags::SANITIZED, 0);
}

fn configure(flags: u64, first_break: usize) -> Job {
    let path = modules::holding(start as *const () as usize).map_or(&[][..], |module| module.name);
    let name_at = path.iter().rposition(|&byte| byte == b'/').map_or(0, |slash| slash + 1);
    let (folder, name) = path.split_at(name_at);
    let job = [Job::Heap, Job::Leaks].into_iter().find(|job| job.file_name().as_bytes() == name);
    let job = job.unwrap_or(Job::Rss);
    // SAFETY: see `SetupCell`.
    unsafe { *SETUP.0.get() = Setup { job, flags, first_break, folder } };
    job
}

fn allocator_flags() -> u64 {
    let malloc = programs(c"malloc");
    let is_ours = |address| modules::same(address, start as *const () as usize);
    if !is_ours(malloc as usize) {
        // An executable that is not position-independent has a stub at this address, and the stub
        // may still lead here.
        set_mode(Mode::Probe);
        let block = malloc(1);
        let reached_us = MODE.swap(Mode::Forward as u8, Ordering::Relaxed) != Mode::Probe as u8;
        programs(c"free")(block);
        if !reached_us {
            return flags::OWN_MALLOC;
        }
    }
    // Other allocators define `__libc_malloc` too, but none of them `fcloseall`.
    let is_glibc = modules::same(MALLOC.address(), Next::new(c"fcloseall").address());
    if is_glibc { 0 } else { flags::FOREIGN_MALLOC }
}

/// The `malloc` or `free` that the program's own calls reach.
pub fn programs(name: &CStr) -> extern "C" fn(usize) -> usize {
    const RTLD_DEFAULT: isize = 0;
    // SAFETY: we define both, so there is one, and each takes one word.
    unsafe { core::mem::transmute(libc::dlsym(RTLD_DEFAULT, name.as_ptr())) }
}

/// The monotonic clock, in ns.
pub fn now() -> u64 {
    const CLOCK_MONOTONIC: c_int = 1;
    let mut time = [0; 2];
    // SAFETY: `time` is a `timespec`.
    unsafe { libc::clock_gettime(CLOCK_MONOTONIC, &mut time) };
    time[0] * 1_000_000_000 + time[1]
}
