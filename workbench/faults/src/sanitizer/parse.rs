//! Sanitizer logs to reports.

use std::path::Path;

use nurl_wb_model::{Finding, RelatedStack};
use nurl_wb_symbols::Binaries;

use super::{ALLOC_CHECK, Leak, Log, NURL_RUNTIME, Report, UBSAN};
use crate::frame_text::{FrameText, KnownModules, SourceText};

const FAILURES: &[&str] = &[
    "Sanitizer has encountered a fatal error",
    "Sanitizer: CHECK failed",
    "Sanitizer CHECK failed",
    "FATAL: ThreadSanitizer",
    "FATAL: MemorySanitizer",
    "Sanitizer failed to allocate",
    "ASan runtime does not come first",
    "Shadow memory range interleaves",
    "incompatible ASan runtimes",
    "Sanitizer: failed to read suppressions",
    "Sanitizer: failed to parse suppressions",
    "ERROR: Flag parsing failed",
];

/// UBSan's names for its commonest messages. Beside ASan, gcc's prints its summary elsewhere.
const UNDEFINED_KINDS: &[(&str, &str)] = &[
    ("unsigned integer overflow", "unsigned-integer-overflow"),
    ("signed integer overflow", "signed-integer-overflow"),
    ("division by zero", "integer-divide-by-zero"),
    ("shift exponent", "invalid-shift-exponent"),
    ("left shift of", "invalid-shift-base"),
    ("out of bounds for type", "out-of-bounds-index"),
    ("null pointer of type", "null-pointer-use"),
    ("misaligned address", "misaligned-pointer-use"),
    ("null pointer passed as argument", "invalid-null-argument"),
    ("with insufficient space", "insufficient-object-size"),
];

/// Reads every report in a log, skipping any other text. Frames that are only a module and an
/// offset are resolved through `binaries`.
pub fn parse(log: &str, binaries: &Binaries) -> Log {
    let mut parser = Parser {
        binaries,
        log: Log::default(),
        open: None,
        previous: "",
        modules: KnownModules::default(),
    };
    log.lines().map(str::trim).filter(|line| !line.is_empty()).for_each(|line| parser.line(line));
    parser.close();
    parser.log
}

struct Parser<'a> {
    binaries: &'a Binaries,
    modules: KnownModules,
    log: Log,
    open: Option<Open>,
    /// The last line that was not a frame: it says what the next stack is.
    previous: &'a str,
}

struct Open {
    report: Report,
    stacks: Vec<RelatedStack>,
}

impl<'a> Parser<'a> {
    fn line(&mut self, line: &'a str) {
        if let Some(frame) = FrameText::parse(line) {
            return self.frame(&frame);
        }
        if line.starts_with("binary ") {
            return self.modules.learn(line);
        }
        let line = without_pid(line);
        self.previous = line;
        if FAILURES.iter().any(|failure| line.contains(failure)) {
            self.close();
            self.log.failures.push(line.into());
        } else if let Some(opened) =
            error(line).or_else(|| leak(line)).or_else(|| undefined(line)).or_else(|| nurl(line))
        {
            self.close();
            self.open = Some(opened);
        } else if let Some(summary) = undefined_summary(line).filter(|_| !self.is_in_ubsan_report())
        {
            self.close();
            self.open = Some(summary);
            self.close();
        } else if let Some(open) = &mut self.open {
            if let Some((tool, summary)) = tool_and_text(line, "SUMMARY: ") {
                open.take_kind(tool, summary);
                self.close();
            } else if let Some(detail) = detail(line) {
                let Finding { kind, message, .. } = &mut open.report.finding;
                if message == kind {
                    *message = detail.into();
                } else if !message.contains(detail) {
                    *message = format!("{message}; {detail}");
                }
            }
        }
    }

    fn is_in_ubsan_report(&self) -> bool {
        self.open.as_ref().is_some_and(|open| open.report.tool == UBSAN)
    }

    fn frame(&mut self, text: &FrameText) {
        let Some(open) = &mut self.open else { return };
        if text.number == 0 || open.stacks.is_empty() {
            let label = self.previous.trim_end_matches(':');
            let label = [" here", " at"].iter().fold(label, |l, end| l.trim_end_matches(end));
            open.stacks.push(RelatedStack { label: label.into(), stack: Vec::new() });
        }
        let Some(RelatedStack { stack, .. }) = open.stacks.last_mut() else { return };
        let resolve = |(module, offset)| {
            let module = self.modules.complete(module, text.build_id);
            let binary = self.binaries.get(Path::new(&module.path))?;
            module.is_build_of(&binary).then(|| binary.frames(offset))
        };
        let resolved = text.module.filter(|_| text.source.is_none()).and_then(resolve);
        stack.extend(resolved.unwrap_or_else(|| vec![text.to_frame()]));
    }

    fn close(&mut self) {
        let Some(Open { mut report, stacks }) = self.open.take() else { return };
        let mut stacks = stacks.into_iter();
        let finding = &mut report.finding;
        finding.stack =
            stacks.next().map_or_else(|| Vec::from_iter(report.place.clone()), |first| first.stack);
        finding.related = stacks.collect();
        finding.related.dedup();
        self.log.reports.push(report);
    }
}

impl Open {
    fn new(tool: &str, kind: &str, message: &str) -> Self {
        let finding = Finding::new(kind, message, Vec::new());
        let report =
            Report { tool: tool.into(), finding, leak: None, place: None, is_summary: false };
        Self { report, stacks: Vec::new() }
    }

    fn undefined(kind: &str, message: &str, place: &str) -> Self {
        let text = |source| FrameText { source: Some(source), ..FrameText::default() };
        let mut open = Open::new(UBSAN, kind, message);
        open.report.place = SourceText::parse(place).map(|source| text(source).to_frame());
        open
    }

    /// The summary has the error's proper name, where the first line may have a sentence.
    fn take_kind(&mut self, tool: &str, summary: &str) {
        let kind = first_word(summary);
        let is_vague = kind == "undefined-behavior" || tool == "ThreadSanitizer";
        if self.report.leak.is_none() && tool == self.report.tool && !is_vague {
            self.report.finding.kind = kind.into();
        }
    }
}

fn first_word(text: &str) -> &str {
    text.split([' ', ':']).next().unwrap_or(text)
}

fn without_pid(line: &str) -> &str {
    let split = line.strip_prefix("==").and_then(|rest| rest.split_once("=="));
    split.filter(|(pid, _)| pid.parse::<u32>().is_ok()).map_or(line, |(_, rest)| rest)
}

/// Splits `MARKER` `AddressSanitizer: TEXT`.
fn tool_and_text<'a>(line: &'a str, marker: &str) -> Option<(&'a str, &'a str)> {
    let (tool, text) = line.split_once(marker)?.1.split_once(": ")?;
    (tool.ends_with("Sanitizer") && !tool.contains(' ')).then_some((tool, text))
}

fn before_any<'a>(text: &'a str, ends: &[&str]) -> &'a str {
    ends.iter().fold(text, |text, end| text.split_once(end).map_or(text, |(before, _)| before))
}

fn error(line: &str) -> Option<Open> {
    let (tool, text) =
        tool_and_text(line, "ERROR: ").or_else(|| tool_and_text(line, "WARNING: "))?;
    let message = before_any(text, &[" at pc ", " (pc ", " (pid="]).trim_end_matches(':');
    let kind = match tool {
        // Each leak that follows is a report of its own.
        "LeakSanitizer" if message == "detected memory leaks" => return None,
        "ThreadSanitizer" => before_any(message, &[" (", " on "]),
        _ => first_word(message.trim_start_matches("attempting ")),
    };
    Some(Open::new(tool, kind, message))
}

/// `Direct leak of 8 byte(s) in 1 object(s) allocated from:`
fn leak(line: &str) -> Option<Open> {
    let message = line.strip_suffix(" allocated from:")?;
    let (reach, rest) = message.split_once(" leak of ")?;
    let (bytes, blocks) = rest.strip_suffix(" object(s)")?.split_once(" byte(s) in ")?;
    let direct = !reach.ends_with("Indirect");
    let kind = if direct { "direct-leak" } else { "indirect-leak" };
    let mut open = Open::new("LeakSanitizer", kind, message);
    open.report.leak =
        Some(Leak { bytes: bytes.parse().ok()?, blocks: blocks.parse().ok()?, direct });
    Some(open)
}

/// `a.c:16:15: runtime error: signed integer overflow: ...`
fn undefined(line: &str) -> Option<Open> {
    let (place, message) = line.split_once(": runtime error: ")?;
    let kind = UNDEFINED_KINDS.iter().find(|(words, _)| message.contains(words));
    let kind = kind.map_or("undefined-behavior", |(_, kind)| kind);
    Some(Open::undefined(kind, message, place))
}

/// `SUMMARY: UndefinedBehaviorSanitizer: signed-integer-overflow a.c:16:15 in`
fn undefined_summary(line: &str) -> Option<Open> {
    const MESSAGE: &str = "gcc's UBSan printed the details on the program's standard error";
    let (_, text) = tool_and_text(line, "SUMMARY: ").filter(|(tool, _)| *tool == UBSAN)?;
    let (kind, rest) = text.split_once(' ')?;
    let mut open = Open::undefined(kind, MESSAGE, rest.strip_suffix(" in").unwrap_or(rest));
    open.report.is_summary = true;
    Some(open)
}

/// `nurl panic: MESSAGE`, `nurl crash: SIGSEGV: MESSAGE` or `nurl alloc check: KIND: MESSAGE`
fn nurl(line: &str) -> Option<Open> {
    let (heading, text) = line.strip_prefix("nurl ")?.split_once(": ")?;
    let (tool, (kind, message)) = match heading {
        "panic" => (NURL_RUNTIME, (heading, text)),
        "crash" if text.ends_with("stack overflow") => (NURL_RUNTIME, ("stack-overflow", text)),
        "crash" => (NURL_RUNTIME, text.split_once(": ")?),
        "alloc check" => (ALLOC_CHECK, text.split_once(": ")?),
        _ => return None,
    };
    Some(Open::new(tool, kind, message))
}

/// The part of a line that says what was accessed, or how.
fn detail(line: &str) -> Option<&str> {
    const ACCESSES: &[&str] = &["READ", "WRITE", "Read", "Write", "Atomic read", "Atomic write"];
    if let Some((access, _)) = line.split_once(" of size ")
        && ACCESSES.contains(&access)
    {
        return Some(before_any(line, &[" at 0x"]));
    }
    if let Some((variable, _)) = line.split_once(" <== Memory access") {
        return variable.split_once(") ").map(|(_, name)| name);
    }
    let located = line.starts_with("0x").then(|| line.split_once(" is located "))??.1;
    Some(before_any(located, &[" [0x", " (0x", " defined in "]))
}
