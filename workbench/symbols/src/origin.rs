//! Whose code a frame is.

use std::borrow::Borrow;

use nurl_wb_model::{Frame, is_library_source};

use crate::demangle::GENERATED_PREFIX;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    User,
    /// A standard or system library: worth showing, but seldom where the fault is.
    Library,
    /// Made by the NURL compiler: drop glue, check failures.
    Generated,
    /// NURL's runtime, or a sanitizer's.
    Runtime,
    /// What runs before `main`, or before a thread's first function.
    Startup,
}

const NURL_RUNTIME_PREFIXES: &[&str] = &["nurl_", "__nurl_", "<nurl_runtime::"];

const SANITIZER_PREFIXES: &[&str] = &[
    "__asan",
    "__lsan",
    "__tsan",
    "__ubsan",
    "__msan",
    "__sanitizer",
    "__interception",
    "__interceptor_",
    "___interceptor_",
    "asan_thread_start",
];

const STARTUP_FUNCTIONS: &[&str] = &[
    "_start",
    "__libc_start_main",
    "__libc_start_main_impl",
    "__libc_start_call_main",
    "start_thread",
    "clone",
    "clone3",
    "__clone",
    "__clone3",
    "__GI___clone3",
    "__start_context",
];

const LIBRARY_MODULES: &[&str] = &["/lib/", "/lib64/", "/usr/lib/", "/usr/lib64/", "[vdso]"];
const LIBRARY_NAMESPACES: &[&str] = &["std::", "core::", "alloc::", "__rustc::", "__gnu_cxx::"];

fn starts_with_any(text: &str, prefixes: &[&str]) -> bool {
    prefixes.iter().any(|prefix| text.starts_with(prefix))
}

impl Origin {
    pub fn of(frame: &Frame) -> Self {
        Self::of_parts(&frame.function, frame.file.as_deref(), frame.module.as_deref())
    }

    /// From a demangled name, and the source file and binary where known.
    pub fn of_parts(function: &str, file: Option<&str>, module: Option<&str>) -> Self {
        let is_library = file.is_some_and(is_library_source)
            || module.is_some_and(|module| starts_with_any(module, LIBRARY_MODULES));
        // A function with source of the user's is the user's, whatever it is called.
        let may_be_plumbing = file.is_none_or(|file| is_library && !file.ends_with(".nu"));
        let is_nurl_runtime = starts_with_any(function, NURL_RUNTIME_PREFIXES)
            && (!function.contains("::") || function.contains("nurl_runtime::"));
        if function.starts_with(GENERATED_PREFIX) {
            Self::Generated
        } else if starts_with_any(function, SANITIZER_PREFIXES)
            || is_library && file.is_some_and(|file| file.contains("/libsanitizer/"))
            || may_be_plumbing && is_nurl_runtime
        {
            Self::Runtime
        } else if may_be_plumbing && STARTUP_FUNCTIONS.contains(&function) {
            Self::Startup
        } else if is_library || starts_with_any(function, LIBRARY_NAMESPACES) {
            Self::Library
        } else {
            Self::User
        }
    }

    /// Whether reports leave the frame out.
    pub fn is_noise(self) -> bool {
        matches!(self, Self::Generated | Self::Runtime | Self::Startup)
    }
}

/// Removes the noise from a stack (innermost first), and the library code that only starts the
/// user's. A stack that would lose everything stays whole.
pub fn trim_stack<F: Borrow<Frame>>(stack: &mut Vec<F>) {
    let frames = || stack.iter().map(F::borrow);
    if frames().all(|frame| Origin::of(frame).is_noise()) {
        return;
    }
    let is_main = |frame: &Frame| frame.function == "main" || frame.function.ends_with("::main");
    let inner_main = frames().position(is_main);
    // The C entry point of a NURL or Rust program is a second `main`, with no line.
    let is_entry = |index: usize, frame: &Frame| {
        frame.function == "main" && frame.line.is_none() && inner_main != Some(index)
    };
    let outermost = (frames().enumerate())
        .rposition(|(index, frame)| Origin::of(frame) == Origin::User && !is_entry(index, frame));
    if let Some(outermost) = outermost {
        stack.truncate(outermost + 1);
    }
    stack.retain(|frame| !Origin::of(frame.borrow()).is_noise());
}

#[cfg(test)]
mod tests {
    use super::*;

    fn trimmed(frames: &[(&str, Option<&str>)]) -> Vec<String> {
        let frame = |&(function, file): &(&str, Option<&str>)| Frame {
            function: function.into(),
            file: file.map(Into::into),
            line: file.map(|_| 1),
            ..Frame::default()
        };
        let mut stack: Vec<_> = frames.iter().map(frame).collect();
        trim_stack(&mut stack);
        stack.into_iter().map(|frame| frame.function).collect()
    }

    #[test]
    fn a_nurl_stack_keeps_its_library_and_user_frames() {
        let stack = [
            ("nurl_panic", None),
            ("nu.gen.bounds", None),
            ("vec_get[i]", Some("/nurl/stdlib/core/vec.nu")),
            ("nurl_version", Some("/app/main.nu")),
            ("main", Some("/app/main.nu")),
            ("main", None),
            ("__libc_start_main", None),
            ("_start", None),
        ];
        assert_eq!(trimmed(&stack), ["vec_get[i]", "nurl_version", "main"]);
    }

    #[test]
    fn a_main_without_lines_stays_where_it_is_the_only_one() {
        assert_eq!(trimmed(&[("f", None), ("main", None), ("_start", None)]), ["f", "main"]);
    }

    #[test]
    fn a_users_function_may_have_any_name() {
        let stack =
            [("clone", Some("/a.c")), ("nurl_wb::run", None), ("start_thread", Some("/a.c"))];
        assert_eq!(trimmed(&stack), ["clone", "nurl_wb::run", "start_thread"]);
    }

    #[test]
    fn a_sanitizers_own_operator_new_is_its_runtime() {
        let file = "/build/gcc-12/src/libsanitizer/asan/asan_new_delete.cpp";
        let origin = Origin::of_parts("operator new()", Some(file), Some("/lib/libasan.so.8"));
        assert_eq!(origin, Origin::Runtime);
    }

    #[test]
    fn a_stack_of_noise_stays_whole() {
        assert_eq!(trimmed(&[("nurl_init", None), ("_start", None)]), ["nurl_init", "_start"]);
    }
}
