//! The self-contained HTML page that every report shares.

mod listing;
mod stack;

use askama::Template;

pub use stack::{finding, frame_link, stack};

pub use crate::attention::Status;

use crate::attention::Headline;
use crate::{ReportError, Sources};

/// One measurement's part of a page. `page.css` lists the classes that its body may use.
#[derive(Clone, Debug)]
pub struct Section {
    /// Its anchor.
    pub id: String,
    pub title: String,
    pub status: Status,
    /// The result in one plain sentence, which also serves the terminal summary.
    pub headline: String,
    /// HTML.
    pub body: String,
    /// CSS and JavaScript; the page holds each once.
    pub style: &'static str,
    pub script: &'static str,
}

impl Section {
    pub fn new(id: &str, title: &str, headline: Headline, body: String) -> Self {
        Section {
            id: id.into(),
            title: title.into(),
            status: headline.status,
            headline: headline.text,
            body,
            style: "",
            script: "",
        }
    }
}

#[derive(Template)]
#[template(path = "html/page.html")]
struct Page<'a> {
    title: &'a str,
    /// Beside a summary, those that have more to say than it does.
    sections: Vec<&'a Section>,
    summary: Vec<&'a Section>,
    listings: Vec<listing::Listing>,
    weighed_in: Option<&'a str>,
    style: String,
    script: String,
}

/// The whole page. It ends with the source lines that were linked through `sources`.
pub fn page(title: &str, sections: &[Section], sources: &Sources) -> Result<String, ReportError> {
    let assets = |own: &[&'static str], of: fn(&Section) -> &'static str| {
        let mut assets = own.to_vec();
        for asset in sections.iter().map(of) {
            if !assets.contains(&asset) {
                assets.push(asset);
            }
        }
        assets.join("\n")
    };
    let mut summary: Vec<&Section> =
        if sections.len() > 2 { sections.iter().collect() } else { Vec::new() };
    summary.sort_by_key(|section| section.status);
    let detailed = sections
        .iter()
        .filter(|section| summary.is_empty() || !section.body.trim().is_empty())
        .collect();
    let style = assets(&[include_str!("page.css")], |section| section.style);
    let script =
        assets(&[include_str!("page.js"), include_str!("flame.js")], |section| section.script);
    Ok(Page {
        title,
        sections: detailed,
        summary,
        listings: listing::linked(sources),
        weighed_in: sources.weights().map(|weights| weights.unit.name()),
        style,
        script,
    }
    .render()?)
}

/// One of our own sentences as HTML, with what stands between backticks as code.
pub fn prose(text: &str) -> String {
    let parts: Vec<String> = text.split('`').map(escape).collect();
    if parts.len().is_multiple_of(2) {
        return parts.join("`");
    }
    let markup = parts.into_iter().enumerate();
    markup
        .map(|(index, part)| if index % 2 == 1 { format!("<code>{part}</code>") } else { part })
        .collect()
}

/// Text that is safe in an element or a quoted attribute, of HTML or XML.
pub fn escape(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    escape_into(text, &mut out);
    out
}

pub fn escape_into(text: &str, out: &mut String) {
    let mut done = 0;
    for (at, byte) in text.bytes().enumerate() {
        let replacement = match byte {
            b'<' => "&lt;",
            b'>' => "&gt;",
            b'&' => "&amp;",
            b'"' => "&quot;",
            b'\'' => "&#39;",
            b'\t' | b'\n' | b' '.. => continue,
            // XML has no way to write the other control characters.
            _ => "\u{fffd}",
        };
        out.extend([&text[done..at], replacement]);
        done = at + 1;
    }
    out.push_str(&text[done..]);
}
