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

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub target_triple: String,
    pub debug_info: bool,
    pub optimised: bool,
    pub sanitize_address: bool,
    pub sanitize_thread: bool,
    /// The sanitizers unwind through them.
    pub frame_pointers: bool,
}

/// Whether there are coverage counters for threads to race on.
fn has_threads(module: &nurl_mir::Module) -> bool {
    module.coverage_notes.is_some()
        && module.live_functions.iter().any(|&id| module.functions[id].symbol == "pthread_create")
}
