//! The only way to the screen. It keeps users' text inert, and remembers what a click would hit.

use std::borrow::Cow;

use nurl_wb_reports::text::inert;
use ratatui::buffer::Buffer;
use ratatui::layout::{Alignment, Position, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use crate::keys::Action;
use crate::search::Query;
use crate::theme::{BOLD, CHOSEN, MATCH, MUTED, PLAIN, TITLE};

/// A click does these in order.
pub type Clicks = Vec<Action>;

#[derive(Default)]
pub struct Hits {
    /// What can be clicked, the topmost last.
    areas: Vec<(Rect, Clicks)>,
}

impl Hits {
    pub fn at(&self, position: Position) -> &[Action] {
        self.areas
            .iter()
            .rfind(|(area, _)| area.contains(position))
            .map_or(&[], |(_, clicks)| clicks)
    }
}

pub struct Canvas<'a> {
    pub buffer: &'a mut Buffer,
    pub hits: Hits,
}

impl Canvas<'_> {
    /// Writes on the first row of `area`, with an ellipsis where it is cut. Returns the rest of that row.
    pub fn put<'t>(&mut self, area: Rect, line: impl Into<Line<'t>>) -> Rect {
        let (area, line) = (row(area, 0).intersection(self.buffer.area), line.into());
        if area.is_empty() {
            return area;
        }
        let room = usize::from(area.width);
        // A line may be megabytes long. The factor leaves room for accents, which have no width.
        let texts: Vec<Cow<str>> =
            line.spans.iter().map(|span| inert(first_chars(&span.content, 4 * room + 1))).collect();
        let width: usize = texts.iter().map(|text| text.width()).sum();
        let spare = room.saturating_sub(width) as u16;
        let mut x = area.x
            + match line.alignment {
                Some(Alignment::Right) => spare,
                Some(Alignment::Center) => spare / 2,
                _ => 0,
            };
        let end = area.right() - u16::from(width > room);
        for (text, span) in texts.iter().zip(&line.spans) {
            let style = line.style.patch(span.style);
            x = self.buffer.set_stringn(x, area.y, text, end.saturating_sub(x).into(), style).0;
        }
        if width > room {
            x = self.buffer.set_stringn(x, area.y, "…", 1, line.style).0;
        }
        Rect { x, width: area.right().saturating_sub(x), ..area }
    }

    /// Like [`Canvas::put`], and a click on the text does `action`.
    pub fn button<'t>(&mut self, area: Rect, line: impl Into<Line<'t>>, action: Action) -> Rect {
        let rest = self.put(area, line);
        self.on_click(Rect { width: rest.x.saturating_sub(area.x), ..row(area, 0) }, [action]);
        rest
    }

    pub fn on_click(&mut self, area: Rect, clicks: impl Into<Clicks>) {
        self.hits.areas.push((area, clicks.into()));
    }

    pub fn style(&mut self, area: Rect, style: Style) {
        self.buffer.set_style(area, style);
    }

    pub fn fill(&mut self, area: Rect, symbol: &str, style: Style) {
        for position in area.intersection(self.buffer.area).positions() {
            self.buffer[position].reset();
            self.buffer[position].set_symbol(symbol).set_style(style);
        }
    }

    /// Draws a pane's top line, with a remark at its right end if that fits. Returns the area below.
    pub fn pane<'t>(
        &mut self,
        area: Rect,
        title: impl Into<Line<'t>>,
        remark: impl Into<Line<'t>>,
    ) -> Rect {
        self.fill(row(area, 0), "─", MUTED);
        let rest = self.put(inset(row(area, 0), 1), padded(title.into()).patch_style(TITLE));
        self.remark(rest, remark.into());
        below(area, 1)
    }

    /// A row of choices. Returns the rest of the row.
    pub fn choices(
        &mut self,
        area: Rect,
        names: &[&str],
        chosen: usize,
        action: fn(Option<usize>) -> Action,
    ) -> Rect {
        let mut rest = area;
        for (index, name) in names.iter().enumerate() {
            let name = Span::styled(*name, if index == chosen { CHOSEN } else { MUTED });
            rest = self.button(rest, padded(name.into()), action(Some(index)));
        }
        rest
    }

    pub fn remark(&mut self, area: Rect, remark: Line) {
        if remark.width() > 0 && remark.width() + 3 <= area.width.into() {
            self.put(area, padded(remark).right_aligned());
        }
    }

    /// A few lines in the middle of an area that has nothing else to show.
    pub fn notice(&mut self, area: Rect, lines: &[Line]) {
        let top = area.height.saturating_sub(lines.len() as u16) * 2 / 5;
        for (y, line) in (top..).zip(lines) {
            self.put(inset(row(area, y), 1), line.clone().centered());
        }
    }

    pub fn waiting(&mut self, area: Rect) {
        self.notice(area, &[Line::styled("Reading…", MUTED)]);
    }
}

/// What the buffer says, without its styles.
pub fn text_of(buffer: &Buffer) -> String {
    let line = |cells: &[ratatui::buffer::Cell]| {
        let (mut text, mut hidden) = (String::new(), 0);
        for cell in cells {
            // A wide character covers the cell after it.
            match hidden {
                0 => {
                    (text, hidden) = (text + cell.symbol(), cell.symbol().width().saturating_sub(1))
                }
                _ => hidden -= 1,
            }
        }
        text.trim_end().to_owned() + "\n"
    };
    buffer.content.chunks(buffer.area.width.max(1).into()).map(line).collect()
}

fn padded(mut line: Line) -> Line {
    line.spans.insert(0, " ".into());
    line.spans.push(" ".into());
    line
}

pub fn first_chars(text: &str, count: usize) -> &str {
    text.char_indices().nth(count).map_or(text, |(end, _)| &text[..end])
}

/// The row of `area` at `y`; empty below its end.
pub fn row(area: Rect, y: u16) -> Rect {
    Rect { height: u16::from(y < area.height), ..below(area, y) }
}

pub fn below(area: Rect, rows: u16) -> Rect {
    split_rows(area, rows).1
}

pub fn split_rows(area: Rect, top: u16) -> (Rect, Rect) {
    let top = top.min(area.height);
    (Rect { height: top, ..area }, Rect { y: area.y + top, height: area.height - top, ..area })
}

pub fn split_bottom(area: Rect, bottom: u16) -> (Rect, Rect) {
    split_rows(area, area.height.saturating_sub(bottom))
}

pub fn split_columns(area: Rect, left: u16) -> (Rect, Rect) {
    let left = left.min(area.width);
    (Rect { width: left, ..area }, Rect { x: area.x + left, width: area.width - left, ..area })
}

/// Narrower by `margin` on each side.
pub fn inset(area: Rect, margin: u16) -> Rect {
    let right = split_columns(area, margin).1;
    Rect { width: right.width.saturating_sub(margin), ..right }
}

/// The end of a path says most, so its start is what gets cut.
pub fn tail(text: &str, width: u16) -> String {
    let mut used = 1;
    let cut = text.char_indices().rfind(|&(_, letter)| {
        used += letter.width().unwrap_or(0);
        used > width.into()
    });
    match cut {
        Some((at, letter)) if text.width() > width.into() => {
            let end = &text[at + letter.len_utf8()..];
            let folder = end.trim_end_matches('/').find('/').unwrap_or(0);
            format!("…{}", &end[folder..])
        }
        _ => text.to_owned(),
    }
}

/// Breaks at spaces where it can.
pub fn wrap(text: &str, width: u16) -> Vec<&str> {
    let (mut lines, mut rest) = (Vec::new(), text);
    loop {
        let fitting = first_chars(rest, width.max(1).into());
        if fitting.len() == rest.len() {
            lines.push(rest);
            return lines;
        }
        let end = fitting.rfind(' ').filter(|&space| space > 0).unwrap_or(fitting.len());
        lines.push(&rest[..end]);
        rest = rest[end..].trim_start();
    }
}

/// A sentence whose code stands between backticks.
pub fn prose(text: &str) -> Line<'static> {
    if !text.matches('`').count().is_multiple_of(2) {
        return Span::raw(text.to_owned()).into();
    }
    let parts = text.split('`').zip([PLAIN, BOLD].into_iter().cycle());
    parts.map(|(part, style)| Span::styled(part.to_owned(), style)).collect()
}

/// The line with what `query` finds in it marked.
pub fn marked<'a>(line: impl Into<Line<'a>>, query: Option<&Query>) -> Line<'a> {
    let mut line = line.into();
    let found = query.map(|query| query.ranges(&line.to_string())).unwrap_or_default();
    if found.is_empty() {
        return line;
    }
    let mut start = 0;
    for span in std::mem::take(&mut line.spans) {
        let end = start + span.content.len();
        let mut done = start;
        let mut push = |until: usize, style| {
            let until = until.clamp(done, end);
            let text = span.content[done - start..until - start].to_owned();
            line.spans.push(Span::styled(text, span.style.patch(style)));
            done = until;
        };
        for range in found.iter().filter(|range| range.start < end && range.end > start) {
            push(range.start, PLAIN);
            push(range.end, MATCH);
        }
        push(end, PLAIN);
        start = end;
    }
    line
}

/// `share` of `width` cells, on a track.
pub fn bar(share: f64, width: u16, style: Style) -> Line<'static> {
    let width = usize::from(width);
    let mut full = (share.clamp(0.0, 1.0) * width as f64).round() as usize;
    // Only the whole fills it.
    full -= usize::from(share < 1.0 && full == width && width > 0);
    Line::from(vec![
        Span::styled("━".repeat(full), style),
        Span::styled("╌".repeat(width - full), MUTED),
    ])
}

pub fn share(part: u64, whole: u64) -> f64 {
    part as f64 / whole.max(1) as f64
}
