//! Names the cause of each death.

use std::path::Path;

use nurl_runtime::crash::Fault;
use nurl_wb_model::faults::Crash;
use nurl_wb_model::{Finding, Frame};
use nurl_wb_process::{Exit, Finished, signal_name};
use nurl_wb_symbols::Binaries;

use super::snapshot::{LastWords, Snapshot};
use super::stack::Walked;
use super::tracer::{Death, RUST_PANIC_STATUS};
use crate::frame_text::SourceText;
use crate::giving_up::is_rust_panic;
use crate::sanitizer::{self, Report};

pub fn crashes(deaths: Vec<Death>, finished: &Finished, program: &Path) -> Vec<Crash> {
    let stderr = String::from_utf8_lossy(&finished.stderr.bytes);
    let reports = sanitizer::parse(&stderr, &Binaries::default()).reports;
    let (mut crashes, mut root_explained) = (Vec::new(), false);
    for Death { process, snapshot } in deaths {
        let was_asked_to_end = snapshot.fault.is_some_and(|fault| fault.signal == libc::SIGTERM);
        let mut crash = traced(&snapshot, &stderr, &reports);
        match finished.exit {
            Exit::TimedOut(_) if was_asked_to_end => {
                (crash.kind, crash.message) = ("timeout".into(), format!("it {}", finished.exit));
            }
            Exit::Code(_) if was_asked_to_end => continue,
            _ => {}
        }
        if snapshot.thread != process && crash.thread.is_none() {
            crash.thread = Some(format!("thread {} ({})", snapshot.thread, snapshot.thread_name));
        }
        root_explained |= process as u32 == finished.pid;
        crashes.push(crash);
    }
    if !root_explained && !finished.exit.success() {
        let printed = printed(reports, &stderr, finished, crashes.is_empty());
        crashes
            .extend(printed.map(|crash| Crash { program: program.display().to_string(), ..crash }));
    }
    crashes
}

fn traced(snapshot: &Snapshot, stderr: &str, reports: &[Report]) -> Crash {
    let walked = Walked::new(&snapshot.stack, &snapshot.space);
    let passes_through = |function| walked.frames().any(|frame| frame.function == function);
    let on_fiber = passes_through("__nurl_fiber_start");
    let rust_message = || rust_panic(stderr, snapshot.thread as u32).map(|(_, message)| message);
    let (kind, message) = match (&snapshot.last_words, snapshot.fault) {
        (Some(LastWords::NurlPanic(message)), _) => ("panic".into(), message.clone()),
        (Some(LastWords::Glibc(message)), _) => ("SIGABRT".into(), message.clone()),
        (None, Some(fault)) if fault.signal != libc::SIGABRT => of_signal(&fault),
        (None, Some(fault)) if !walked.frames().any(is_rust_panic) => {
            let terminated = passes_through("std::terminate()").then(|| uncaught_exception(stderr));
            terminated
                .flatten()
                .map_or_else(|| of_signal(&fault), |what| ("exception".into(), what))
        }
        (None, _) => ("panic".into(), rust_message().unwrap_or("a Rust panic".into())),
    };
    let same_call = |a: &Frame, b: &Frame| (&a.module, a.offset) == (&b.module, b.offset);
    let misuse =
        reports.iter().filter(|report| report.tool == sanitizer::ALLOC_CHECK).rfind(|report| {
            report
                .finding
                .stack
                .iter()
                .all(|told| walked.frames().any(|seen| same_call(told, seen)))
        });
    let (stack, folds) = walked.trimmed();
    let crash = Crash {
        kind,
        message,
        program: snapshot.program.display().to_string(),
        thread: on_fiber.then(|| "a fiber".into()),
        stack,
        folds,
        related: Vec::new(),
    };
    match sanitizer::distinct(misuse.cloned()).pop() {
        Some(Finding { kind, message, related, .. }) => Crash { kind, message, related, ..crash },
        None => crash,
    }
}

fn of_signal(fault: &Fault) -> (String, String) {
    if fault.is_stack_overflow() {
        return (
            "stack-overflow".into(),
            "a stack overflow, from recursion or a huge frame".into(),
        );
    }
    let at = fault.bad_address().map(|address| format!(" at {address:#x}")).unwrap_or_default();
    (signal_name(fault.signal), format!("{}{at}", fault.meaning()))
}

/// The end of a program that the tracer did not see, from what it printed.
fn printed(
    reports: Vec<Report>,
    stderr: &str,
    finished: &Finished,
    is_alone: bool,
) -> Option<Crash> {
    let fatal = reports.into_iter().rfind(|report| is_alone && report.is_fatal());
    if let Some(Finding { kind, message, stack, related, .. }) = sanitizer::distinct(fatal).pop() {
        return Some(Crash { kind, message, stack, related, ..Crash::default() });
    }
    let (kind, message, stack) = match finished.exit {
        Exit::Code(RUST_PANIC_STATUS) => {
            let (at, message) = rust_panic(stderr, finished.pid).filter(|_| is_alone)?;
            ("panic".into(), message, vec![Frame::at(Frame::UNKNOWN_FUNCTION, at.file, at.line)])
        }
        Exit::Signal(signal) => (signal_name(signal), format!("it {}", finished.exit), Vec::new()),
        Exit::TimedOut(_) => ("timeout".into(), format!("it {}", finished.exit), Vec::new()),
        Exit::Code(_) | Exit::Stopped => return None,
    };
    Some(Crash { kind, message, stack, ..Crash::default() })
}

/// The last `thread 'main' (123) panicked at FILE:LINE:COLUMN:` of a thread, and its message.
/// Before Rust 1.91 the line has no thread id.
fn rust_panic(stderr: &str, thread: u32) -> Option<(SourceText<'_>, String)> {
    stderr.rmatch_indices("thread '").find_map(|(start, _)| {
        let mut lines = stderr[start..].lines();
        let (who, place) = lines.next()?.split_once(" panicked at ")?;
        let is_its = who.ends_with('\'') || who.ends_with(&format!("({thread})"));
        let ends = ["note: run with", "stack backtrace:"];
        let message = lines.take_while(|l| !l.is_empty() && !ends.iter().any(|e| l.starts_with(e)));
        let message = message.take(8).map(str::trim).collect::<Vec<_>>().join("; ");
        Some((SourceText::parse(place.strip_suffix(':')?).filter(|_| is_its)?, message))
    })
}

/// What libstdc++ said, unless several processes said it and there is no telling whose is whose.
fn uncaught_exception(stderr: &str) -> Option<String> {
    const START: &str = "terminate called after throwing an instance of '";
    let mut lines = stderr.split_once(START).filter(|(_, rest)| !rest.contains(START))?.1.lines();
    let class = lines.next()?.trim_end_matches('\'');
    Some(match lines.next().and_then(|line| line.trim().strip_prefix("what():")) {
        Some(what) => format!("uncaught {class}: {}", what.trim()),
        None => format!("uncaught {class}"),
    })
}
