//! The compiler's diagnostics in the protocol's terms.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::path::PathBuf;

use gen_lsp_types as lsp;
use nurl_syntax::Diagnostic;

use super::workspace::Place;

/// An editor can show no more than this usefully, and one missing `{` can make thousands.
const MAX_PER_FILE: usize = 200;

#[derive(Clone, PartialEq)]
pub struct Finding {
    pub shown: lsp::Diagnostic,
    fix: Option<lsp::TextEdit>,
}

pub type ByFile = BTreeMap<PathBuf, Vec<Finding>>;

impl Finding {
    pub fn starts_in(&self, lines: &RangeInclusive<u32>) -> bool {
        lines.contains(&self.shown.range.start.line)
    }

    /// Follows its text, where an edit that ended on `line` added or removed lines.
    pub fn shift(&mut self, line: u32, added: i32) {
        for range in
            [&mut self.shown.range].into_iter().chain(self.fix.as_mut().map(|fix| &mut fix.range))
        {
            for end in [&mut range.start, &mut range.end].into_iter().filter(|end| end.line >= line)
            {
                end.line = end.line.saturating_add_signed(added);
            }
        }
    }
}

pub fn fixes(findings: &[Finding], params: lsp::CodeActionParams) -> Vec<lsp::CodeActionResponse> {
    let (uri, lines) = (params.text_document.uri, params.range.start.line..=params.range.end.line);
    let action = |finding: &Finding| {
        let fix = finding.fix.clone().filter(|_| finding.starts_in(&lines))?;
        Some(lsp::CodeActionResponse::CodeAction(lsp::CodeAction {
            title: format!("Write {}", nurl_syntax::diagnostic::quoted(&fix.new_text)),
            kind: Some(lsp::CodeActionKind::QuickFix),
            diagnostics: Some(vec![finding.shown.clone()]),
            edit: Some(lsp::WorkspaceEdit {
                changes: Some([(uri.clone(), vec![fix])].into()),
                ..Default::default()
            }),
            ..Default::default()
        }))
    };
    findings.iter().filter_map(action).collect()
}

/// Each of the program's files is there, even with none.
pub fn findings_of(place: &Place) -> ByFile {
    let sources = &place.program.sources;
    let mut files: ByFile =
        sources.iter().map(|(_, file)| (file.path.clone(), Vec::new())).collect();
    for diagnostic in nurl_driver::in_order(place.program.diagnostics.clone()) {
        let findings =
            files.entry(sources[sources.file_of(diagnostic.span)].path.clone()).or_default();
        findings.extend((findings.len() < MAX_PER_FILE).then(|| finding(place, &diagnostic)));
    }
    files
}

fn finding(place: &Place, diagnostic: &Diagnostic) -> Finding {
    let notes = diagnostic.notes.iter().map(|note| format!("\nnote: {note}"));
    let help = diagnostic.help.iter().map(|help| format!("\nhelp: {help}"));
    let labels = diagnostic.labels.iter();
    let related = labels.map(|(span, text)| {
        lsp::DiagnosticRelatedInformation::new(place.location(*span), text.clone())
    });
    let (location, severity) = match diagnostic.is_error() {
        true => (place.location(diagnostic.span), lsp::DiagnosticSeverity::Error),
        false => (place.location(diagnostic.span), lsp::DiagnosticSeverity::Warning),
    };
    let fix = diagnostic.fix.as_ref().map(|(span, text)| (place.location(*span), text.clone()));
    Finding {
        fix: fix
            .filter(|fix| fix.0.uri == location.uri)
            .map(|(at, text)| lsp::TextEdit::new(at.range, text)),
        shown: lsp::Diagnostic {
            range: location.range,
            severity: Some(severity),
            code: Some(lsp::Code::String(diagnostic.code.as_str().into())),
            code_description: None,
            source: Some("nurl".into()),
            message: lsp::Message::String(
                [diagnostic.message.clone()].into_iter().chain(notes).chain(help).collect(),
            ),
            tags: None,
            related_information: Some(related.collect()),
            data: None,
        },
    }
}
