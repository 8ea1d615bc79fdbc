//! The self-contained HTML page that every report shares.

pub(crate) mod call_tables;
mod overview;
pub(crate) mod profile;
pub(crate) mod source;
mod stack;
mod text;

use std::fmt::Write;

use askama::Template;
use nurl_wb_model::units;

pub(crate) use stack::function;
pub use stack::{finding, frame_link, stack};
pub(crate) use text::url_path;
pub use text::{escape, escape_into, prose};

pub use crate::attention::Status;

use crate::attention::{Headline, Lead};
use crate::{ReportError, Sources};

const STYLES: [&str; 2] = [include_str!("page.css"), include_str!("source.css")];
/// Each is a module of its own. They talk through the events that `page.js` sends.
const SCRIPTS: [&str; 4] = [
    include_str!("table.js"),
    include_str!("flame.js"),
    include_str!("source.js"),
    include_str!("page.js"),
];

/// One view of a page. `page.css` lists the classes that its body may use.
#[derive(Clone, Debug)]
pub struct Section {
    /// Its anchor.
    pub id: String,
    pub title: String,
    pub status: Status,
    /// The result in one plain sentence, which also serves the terminal summary.
    pub headline: String,
    /// HTML. Where it is empty, the overview's line is all there is to show.
    pub body: String,
    /// What it adds to the overview.
    pub leads: Vec<Lead>,
}

impl Section {
    pub fn new(id: &str, title: &str, headline: Headline, body: String) -> Self {
        Section {
            id: id.into(),
            title: title.into(),
            status: headline.status,
            headline: headline.text,
            body,
            leads: Vec::new(),
        }
    }

    fn has_view(&self) -> bool {
        !self.body.trim().is_empty()
    }
}

#[derive(Template)]
#[template(path = "html/page.html")]
struct Page<'a> {
    title: &'a str,
    about: &'a str,
    overview: Option<String>,
    views: Vec<&'a Section>,
    source: String,
}

/// The whole page. It holds the source lines that were linked through `sources`.
pub fn page(title: &str, sections: &[Section], sources: &Sources) -> Result<String, ReportError> {
    page_about(title, "", sections, sources)
}

/// The same, with a line on where the measurements come from.
pub fn page_about(
    title: &str,
    about: &str,
    sections: &[Section],
    sources: &Sources,
) -> Result<String, ReportError> {
    let overview = (sections.len() > 2).then(|| overview::html(sections, sources)).transpose()?;
    let views = sections.iter().filter(|section| overview.is_none() || section.has_view());
    let views = views.collect();
    Ok(Page { title, about, overview, views, source: source::linked(sources)? }.render()?)
}

/// Parts of which one is shown at a time, each with its name. Empty ones are left out.
pub(crate) fn tabs<'a>(parts: impl IntoIterator<Item = (&'a str, String)>) -> String {
    let mut out = String::from(r#"<div class="tabs">"#);
    for (name, body) in parts.into_iter().filter(|(_, body)| !body.is_empty()) {
        let _ = write!(out, r#"<div class="tab"><h3>{}</h3>{body}</div>"#, escape(name));
    }
    out + "</div>"
}

pub(crate) fn figures<'a>(figures: impl IntoIterator<Item = (&'a str, String)>) -> String {
    let items = figures
        .into_iter()
        .map(|(name, value)| format!("<div><dt>{name}</dt><dd>{}</dd></div>", escape(&value)));
    format!(r#"<dl class="figures">{}</dl>"#, items.collect::<String>())
}

pub(crate) fn note(class: &str, text: &str) -> String {
    format!(r#"<p class="{class}">{}</p>"#, prose(text))
}

/// A sortable table around `rows`. A heading that starts with `>` is that of a column of numbers.
pub(crate) fn table(class: &str, headings: &[&str], rows: &str) -> String {
    let mut out =
        format!(r#"<div class="scroll"><table class="data sortable {class}"><thead><tr>"#);
    for heading in headings {
        let _ = match heading.strip_prefix('>') {
            Some(heading) => write!(out, "<th class=num>{}", escape(heading)),
            None => write!(out, "<th>{}", escape(heading)),
        };
    }
    out + "<tbody>" + rows + "</table></div>"
}

/// A table cell that shows `text` and sorts by `value`.
pub(crate) fn number_cell(value: impl std::fmt::Display, text: &str) -> String {
    format!("<td class=num data-value={value}>{}", escape(text))
}

/// A table cell with a percentage and its bar.
pub(crate) fn share_cell(part: u64, whole: u64) -> String {
    let (share, bar) = (units::percent(part, whole), 100.0 * part as f64 / whole.max(1) as f64);
    format!(r#"<td class="num share" data-value={part} style=--share:{bar:.0}%>{}"#, escape(&share))
}
