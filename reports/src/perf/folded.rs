//! Folded stacks: `main;parse;next 1200`, one line for each stack with a weight of its own.

use std::io::{self, Write};

use nurl_wb_model::Profile;
use nurl_wb_model::profile::NodeId;

use crate::flame;

/// In the order of the names, so that equal profiles give equal files.
pub fn write(profile: &Profile, out: &mut dyn Write) -> io::Result<()> {
    let profile = profile.by_function();
    let labels: Vec<String> =
        profile.frames().iter().map(|frame| flame::label(&frame.function)).collect();
    let label = |id: NodeId| labels[profile.node(id).frame.index()].as_str();
    let mut by_parent: Vec<NodeId> = profile.node_ids().collect();
    by_parent.sort_unstable_by_key(|&id| (profile.node(id).parent, label(id)));
    let children = |parent: Option<NodeId>| {
        let rest = &by_parent[by_parent.partition_point(|&id| profile.node(id).parent < parent)..];
        rest[..rest.partition_point(|&id| profile.node(id).parent == parent)].iter().rev()
    };

    let mut stack = String::new();
    // Each with the length of its callers' text.
    let mut pending: Vec<(NodeId, usize)> = children(None).map(|&id| (id, 0)).collect();
    while let Some((id, callers)) = pending.pop() {
        stack.truncate(callers);
        stack += label(id);
        if profile.node(id).weight > 0 {
            writeln!(out, "{stack} {}", profile.node(id).weight)?;
        }
        stack.push(';');
        pending.extend(children(Some(id)).map(|&child| (child, stack.len())));
    }
    Ok(())
}
