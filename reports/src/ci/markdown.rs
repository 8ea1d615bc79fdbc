//! GitHub-flavoured Markdown, for step summaries and pull-request comments.

use std::fmt::Write;

use nurl_wb_model::{Check, Outcome};

use super::{details, headline, tally, worst_first};
use crate::{Sources, text};

const MAX_FINDINGS: usize = 5;
/// Details stop here, since a pull-request comment holds 65,536 characters.
const MAX_BYTES: usize = 60_000;

pub fn summary(checks: &[Check], sources: &Sources) -> String {
    let mut out = format!(
        "### nurl-wb: {}\n\n| Result | Target | Gate | Summary |\n|---|---|---|---|\n",
        tally(checks)
    );
    let checks = worst_first(checks);
    for check in &checks {
        let result = match check.outcome {
            Outcome::Pass => "✅ pass",
            Outcome::Fail => "❌ **fail**",
            Outcome::Unmeasured => "⚠️ **error**",
        };
        let [target, gate, summary] = [&check.target, &check.gate, headline(check)].map(escape);
        let _ = writeln!(out, "| {result} | {target} | {gate} | {summary} |");
    }
    let has_more = |check: &&&Check| !check.findings.is_empty() || check.summary.contains('\n');
    for check in checks.iter().filter(|check| check.outcome != Outcome::Pass).filter(has_more) {
        let block = code_block(&details(check, MAX_FINDINGS, sources));
        let part = format!("\n#### {}: {}\n\n{block}", escape(&check.target), escape(&check.gate));
        if out.len() + part.len() > MAX_BYTES {
            return out + "\nThe remaining details are in the job's log.\n";
        }
        out += &part;
    }
    out
}

/// One line of text that stays text, in a table too.
pub fn escape(text: &str) -> String {
    let mut out = String::new();
    for c in text::inert(text).chars() {
        if "\\`*_[]<>|&~#$!".contains(c) {
            out.push('\\');
        }
        out.push(c);
        // A backslash does not stop GitHub from notifying `@name`; a zero-width space does.
        if c == '@' {
            out.push('\u{200b}');
        }
    }
    out
}

/// A fenced block that its text cannot close.
pub fn code_block(text: &str) -> String {
    let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run.max(2) + 1);
    format!("{fence}text\n{}\n{fence}\n", text.trim_end())
}
