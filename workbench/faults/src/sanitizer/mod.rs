//! Reports of ASan, LSan, UBSan, TSan and MSan, from clang's runtimes and gcc's, and those of
//! NURL's own runtime, which prints its stacks the same way.

mod distinct;
mod instrumentation;
mod logs;
mod parse;

use nurl_wb_model::{Finding, Frame};

pub use distinct::distinct;
pub use instrumentation::Instrumentation;
pub use logs::{ProcessLog, log_into, read_logs, turns_off_leak_check};
pub use parse::parse;

/// Values of [`Report::tool`].
pub const UBSAN: &str = "UndefinedBehaviorSanitizer";
pub const NURL_RUNTIME: &str = "nurl";
pub const ALLOC_CHECK: &str = "nurl alloc check";

/// For `ASAN_OPTIONS` and its kin: print each frame's full module path and offset, and leave
/// the symbolizing to [`parse`]. The format is terse, since gcc 12's runtimes clear a buffer for
/// each of its characters.
pub const RAW_FRAMES: &str = "symbolize=0:color=never:stack_trace_format='#%n (%m+%o)'";

/// One error, or one allocation site's leak.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Report {
    /// Such as `AddressSanitizer`.
    pub tool: String,
    /// Its stacks are whole; see `nurl_wb_symbols::trim_stack`.
    pub finding: Finding,
    pub leak: Option<Leak>,
    /// UBSan's own word on the place, which its summary repeats.
    place: Option<Frame>,
    /// Only the summary was in this log. Beside ASan, gcc's UBSan prints the rest on standard error.
    is_summary: bool,
}

impl Report {
    /// Whether its kind of error ends the process by default.
    pub fn is_fatal(&self) -> bool {
        let goes_on = [UBSAN, "ThreadSanitizer", "LeakSanitizer"].contains(&&*self.tool);
        !goes_on
            || ["SEGV", "BUS", "FPE", "ILL", "ABRT", "stack-overflow"]
                .contains(&&*self.finding.kind)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Leak {
    pub bytes: u64,
    pub blocks: u64,
    /// False where only other leaked blocks point to these.
    pub direct: bool,
}

/// What a log holds.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Log {
    pub reports: Vec<Report>,
    /// Lines in which a sanitizer says that it could not do its work. With any, the absence of
    /// reports proves nothing.
    pub failures: Vec<String>,
}
