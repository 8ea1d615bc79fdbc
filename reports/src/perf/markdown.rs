//! A comparison for a pull request.

use std::fmt::Write;

use nurl_wb_model::perf::Comparison;
use nurl_wb_model::{Verdict, names, units};

use super::summary;
use crate::ci::markdown::escape;
use crate::text;

pub fn compare_markdown(comparison: &Comparison, top: usize) -> String {
    let mut out = format!(
        "### Instructions: {}\n\n{}.",
        comparison.percent_text(),
        escape(&comparison.summary())
    );
    if let Some((verdict, limit)) = comparison.verdict.zip(comparison.fail_over_percent) {
        let _ = write!(
            out,
            " That is {} the limit of +{limit}%.",
            if verdict == Verdict::Fail { "**over**" } else { "within" }
        );
    }
    let _ = write!(
        out,
        "\n\n| counter: {} | base | head | change |\n|---|--:|--:|--:|\n",
        comparison.head.counter
    );
    for row in summary::sides(comparison) {
        let _ = writeln!(out, "| {} |", row.join(" | "));
    }
    for (heading, changes) in summary::changes(comparison).filter(|_| top > 0) {
        let _ =
            write!(out, "\n| {heading} | base | head | change | why |\n|---|--:|--:|--:|---|\n");
        for change in changes.iter().take(top) {
            let function = &change.function;
            let [base, head] = [function.base_self, function.head_self].map(units::count);
            let why = escape(&change.why.as_deref().unwrap_or_default().replace('`', ""));
            let name = escape(&names::abbreviated(&function.name, text::LONGEST_NAME));
            let change = units::signed_count(function.self_change());
            let _ = writeln!(out, "| {name} | {base} | {head} | {change} | {why} |");
        }
    }
    for note in summary::compare_notes(comparison) {
        let _ = write!(out, "\n> {}\n", escape(note));
    }
    out
}
