//! The targets, and what is known of the current one.

use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use unicode_width::UnicodeWidthStr;

use super::summary::{self, Item, Row};
use super::{Context, Reply, View, offer, preview_below, targets};
use crate::canvas::{
    Canvas, inset, marked, prose, row, split_bottom, split_columns, split_rows, tail, wrap,
};
use crate::data::Place;
use crate::export::{self, Export};
use crate::job::Mode;
use crate::keys::{Action, Binding, Motion};
use crate::theme::{BOLD, KEY, MUTED, PLACE, PLAIN, sign};
use crate::widgets::list::{Focus, List};

const TARGETS: usize = 0;
const SUMMARY: usize = 1;
const LABEL_WIDTH: u16 = 14;
/// In a wider one, the eye would lose the way from a row's text to its place.
const WIDEST_ROW: u16 = 132;

#[derive(Default)]
pub struct Overview {
    /// Until the user chooses, it follows the number of targets.
    focus: Option<usize>,
    targets: List,
    list: List,
    rows: Vec<Row>,
    shown: (usize, u64, bool),
}

impl Overview {
    fn focus(&self, cx: &Context) -> usize {
        self.focus.unwrap_or(if cx.subjects.len() > 1 { TARGETS } else { SUMMARY })
    }

    fn item(&self) -> Option<&Item> {
        self.rows.get(self.list.selected)?.item()
    }

    fn go(&mut self, motion: Motion) {
        self.list.apply_among(motion, self.rows.len(), |index| self.rows[index].item().is_some());
    }

    fn act_on_targets(&mut self, action: Action, cx: &Context) -> Reply {
        self.targets.selected = cx.current;
        match (action, cx.query) {
            (Action::Move(motion), _) => self.targets.apply(motion, cx.subjects.len()),
            (Action::Open, _) => return Reply::Instead(Action::Focus(SUMMARY)),
            (Action::Find(direction), Some(query)) => {
                let matches = |index: usize| query.matches(&cx.subjects[index].name);
                if !self.targets.find(direction, cx.subjects.len(), matches) {
                    return Reply::Pass;
                }
            }
            _ => return Reply::Pass,
        }
        Reply::Choose(self.targets.selected)
    }
}

impl View for Overview {
    fn update(&mut self, cx: &Context) {
        self.rows = summary::rows(cx);
        let shown = (cx.current, cx.subject.results.version, cx.subject.failure.is_some());
        let is_new = std::mem::replace(&mut self.shown, shown) != shown;
        self.go(if is_new { Motion::First } else { Motion::Rows(0) });
    }

    fn keys(&self, cx: &Context) -> Vec<Binding> {
        let enter = match self.item().and_then(|item| item.action) {
            _ if self.focus(cx) == TARGETS => "choose",
            Some(Action::Measure(_)) => "measure",
            Some(_) => "show",
            None => "source",
        };
        let panes = Binding::sideways("Go to targets, to results");
        vec![
            Binding::new("Enter", Action::Open, "Open the row").hint(enter),
            if cx.subjects.len() > 1 { panes.hint("pane") } else { panes },
        ]
    }

    fn act(&mut self, action: Action, cx: &Context) -> Reply {
        match (action, cx.query) {
            (Action::Focus(pane), _) => self.focus = Some(pane),
            (Action::Left, _) => self.focus = Some(TARGETS),
            (Action::Right, _) => self.focus = Some(SUMMARY),
            _ if self.focus(cx) == TARGETS => return self.act_on_targets(action, cx),
            (Action::Back, _) if cx.subjects.len() > 1 => self.focus = Some(TARGETS),
            (Action::Move(motion), _) => self.go(motion),
            (Action::Open, _) => {
                return self
                    .item()
                    .and_then(|item| item.action)
                    .map_or(Reply::Pass, Reply::Instead);
            }
            (Action::Find(direction), Some(query)) => {
                let matches = |item: &Item| query.matches(&item.label) || query.matches(&item.text);
                let is_match = |index: usize| self.rows[index].item().is_some_and(matches);
                return Reply::done_if(self.list.find(direction, self.rows.len(), is_match));
            }
            _ => return Reply::Pass,
        }
        Reply::Done
    }

    fn draw(&mut self, canvas: &mut Canvas, area: Rect, cx: &Context) {
        if cx.subjects.is_empty() {
            return draw_welcome(canvas, area, cx);
        }
        let focus = self.focus(cx);
        let most = area.height / if focus == TARGETS { 3 } else { 6 };
        let (top, rest) = split_rows(area, 1 + cx.subjects.len().min(most.max(1).into()) as u16);
        targets::draw(canvas, top, &mut self.targets, Focus::of(TARGETS, focus), cx);
        if self.rows.is_empty() {
            return canvas.waiting(rest);
        }
        let (body, details) = split_bottom(rest, if rest.height > 14 { 2 } else { 0 });
        let (mut is_cut, selected) = (false, self.list.selected);
        self.list.draw(
            canvas,
            body,
            self.rows.len(),
            Focus::of(SUMMARY, focus),
            |canvas, cells, index| match &self.rows[index] {
                Row::Blank => {}
                Row::Heading(title) => {
                    _ = canvas.pane(Rect { y: cells.y, height: 1, ..body }, *title, "")
                }
                Row::Item(item) => {
                    is_cut |= !draw_item(canvas, cells, item, cx) && index == selected
                }
            },
        );
        if let Some(item) = self.item().filter(|_| is_cut && focus == SUMMARY) {
            let text = item.text.replace('`', "");
            for (y, line) in (0..details.height).zip(wrap(&text, inset(details, 1).width)) {
                canvas.put(inset(row(details, y), 1), Line::styled(line, MUTED));
            }
        }
    }

    fn place(&self, _: &Context) -> Option<Place> {
        self.item()?.place.clone()
    }

    fn mode(&self, _: &Context) -> Mode {
        Mode::Everything
    }

    fn exports(&self, cx: &Context) -> Vec<Export> {
        let latest = Mode::ALL.into_iter().filter_map(|mode| cx.subject.results.get(mode));
        export::of_measurements(latest.map(|part| part.measurement.clone()).collect(), cx.subject)
    }

    fn split(&self, area: Rect, cx: &Context) -> (Rect, Rect) {
        let needed = (self.rows.len() + cx.subjects.len().min(12) + 3).min(99) as u16;
        let has_places = self.rows.iter().filter_map(Row::item).any(|item| item.place.is_some());
        match preview_below(area, has_places) {
            (_, preview) if preview.is_empty() => (area, preview),
            _ => split_rows(area, needed.min(area.height - 12)),
        }
    }
}

/// Says whether its text fitted.
fn draw_item(canvas: &mut Canvas, area: Rect, item: &Item, cx: &Context) -> bool {
    let area = split_columns(area, WIDEST_ROW).0;
    let key = Span::styled(item.key, KEY);
    let leads_with_key = item.is_offer && !item.key.is_empty();
    let (left, key) = if leads_with_key { (key, "".into()) } else { (sign(item.status), key) };
    let rest = canvas.put(area, vec![left, "  ".into()]);
    let (label, rest) = split_columns(rest, LABEL_WIDTH);
    canvas.put(label, marked(Span::styled(&item.label, BOLD), cx.query));
    let place = item.place.as_ref().filter(|_| item.action.is_none());
    let place = place.map(|place| tail(&cx.short((&place.path, place.line)), rest.width / 3));
    let right = place.map_or(key, |place| Span::styled(place, PLACE));
    let text = Rect { width: rest.width.saturating_sub(right.content.width() as u16 + 2), ..rest };
    canvas.put(rest, Line::from(right).right_aligned());
    let recedes = item.is_offer && !cx.subject.results.is_empty();
    let line = prose(&item.text).style(if recedes { MUTED } else { PLAIN });
    let fits = line.width() <= text.width.into();
    canvas.put(text, marked(line, cx.query));
    fits
}

fn draw_welcome(canvas: &mut Canvas, area: Rect, cx: &Context) {
    if cx.is_discovering {
        return canvas.waiting(area);
    }
    let mut lines = vec![
        Line::styled("There is no nurl-wb.toml here, and no program", BOLD),
        Line::default(),
        prose("Build one, or name it: `nurl-wb tui PROGRAM -- ARGUMENTS`"),
        Line::default(),
    ];
    lines.extend(offer([("o", "Open a saved run"), ("q", "Quit")]));
    canvas.notice(area, &lines);
}
