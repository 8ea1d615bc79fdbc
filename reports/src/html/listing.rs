//! The source that a page's frames link to.

use std::fmt::Write;

use nurl_wb_model::units;

use super::escape;
use crate::Sources;
use crate::highlight::Highlighter;
use crate::sources::LinkedFile;

/// One of the user's own files is shown whole up to this length; any other, around its linked lines.
const WHOLE_FILE_LINES: u32 = 2000;
const UNFOLDED_LINES: u32 = 200;
const CONTEXT_LINES: u32 = 12;
const EXCERPT_CONTEXT_LINES: u32 = 2;
/// A line that costs less than one part in this many shows no figure.
const WEIGHT_RESOLUTION: u64 = 1000;

pub(super) struct Listing {
    pub name: String,
    pub own: bool,
    /// It can be shown unfolded.
    pub short: bool,
    pub has_remarks: bool,
    pub rows: String,
}

/// The user's own files first.
pub(super) fn linked(sources: &Sources) -> Vec<Listing> {
    let mut listings: Vec<Listing> = sources
        .linked()
        .iter()
        .filter_map(|(path, linked)| listing(path, linked, sources))
        .collect();
    listings.sort_by_key(|listing| (!listing.own, !listing.has_remarks));
    listings
}

fn listing(path: &str, linked: &LinkedFile, sources: &Sources) -> Option<Listing> {
    let (file, own) = (sources.get(path)?, sources.is_own(path));
    let whole = own && file.line_count() <= WHOLE_FILE_LINES;
    let weights =
        sources.weights().and_then(|weights| Some((weights.files.get(path)?, weights.total)));
    let mut highlighter = Highlighter::for_path(path);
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
        let _ = write!(rows, r##"<tr id="{id}"{gap}><th><a href="#{id}">{number}</a>"##);
        rows.extend(
            weights
                .map(|(lines, total)| weight_cell(lines.get(&number).copied().unwrap_or(0), total)),
        );
        rows += r#"<td class="code">"#;
        highlighter.html(line, &mut rows);
        let remarks = linked.lines.get(&number).into_iter().flatten();
        rows.extend(
            remarks.map(|remark| format!(r#"<div class="remark">{}</div>"#, escape(remark))),
        );
    }
    let has_remarks = linked.lines.values().any(|remarks| !remarks.is_empty());
    Some(Listing {
        name: sources.short(path).to_owned(),
        own,
        short: file.line_count() <= UNFOLDED_LINES,
        has_remarks,
        rows,
    })
}

fn weight_cell(weight: u64, total: u64) -> String {
    if weight <= total / WEIGHT_RESOLUTION {
        return r#"<td class="weight">"#.to_owned();
    }
    let share = units::percent(weight, total);
    format!(
        r#"<td class="weight" style="--share:{share}" title="{}">{share}"#,
        units::count(weight)
    )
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
