//! Stacks and findings, with links to their source.

use std::fmt::Write;

use nurl_wb_model::{Finding, Frame, names};

use super::{escape, prose, source};
use crate::{Sources, text};

/// `file:line`, as a link where the source is at hand.
pub fn frame_link(path: &str, line: u32, sources: &Sources) -> String {
    let place = format!("{}:{line}", escape(sources.short(path)));
    match source::link(path, line, sources) {
        Some(link) => format!(r##"<a class="place" href="#{link}">{place}</a>"##),
        None => format!(r#"<span class="place">{place}</span>"#),
    }
}

/// A long name is abbreviated, and whole under the pointer.
pub(crate) fn function(name: &str) -> String {
    match names::abbreviated(name, text::LONGEST_NAME) {
        short if short == name => format!("<code>{}</code>", escape(name)),
        short => format!(r#"<code title="{}">{}</code>"#, escape(name), escape(&short)),
    }
}

/// The frames, with the source of the `culprit` among them.
pub fn stack(frames: &[Frame], culprit: Option<&Frame>, sources: &Sources) -> String {
    let (folded, shown) = frames.split_at(sources.inner_workings(frames));
    let shown = list(shown, folded.len(), culprit, sources);
    if folded.is_empty() {
        return shown;
    }
    let (count, folded) = (folded.len(), list(folded, 0, None, sources));
    format!(
        r#"<details class="inner"><summary class="note">{count} frames inside the library</summary>{folded}</details>{shown}"#
    )
}

fn list(frames: &[Frame], first: usize, culprit: Option<&Frame>, sources: &Sources) -> String {
    let mut out = format!(r#"<ol class="stack" start="{first}">"#);
    for frame in frames {
        let place = match (frame.location(), &frame.module) {
            (Some((path, line)), _) => frame_link(path, line, sources),
            (None, Some(module)) => format!(
                r#"<span class="place">{}</span>"#,
                escape(&text::module_place(module, frame.offset))
            ),
            (None, None) => String::new(),
        };
        let inlined = if frame.inlined { r#" <span class="note">inlined</span>"# } else { "" };
        let blamed = frame
            .location()
            .filter(|_| culprit.is_some_and(|culprit| std::ptr::eq(culprit, frame)));
        let excerpt =
            blamed.map(|(path, line)| source::excerpt(path, line, sources)).unwrap_or_default();
        let _ = write!(out, "<li>{} {place}{inlined}{excerpt}</li>", function(&frame.function));
    }
    out + "</ol>"
}

pub fn finding(finding: &Finding, sources: &Sources) -> String {
    if let Some((path, line)) = sources.blamed(finding).and_then(Frame::location) {
        sources.mark_finding(path, line, format!("{}: {}", finding.kind, finding.detail()));
    }
    let times = if finding.count > 1 {
        format!(r#" <span class="note">{} times</span>"#, finding.count)
    } else {
        String::new()
    };
    let mut out = format!(
        r#"<article class="finding"><h4><span class="kind">{}</span> {}{times}</h4>{}"#,
        escape(&finding.kind),
        prose(finding.detail()),
        if finding.has_places() {
            stack(&finding.stack, sources.blamed(finding), sources)
        } else {
            String::new()
        }
    );
    for related in &finding.related {
        let _ = write!(
            out,
            "<h5>{}</h5>{}",
            escape(&related.label),
            stack(&related.stack, sources.culprit(&related.stack), sources)
        );
    }
    out + "</article>"
}
