//! Shows how a prefix expression was grouped.

use cranelift_entity::PrimaryMap;

use crate::SourceMap;
use crate::ast::{Expr, ExprId, ExprKind};

const MAX_DEPTH: usize = 5;
const MAX_LEAF_CHARACTERS: usize = 32;

/// The expression on one line, with `⟨ ⟩` around each inner operator and its operands.
pub fn grouping(sources: &SourceMap, exprs: &PrimaryMap<ExprId, Expr>, id: ExprId) -> String {
    grouped(sources, exprs, id, 0)
}

fn grouped(
    sources: &SourceMap,
    exprs: &PrimaryMap<ExprId, Expr>,
    id: ExprId,
    depth: usize,
) -> String {
    let expr = &exprs[id];
    let operands = expr.kind.operands();
    let Some(&first) = operands.first().filter(|_| depth < MAX_DEPTH) else {
        return match expr.kind {
            ExprKind::Block(ref statements) if !statements.is_empty() => "{ … }".into(),
            _ => shortened(sources.text(expr.span)),
        };
    };
    let head = crate::Span { start: expr.span.start, end: exprs[first].span.start };
    let mut text = shortened(sources.text(head));
    for operand in operands {
        text += " ";
        text += &grouped(sources, exprs, operand, depth + 1);
    }
    if depth == 0 { text } else { format!("⟨{text}⟩") }
}

fn shortened(source: &str) -> String {
    let text = source.split_whitespace().take(MAX_LEAF_CHARACTERS).collect::<Vec<_>>().join(" ");
    match text.char_indices().nth(MAX_LEAF_CHARACTERS) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text,
    }
}
