//! The frames that only carry out an abort, a panic or a throw.

use nurl_wb_model::Frame;
use nurl_wb_symbols::Origin;

/// The functions through which a program gives up. What they call explains nothing.
const GIVING_UP: &[&str] = &[
    "abort",
    "__GI_abort",
    "raise",
    "__GI_raise",
    "__assert_fail",
    "__GI___assert_fail",
    "malloc_printerr",
    "__fortify_fail",
    "__GI___fortify_fail",
    "std::terminate()",
    "__cxa_throw",
    "__cxa_rethrow",
    "core::option::unwrap_failed",
    "core::option::expect_failed",
    "core::result::unwrap_failed",
    "rust_panic",
    "__rustc::rust_panic",
];

/// The same for libstdc++'s, by the start of their names.
const GIVING_UP_PREFIXES: &[&str] = &["std::__throw_", "std::__glibcxx_assert_fail("];

/// How many of the innermost frames only carry out an abort or a panic.
pub fn machinery_depth<'a>(frames: impl Iterator<Item = &'a Frame>) -> usize {
    let gives_up = |frame: &Frame| {
        GIVING_UP.contains(&&*frame.function)
            || GIVING_UP_PREFIXES.iter().any(|prefix| frame.function.starts_with(prefix))
            || is_rust_panic(frame)
            || is_nurl_panic(frame)
    };
    // Linked statically and without lines, the C library looks like the user's own code.
    let is_users = |frame: &Frame| frame.line.is_some() && Origin::of(frame) == Origin::User;
    let innermost = frames.take_while(|frame| gives_up(frame) || !is_users(frame));
    let before_main = innermost.take_while(|frame| !frame.function.ends_with("main"));
    before_main.enumerate().filter(|(_, frame)| gives_up(frame)).last().map_or(0, |(at, _)| at + 1)
}

fn is_nurl_panic(frame: &Frame) -> bool {
    let may_be_nurl = frame.file.as_ref().is_none_or(|file| file.ends_with(".nu"));
    // It is the one such name that a program may give a function of its own.
    let is_users =
        frame.function == "panic" && frame.file.is_some() && Origin::of(frame) == Origin::User;
    may_be_nurl && !is_users && nurl_runtime::crash::is_panic_function(frame.function.as_bytes())
}

pub fn is_rust_panic(frame: &Frame) -> bool {
    let name = &frame.function;
    name.starts_with("core::panicking::") || name.starts_with("std::panicking::begin_panic")
}
