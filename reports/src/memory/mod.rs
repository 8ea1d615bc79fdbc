//! Resident memory, the heap and leaks.

pub mod heap;
pub mod leakgate;
pub mod memgate;
mod plot;

use nurl_wb_model::{Finding, Outcome};
use nurl_wb_symbols::Origin;

use crate::html::escape;
use crate::{Sources, text};

/// The line that ends a gate's terminal output.
fn verdict_line(gate: &str, outcome: impl Into<Outcome>, summary: &str) -> String {
    format!("{gate} {}: {}\n", text::outcome(outcome.into()), text::inert_lines(summary))
}

/// A finding for the terminal, from the library function that the user's code called.
fn brief_finding(mut finding: Finding, sources: &Sources) -> String {
    let users = finding.stack.iter().position(|frame| Origin::of(frame) == Origin::User);
    if let Some(inner @ 2..) = users.map(|users| users.saturating_sub(1)) {
        finding.stack.drain(..inner);
        finding.message += &format!(" ({inner} inner library frames not shown)");
    }
    text::finding(&finding, sources)
}

fn failure(failure: Option<&String>) -> String {
    failure.map(|text| format!(r#"<pre class="bad">{}</pre>"#, escape(text))).unwrap_or_default()
}
