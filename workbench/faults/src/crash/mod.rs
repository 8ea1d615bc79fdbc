//! Runs a program under `ptrace`, and explains each process of it that dies.

mod breakpoint;
mod explain;
mod ptrace;
mod snapshot;
mod stack;
mod tracer;

use std::io;
use std::path::PathBuf;
use std::sync::mpsc;

use nurl_runtime::crash::PANIC_SECTION;
use nurl_wb_model::faults::Crash;
use nurl_wb_process::{Finished, Launch, LaunchError, Output};
use nurl_wb_symbols::Binary;
use object::Object;

use crate::sanitizer::Instrumentation;
use tracer::{Trace, Tracer};

pub struct Watched {
    pub finished: Finished,
    pub crashes: Vec<Crash>,
    /// The executables that were seen to start. What a sanitized one starts is not seen.
    pub programs: Vec<Program>,
    /// Why the program could not be traced. Crashes are then known only from what it printed.
    pub untraced: Option<io::Error>,
}

#[derive(Clone, Debug)]
pub struct Program {
    pub path: PathBuf,
    pub instrumentation: Instrumentation,
}

impl Program {
    fn at(path: PathBuf) -> Self {
        let binary = Binary::open(&path);
        Self { instrumentation: binary.map(|b| Instrumentation::of(&b)).unwrap_or_default(), path }
    }
}

/// Follows threads and child processes. One with a sanitizer is let go when it starts, because
/// LeakSanitizer has to trace it.
pub fn watch(mut launch: Launch) -> Result<Watched, LaunchError> {
    if matches!(launch.stderr, Output::Inherit | Output::Stderr) {
        launch.stderr = Output::Echo;
    }
    let main = Program::at(launch.program.clone());
    let (finished, trace) = if main.instrumentation.is_any() {
        (launch.run()?, Ok(Trace::default()))
    } else {
        run_traced(&without_own_backtrace(&launch), &launch, &mut |_| {})?
    };
    let (Trace { deaths, mut programs }, untraced) = match trace {
        Ok(trace) => (trace, None),
        Err(refusal) => (Trace::default(), Some(refusal)),
    };
    let crashes = explain::crashes(deaths, &finished, &main.path);
    if programs.is_empty() {
        programs.push(main);
    }
    Ok(Watched { finished, crashes, programs, untraced })
}

/// Gets the id of each process that has loaded a new executable, and has yet to run any of it.
pub type OnExec<'a> = &'a mut (dyn FnMut(u32) + Send);

/// Runs a program, and follows it as [`watch`] does. The error is why it could not be followed.
pub fn follow_execs(
    launch: &Launch,
    on_exec: OnExec,
) -> Result<(Finished, io::Result<()>), LaunchError> {
    run_traced(launch, launch, on_exec).map(|(finished, trace)| (finished, trace.map(drop)))
}

fn run_traced(
    launch: &Launch,
    untraced: &Launch,
    on_exec: OnExec,
) -> Result<(Finished, io::Result<Trace>), LaunchError> {
    let held = launch.spawn_held()?;
    let root = held.pid() as libc::pid_t;
    let (attached, has_attached) = mpsc::channel();
    std::thread::scope(|scope| {
        // A thread of its own waits for tracees only, not for the children of the other threads.
        let tracer = scope.spawn(move || {
            ptrace::seize(root)?;
            attached.send(()).ok();
            Ok(Tracer::new(root, on_exec).run())
        });
        let finished = match has_attached.recv() {
            Ok(()) => held.release().wait(),
            Err(_) => {
                drop(held);
                untraced.run()
            }
        };
        let trace = tracer.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        Ok((finished?, trace))
    })
}

/// A NURL program need not print the stack that the tracer is about to show better.
fn without_own_backtrace(launch: &Launch) -> Launch {
    const SWITCH: &str = "NURL_CRASH_REPORT";
    let is_nurl =
        |binary: Binary| binary.with_elf(|file| file.section_by_name(PANIC_SECTION).is_some());
    let is_ours_to_set =
        launch.env_value(SWITCH).is_none() && Binary::open(&launch.program).is_ok_and(is_nurl);
    if is_ours_to_set { launch.clone().env(SWITCH, "0") } else { launch.clone() }
}
