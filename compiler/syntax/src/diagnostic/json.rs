//! Diagnostics for tools.

use serde_json::{Value, json};

use crate::{Diagnostic, SourceMap, Span};

/// One JSON object on one line.
pub fn render_json(diagnostic: &Diagnostic, sources: &SourceMap) -> String {
    let with = |span: Span, key: &str, text: &str| {
        let mut object = place(span, sources);
        object[key] = text.into();
        object
    };
    let mut object = with(diagnostic.span, "message", &diagnostic.message);
    object["format"] = 1.into();
    object["kind"] = "diagnostic".into();
    object["severity"] = diagnostic.severity.word().into();
    object["code"] = diagnostic.code.as_str().into();
    object["labels"] =
        diagnostic.labels.iter().map(|(span, text)| with(*span, "message", text)).collect();
    object["notes"] = json!(diagnostic.notes);
    object["help"] = json!(diagnostic.help);
    object["fix"] =
        json!(diagnostic.fix.as_ref().map(|(span, text)| with(*span, "replacement", text)));
    format!("{object}\n")
}

fn place(span: Span, sources: &SourceMap) -> Value {
    let start = sources.position(span);
    let end = sources.position(Span { start: span.end, end: span.end });
    json!({
        "file": sources[start.file].name,
        "line": start.line,
        "column": start.column,
        "end_line": end.line,
        "end_column": end.column,
    })
}
