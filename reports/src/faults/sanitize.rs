//! What the sanitizers found.

use nurl_wb_model::faults::Sanitized;

use crate::attention::Headline;
use crate::html::{self, Section};
use crate::{ReportError, Sources, text};

pub fn text(run: &Sanitized, sources: &Sources) -> String {
    let findings: String = run
        .findings
        .iter()
        .map(|finding| format!("\n{}", text::finding(finding, sources)))
        .collect();
    let outcome = text::outcome(run.verdict.into());
    format!("{findings}{outcome} {}: {}\n", text::inert(&run.target), run.summary())
}

pub fn section(run: &Sanitized, sources: &Sources) -> Result<Section, ReportError> {
    let body = run.findings.iter().map(|finding| html::finding(finding, sources)).collect();
    Ok(Section::new("sanitize", "Sanitizers", headline(run, sources), body))
}

pub(crate) fn headline(run: &Sanitized, sources: &Sources) -> Headline {
    let first = run.findings.first().map(|first| match sources.place(first) {
        Some((file, line)) => format!("; the first is {} at {file}:{line}", first.kind),
        None => format!("; the first is {}", first.kind),
    });
    Headline::new(run.verdict, run.summary() + &first.unwrap_or_default()).capitalized()
}
