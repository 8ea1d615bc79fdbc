//! The differential flame graph.
//!
//! inferno's own is as wide as the head and colours a frame by its own weight, so a function that
//! has gone is invisible and a caller never shows what its callees gained. Here each stack is as
//! wide as on its larger side, and is labelled and coloured by its change with all that it calls.

use nurl_wb_model::names;
use nurl_wb_model::perf::Comparison;
use nurl_wb_model::profile::CallTree;

use crate::flame::{self, Graph};
use crate::{ReportError, Sources};

const UNCHANGED: [u8; 3] = [226, 228, 232];
const GROWN: [u8; 3] = [244, 92, 84];
const SHRUNK: [u8; 3] = [84, 152, 250];

pub fn svg(comparison: &Comparison) -> Result<String, ReportError> {
    Ok(draw(&tree(comparison), &comparison.summary(), usize::MAX)?.svg)
}

pub(super) fn tree(comparison: &Comparison) -> CallTree {
    CallTree::of_change(&comparison.base.breakdown.profile, &comparison.head.breakdown.profile)
}

pub(super) fn html(tree: &CallTree, sources: &Sources) -> Result<String, ReportError> {
    let hint = "Red stacks grew and blue ones shrank, with all that they call. Each is as wide as on its larger side.";
    draw(tree, "", flame::FRAMES_ON_A_PAGE)?.html(tree, hint, sources)
}

fn draw(tree: &CallTree, title: &str, most_frames: usize) -> Result<Graph, ReportError> {
    let count_name = format!("{} on the larger side", tree.unit().name());
    Graph::draw(tree, title, &count_name, most_frames, |id| {
        let (name, change) =
            (tree.name(tree.call(id).function), tree.change(id).unwrap_or_default());
        let name = names::abbreviated(name, flame::LONGEST_NAME);
        let text = match change.label() {
            label if label.is_empty() => name.into_owned(),
            label => format!("{name} [{label}]"),
        };
        let full = if change.after > change.before { GROWN } else { SHRUNK };
        (text, flame::blend([UNCHANGED, full], change.strength().abs()))
    })
}
