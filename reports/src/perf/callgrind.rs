//! Callgrind's format, for KCachegrind and `callgrind_annotate`.

use std::collections::BTreeMap;
use std::io::{self, Write};

use nurl_wb_model::{Frame, Profile, Unit};

use crate::text::inert;

/// Module, file and name.
type Function<'a> = [&'a str; 3];

#[derive(Default)]
struct Costs {
    by_line: BTreeMap<u32, u64>,
    /// By the calling line and the callee's number: calls, and their cost.
    calls: BTreeMap<(u32, usize), (u64, u64)>,
}

/// An inlined function is written as a call.
pub fn write(profile: &Profile, command: &str, out: &mut dyn Write) -> io::Result<()> {
    let mut functions: Vec<Function> = profile.frames().iter().map(function).collect();
    functions.sort_unstable();
    functions.dedup();
    let numbers: Vec<usize> = profile
        .frames()
        .iter()
        .map(|frame| functions.partition_point(|known| *known < function(frame)))
        .collect();
    let number = |id| numbers[profile.node(id).frame.index()];
    let line = |id| profile.frame(id).line.unwrap_or(0);

    let mut costs: Vec<Costs> = functions.iter().map(|_| Costs::default()).collect();
    let totals = profile.totals();
    for id in profile.node_ids() {
        let node = profile.node(id);
        *costs[number(id)].by_line.entry(line(id)).or_default() += node.weight;
        let Some(parent) = node.parent else { continue };
        let (calls, cost) =
            costs[number(parent)].calls.entry((line(parent), number(id))).or_default();
        *calls += node.calls;
        // Readers add up the calls to a function, so a recursive one's cost must not come twice.
        let mut callers = std::iter::successors(node.parent, |&caller| profile.node(caller).parent);
        if callers.all(|caller| number(caller) != number(id)) {
            *cost += totals[id.index()];
        }
    }

    let event = if profile.unit() == Unit::Instructions { "Ir" } else { profile.unit().name() };
    writeln!(out, "# callgrind format\nversion: 1\ncreator: nurl-wb\ncmd: {}", inert(command))?;
    writeln!(out, "positions: line\nevents: {event}\nsummary: {}", profile.total())?;
    let mut names = Names::default();
    for (function, costs) in functions.iter().zip(&costs) {
        writeln!(out)?;
        names.write(out, ["ob", "fl", "fn"], function)?;
        for (line, weight) in costs.by_line.iter().filter(|&(_, &weight)| weight > 0) {
            writeln!(out, "{line} {weight}")?;
        }
        for (&(line, callee), &(calls, cost)) in &costs.calls {
            names.write(out, ["cob", "cfi", "cfn"], &functions[callee])?;
            // With no calls, the next line would be read as the caller's own cost.
            writeln!(out, "calls={} 0\n{line} {cost}", calls.max(1))?;
        }
    }
    writeln!(out, "\ntotals: {}", profile.total())
}

fn function(frame: &Frame) -> Function<'_> {
    [frame.module.as_deref(), frame.file.as_deref(), Some(&frame.function)]
        .map(|name| name.unwrap_or("???"))
}

/// A name is spelt once, and from then on is a number.
#[derive(Default)]
struct Names<'a>([BTreeMap<&'a str, usize>; 3]);

impl<'a> Names<'a> {
    fn write(
        &mut self,
        out: &mut dyn Write,
        keys: [&str; 3],
        function: &Function<'a>,
    ) -> io::Result<()> {
        for ((known, key), name) in self.0.iter_mut().zip(keys).zip(function) {
            let next = known.len() + 1;
            match *known.entry(name).or_insert(next) {
                number if number == next => writeln!(out, "{key}=({number}) {}", inert(name))?,
                number => writeln!(out, "{key}=({number})")?,
            }
        }
        Ok(())
    }
}
