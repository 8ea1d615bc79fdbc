//! The answers about a whole buffer: its outline, its canonical form and its hidden copies.

use gen_lsp_types::{self as lsp, Position, Range, SymbolKind};
use nurl_mir::EventKind;
use nurl_syntax::{SourceFile, Span};

use super::workspace::Workspace;
use super::{mend, positions};
use crate::outline::{Item, Kind, Outline};
use crate::{files, format, insight};

pub fn symbols(
    workspace: &Workspace,
    params: lsp::DocumentSymbolParams,
) -> Option<lsp::DocumentSymbolResponse> {
    let path = positions::path_of(&params.text_document.uri.0);
    let text = workspace.texts.get(&path)?;
    let (sources, file) =
        files::alone(&path, mend::mended(text, None).unwrap_or_else(|| text.clone()), false)
            .ok()?;
    let items = Outline::of(&sources, file).items;
    Some(lsp::DocumentSymbolResponse::DocumentSymbolList(
        items.iter().map(|item| symbol(&sources[file], item)).collect(),
    ))
}

#[allow(deprecated, reason = "the structure has no default, and so needs its old field")]
fn symbol(file: &SourceFile, item: &Item) -> lsp::DocumentSymbol {
    let kind = match item.kind {
        Kind::Function => SymbolKind::Function,
        Kind::Struct => SymbolKind::Struct,
        Kind::Enum => SymbolKind::Enum,
        Kind::Global if item.signature.starts_with(": ~") => SymbolKind::Variable,
        Kind::Global => SymbolKind::Constant,
        Kind::Trait => SymbolKind::Interface,
        Kind::Impl => SymbolKind::Object,
        Kind::Field => SymbolKind::Field,
    };
    lsp::DocumentSymbol {
        name: if item.kind == Kind::Impl { &item.signature } else { &item.name }.clone(),
        detail: Some(item.signature.clone()),
        kind,
        tags: None,
        deprecated: None,
        range: positions::range(file, item.span),
        selection_range: positions::range(file, item.name_span),
        children: Some(item.members.iter().map(|member| symbol(file, member)).collect()),
    }
}

/// One edit, from the first line that changes to the last, so that the rest keeps its marks.
pub fn format(
    workspace: &Workspace,
    params: lsp::DocumentFormattingParams,
) -> Option<Vec<lsp::TextEdit>> {
    let path = positions::path_of(&params.text_document.uri.0);
    let text = workspace.texts.get(&path)?;
    let formatted = format::canonical(&path, text, &workspace.options).ok()?;
    // Line ends are the editor's business.
    let [old, new] = [text, &formatted]
        .map(|text| text.split('\n').map(|line| line.trim_end_matches('\r')).collect::<Vec<_>>());
    if old == new {
        return Some(Vec::new());
    }
    let shorter = old.len().min(new.len()) - 1;
    let head = old.iter().zip(&new).take(shorter).take_while(|(a, b)| a == b).count();
    let tail = old
        .iter()
        .rev()
        .zip(new.iter().rev())
        .take(shorter - head)
        .take_while(|(a, b)| a == b)
        .count();
    let last = old.len() - tail - 1;
    let range = Range::new(
        Position::new(head as u32, 0),
        Position::new(last as u32, old[last].encode_utf16().count() as u32),
    );
    Some(vec![lsp::TextEdit::new(
        range,
        new[head..new.len() - tail].join(if text.contains("\r\n") { "\r\n" } else { "\n" }),
    )])
}

/// Only the functions in view are lowered, with their callees.
pub fn hidden_copies(
    workspace: &mut Workspace,
    params: lsp::InlayHintParams,
) -> Option<Vec<lsp::InlayHint>> {
    workspace.with_program(&positions::path_of(&params.text_document.uri.0), |place| {
        let file = &place.program.sources[place.file];
        let [start, end] = [params.range.start, params.range.end]
            .map(|it| file.start() + positions::offset(file.text(), it) as u32);
        place.program.check_within(Some(Span { start, end }));
        let events = insight::distinct_events(nurl_mir::explain(place.program)?).into_iter();
        let copies = events.filter(|event| {
            event.kind == EventKind::Copy && (start..=end).contains(&event.span.start)
        });
        let hint = |event: nurl_mir::Event| lsp::InlayHint {
            position: place.location(event.span).range.start,
            label: lsp::Label::String("copy".into()),
            kind: None,
            text_edits: None,
            tooltip: Some(lsp::Tooltip::String(event.text)),
            padding_left: None,
            padding_right: Some(true),
            data: None,
        };
        Some(copies.map(hint).collect())
    })?
}
