//! The source that a page holds, and the links into it.
//!
//! It is stored in inert `<script>` blocks, which `source.js` turns into rows only as they scroll
//! into view. That keeps a file of 250,000 lines as light as a short one.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt::Write;
use std::io;

use serde::Serialize;

use crate::highlight::Highlighter;
use crate::{Sources, json};

pub(super) const BLOCK_LINES: u32 = 100;
/// One of the user's own files is stored whole up to this length; any other, around its linked lines.
const WHOLE_FILE_LINES: u32 = 2000;
const CONTEXT_LINES: u32 = 12;
const EXCERPT_CONTEXT_LINES: u32 = 2;

/// What the viewer needs to know about a file besides its lines.
#[derive(Default, Serialize)]
pub(crate) struct Facts<'a> {
    /// As it is shown.
    pub path: &'a str,
    /// As frames name it.
    pub key: &'a str,
    /// Its rows have coverage counts.
    pub counted: bool,
    pub note: &'static str,
    pub uncalled: Vec<(u32, Cow<'a, str>)>,
}

/// What follows a view's anchor to open the file. With no view, `#` alone, the view stays.
pub(crate) fn file_link(path: &str) -> String {
    format!(":{}", super::url_path(path))
}

/// The same for a line, which this call adds to the page. None where the source is missing.
pub(crate) fn link(path: &str, line: u32, sources: &Sources) -> Option<String> {
    sources.include(path, line).then(|| format!("{}:{line}", file_link(sources.short(path))))
}

/// One file. Each row is what `counts` writes, `|`, and the line as HTML, in which `</script` cannot occur.
pub(crate) fn store(
    facts: &Facts,
    text: &str,
    has_block: impl Fn(u32) -> bool,
    mut counts: impl FnMut(u32, &mut String),
) -> io::Result<String> {
    let json = json::for_script(facts)?;
    let mut out =
        format!(r#"<div hidden class="source-store"><script type="application/json">{json}"#);
    let mut highlighter = Highlighter::for_path(facts.path);
    let mut stored = false;
    for (number, line) in (1..).zip(text.lines()) {
        if number % BLOCK_LINES == 1 {
            stored = has_block(number);
            if stored {
                let _ = write!(out, r#"</script><script type="text/plain" data-first="{number}">"#);
            }
        } else if stored {
            out.push('\n');
        }
        if stored {
            counts(number, &mut out);
            out.push('|');
            highlighter.html(line, &mut out);
        } else {
            highlighter.line(line, |_, _| {});
        }
    }
    Ok(out + "</script></div>\n")
}

/// The files that were linked to, but for those that coverage has stored, and the remarks on all.
pub(super) fn linked(sources: &Sources) -> io::Result<String> {
    let mut out = String::new();
    let mut remarks = BTreeMap::new();
    let marked = sources.marked();
    for (path, marks) in &marked {
        let key = sources.short(path);
        remarks.extend((!marks.remarks.is_empty()).then_some((key, &marks.remarks)));
        let wanted = !marks.stored && !marks.linked.is_empty();
        let Some(file) = wanted.then(|| sources.get(path)).flatten() else { continue };
        let whole = sources.is_own(path) && file.line_count() <= WHOLE_FILE_LINES;
        let has_block = |first: u32| {
            let near = first.saturating_sub(CONTEXT_LINES)..first + BLOCK_LINES + CONTEXT_LINES;
            whole || marks.linked.range(near).next().is_some()
        };
        let facts = Facts { path: key, key, ..Facts::default() };
        out += &store(&facts, file.text(), has_block, |_, _| {})?;
    }
    let remarks = json::for_script(&remarks)?;
    Ok(out + &format!(r#"<script type="application/json" id="remarks">{remarks}</script>"#))
}

/// One line without its indentation, for an element of class `code`.
pub(crate) fn line(path: &str, number: u32, sources: &Sources) -> String {
    const LONGEST: usize = 200;
    let mut out = String::new();
    if let Some(line) = sources.get(path).as_ref().and_then(|file| file.line(number)) {
        Highlighter::for_path(path).html(&crate::text::shortened(line.trim(), LONGEST), &mut out);
    }
    out
}

/// A few lines around `marked`.
pub(super) fn excerpt(path: &str, marked: u32, sources: &Sources) -> String {
    let Some(file) = sources.get(path).filter(|file| file.line(marked).is_some()) else {
        return String::new();
    };
    let mut highlighter = Highlighter::for_path(path);
    let mut out = String::from(r#"<div class="scroll"><table class="excerpt">"#);
    for number in marked.saturating_sub(EXCERPT_CONTEXT_LINES)..=marked + EXCERPT_CONTEXT_LINES {
        let Some(line) = file.line(number) else { continue };
        let class = if number == marked { r#" class="marked""# } else { "" };
        let _ = write!(out, r#"<tr{class}><th>{number}<td class="code">"#);
        highlighter.html(line, &mut out);
    }
    out + "</table></div>"
}
