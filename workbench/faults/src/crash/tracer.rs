//! The loop that answers the stops of every traced thread.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;

use libc::{c_int, pid_t};
use nurl_wb_symbols::{Binaries, Binary};
use rustc_hash::{FxHashMap, FxHashSet};

use super::breakpoint::{Breakpoint, Site};
use super::ptrace::{self, Resume};
use super::snapshot::Snapshot;
use super::{OnExec, Program};
use crate::sanitizer::Instrumentation;

/// The signals that mean a fault in the program, rather than a wish to end it.
const FAULTS: [c_int; 7] = [
    libc::SIGSEGV,
    libc::SIGBUS,
    libc::SIGILL,
    libc::SIGFPE,
    libc::SIGABRT,
    libc::SIGTRAP,
    libc::SIGSYS,
];
/// Those at which it is worth knowing where the main program was. A time limit sends `SIGTERM`.
const ENDINGS: [c_int; 4] = [libc::SIGTERM, libc::SIGQUIT, libc::SIGXCPU, libc::SIGXFSZ];
pub const RUST_PANIC_STATUS: c_int = 101;

#[derive(Default)]
pub struct Trace {
    pub deaths: Vec<Death>,
    pub programs: Vec<Program>,
}

pub struct Death {
    pub process: pid_t,
    pub snapshot: Snapshot,
}

#[derive(Default)]
struct Process {
    binaries: Binaries,
    /// The latest, and the signal that it would die of. A handler may yet recover from it.
    suspect: Option<(Snapshot, Option<c_int>)>,
}

/// What an executable calls for when it starts.
#[derive(Clone, Copy)]
enum Plan {
    Detach,
    Follow { rust_panic: Option<Site> },
}

pub struct Tracer<'a> {
    on_exec: OnExec<'a>,
    root: pid_t,
    trace: Trace,
    processes: FxHashMap<pid_t, Process>,
    /// By device, inode and time of change: a build may write the same path many times.
    plans: FxHashMap<(u64, u64, i64, i64), Plan>,
    stepping: FxHashSet<pid_t>,
}

impl<'a> Tracer<'a> {
    pub fn new(root: pid_t, on_exec: OnExec<'a>) -> Self {
        Self {
            on_exec,
            root,
            trace: Trace::default(),
            processes: FxHashMap::default(),
            plans: FxHashMap::default(),
            stepping: FxHashSet::default(),
        }
    }

    pub fn run(mut self) -> Trace {
        while let Some((thread, status)) = ptrace::wait() {
            if !libc::WIFSTOPPED(status) {
                self.ended(thread, status);
                continue;
            }
            let signal = libc::WSTOPSIG(status);
            let next = match status >> 16 {
                0 => self.signalled(thread, signal),
                libc::PTRACE_EVENT_EXEC => self.started(thread),
                libc::PTRACE_EVENT_STOP if signal != libc::SIGTRAP => Resume::Listen,
                _ => Resume::Continue(0),
            };
            ptrace::resume(thread, next);
        }
        self.trace
    }

    fn started(&mut self, process: pid_t) -> Resume {
        (self.on_exec)(process as u32);
        self.processes.remove(&process);
        if matches!(self.plan_for(process), Some(Plan::Detach)) {
            return Resume::Detach;
        }
        if let Some(breakpoint) = self.breakpoint_in(process) {
            breakpoint.arm(process);
        }
        Resume::Continue(0)
    }

    /// Worked out afresh each time, so that a fork needs no record of its parent's.
    fn breakpoint_in(&mut self, thread: pid_t) -> Option<Breakpoint> {
        match self.plan_for(thread)? {
            Plan::Follow { rust_panic } => rust_panic?.loaded_in(thread),
            Plan::Detach => None,
        }
    }

    fn plan_for(&mut self, process: pid_t) -> Option<Plan> {
        let link = PathBuf::from(format!("/proc/{process}/exe"));
        let file = link.metadata().ok()?;
        let identity = (file.dev(), file.ino(), file.ctime(), file.ctime_nsec());
        if let Some(&plan) = self.plans.get(&identity) {
            return Some(plan);
        }
        let binary = Binary::open(&link).ok()?;
        let instrumentation = Instrumentation::of(&binary);
        self.trace.programs.push(Program { path: link.read_link().ok()?, instrumentation });
        let plan = match instrumentation.is_any() {
            true => Plan::Detach,
            false => Plan::Follow { rust_panic: Site::of_rust_panic(&binary) },
        };
        Some(*self.plans.entry(identity).or_insert(plan))
    }

    fn signalled(&mut self, thread: pid_t, signal: c_int) -> Resume {
        if !FAULTS.contains(&signal) && !ENDINGS.contains(&signal) {
            return Resume::Continue(signal);
        }
        let process = process_of(thread).unwrap_or(thread);
        if signal == libc::SIGTRAP
            && let Some(breakpoint) = self.breakpoint_in(thread)
        {
            if self.stepping.remove(&thread) {
                breakpoint.arm(thread);
                return Resume::Continue(0);
            }
            if breakpoint.take_hit(thread) {
                // Only the main thread's panic ends a process.
                if thread == process {
                    self.suspect(process, thread, None);
                }
                self.stepping.insert(thread);
                return Resume::Step;
            }
        }
        if FAULTS.contains(&signal) || process == self.root {
            self.suspect(process, thread, Some(signal));
        }
        Resume::Continue(signal)
    }

    fn suspect(&mut self, process: pid_t, thread: pid_t, signal: Option<c_int>) {
        let state = self.processes.entry(process).or_default();
        let Some(snapshot) = Snapshot::take(thread, signal, &state.binaries) else { return };
        let cause = state.suspect.take().filter(|(earlier, _)| snapshot.follows_from(earlier));
        state.suspect = Some((cause.map_or(snapshot, |(earlier, _)| earlier), signal));
    }

    fn ended(&mut self, process: pid_t, status: c_int) {
        self.stepping.remove(&process);
        let suspect = self.processes.remove(&process).and_then(|state| state.suspect);
        let Some((snapshot, signal)) = suspect else { return };
        let died_of_it = match signal {
            // Whether it was the time limit's is settled later, however the program answered it.
            Some(libc::SIGTERM) => true,
            Some(signal) => libc::WIFSIGNALED(status) && libc::WTERMSIG(status) == signal,
            None => libc::WIFEXITED(status) && libc::WEXITSTATUS(status) == RUST_PANIC_STATUS,
        };
        if died_of_it {
            self.trace.deaths.push(Death { process, snapshot });
        }
    }
}

fn process_of(thread: pid_t) -> Option<pid_t> {
    let status = fs::read(format!("/proc/{thread}/status")).ok()?;
    String::from_utf8_lossy(&status)
        .lines()
        .find_map(|line| line.strip_prefix("Tgid:")?.trim().parse().ok())
}
