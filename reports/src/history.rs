//! Saved runs and their trends.

use std::fmt::Write;

use nurl_wb_model::history::{Entry, History, Scale, Trend};
use nurl_wb_model::store::{RunInfo, Store};
use nurl_wb_model::units;

use crate::ReportError;
use crate::attention::Headline;
use crate::html::{self, Section, Status, escape};
use crate::plot::{self, Axis, Mark, Plot, Series};
use crate::text::{self, Cell, Table};

const HEADINGS: [&str; 6] = ["Saved (UTC)", "Name", "Commit", "Kind", "Subject", "Result"];
const RUNS_BESIDE_A_REPORT: usize = 30;
const MIB: f64 = 1024.0 * 1024.0;
const SPARKLINE_POINTS: usize = 24;

pub fn text(history: &History) -> String {
    let mut runs = Table::new(&HEADINGS);
    for entry in &history.runs {
        runs.row(cells(entry));
    }
    let mut trends = Table::new(&["Subject", "Figure", "Trend", ">First", ">Latest", ">Change"]);
    let mut any_trend = false;
    for (trend, first, last) in moving(history) {
        let show = |value| Cell::from(trend.quantity.scale.show(value));
        let [subject, name] = [&trend.quantity.subject, &trend.quantity.name].map(Cell::from);
        trends.row([
            subject,
            name,
            Cell::new(text::PLACE, sparkline(trend)),
            show(first),
            show(last),
            change(trend, first, last).into(),
        ]);
        any_trend = true;
    }
    if any_trend { format!("{runs}\n{trends}") } else { runs.to_string() }
}

/// The trends of the newest runs that are saved under `name`, for the page of the last of them.
pub fn of_name(store: &Store, name: &str) -> Result<Option<Section>, ReportError> {
    // A store that cannot be read has already been complained of, by the attempt to save in it.
    trends_section(&History::read(store, Some(name), RUNS_BESIDE_A_REPORT).unwrap_or_default())
}

/// `commit 1a2b3c4d · 2027-01-02 10:00 UTC`
pub fn origin(run: &RunInfo) -> String {
    let commit = commit(run).map(|commit| format!("commit {commit} · "));
    format!("{}{} UTC", commit.unwrap_or_default(), saved_at(run))
}

/// A plot of each figure that has more than one point.
fn trends_section(history: &History) -> Result<Option<Section>, ReportError> {
    let mut plots = String::new();
    for (trend, first, last) in moving(history) {
        let quantity = &trend.quantity;
        let [from, to] = [first, last].map(|value| escape(&quantity.scale.show(value)));
        let (subject, name) = (escape(&quantity.subject), escape(&quantity.name));
        let _ = write!(
            plots,
            r#"<div><h3>{subject}: {name} <span class="note">{from} to {to} ({})</span></h3>{}</div>"#,
            change(trend, first, last),
            plot(history, trend)?
        );
    }
    let (figures, runs) = (moving(history).count() as u64, history.runs.len() as u64);
    let headline =
        format!("{} over {}", units::plural(figures, "figure"), units::plural(runs, "saved run"));
    let body = format!(r#"<div class="plots">{plots}</div>"#);
    Ok((figures > 0)
        .then(|| Section::new("trends", "Trends", Headline::new(Status::Measured, headline), body)))
}

pub fn sections(history: &History) -> Result<Vec<Section>, ReportError> {
    let mut rows = String::new();
    for entry in history.runs.iter().rev() {
        rows += "<tr>";
        rows.extend(cells(entry).map(|cell| format!("<td>{}", escape(&cell))));
    }
    let mut table = html::table("", &HEADINGS, &rows);
    table.extend(
        history
            .skipped
            .iter()
            .map(|cause| format!(r#"<p class="warn">Skipped: {}</p>"#, escape(cause))),
    );
    let status = if history.skipped.is_empty() { Status::Measured } else { Status::Attention };
    let (trends, runs) =
        (trends_section(history)?, units::plural(history.runs.len() as u64, "saved run"));
    let no_trend =
        if trends.is_none() { "; a trend needs the same figure from two commits" } else { "" };
    let runs = Section::new("runs", "Runs", Headline::new(status, runs + no_trend), table);
    Ok(trends.into_iter().chain([runs]).collect())
}

/// The trends with more than one point, each with its first and last value.
fn moving(history: &History) -> impl Iterator<Item = (&Trend, f64, f64)> {
    history.trends.iter().filter_map(|trend| match trend.points.as_slice() {
        [first, .., last] => Some((trend, first.value, last.value)),
        _ => None,
    })
}

pub fn cells(entry: &Entry) -> [String; 6] {
    let figures =
        entry.figures.iter().filter(|figure| figure.quantity.subject == entry.run.subject);
    let figures = figures.map(|figure| {
        format!("{} {}", figure.quantity.scale.show(figure.value), figure.quantity.name)
    });
    let result: Vec<String> = entry.verdict.iter().cloned().chain(figures).collect();
    let run = &entry.run;
    [
        saved_at(run),
        format!("@{}", run.name),
        commit(run).unwrap_or_default(),
        entry.kind.clone(),
        run.subject.clone(),
        result.join(", "),
    ]
}

fn saved_at(run: &RunInfo) -> String {
    run.saved_at.chars().take("2000-01-01T00:00".len()).collect::<String>().replace('T', " ")
}

/// A `+` marks uncommitted changes.
pub fn commit(run: &RunInfo) -> Option<String> {
    Some(run.commit.as_ref()?.chars().take(8).chain(run.dirty.then_some('+')).collect())
}

pub fn change(trend: &Trend, first: f64, last: f64) -> String {
    match trend.quantity.scale {
        _ if first == last => "none".to_owned(),
        Scale::Percent => format!("{:+.1} points", last - first),
        _ if first == 0.0 => "new".to_owned(),
        _ => format!("{:+.2}%", 100.0 * (last - first) / first),
    }
}

pub fn sparkline(trend: &Trend) -> String {
    const BARS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
    let values = trend.points[trend.points.len().saturating_sub(SPARKLINE_POINTS)..]
        .iter()
        .map(|point| point.value);
    let (low, high) =
        (values.clone().fold(f64::MAX, f64::min), values.clone().fold(f64::MIN, f64::max));
    values
        .map(|value| {
            BARS[((value - low) / (high - low).max(f64::MIN_POSITIVE) * 7.0).round() as usize]
        })
        .collect()
}

fn plot(history: &History, trend: &Trend) -> Result<String, ReportError> {
    let tick = |x: f64| {
        let point = trend.points.get(x as usize).filter(|_| x.fract() == 0.0);
        let run = point.map(|point| &history.runs[point.run].run);
        let label = |run| {
            commit(run).unwrap_or_else(|| saved_at(run).chars().skip("2000-".len()).collect())
        };
        run.map(|run| text::inert(&label(run)).into_owned()).unwrap_or_default()
    };
    // A count is drawn as its change, or the fraction of a percent that gates are about would not show.
    let first = trend.points[0].value.max(1.0);
    let (title, origin, unit) = match trend.quantity.scale {
        Scale::Count => ("change, %", first, first / 100.0),
        Scale::Bytes if trend.points.iter().any(|point| point.value >= MIB) => ("MiB", 0.0, MIB),
        Scale::Bytes => ("bytes", 0.0, 1.0),
        Scale::Percent => ("%", 0.0, 1.0),
    };
    let value = |y: f64| ((y * 1e6).round() / 1e6 + 0.0).to_string();
    let points = trend
        .points
        .iter()
        .enumerate()
        .map(|(x, point)| (x as f64, (point.value - origin) / unit))
        .collect();
    let series = vec![Series {
        name: trend.quantity.name.clone(),
        color: plot::BLUE,
        mark: Mark::Dots,
        points,
    }];
    Plot { x: Axis { title: "", label: &tick }, y: Axis { title, label: &value }, series }
        .narrow_svg()
}
