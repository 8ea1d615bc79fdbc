//! From a thread's addresses to the stack that people read.

use std::borrow::Borrow;

use nurl_runtime::crash::repeats;
use nurl_wb_model::faults::Fold;
use nurl_wb_model::{Frame, Stack};
use nurl_wb_symbols::{AddressSpace, Origin, trim_stack};

/// Of a longer stack, after folding, this many calls or cycles are kept from each end.
const KEPT_AT_EACH_END: usize = 100;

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

struct Entry {
    frame: Frame,
    /// Which call or cycle it came from.
    group: usize,
}

impl Borrow<Frame> for Entry {
    fn borrow(&self) -> &Frame {
        &self.frame
    }
}

pub struct Walked {
    entries: Vec<Entry>,
    /// How often each group occurs.
    times: Vec<usize>,
    /// The first group after those left out, and how many calls they make.
    gap: Option<(usize, usize)>,
}

impl Walked {
    pub fn new(addresses: &[u64], space: &AddressSpace) -> Self {
        let groups: Vec<_> = repeats::fold(addresses).collect();
        let left_out = KEPT_AT_EACH_END..groups.len().saturating_sub(KEPT_AT_EACH_END);
        let calls_in = |groups: &[(&[u64], usize)]| groups.iter().map(|(c, n)| c.len() * n).sum();
        let gap = groups.get(left_out.clone()).filter(|groups| !groups.is_empty()).map(calls_in);
        let kept = groups.iter().enumerate().filter(|(group, _)| !left_out.contains(group));
        let entries = kept.flat_map(|(group, (calls, _))| {
            let frames = calls.iter().flat_map(|&address| space.frames(address));
            frames.map(move |frame| Entry { frame, group })
        });
        Self {
            entries: entries.collect(),
            times: groups.iter().map(|&(_, times)| times).collect(),
            gap: gap.map(|calls| (left_out.end, calls)),
        }
    }

    pub fn frames(&self) -> impl Iterator<Item = &Frame> {
        self.entries.iter().map(|entry| &entry.frame)
    }

    pub fn trimmed(mut self) -> (Stack, Vec<Fold>) {
        self.entries.drain(..machinery_depth(self.frames()));
        trim_stack(&mut self.entries);
        let (mut folds, mut first) = (Vec::new(), 0);
        for group in self.entries.chunk_by(|a, b| a.group == b.group) {
            if let Some((_, calls)) = self.gap.take_if(|(after, _)| group[0].group >= *after) {
                folds.push(Fold::Gap { before: first, calls: calls as u64 });
            }
            let (times, last) = (self.times[group[0].group] as u64, first + group.len() - 1);
            folds.extend((times > 1).then_some(Fold::Repeat { first, last, times }));
            first = last + 1;
        }
        (self.entries.into_iter().map(|entry| entry.frame).collect(), folds)
    }
}

/// How many of the innermost frames only carry out an abort or a panic.
fn machinery_depth<'a>(frames: impl Iterator<Item = &'a Frame>) -> usize {
    let gives_up = |frame: &Frame| {
        GIVING_UP.contains(&&*frame.function) || is_rust_panic(frame) || is_nurl_panic(frame)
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
