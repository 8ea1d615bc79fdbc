//! Checks the programs that an edit touches, and tells the editor of each file whose diagnostics are new.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use gen_lsp_types as lsp;
use nurl_syntax::Diagnostic;

use super::positions;
use super::workspace::{Place, Workspace};

/// An editor can show no more than this usefully, and one missing `{` can make thousands.
const MAX_PER_FILE: usize = 200;

#[derive(Clone, PartialEq)]
struct Finding {
    shown: lsp::Diagnostic,
    fix: Option<lsp::TextEdit>,
}

type ByFile = BTreeMap<PathBuf, Vec<Finding>>;

#[derive(Default)]
pub struct Findings {
    /// For each program's root, all of its files.
    programs: HashMap<PathBuf, ByFile>,
    published: ByFile,
}

impl Findings {
    pub fn refresh(
        &mut self,
        workspace: &mut Workspace,
        publish: impl Fn(lsp::PublishDiagnosticsParams),
    ) {
        let changed = std::mem::take(&mut workspace.changed);
        if changed.is_empty() {
            return;
        }
        let is_touched = |root: &PathBuf| {
            self.programs
                .get(root)
                .is_some_and(|files| changed.iter().any(|it| files.contains_key(it)))
        };
        let others = workspace
            .documents
            .keys()
            .filter(|path| workspace.roots.get(*path).is_some_and(is_touched));
        let due =
            changed.iter().chain(others).filter(|path| workspace.documents.contains_key(*path));
        let due: Vec<_> =
            due.filter(|path| workspace.library_module(path).is_none()).cloned().collect();
        let mut checked = BTreeSet::new();
        for path in due {
            if workspace.roots.get(&path).is_some_and(|root| checked.contains(root)) {
                continue;
            }
            workspace.with_program(&path, |place| {
                if !checked.insert(place.root.to_owned()) {
                    return;
                }
                place.program.check();
                // Freeing it can wait until the editor has its answer.
                let _lowered = nurl_mir::check(place.program);
                self.programs.insert(place.root.to_owned(), findings_of(&place));
                let files: Vec<_> = self.programs[place.root].keys().cloned().collect();
                files.iter().for_each(|file| {
                    self.publish(file, changed.contains(file), place.workspace, &publish)
                });
            });
        }
        self.programs.retain(|root, _| workspace.roots.values().any(|used| used == root));
        let files: Vec<_> = self.published.keys().cloned().collect();
        files.iter().for_each(|file| self.publish(file, false, workspace, &publish));
    }

    /// An open file is judged by its own program, and any other by all that import it.
    fn publish(
        &mut self,
        file: &Path,
        always: bool,
        workspace: &Workspace,
        publish: impl Fn(lsp::PublishDiagnosticsParams),
    ) {
        let own_root = workspace
            .roots
            .get(file)
            .filter(|root| self.programs.get(*root).is_some_and(|it| it.contains_key(file)));
        let programs =
            self.programs.iter().filter(|(root, _)| own_root.is_none_or(|own| own == *root));
        let mut findings = Vec::new();
        for finding in programs.filter_map(|(_, files)| files.get(file)).flatten() {
            findings.extend((!findings.contains(finding)).then(|| finding.clone()));
        }
        if always || self.published.get(file).map_or(&[][..], Vec::as_slice) != findings {
            let (uri, version) =
                (workspace.uri_of(file), workspace.documents.get(file).map(|it| it.1));
            let diagnostics = findings.iter().map(|finding| finding.shown.clone()).collect();
            publish(lsp::PublishDiagnosticsParams { uri, version, diagnostics });
            self.published.insert(file.into(), findings);
        }
    }

    pub fn fixes(&self, params: lsp::CodeActionParams) -> Vec<lsp::CodeActionResponse> {
        let (uri, lines) =
            (params.text_document.uri, params.range.start.line..=params.range.end.line);
        let findings = self.published.get(&positions::path_of(&uri.0)).into_iter().flatten();
        let action = |finding: &Finding| {
            let fix =
                finding.fix.clone().filter(|_| lines.contains(&finding.shown.range.start.line))?;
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
        findings.filter_map(action).collect()
    }
}

fn findings_of(place: &Place) -> ByFile {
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
