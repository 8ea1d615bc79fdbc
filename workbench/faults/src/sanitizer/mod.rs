//! Reports of ASan, LSan, UBSan, TSan and MSan, from clang's runtimes and gcc's.

mod distinct;
mod parse;

use nurl_wb_model::Finding;

pub use distinct::distinct;
pub use parse::parse;

/// For `ASAN_OPTIONS` and its kin: print each frame's full module path and offset, and leave
/// the symbolizing to [`parse`].
pub const RAW_FRAMES: &str = "symbolize=0:color=never:stack_trace_format='    #%n %p (%m+%o)'";

/// One error, or one allocation site's leak.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Report {
    /// Such as `AddressSanitizer`.
    pub tool: String,
    /// Its stacks are whole; see `nurl_wb_symbols::trim_stack`.
    pub finding: Finding,
    pub leak: Option<Leak>,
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
