//! The source that a page's frames link to.

use std::fmt::Write;

use super::escape;
use crate::Sources;
use crate::highlight::Highlighter;

/// One of the user's own files is shown whole up to this length; any other, around its linked lines.
const WHOLE_FILE_LINES: u32 = 2000;
const CONTEXT_LINES: u32 = 12;
const EXCERPT_CONTEXT_LINES: u32 = 2;

pub(super) struct Listing {
    pub name: String,
    pub own: bool,
    pub rows: String,
}

/// The user's own files first.
pub(super) fn linked(sources: &Sources) -> Vec<Listing> {
    let mut listings = Vec::new();
    for (path, linked) in sources.linked() {
        let Some(file) = sources.get(&path) else { continue };
        let own = sources.is_own(&path);
        let whole = own && file.line_count() <= WHOLE_FILE_LINES;
        let mut highlighter = Highlighter::for_path(&path);
        let (mut rows, mut previous) = (String::new(), 0);
        for (number, line) in (1u32..).zip(file.text().lines()) {
            let near = number.saturating_sub(CONTEXT_LINES)..=number + CONTEXT_LINES;
            if !whole && linked.lines.range(near).next().is_none() {
                highlighter.line(line, |_, _| {});
                continue;
            }
            let gap = if std::mem::replace(&mut previous, number) + 1 == number {
                ""
            } else {
                r#" class="gap""#
            };
            let id = format!("s{}-{number}", linked.id);
            let _ = write!(
                rows,
                r##"<tr id="{id}"{gap}><th><a href="#{id}">{number}</a><td class="code">"##
            );
            highlighter.html(line, &mut rows);
        }
        listings.push(Listing { name: escape(sources.short(&path)), own, rows });
    }
    listings.sort_by_key(|listing| !listing.own);
    listings
}

/// A few lines around `marked`.
pub(super) fn excerpt(path: &str, marked: u32, sources: &Sources) -> String {
    let Some(file) = sources.get(path).filter(|file| file.line(marked).is_some()) else {
        return String::new();
    };
    let mut highlighter = Highlighter::for_path(path);
    let mut out = String::from(r#"<div class="scroll"><table class="listing">"#);
    for number in marked.saturating_sub(EXCERPT_CONTEXT_LINES)..=marked + EXCERPT_CONTEXT_LINES {
        let Some(line) = file.line(number) else { continue };
        let class = if number == marked { r#" class="marked""# } else { "" };
        let _ = write!(out, r#"<tr{class}><th>{number}<td class="code">"#);
        highlighter.html(line, &mut out);
    }
    out + "</table></div>"
}
