//! Where the instructions, the time or the bytes went: one view for every kind of profile.

use std::sync::Arc;

use nurl_wb_model::profile::LineCost;
use nurl_wb_model::report::Topic;
use nurl_wb_model::units;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::{Context, Reply, View, chosen, draw_absence, draw_notes, preview_below};
use crate::canvas::{Canvas, bar, below, inset, marked, row, share, split_columns, tail};
use crate::data::{Calls, Layer, Metric, Note, Place, Weights};
use crate::export::{self, Export};
use crate::job::Mode;
use crate::keys::{Action, Binding};
use crate::theme::{COPY, HOT, MUTED, PLACE, TITLE};
use crate::widgets::call_table::{self, CallTable};
use crate::widgets::flame::{self, Flame};
use crate::widgets::list::{Focus, List};
use crate::widgets::table::{Column, Table, width_of};

#[derive(Clone, Copy, Default, PartialEq)]
enum Layout {
    #[default]
    Flame,
    TopDown,
    BottomUp,
    Lines,
}

const LAYOUTS: [Layout; 4] = [Layout::Flame, Layout::TopDown, Layout::BottomUp, Layout::Lines];
const LAYOUT_NAMES: [&str; 4] = ["Flame", "Top-down", "Bottom-up", "Lines"];

#[derive(Default)]
pub struct ProfileView {
    layout: Layout,
    metric: Option<Metric>,
    is_own_code: bool,
    weights: Option<Arc<Weights>>,
    /// What the widgets' cursors refer to. It stays until the next is ready.
    shown: Option<(Arc<Weights>, Arc<Calls>)>,
    flame: Flame,
    /// That of the layout.
    table: Option<CallTable>,
    lines: List,
}

impl ProfileView {
    fn ready(&self) -> Option<(&Arc<Weights>, &Calls)> {
        let (weights, calls) = self.shown.as_ref()?;
        Arc::ptr_eq(weights, self.weights.as_ref()?).then_some((weights, calls))
    }

    fn draw_heading(
        &self,
        canvas: &mut Canvas,
        area: Rect,
        weights: &Weights,
        cx: &Context,
    ) -> Rect {
        canvas.fill(row(area, 0), "─", MUTED);
        let line = inset(row(area, 0), 1);
        let rest = canvas.choices(line, &LAYOUT_NAMES, self.layout as usize, Action::Layout);
        let profiles = cx.subject.results.profiles();
        let mut names: Vec<&str> = profiles.iter().map(|one| one.metric.name()).collect();
        let at = profiles.iter().position(|one| one.metric == weights.metric).unwrap_or(0);
        let scope = if self.is_own_code { " your code only " } else { "" };
        let rest = canvas.put(split_columns(rest, 1).1, Span::styled(scope, TITLE));
        let width = |names: &[&str]| names.iter().map(|name| name.len() as u16 + 2).sum::<u16>();
        let from_right = |width| split_columns(rest, rest.width.saturating_sub(width)).1;
        if width(&names) < rest.width {
            canvas.choices(from_right(width(&names)), &names, at, Action::Metric);
        } else {
            let name = format!("{} {}/{}", weights.metric.name(), at + 1, profiles.len());
            names = vec![&name];
            canvas.choices(from_right(width(&names)), &names, 0, |_| Action::Metric(None));
        }
        below(area, 1)
    }

    fn draw_lines(
        &mut self,
        canvas: &mut Canvas,
        area: Rect,
        weights: &Arc<Weights>,
        cx: &Context,
    ) {
        let Some(lines) = weights.lines(cx.workers) else { return canvas.waiting(area) };
        if lines.sorted.is_empty() {
            return canvas
                .notice(area, &["The program has no line numbers; compile it with -g".into()]);
        }
        let columns = [
            Column::figure("Self", 6),
            Column::text("", 8).from(100),
            Column::figure("", width_of(&weights.unit.show(lines.total))).from(100),
            Column::figure("Total", 6),
            Column::stretch("Line", 2),
            Column::stretch("", 5).from(60),
        ];
        let table = Table::new(area, columns);
        let body = table.head(canvas, area);
        self.lines.draw(canvas, body, lines.sorted.len(), Focus::ONLY, |canvas, cells, index| {
            let LineCost { file, line, own, total } = &lines.sorted[index];
            let place = Span::styled(tail(&cx.short((file, *line)), table.widths[4]), PLACE);
            let mut code = cx.excerpt((file, *line));
            if cx.notes(file, *line).iter().any(|note| matches!(note, Note::Copy(_))) {
                code.spans.insert(0, Span::styled("◆ ", COPY));
            }
            let texts = [
                units::percent(*own, lines.total).into(),
                bar(share(*own, lines.total), 8, HOT),
                Line::styled(weights.unit.show(*own), MUTED),
                units::percent(*total, lines.total).into(),
                marked(place, cx.query),
                code,
            ];
            table.row(canvas, cells, texts);
        });
    }

    fn act_on_lines(&mut self, action: Action, weights: &Arc<Weights>, cx: &Context) -> bool {
        let lines = weights.lines(cx.workers).map_or(&[][..], |lines| &lines.sorted);
        match (action, cx.query) {
            (Action::Move(motion), _) => self.lines.apply(motion, lines.len()),
            (Action::Find(direction), Some(query)) => {
                // The path as it is shown, but without the cost of shortening each.
                let matches = |index: usize| {
                    let file = &lines[index].file;
                    query.matches(file) && query.matches(cx.subject.sources.short(file))
                };
                return self.lines.find(direction, lines.len(), matches);
            }
            _ => return false,
        }
        true
    }
}

impl View for ProfileView {
    fn update(&mut self, cx: &Context) {
        let results = &cx.subject.results;
        let asked = self.metric.and_then(|metric| results.profile(metric));
        let whole = asked.or_else(|| results.profiles().into_iter().next());
        self.weights = whole.map(|whole| if self.is_own_code { whole.own_code() } else { whole });
        let Some(weights) = &self.weights else { return };
        let Some(calls) = weights.calls(cx.workers) else { return };
        if self.ready().is_none() {
            match &self.shown {
                // A new measurement of what was on the screen.
                Some((old, old_calls))
                    if (old.metric, old.is_own_code) == (weights.metric, weights.is_own_code) =>
                {
                    self.flame.move_to(&old_calls.tree, &calls.tree);
                }
                _ => self.flame = Flame::on_hot_spot(calls),
            }
            (self.shown, self.table) = (Some((weights.clone(), calls.clone())), None);
        }
        if self.table.is_none() {
            self.table = match self.layout {
                Layout::TopDown => Some(CallTable::top_down(calls, self.flame.selected)),
                Layout::BottomUp => weights.bottom_up(cx.workers).map(CallTable::bottom_up),
                Layout::Flame | Layout::Lines => None,
            };
        }
    }

    fn keys(&self, cx: &Context) -> Vec<Binding> {
        if self.weights.is_none() {
            return Vec::new();
        }
        let mut keys = vec![Binding::source().hint("source")];
        match self.layout {
            Layout::Flame => keys.extend(flame::keys()),
            Layout::TopDown | Layout::BottomUp => keys.extend(call_table::keys()),
            Layout::Lines => {}
        }
        if self.layout == Layout::Flame && self.flame.is_zoomed() {
            keys.insert(2, Binding::new("Esc", Action::Back, "Zoom out").hint("out"));
        }
        let metric = Binding::new("p", Action::Metric(None), "Next profile: time, heap…");
        let scope = if self.is_own_code { "all code" } else { "your code" };
        keys.extend([
            Binding::new("v", Action::Layout(None), "Next layout: flame, tables").hint("layout"),
            if cx.subject.results.profiles().len() > 1 { metric.hint("profile") } else { metric },
            Binding::new("y", Action::OwnCode, "Fold libraries into your code").hint(scope),
        ]);
        keys
    }

    fn act(&mut self, action: Action, cx: &Context) -> Reply {
        match action {
            Action::Layout(asked) => {
                let selected = self.table.take().and_then(|table| table.selected_call());
                self.flame.selected = selected.or(self.flame.selected);
                self.layout = LAYOUTS[chosen(asked, self.layout as usize, LAYOUTS.len())];
            }
            Action::Metric(asked) => {
                let profiles = cx.subject.results.profiles();
                let current = self.weights.as_ref().map(|weights| weights.metric);
                let at = profiles.iter().position(|one| Some(one.metric) == current).unwrap_or(0);
                self.metric = profiles.get(chosen(asked, at, profiles.len())).map(|one| one.metric);
                self.lines = List::default();
            }
            Action::OwnCode => {
                (self.is_own_code, self.lines) = (!self.is_own_code, List::default())
            }
            Action::Measure(mode @ (Mode::Samples | Mode::One(Topic::Count))) => {
                self.metric = Metric::ALL.into_iter().find(|metric| metric.mode() == mode);
                return Reply::Pass;
            }
            _ => {
                let Some((weights, calls)) = self.shown.clone().filter(|_| self.ready().is_some())
                else {
                    return Reply::Pass;
                };
                return Reply::done_if(match (self.layout, &mut self.table, action, cx.query) {
                    (Layout::Lines, ..) => self.act_on_lines(action, &weights, cx),
                    (Layout::Flame, _, Action::Find(direction), Some(query)) => {
                        self.flame.find(query, direction, &calls.tree)
                    }
                    (Layout::Flame, ..) => self.flame.act(action, &calls),
                    (Layout::TopDown, Some(table), Action::Find(direction), Some(query)) => {
                        self.flame.selected = table.selected_call();
                        let found = self.flame.find(query, direction, &calls.tree);
                        self.flame.selected.into_iter().for_each(|call| table.reveal(call, &calls));
                        found
                    }
                    (_, Some(table), Action::Find(direction), Some(query)) => {
                        table.find(query, direction, &calls)
                    }
                    (_, Some(table), ..) => table.act(action, &calls),
                    (_, None, ..) => false,
                });
            }
        }
        Reply::Done
    }

    fn draw(&mut self, canvas: &mut Canvas, area: Rect, cx: &Context) {
        let Some(weights) = self.weights.clone() else {
            let modes = [Mode::One(Topic::Count), Mode::Samples, Mode::One(Topic::Mem)];
            return draw_absence(canvas, area, "No profile has been taken", &modes, cx);
        };
        let body = self.draw_heading(canvas, area, &weights, cx);
        let body = draw_notes(canvas, body, &weights.notes);
        let Some((_, calls)) = self.shown.clone().filter(|_| self.ready().is_some()) else {
            return canvas.waiting(body);
        };
        match (self.layout, &mut self.table) {
            _ if calls.total == 0 => canvas.notice(body, &["This profile is empty".into()]),
            (Layout::Flame, _) => self.flame.draw(canvas, body, &calls, Focus::ONLY, cx),
            (Layout::Lines, _) => self.draw_lines(canvas, body, &weights, cx),
            (Layout::TopDown, Some(table)) => table.draw(canvas, body, &calls, None, cx),
            (_, Some(table)) => table.draw(canvas, body, &calls, weights.bottom_up(cx.workers), cx),
            (_, None) => canvas.waiting(body),
        }
    }

    fn place(&self, cx: &Context) -> Option<Place> {
        let (weights, calls) = self.ready()?;
        let place = match self.layout {
            Layout::Flame => self.flame.place(calls),
            Layout::TopDown | Layout::BottomUp => self.table.as_ref()?.place(calls),
            Layout::Lines => {
                let cost = weights.lines(cx.workers)?.sorted.get(self.lines.selected)?;
                Some((cost.file.as_str(), cost.line))
            }
        };
        Some(Layer::Cost(weights.clone()).at(place?))
    }

    fn mode(&self, _: &Context) -> Mode {
        self.weights.as_ref().map_or(Metric::Instructions, |weights| weights.metric).mode()
    }

    fn exports(&self, cx: &Context) -> Vec<Export> {
        let Some((weights, calls)) = self.ready() else { return Vec::new() };
        let zoom =
            if self.layout == Layout::Flame { self.flame.zoomed_names(calls) } else { Vec::new() };
        export::of_profile(weights, zoom, cx.subject)
    }

    fn split(&self, area: Rect, _: &Context) -> (Rect, Rect) {
        preview_below(area, self.weights.is_some())
    }
}
