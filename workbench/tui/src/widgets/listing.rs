//! Highlighted source, with counts or costs beside it and what was found on each line.

use std::sync::Arc;

use nurl_wb_model::coverage::{Coverage, FileCoverage, LineState, LineView};
use nurl_wb_model::profile::LineWeight;
use nurl_wb_model::{Measurement, Unit, units};
use nurl_wb_reports::coverage::untested;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::list::List;
use crate::canvas::{Canvas, inset, marked, share, split_bottom, split_columns, tail};
use crate::data::{Layer, Lookup, Note, Place, Text, coverage_in};
use crate::keys::{Action, Motion};
use crate::theme::{BAD, BOLD, COPY, GOOD, HOT, MUTED, PLACE, PLAIN, SELECTED, WARN};
use crate::views::Context;

/// A note gets at least this much room, at the cost of the code.
const NOTE_WIDTH: u16 = 22;

#[derive(Default)]
pub struct Listing {
    /// The cursor is on the place's line.
    pub list: List,
    /// How many columns are scrolled out on the left.
    pub shift: usize,
}

/// What the layer knows of one line.
enum Beside<'a> {
    Nothing,
    Counts(LineView<'a>),
    Cost(LineWeight, Unit, u64),
}

pub fn covered_file<'a>(coverage: &'a Coverage, path: &str) -> Option<(usize, &'a FileCoverage)> {
    let mut files = coverage.files.iter().enumerate();
    files.find(|(_, file)| path.ends_with(&file.path) && coverage.source_path(file) == path)
}

impl Listing {
    pub fn at(line: u32) -> Self {
        let mut listing = Listing::default();
        listing.list.jump(line.saturating_sub(1) as usize);
        listing
    }

    /// One that is not `is_active` is a preview, which a click opens.
    pub fn draw(
        &mut self,
        canvas: &mut Canvas,
        area: Rect,
        place: &Place,
        is_active: bool,
        cx: &Context,
    ) {
        let lookup = cx.text(&place.path);
        let title = tail(&cx.short((&place.path, place.line)), area.width.saturating_sub(4));
        let remark = match &lookup {
            Lookup::Found(text) if is_newer(text, place, cx) => {
                Line::styled("▲ edited since it was measured", WARN)
            }
            _ => Line::styled(legend(place), MUTED),
        };
        let body = canvas.pane(area, Span::styled(title, PLACE), remark);
        match lookup {
            Lookup::Found(text) => self.draw_text(canvas, body, &text, place, is_active, cx),
            Lookup::Reading => canvas.waiting(body),
            Lookup::Missing => {
                let path = tail(&place.path, body.width.saturating_sub(2));
                canvas.notice(
                    body,
                    &["This source file is not here".into(), Line::styled(path, MUTED)],
                );
            }
        }
        if !is_active {
            canvas.on_click(area, [Action::Open]);
        }
    }

    fn draw_text(
        &mut self,
        canvas: &mut Canvas,
        area: Rect,
        text: &Arc<Text>,
        place: &Place,
        is_active: bool,
        cx: &Context,
    ) {
        let (area, details) = split_bottom(area, u16::from(area.height > 4));
        let count = text.file.line_count() as usize;
        let rows: Vec<(usize, Rect)> = self.list.rows(area, count).collect();
        let first = rows.first().map_or(1, |&(index, _)| index as u32 + 1);
        let besides = besides(place, first, rows.len(), cx);
        let digits = count.max(99).ilog10() as u16 + 1;
        for ((&(index, cells), mut code), beside) in
            rows.iter().zip(text.lines(first, cx.workers)).zip(besides)
        {
            let (number, is_cursor) = (index as u32 + 1, index == self.list.selected);
            let notes = cx.notes(&place.path, number);
            let (numbers, rest) = split_columns(cells, digits);
            canvas.put(numbers, Line::styled(number.to_string(), MUTED).right_aligned());
            let rest = canvas.put(rest, gutter(&beside, &place.layer));
            let mut rest =
                canvas.put(rest, notes.first().map_or("  ".into(), |note| sign(note, " ")));
            if matches!(beside, Beside::Counts(LineView { count: 0, .. })) {
                code.spans.iter_mut().for_each(|span| span.style = BAD);
            }
            let code = marked(shifted(code, self.shift), cx.query.filter(|_| is_active));
            let reserved =
                if notes.is_empty() || is_cursor { 0 } else { NOTE_WIDTH.min(rest.width / 3) };
            rest.width -= reserved;
            rest = canvas.put(rest, if is_cursor { code.patch_style(BOLD) } else { code });
            rest.width += reserved;
            if rest.width > 8 {
                canvas.put(split_columns(rest, 2).1, spelled(&notes));
            }
            if is_cursor {
                canvas.style(
                    Rect { x: area.x, width: numbers.width + 2, ..numbers }.intersection(area),
                    SELECTED,
                );
                let mut line = spelled(&notes);
                line.spans.extend(explain(&beside, &place.layer));
                canvas.put(inset(details, 1), line);
            }
            canvas.on_click(cells, [Action::Move(Motion::To(index))]);
        }
        self.list.scroll_bar(canvas, area, count);
    }
}

fn legend(place: &Place) -> String {
    match &place.layer {
        Layer::Plain => String::new(),
        Layer::Cost(weights) => {
            format!("{}: each line's share, with its calls", weights.metric.name())
        }
        Layer::Coverage(measured) => {
            let file =
                coverage_in(measured).and_then(|coverage| covered_file(coverage, &place.path));
            let ratios = file.into_iter().flat_map(|(_, file)| file.summary().measured().take(2));
            ratios.map(|(kind, ratio)| format!("{ratio} of {kind}")).collect::<Vec<_>>().join(" · ")
        }
    }
}

/// A run from another checkout cannot be judged by the dates of the files here.
fn is_newer(text: &Text, place: &Place, cx: &Context) -> bool {
    let measured: Option<&Arc<Measurement>> = match &place.layer {
        Layer::Plain => None,
        Layer::Coverage(measured) => Some(measured),
        Layer::Cost(weights) => Some(&weights.measurement),
    };
    let mut parts = cx.subject.results.parts.iter().filter(|_| cx.subject.runnable.is_some());
    let part = parts.find(|part| measured.is_some_and(|one| Arc::ptr_eq(one, &part.measurement)));
    part.and_then(|part| part.time()).zip(text.modified).is_some_and(|(run, edit)| edit > run)
}

fn besides<'a>(place: &'a Place, first: u32, count: usize, cx: &Context) -> Vec<Beside<'a>> {
    let numbers = (first..).take(count);
    match &place.layer {
        Layer::Plain => numbers.map(|_| Beside::Nothing).collect(),
        Layer::Coverage(measured) => {
            let file =
                coverage_in(measured).and_then(|coverage| covered_file(coverage, &place.path));
            let lines = file.into_iter().flat_map(|(_, file)| file.line_views());
            let mut lines = lines.skip_while(|line| line.number < first).peekable();
            let beside = |number| {
                lines.next_if(|line| line.number == number).map_or(Beside::Nothing, Beside::Counts)
            };
            numbers.map(beside).collect()
        }
        Layer::Cost(weights) => {
            let lines = weights.lines(cx.workers);
            let cost = |number| {
                let weight = lines?.by_file.of_file(&place.path)?.get(&number)?;
                Some(Beside::Cost(*weight, weights.unit, lines?.total))
            };
            numbers.map(|number| cost(number).unwrap_or(Beside::Nothing)).collect()
        }
    }
}

fn gutter(beside: &Beside, layer: &Layer) -> Line<'static> {
    let (text, style) = match (beside, layer) {
        (Beside::Nothing, Layer::Plain) => ("  ".to_owned(), PLAIN),
        (Beside::Nothing, Layer::Coverage(_)) => (" ".repeat(14), PLAIN),
        (Beside::Nothing, Layer::Cost(_)) => (" ".repeat(11), PLAIN),
        (Beside::Counts(line), _) => {
            let ratio = line.branch_ratio() + line.condition_ratio();
            let (sign, style) = match line.state() {
                LineState::Covered => (String::new(), GOOD),
                LineState::Partial if ratio.total > 9 => ("◐".to_owned(), WARN),
                LineState::Partial => (format!("◐ {}/{}", ratio.covered, ratio.total), WARN),
                LineState::NotRun => ("✗".to_owned(), BAD),
            };
            (format!("{:>7} {sign:<5} ", brief(line.count)), style)
        }
        (Beside::Cost(weight, _, total), _) => {
            let share = share(weight.total, *total);
            let level =
                [0.001, 0.01, 0.03, 0.1, 0.2, 0.35, 0.5].partition_point(|&step| step <= share);
            let bar = [' ', '▏', '▎', '▍', '▌', '▋', '▊', '█'][level];
            let style = [MUTED, MUTED, WARN, WARN, HOT, HOT, BAD, BAD][level];
            (format!("{:>8} {bar} ", units::percent(weight.total, *total)), style)
        }
    };
    Line::styled(text, style)
}

/// At most five characters.
fn brief(count: u64) -> String {
    let mut scaled = count as f64;
    let mut text = count.to_string();
    for suffix in ['k', 'M', 'G', 'T', 'P', 'E'] {
        if count > 99_999 && scaled >= 999.5 {
            scaled /= 1000.0;
            text = format!("{scaled:.*}{suffix}", usize::from(scaled < 99.95));
        }
    }
    text
}

fn explain(beside: &Beside, layer: &Layer) -> Option<Span<'static>> {
    Some(match beside {
        Beside::Nothing => return None,
        Beside::Counts(LineView { count: 0, .. }) => Span::styled("This line never ran", BAD),
        Beside::Counts(line) => {
            let mut text = format!("Ran {}", units::plural(line.count, "time"));
            if line.state() == LineState::Partial {
                let counts: Vec<_> =
                    line.branches.iter().map(|way| units::count(way.count)).collect();
                text += &format!(", with {}", untested(line));
                text.extend(
                    (!counts.is_empty()).then(|| format!(" (counts: {})", counts.join(" / "))),
                );
            }
            if let (Layer::Coverage(measured), [_, ..]) = (layer, line.reach) {
                let test =
                    |index: u32| Some(coverage_in(measured)?.tests.get(index as usize)?.as_str());
                let tests: Vec<_> =
                    line.reach.iter().filter_map(|reach| test(reach.test)).take(20).collect();
                text += &format!("; in {}", tests.join(", "));
            }
            Span::styled(text, if line.state() == LineState::Partial { WARN } else { MUTED })
        }
        Beside::Cost(weight, unit, _) => {
            let [total, own] = [weight.total, weight.own].map(|weight| unit.show(weight));
            let name =
                if *unit == Unit::Bytes { String::new() } else { format!(" {}", unit.name()) };
            Span::styled(format!("{total}{name} with its calls, {own} on the line itself"), MUTED)
        }
    })
}

fn sign(note: &Note, text: &str) -> Span<'static> {
    match note {
        Note::Fault(_) => Span::styled(format!("✗{text}"), BAD),
        Note::Copy(_) => Span::styled(format!("◆{text}"), COPY),
    }
}

fn spelled(notes: &[Note]) -> Line<'static> {
    let spell =
        |note @ (Note::Fault(text) | Note::Copy(text)): &Note| sign(note, &format!(" {text}  "));
    notes.iter().map(spell).collect()
}

fn shifted(mut line: Line<'static>, mut columns: usize) -> Line<'static> {
    for span in &mut line.spans {
        let cut = span.content.chars().take(columns).count();
        span.content = span.content.chars().skip(cut).collect::<String>().into();
        columns -= cut;
    }
    line
}

#[cfg(test)]
mod tests {
    #[test]
    fn large_counts_are_rounded_to_five_characters() {
        assert_eq!(
            [99_999, 100_000, 999_499, 999_500, 12_340_000, u64::MAX].map(super::brief),
            ["99999", "100k", "999k", "1.0M", "12.3M", "18.4E"]
        );
    }
}
