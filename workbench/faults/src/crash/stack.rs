//! From a thread's addresses to the stack that people read.

use std::borrow::Borrow;

use nurl_runtime::crash::repeats;
use nurl_wb_model::faults::Fold;
use nurl_wb_model::{Frame, Stack};
use nurl_wb_symbols::{AddressSpace, trim_stack};

use crate::giving_up::machinery_depth;

/// Of a longer stack, after folding, this many calls or cycles are kept from each end.
const KEPT_AT_EACH_END: usize = 100;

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
