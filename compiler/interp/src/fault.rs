//! What ends a program against its will, and the report of it.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use nurl_runtime::crash::is_panic_function;
use nurl_runtime::crash::repeats::{self, SHOWN_AT_EACH_END};
use nurl_runtime::host::Line;

use crate::activation::calls;
use crate::code::{Image, Location};
use crate::memory::Misuse;

/// The exit status of a program that has spent its budget, as `timeout` has it.
pub const OUT_OF_STEPS: i32 = 124;
const CANNOT_RUN: i32 = 2;

pub enum Fault<'a> {
    Memory(Misuse),
    StackOverflow,
    TooManyStacks,
    OutOfSteps(u64),
    CannotCall { name: &'a str, reason: &'a str },
    Unreachable,
}

impl Fault<'_> {
    #[cold]
    pub fn report(self) -> ! {
        static IS_REPORTING: AtomicBool = AtomicBool::new(false);
        while IS_REPORTING.swap(true, SeqCst) {
            std::thread::park();
        }
        nurl_runtime::host::nurl_flush_stdout();
        let stack = || calls().flat_map(Image::locate);
        let innermost =
            stack().find(Location::is_own).or_else(|| stack().find(Location::is_in_source));
        let place = innermost.map_or(String::new(), |location| format!("{location}: "));
        say(&format!("nurl: {place}{}", self.message()));
        print_stack();
        if let Fault::Memory(misuse) = &self {
            misuse.history().iter().for_each(|event| say(event));
        }
        // SAFETY: these only end the process.
        unsafe {
            let signal = match self {
                Fault::OutOfSteps(_) => libc::_exit(OUT_OF_STEPS),
                Fault::CannotCall { .. } | Fault::TooManyStacks => libc::_exit(CANNOT_RUN),
                Fault::StackOverflow => libc::SIGSEGV,
                Fault::Memory(_) | Fault::Unreachable => libc::SIGABRT,
            };
            libc::signal(signal, libc::SIG_DFL);
            libc::raise(signal);
            libc::_exit(128 + signal)
        }
    }

    fn message(&self) -> String {
        match self {
            Fault::Memory(misuse) => misuse.to_string(),
            Fault::StackOverflow => "stack overflow".into(),
            Fault::TooManyStacks => format!(
                "the interpreter runs at most {} threads and fibers at once",
                crate::memory::stacks::MAX_STACKS
            ),
            Fault::OutOfSteps(budget) => format!("the program has used all of its {budget} steps"),
            Fault::CannotCall { name, reason } => {
                format!("the interpreter cannot call `{name}`: {reason}")
            }
            Fault::Unreachable => "the program reached code that no valid value leads to".into(),
        }
    }
}

fn say(text: &str) {
    Line::new(text);
}

/// The calls of this thread, with recursion folded.
pub fn print_stack() {
    let is_shown = |at: &Location| at.is_in_source() && !is_panic_function(at.function.as_bytes());
    let stack: Vec<_> = calls().flat_map(Image::locate).filter(is_shown).collect();
    let (mut lines, mut number) = (Vec::new(), 0);
    for (cycle, times) in repeats::fold(&stack) {
        let first = number;
        for location in cycle {
            lines.push(format!("  #{number} {} at {location}", location.function));
            number += 1;
        }
        if times > 1 {
            let last = if cycle.len() > 1 { format!(" to #{}", number - 1) } else { String::new() };
            lines.push(format!("     ... #{first}{last}, {times} times in a row"));
        }
    }
    if lines.len() > 2 * SHOWN_AT_EACH_END {
        lines.splice(SHOWN_AT_EACH_END..lines.len() - SHOWN_AT_EACH_END, ["     ...".into()]);
    }
    lines.iter().for_each(|line| say(line));
}
