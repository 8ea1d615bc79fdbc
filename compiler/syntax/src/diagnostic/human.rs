//! Diagnostics for a terminal.

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use crate::{Diagnostic, FileId, Severity, SourceMap, Span};

/// `FILE:LINE:COL: error: MESSAGE [CODE]`, then the source excerpts, notes and help.
pub fn render_human(diagnostic: &Diagnostic, sources: &SourceMap, colour: bool) -> String {
    let at = sources.position(diagnostic.span);
    let first_line = format!(
        "{}:{}:{}: {}: {} [{}]",
        sources[at.file].name,
        at.line,
        at.column,
        diagnostic.severity.word(),
        diagnostic.message,
        diagnostic.code.as_str()
    );
    let level = match diagnostic.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
    };
    let mut files = vec![at.file];
    for &(span, _) in &diagnostic.labels {
        let file = sources.file_of(span);
        if !files.contains(&file) {
            files.push(file);
        }
    }
    let name_files = files.len() > 1;
    let group = Group::with_level(level)
        .elements(files.into_iter().map(|file| excerpt(diagnostic, sources, file, name_files)))
        .elements(diagnostic.notes.iter().map(|note| Level::NOTE.message(inert(note))))
        .elements(diagnostic.help.iter().map(|help| Level::HELP.message(inert(help))));
    let renderer = if colour { Renderer::styled() } else { Renderer::plain() };
    format!("{}\n{}\n", inert(&first_line), renderer.render(&[group]))
}

fn excerpt<'a>(
    diagnostic: &'a Diagnostic,
    sources: &'a SourceMap,
    file: FileId,
    named: bool,
) -> Snippet<'a, annotate_snippets::Annotation<'a>> {
    let source = &sources[file];
    let primary = std::iter::once((AnnotationKind::Primary, diagnostic.span, None));
    let labels = diagnostic
        .labels
        .iter()
        .map(|(span, text)| (AnnotationKind::Context, *span, Some(text.as_str())));
    let marks = primary.chain(labels).filter(|&(_, span, _)| sources.file_of(span) == file);
    // One line of a long construct is enough to find it.
    let first_line_of = |span: Span| {
        let range = source.range(span);
        range.start..range.start + source.text()[range].lines().next().map_or(0, str::len)
    };
    Snippet::source(source.text())
        .path(named.then_some(source.name.as_str()))
        .annotations(marks.map(|(kind, span, text)| kind.span(first_line_of(span)).label(text)))
}

/// Messages quote the program, whose control characters must not reach the terminal.
pub fn inert(text: &str) -> String {
    text.replace(char::is_control, "\u{fffd}")
}
