//! Peak RSS against its limits.

use nurl_wb_model::memory::{MemGate, file_name};
use nurl_wb_model::{Verdict, units};

use super::{brief_finding, failure, heap, plot, verdict_line};
use crate::attention::Headline;
use crate::html::{Section, Status, escape, figures, note, number_cell, table};
use crate::text::{self, Table};
use crate::{ReportError, Sources};

const PROGRAMS_SHOWN: usize = 10;

pub fn text(gate: &MemGate, sources: &Sources) -> String {
    let mut out = String::new();
    if gate.rss.programs.len() > 1 {
        let mut table = Table::new(&[">peak RSS", "program"]);
        for program in gate.rss.programs.iter().take(PROGRAMS_SHOWN) {
            table.row([&units::bytes(program.peak_rss_bytes), sources.short(&program.executable)]);
        }
        out += &format!("{table}\n");
    }
    if let Some(heap) = &gate.explanation {
        for holder in heap.holders() {
            out += &format!("{}\n", brief_finding(holder, sources));
        }
        out += &format!("{}\n", share_of_heap(gate, heap.peak_heap_bytes));
    }
    if let Some(why) = &gate.unexplained {
        out += &format!("Heap not measured: {}\n", text::inert_lines(why));
    }
    out + &verdict_line("memgate", gate.verdict, &gate.summary())
}

fn limits(gate: &MemGate) -> Vec<(&'static str, u64)> {
    gate.limits.bounds(&gate.rss).map(|bound| (bound.name, bound.most_bytes)).collect()
}

pub fn section(gate: &MemGate, sources: &Sources) -> Result<Section, ReportError> {
    let limits = limits(gate);
    let measured = [
        ("peak RSS", Some(gate.rss.peak_rss_bytes)),
        ("all processes", gate.rss.together_peak_bytes),
    ];
    let measured = measured.into_iter().filter_map(|(name, bytes)| Some((name, bytes?)));
    let mut body = failure(gate.failure.as_ref());
    body += &figures(
        measured.chain(limits.iter().copied()).map(|(name, bytes)| (name, units::bytes(bytes))),
    );
    body += &plot::svg(&gate.rss, &[], &limits)?;
    if gate.rss.programs.len() > 1 {
        let rows = gate.rss.programs.iter().map(|program| {
            format!("<tr><td>{}", escape(file_name(&program.executable)))
                + &number_cell(program.peak_rss_bytes, &units::bytes(program.peak_rss_bytes))
        });
        body += &table("", &["Program", ">Peak RSS"], &rows.collect::<String>());
    }
    if let Some(heap) = &gate.explanation {
        body += &note("note", &share_of_heap(gate, heap.peak_heap_bytes));
        body += &heap::at_peak(heap, sources)?;
    }
    body.extend(
        gate.unexplained.iter().map(|why| note("warn", &format!("Heap not measured: {why}"))),
    );
    Ok(Section::new("memgate", "Peak memory", headline(gate), body))
}

pub(crate) fn headline(gate: &MemGate) -> Headline {
    let status = match gate.verdict {
        Verdict::Fail => Status::Problem,
        Verdict::Pass if limits(gate).is_empty() => Status::Measured,
        Verdict::Pass => Status::Fine,
    };
    Headline::new(status, gate.summary()).capitalized()
}

fn share_of_heap(gate: &MemGate, peak_heap_bytes: u64) -> String {
    let rest = if peak_heap_bytes < gate.rss.peak_rss_bytes / 2 {
        " Most of the RSS is elsewhere: code, stacks, direct mappings or the allocator's overhead."
    } else {
        ""
    };
    format!("In a second run the heap peaked at {}.{rest}", units::bytes(peak_heap_bytes))
}
