//! GitHub Actions workflow commands, which annotate a pull request.

use std::fmt::Write;

use nurl_wb_model::{Check, Outcome};

use super::{origin, plain, worst_first};
use crate::{Sources, text};

/// GitHub shows no more errors than this from one step.
const MAX_ANNOTATIONS: usize = 10;

/// One `::error` line for each finding of a check that did not pass. Every check's first comes before any second.
pub fn annotations(checks: &[Check], sources: &Sources) -> String {
    let failed: Vec<&Check> =
        worst_first(checks).into_iter().filter(|check| check.outcome != Outcome::Pass).collect();
    let turns = (0..MAX_ANNOTATIONS).flat_map(|turn| failed.iter().map(move |check| (turn, check)));
    let mut out = String::new();
    for (turn, check) in
        turns.filter(|(turn, check)| *turn < check.findings.len().max(1)).take(MAX_ANNOTATIONS)
    {
        let finding = check.findings.get(turn);
        let in_repository =
            |(file, _): &(&str, u32)| !file.starts_with('/') && sources.is_own(file);
        let place = finding
            .and_then(|finding| sources.place(finding))
            .filter(in_repository)
            .or(origin(check, sources));
        let place = place
            .map(|(file, line)| format!("file={},line={line},", property(file)))
            .unwrap_or_default();
        let title = property(&format!("{} {}", check.target, check.gate));
        let stacks = finding.map(|finding| plain(finding, sources)).unwrap_or_default();
        let message = format!("{}\n{stacks}", text::inert_lines(&check.summary));
        let _ = writeln!(out, "::error {place}title={title}::{}", data(message.trim_end()));
    }
    out
}

fn data(text: &str) -> String {
    text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(&text::inert(text)).replace(':', "%3A").replace(',', "%2C")
}
