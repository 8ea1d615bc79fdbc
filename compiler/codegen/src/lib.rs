//! The back ends. MIR has decided everything, so they only print.

/// Appends one line to a `String`, which cannot fail.
macro_rules! put {
    ($text:expr, $($format:tt)*) => {{
        let _ = std::fmt::Write::write_fmt(&mut $text, format_args!($($format)*));
        $text.push('\n');
    }};
}

pub mod c;
pub mod llvm;
mod naming;
mod usage;

use nurl_mir::{Module, Part, Partition};
use nurl_sema::Program;

/// One part of a program, and how it is to be printed.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub program: &'a Program<'a>,
    pub module: &'a Module,
    pub partition: &'a Partition,
    pub part: &'a Part,
    pub options: Options,
}

#[derive(Clone, Copy, Debug)]
pub struct Options {
    pub debug_info: bool,
    pub optimised: bool,
    pub sanitize_address: bool,
    pub sanitize_thread: bool,
    /// The sanitizers unwind through them.
    pub frame_pointers: bool,
}

/// Whether there are coverage counters for threads to race on.
fn has_threads(module: &Module) -> bool {
    module.coverage_notes.is_some()
        && module.live_functions.iter().any(|&id| module.functions[id].symbol == "pthread_create")
}
