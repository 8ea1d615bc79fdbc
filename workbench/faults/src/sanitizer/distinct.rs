//! Folds the reports of one fault into one finding.

use indexmap::IndexMap;
use nurl_wb_model::{Finding, Frame};
use nurl_wb_symbols::{Origin, trim_stack};
use rustc_hash::FxHashSet;

use super::{Leak, Report, UBSAN};
use crate::giving_up::machinery_depth;

/// One finding, with trimmed stacks, for each kind and place, in the order first seen.
///
/// The place is the stack down to the user's innermost frame. A leak's is its whole stack, since
/// one allocating function serves many owners. A race has two places, in either order.
pub fn distinct(reports: impl IntoIterator<Item = Report>) -> Vec<Finding> {
    let reports = Vec::from_iter(reports);
    let in_full = reports.iter().filter(|report| report.tool == UBSAN && !report.is_summary);
    let in_full: FxHashSet<_> = in_full.map(|report| report.place.clone()).collect();
    let adds_nothing = |report: &Report| {
        is_thread_local_storage(report) || report.is_summary && in_full.contains(&report.place)
    };
    let mut seen: IndexMap<_, Report> = IndexMap::new();
    for mut report in reports.into_iter().filter(|report| !adds_nothing(report)) {
        let Finding { kind, message, stack, .. } = &mut report.finding;
        // The runtime words it as a bad access, to an address that is really the sender's id.
        if kind == "ABRT" {
            *message = "the program aborted".into();
            stack.drain(..machinery_depth(stack.iter()));
        }
        trim_stack(stack);
        report.finding.related.iter_mut().for_each(|related| trim_stack(&mut related.stack));
        let leak = report.leak;
        (seen.entry(identity(&report)))
            .and_modify(|first| {
                first.finding.count += 1;
                if let Some((total, more)) = first.leak.as_mut().zip(leak) {
                    total.bytes = total.bytes.saturating_add(more.bytes);
                    total.blocks = total.blocks.saturating_add(more.blocks);
                }
            })
            .or_insert(report);
    }
    let finish = |Report { mut finding, leak, .. }| {
        if let Some(Leak { bytes, blocks, .. }) = leak {
            finding.message = format!("{bytes} byte(s) leaked in {blocks} object(s)");
        }
        finding
    };
    seen.into_values().map(finish).collect()
}

/// LeakSanitizer loses sight of the thread-local storage of loaded libraries. Its own rule against
/// reporting that works only when it symbolizes for itself.
fn is_thread_local_storage(report: &Report) -> bool {
    report.leak.is_some()
        && report.finding.stack.iter().any(|frame| frame.function.contains("tls_get_addr"))
}

fn identity(report: &Report) -> (String, Vec<Vec<Frame>>) {
    let finding = &report.finding;
    let place = |stack: &[Frame]| {
        // Without a line it may be clang's `free`, which is linked into the executable.
        let is_users = |frame: &Frame| frame.line.is_some() && Origin::of(frame) == Origin::User;
        let user = stack.iter().position(is_users);
        let depth = user.filter(|_| report.leak.is_none()).map_or(stack.len(), |user| user + 1);
        stack[..depth].iter().map(source_place).collect::<Vec<_>>()
    };
    let other_access = finding.related.first().filter(|_| finding.kind == "data race");
    let mut places = vec![place(&finding.stack)];
    places.extend(other_access.map(|other| place(&other.stack)));
    places.sort();
    (finding.kind.clone(), places)
}

/// The same line is the same place in every executable and every inlined copy.
fn source_place(frame: &Frame) -> Frame {
    match frame.location() {
        Some(_) => Frame { module: None, offset: None, inlined: false, ..frame.clone() },
        None => frame.clone(),
    }
}
