//! The reference interpreter: runs MIR in this process, and checks each use of memory.
//!
//! A program gets real addresses, real threads, and the same runtime and libc as a compiled one. So it takes the process
//! over, and ends it as it would end its own. `docs/interpreter.md` says what is checked.

mod activation;
mod code;
mod execute;
mod fault;
mod foreign;
mod lock;
mod machine;
mod memory;
mod scalars;
mod session;
mod translate;

use std::ffi::{CString, OsString, c_char, c_int};
use std::fs::File;
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStringExt;
use std::os::unix::process::ExitStatusExt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::ExitStatus;
use std::{io, ptr};

use nurl_mir::Module;
use nurl_sema::Program;

pub use fault::OUT_OF_STEPS;
pub use session::Session;

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// How many calls and rounds of loops the program may make, all threads together. A `fork` starts the count again.
    pub max_steps: Option<u64>,
}

#[derive(Debug, thiserror::Error)]
pub enum LoadError {
    #[error("the interpreter runs only on x86-64")]
    Architecture,
    #[error("the interpreter cannot reserve its address space (is `ulimit -v` set?): {0}")]
    AddressSpace(io::Error),
    #[error(
        "the variables of `{0}` take more than {limit} MiB, which is the interpreter's limit",
        limit = memory::stacks::MAX_FRAME >> 21
    )]
    FrameTooLarge(String),
    #[error("this program has no `main`")]
    NoMain,
}

/// A program that is ready to run. It lasts as long as the process.
#[derive(Clone, Copy)]
pub struct Loaded {
    main: &'static foreign::Callable,
}

/// Translates the program, and opens the libraries that it names.
pub fn load(program: &Program, module: &Module, options: &Options) -> Result<Loaded, LoadError> {
    load_with(program, module, options, &mut translate::Given::default())
}

fn load_with(
    program: &Program,
    module: &Module,
    options: &Options,
    given: &mut translate::Given,
) -> Result<Loaded, LoadError> {
    if !cfg!(target_arch = "x86_64") {
        return Err(LoadError::Architecture);
    }
    memory::reserve().map_err(LoadError::AddressSpace)?;
    execute::set_budget(options.max_steps);
    Ok(Loaded { main: translate::translate(program, module, options, given)? })
}

impl Loaded {
    /// Runs `main`, and ends the process. The first argument is the program's name.
    pub fn run(self, arguments: impl IntoIterator<Item = OsString>) -> ! {
        let as_text = |word: OsString| CString::new(word.into_vec()).unwrap_or_default().into_raw();
        let mut words: Vec<*mut c_char> = arguments.into_iter().map(as_text).collect();
        let count = words.len() as u64;
        words.push(ptr::null_mut());
        foreign::take_over_process();
        let status = self.main.call(&[count, words.as_ptr() as u64]);
        // SAFETY: this is what C does with the result of `main`.
        unsafe { libc::exit(status as i32) }
    }

    /// Runs a later program of a [`Session`], from inside a C function that the one before it called, and that will not return.
    pub fn resume(self) {
        activation::abandon_callers();
        foreign::redirect_frees();
        self.main.call(&[0, 0]);
    }
}

/// Writes out what programs have printed, and tells of a failure as they would.
pub fn flush_output() {
    nurl_runtime::host::nurl_flush_stdout();
}

/// Does `work`, which is to run a program, in a copy of this process that reads nothing and prints to `output`.
/// What it returns is the copy's exit status.
pub fn apart(output: &File, work: impl FnOnce() -> i32) -> io::Result<ExitStatus> {
    let (nothing, mut status) = (File::open("/dev/null")?, 0);
    // SAFETY: glibc keeps its allocator and streams usable in the child, which never returns to the caller's code.
    unsafe {
        match libc::fork() {
            -1 => Err(io::Error::last_os_error()),
            0 => {
                libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL);
                on_exit(end_at_once, 0);
                for (stream, file) in (0..).zip([&nothing, output, output]) {
                    libc::dup2(file.as_raw_fd(), stream);
                }
                libc::_exit(catch_unwind(AssertUnwindSafe(work)).unwrap_or(libc::EXIT_FAILURE))
            }
            child if libc::waitpid(child, &mut status, 0) < 0 => Err(io::Error::last_os_error()),
            _ => Ok(ExitStatus::from_raw(status)),
        }
    }
}

unsafe extern "C" {
    fn on_exit(hook: extern "C" fn(c_int, usize), argument: usize) -> c_int;
}

/// Runs after the program's own exit handlers. Our allocator's would touch, and so copy, much of the toolchain's heap.
extern "C" fn end_at_once(status: c_int, _: usize) {
    // SAFETY: null means every stream.
    unsafe {
        libc::fflush(ptr::null_mut());
        libc::_exit(status)
    }
}

fn leak<T>(value: T) -> &'static T {
    Box::leak(Box::new(value))
}
