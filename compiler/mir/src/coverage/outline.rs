//! Graphs for functions that are never compiled, from their syntax alone.

use nurl_sema::Program;
use nurl_syntax::ast::{Body, ExprKind};

use super::{ENTRY, EXIT, Graph};

/// The functions that have no instance. With `root_only`, those of the first file alone.
pub fn outline(program: &mut Program, root_only: bool) -> Vec<Graph> {
    let functions = program.uninstantiated(root_only);
    functions
        .into_iter()
        .map(|(name, span, body)| chain(program, Graph::new(program, name, span), &body))
        .collect()
}

/// A node for each line, one after another. It has no branches: how many there are depends on types.
fn chain(program: &Program, mut graph: Graph, body: &Body) -> Graph {
    let mut lines = vec![graph.line];
    for expr in body.exprs.values() {
        match &expr.kind {
            ExprKind::Block(_) => continue,
            ExprKind::Match(_, arms) => {
                lines.extend(arms.iter().map(|arm| program.sources.line(arm.heads[0].1)))
            }
            _ => {}
        }
        lines.push(program.sources.line(expr.span));
    }
    lines.sort();
    lines.dedup();
    let mut last = ENTRY;
    for line in lines {
        let node = graph.node(Some(line));
        graph.arcs.push((std::mem::replace(&mut last, node), node));
    }
    graph.arcs.push((last, EXIT));
    graph
}
