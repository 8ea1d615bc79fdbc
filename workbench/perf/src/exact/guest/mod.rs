//! The half of the exact counter that lives in the counted process.
//!
//! A fresh copy of this executable maps the program beside itself and runs it from a cache of
//! copied blocks, each of which adds its length to the current node of a call tree. Nothing is
//! emulated but control transfers and the few system calls that would expose or break the copy.
//!
//! # Invariants
//!
//! The `unsafe` code is in `sys`, `state` and the start of threads in `spawn`. It relies on these:
//!
//! 1. Each thread has a window of address space to itself (`layout`), with its own code cache and
//!    tree, and `gs` points into it. No other thread writes there, except to wipe its jump tables.
//! 2. All threads share the first one's thread-local storage and heap. Rust code therefore
//!    allocates only while it holds the [`Process`] lock, and the signal handler never does.
//! 3. The program never sees an address of the cache: its stack holds its own return addresses, and
//!    the cache's are kept in a shadow of the stack.
//! 4. While a block runs, the current node is one of that block's region, so the slots that the
//!    block indexes exist.
//! 5. Translated code changes no register or flag that the program can still read, and is only
//!    interrupted at a `Point`, where its state can be made the program's again.
//! 6. Cache memory is never reused, so a stale return address still leads to code.

mod block;
mod cache;
mod code_map;
mod dispatch;
mod emit;
mod exec;
mod journal;
mod layout;
mod loader;
mod procfs;
mod refusal;
mod signal;
mod spawn;
mod state;
mod sys;
mod syscall;
mod translate;
mod tree;

use std::convert::Infallible;
use std::ffi::OsString;
use std::ops::Range;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use self::code_map::CodeMap;
use self::dispatch::Thread;
use self::exec::Exec;
use self::refusal::Refusal;
use self::signal::Actions;
use self::state::State;

nurl_wb_process::hidden_command!(pub static START = "count" => start);
nurl_wb_process::hidden_command!(static LOAD = "count-program" => load);

/// What the threads of the counted process share.
struct Process {
    ledger: PathBuf,
    exec: Exec,
    auxv: Vec<u8>,
    code: CodeMap,
    /// Code that has gone, in order; each thread remembers how much of this it has seen.
    unloaded: Vec<Range<u64>>,
    actions: Actions,
    heap_end: u64,
    /// Of every thread there has been.
    states: Vec<&'static State>,
    /// Threads that have ended; a new one inherits their translations.
    idle: Vec<Thread>,
}

type Locked = MutexGuard<'static, Process>;

fn lock(process: &'static Mutex<Process>) -> Locked {
    process.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Why this machine cannot run the counter, if it cannot.
pub fn unavailable() -> Option<&'static str> {
    if !std::is_x86_feature_detected!("xsave") || !sys::can_write_fs() {
        return Some("it needs a CPU with XSAVE and FSGSBASE, and Linux 5.9 or newer");
    }
    if [libc::RLIMIT_AS, libc::RLIMIT_DATA, libc::RLIMIT_FSIZE]
        .into_iter()
        .any(|resource| sys::limits(resource)[0] != libc::RLIM_INFINITY)
    {
        return Some(
            "it reserves far more than it uses, so `ulimit -v`, `-d` and `-f` must be unlimited",
        );
    }
    (!sys::can_generate_code())
        .then_some("this system forbids memory that is both writable and executable")
}

/// `LEDGER PROGRAM ARGS...`: becomes the counted program, as its own `execve` would.
fn start(words: Vec<OsString>) -> i32 {
    let [ledger, argv @ ..] = words.as_slice() else { return 2 };
    let Some(program) = argv.first() else { return 2 };
    let failed = || -> Result<Infallible, Refusal> {
        refusal::open(Path::new(ledger))?;
        let envp =
            std::env::vars_os().map(|(name, value)| [name, value].join("=".as_ref())).collect();
        let cannot_start = |error| Refusal::Start {
            program: program.into(),
            cause: nurl_wb_process::obstacle::explain(error, Path::new(program), None),
        };
        let exec = Exec::resolve(program.clone(), argv.to_vec(), envp)
            .map_err(|error| error.or_refusal(cannot_start))?;
        let command = exec.command(Path::new(ledger));
        let errno =
            command.run(|number, args| Some(sys::syscall(number, args))).unwrap_or_default();
        Err(cannot_start(std::io::Error::from_raw_os_error(-errno as i32)))
    };
    let Err(refusal) = failed();
    refusal.stop()
}

/// Runs with an empty environment, so that nothing meant for the program's loader reaches ours.
fn load(words: Vec<OsString>) -> i32 {
    let Some((ledger, exec)) = Exec::from_command(words) else { return 2 };
    match first_thread(ledger, exec) {
        Ok(thread) => spawn::run_thread(thread),
        Err(refusal) => refusal.stop(),
    }
}

fn first_thread(ledger: PathBuf, exec: Exec) -> Result<Thread, Refusal> {
    refusal::open(&ledger)?;
    sys::keep_heap_contiguous();
    let vdso = layout::fence_off_host()?;
    let loaded = loader::load(&exec, vdso)?;
    sys::set_thread_name(Path::new(&exec.name).file_name().unwrap_or_default().as_bytes());
    let process = Process {
        ledger,
        exec,
        auxv: loaded.auxv,
        code: CodeMap::default(),
        unloaded: Vec::new(),
        actions: Actions::inherited(),
        heap_end: layout::HEAP.start,
        states: Vec::new(),
        idle: Vec::new(),
    };
    let process = Box::leak(Box::new(Mutex::new(process)));
    let mut thread = Thread::new(process, &mut lock(process))?;
    thread.begin(loaded.entry);
    thread.state.start_program(loaded.stack_pointer);
    thread.state.attach();
    Ok(thread)
}
