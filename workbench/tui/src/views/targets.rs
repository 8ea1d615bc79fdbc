//! The overview's list of targets, each with its latest verdicts.

use nurl_wb_model::Outcome;
use nurl_wb_model::history::Entry;
use nurl_wb_reports::attention::Status;
use nurl_wb_reports::history::commit;
use nurl_wb_reports::text::inert;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use super::Context;
use crate::canvas::{Canvas, marked, tail};
use crate::data::Subject;
use crate::theme::{ACCENT, BOLD, MUTED, sign};
use crate::widgets::list::{Focus, List};
use crate::widgets::table::{Column, Table};

pub fn draw(canvas: &mut Canvas, area: Rect, list: &mut List, focus: Focus, cx: &Context) {
    let origin = match (cx.config, &cx.subject.runnable) {
        (Some(_), Some(_)) => "nurl-wb.toml".to_owned(),
        _ if cx.subjects.len() > 1 => format!("{} of {}", cx.current + 1, cx.subjects.len()),
        _ => String::new(),
    };
    let body = canvas.pane(area, "Targets", Line::styled(origin, MUTED));
    let longest = cx.subjects.iter().map(|subject| inert(&subject.name).width()).max().unwrap_or(0);
    let has_gates = cx.subjects.iter().any(|one| one.gates.len() + one.results.gates.len() > 0);
    let room = if has_gates { area.width / 3 } else { area.width.saturating_sub(32) };
    let columns = [
        Column::text("", 1),
        Column::text("", longest.clamp(1, room.max(1).into()) as u16),
        Column::stretch("", 1),
        Column::figure("", 24).from(if has_gates { 110 } else { 50 }),
    ];
    let table = Table::new(area, columns);
    list.selected = cx.current;
    list.draw(canvas, body, cx.subjects.len(), focus, |canvas, cells, index| {
        let subject = &cx.subjects[index];
        let entry = cx.history.latest(|part| part.subject == subject.name).next();
        let entry = entry.filter(|_| subject.runnable.is_some());
        let verdicts = verdicts(subject, cx);
        let gate = |&(name, outcome): &(&str, Option<Outcome>)| {
            let status = outcome.map_or(Status::NotApplicable, Status::from);
            [sign(status), Span::raw(format!(" {name}  "))]
        };
        let when = match subject.results.run.as_ref().or(entry.map(|entry| &entry.run)) {
            _ if cx.job.is_some_and(|job| job.subject == index) => {
                Line::styled("measuring…", ACCENT)
            }
            Some(run) => {
                let parts: Vec<String> = commit(run).into_iter().chain([cx.age(run)]).collect();
                Line::styled(parts.join(" · "), MUTED)
            }
            None if subject.runnable.is_some() => Line::styled("not measured", MUTED),
            None => Line::default(),
        };
        let name = Span::styled(tail(&subject.name, table.widths[1]), BOLD);
        let status = sign(status(subject, entry, &verdicts, index == cx.current, cx));
        let name = marked(name, cx.query.filter(|_| focus.is_held));
        table.row(
            canvas,
            cells,
            [status.into(), name, verdicts.iter().flat_map(gate).collect(), when],
        );
    });
}

/// Only the current target's runs are loaded. The history knows the others' verdicts.
fn verdicts<'a>(subject: &'a Subject, cx: &Context) -> Vec<(&'a str, Option<Outcome>)> {
    if subject.runnable.is_none() {
        let checks = subject.results.gates.iter();
        return checks.map(|check| (check.gate.as_str(), Some(check.outcome))).collect();
    }
    let latest = |gate: &str| {
        let loaded = subject.results.gates.iter().find(|check| check.gate == gate);
        let parts = cx.history.runs.iter().rev().flat_map(|entry| &entry.parts);
        let mut own = parts.filter(|part| part.subject == subject.name && part.name == gate);
        loaded.map(|check| check.outcome).or_else(|| own.find_map(|part| part.outcome))
    };
    subject.gates.iter().map(|&(gate, _)| (gate, latest(gate))).collect()
}

fn status(
    subject: &Subject,
    entry: Option<&Entry>,
    verdicts: &[(&str, Option<Outcome>)],
    is_current: bool,
    cx: &Context,
) -> Status {
    let of_gates = verdicts.iter().filter_map(|&(_, outcome)| outcome).max().map(Status::from);
    let digest = is_current.then(|| cx.digest()).flatten();
    let of_results =
        digest.and_then(|digest| digest.headlines.iter().map(|(_, one)| one.status).min());
    let of_entry = entry.map(|entry| match entry.verdict.as_deref() {
        Some("fail") => Status::Problem,
        Some("unmeasured") => Status::Unmeasured,
        _ => Status::Measured,
    });
    let of_failure = subject.failure.as_ref().map(|_| Status::Unmeasured);
    let of_file = (!subject.results.is_empty()).then_some(Status::Measured);
    of_failure.or(of_gates).or(of_results).or(of_entry).or(of_file).unwrap_or(Status::NotApplicable)
}
