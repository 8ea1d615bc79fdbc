//! A profile as a table that unfolds: from the root to its callees, or from a function to its callers.

use std::sync::Arc;

use nurl_wb_model::names::abbreviated;
use nurl_wb_model::profile::{CallId, Callers, FunctionId};
use nurl_wb_model::units;
use nurl_wb_reports::perf::summary;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::flame::path;
use super::list::{Focus, List};
use super::table::{Column, Table, width_of};
use crate::canvas::{Canvas, bar, marked, share, tail};
use crate::data::{BottomUp, Calls};
use crate::keys::{Action, Binding, Motion};
use crate::search::{Direction, Query};
use crate::theme::{BOLD, HOT, MUTED, PLACE, PLAIN};
use crate::views::Context;

#[derive(Clone)]
enum Item {
    Callee(CallId),
    Caller(Arc<Callers>),
}

struct Row {
    item: Item,
    depth: usize,
    is_open: bool,
}

pub struct CallTable {
    rows: Vec<Row>,
    list: List,
}

pub fn keys() -> [Binding; 2] {
    [
        Binding::sideways("Fold, unfold").hint("fold"),
        Binding::new("Space", Action::Toggle, "Fold or unfold"),
    ]
}

impl CallTable {
    pub fn top_down(calls: &Calls, selected: Option<CallId>) -> Self {
        let mut table = CallTable::of(calls.tree.children(None).iter().map(|&id| Item::Callee(id)));
        selected.into_iter().for_each(|call| table.reveal(call, calls));
        table
    }

    pub fn bottom_up(table: &BottomUp) -> Self {
        CallTable::of(table.rows.iter().cloned().map(Item::Caller))
    }

    fn of(items: impl Iterator<Item = Item>) -> Self {
        let rows = items.map(|item| Row { item, depth: 0, is_open: false }).collect();
        CallTable { rows, list: List::default() }
    }

    pub fn selected_call(&self) -> Option<CallId> {
        match self.rows.get(self.list.selected)?.item {
            Item::Callee(id) => Some(id),
            Item::Caller(_) => None,
        }
    }

    pub fn place<'a>(&self, calls: &'a Calls) -> Option<(&'a str, u32)> {
        self.rows.get(self.list.selected)?.item.place(calls)
    }

    /// Unfolds the way to a call of the top-down table, and selects it.
    pub fn reveal(&mut self, call: CallId, calls: &Calls) {
        let way: Vec<CallId> = path(&calls.tree, Some(call)).collect();
        let mut at = 0;
        for &id in way.iter().rev() {
            let is_it = |row: &Row| matches!(row.item, Item::Callee(known) if known == id);
            let Some(offset) = self.rows[at..].iter().position(is_it) else { return };
            at += offset;
            if id != call {
                self.unfold(at, calls);
            }
        }
        self.list.jump(at);
    }

    pub fn find(&mut self, query: &Query, direction: Direction, calls: &Calls) -> bool {
        let name = |index: usize| calls.tree.name(self.rows[index].item.function(calls));
        self.list.find(direction, self.rows.len(), |index| query.matches(name(index)))
    }

    /// Says whether the action meant anything here.
    pub fn act(&mut self, action: Action, calls: &Calls) -> bool {
        let at = self.list.selected;
        let Some(&Row { depth, is_open, .. }) = self.rows.get(at) else { return false };
        match action {
            Action::Move(motion) => self.list.apply(motion, self.rows.len()),
            Action::Left | Action::Toggle if is_open => {
                let inside = self.rows[at + 1..].iter().take_while(|row| row.depth > depth).count();
                self.rows.drain(at + 1..=at + inside);
                self.rows[at].is_open = false;
            }
            Action::Left => {
                let parent = self.rows[..at].iter().rposition(|row| row.depth < depth);
                self.list.selected = parent.unwrap_or(at);
            }
            Action::Right | Action::Toggle => {
                self.unfold(at, calls);
                if action == Action::Right && self.rows[at].is_open {
                    self.list.selected += 1;
                }
            }
            _ => return false,
        }
        true
    }

    fn unfold(&mut self, at: usize, calls: &Calls) {
        let Row { item, depth, is_open: false } = &self.rows[at] else { return };
        let inside: Vec<Item> = match item {
            Item::Callee(id) => {
                calls.tree.children(Some(*id)).iter().map(|&id| Item::Callee(id)).collect()
            }
            Item::Caller(row) => {
                calls.tree.callers(row).into_iter().map(|row| Item::Caller(row.into())).collect()
            }
        };
        let depth = depth + 1;
        self.rows[at].is_open = !inside.is_empty();
        let rows = inside.into_iter().map(|item| Row { item, depth, is_open: false });
        self.rows.splice(at + 1..at + 1, rows);
    }

    /// `totals` is there for the bottom-up table.
    pub fn draw(
        &mut self,
        canvas: &mut Canvas,
        area: Rect,
        calls: &Calls,
        totals: Option<&BottomUp>,
        cx: &Context,
    ) {
        let (tree, unit) = (&calls.tree, calls.tree.unit());
        let (first, second) = if totals.is_some() { ("Self", "Total") } else { ("Total", "Self") };
        let columns = [
            Column::figure(first, 6),
            Column::text("", 8).from(100),
            Column::figure("", width_of(&unit.show(calls.total)).max(10)),
            Column::figure(second, 6),
            Column::figure("Calls", 11).from(110),
            Column::stretch(
                if totals.is_some() { "Function, and its callers" } else { "Function" },
                2,
            ),
            Column::stretch("Source", 1).from(76),
        ];
        let table = Table::new(area, columns);
        let body = table.head(canvas, area);
        // Deep rows push the shallow ones out on the left, instead of running off on the right.
        let deepest = usize::from(table.widths[5] / 3);
        let selected_depth = self.rows.get(self.list.selected).map_or(0, |row| row.depth);
        let shift = selected_depth.saturating_sub(deepest);
        self.list.draw(canvas, body, self.rows.len(), Focus::ONLY, |canvas, cells, index| {
            let Row { item, depth, is_open } = &self.rows[index];
            let function = item.function(calls);
            let (weight, other, entered, unfolds) = match item {
                Item::Callee(id) => {
                    let call = tree.call(*id);
                    (call.total, Some(call.own), call.calls, !tree.children(Some(*id)).is_empty())
                }
                Item::Caller(row) => {
                    let whole = totals.filter(|_| *depth == 0).map(|t| t.totals[function.index()]);
                    let entered = whole.map_or(0, |(_, calls)| calls);
                    (row.weight, whole.map(|(total, _)| total), entered, row.has_callers(tree))
                }
            };
            let indent = depth.saturating_sub(shift).min(2 * deepest);
            let arrow = [["  ", "▸ "][usize::from(unfolds)], "▾ "][usize::from(*is_open)];
            let (style, place_style) =
                if calls.is_own[function.index()] { (BOLD, PLACE) } else { (PLAIN, MUTED) };
            let name = abbreviated(
                tree.name(function),
                usize::from(table.widths[5]).saturating_sub(indent + 2),
            );
            let mut name = marked(Span::styled(name, style), cx.query);
            name.spans.insert(0, Span::styled(" ".repeat(indent) + arrow, MUTED));
            let place = item.place(calls).map(|place| tail(&cx.short(place), table.widths[6]));
            let texts = [
                units::percent(weight, calls.total).into(),
                bar(share(weight, calls.total), 8, HOT),
                Line::styled(unit.show(weight), MUTED),
                other.map(|other| units::percent(other, calls.total)).unwrap_or_default().into(),
                Line::styled(summary::calls(entered), MUTED),
                name,
                Line::styled(place.unwrap_or_default(), place_style),
            ];
            table.row(canvas, cells, texts);
            let names = table.cells(cells)[5];
            let arrow = Rect { x: names.x.saturating_add(indent as u16), width: 2, ..names };
            canvas.on_click(arrow, [Action::Move(Motion::To(index)), Action::Toggle]);
        });
    }
}

impl Item {
    fn function(&self, calls: &Calls) -> FunctionId {
        match self {
            Item::Callee(id) => calls.tree.call(*id).function,
            Item::Caller(row) => row.function,
        }
    }

    fn place<'a>(&self, calls: &'a Calls) -> Option<(&'a str, u32)> {
        match self {
            Item::Callee(id) => calls.tree.place(*id),
            Item::Caller(row) => calls.tree.function_place(row.function),
        }
    }
}
