//! The files in their folders, with how much of each ran.

use std::sync::Arc;

use nurl_wb_measure::coverage::changed_part;
use nurl_wb_model::Measurement;
use nurl_wb_model::coverage::{Coverage, Ratio, Summary};
use nurl_wb_model::report::Topic;
use nurl_wb_model::units;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use rustc_hash::FxHashSet;

use super::{Context, Reply, View, chosen, draw_absence, preview_below};
use crate::canvas::{
    Canvas, bar, inset, marked, share, split_bottom, split_columns, split_rows, tail,
};
use crate::data::{Layer, Place, coverage_in};
use crate::export::{self, Export};
use crate::job::Mode;
use crate::keys::{Action, Binding, Motion};
use crate::theme::{ACCENT, BAD, BOLD, MUTED, PLAIN, WARN, sign};
use crate::widgets::list::{Focus, List};
use crate::widgets::table::{Column, Table};
use crate::workers::Later;

const MODE: Mode = Mode::One(Topic::Coverage);
/// From this width on, the source is beside the files.
const WIDE: u16 = 150;

#[derive(Clone, Copy, Default, PartialEq)]
enum Order {
    #[default]
    Missed,
    Lines,
    Branches,
    Functions,
    Name,
}

const ORDERS: [Order; 5] =
    [Order::Missed, Order::Lines, Order::Branches, Order::Functions, Order::Name];

#[derive(Default)]
pub struct CoverageView {
    whole: Option<Arc<Measurement>>,
    revision: Option<String>,
    changed: Later<Result<Arc<Measurement>, String>>,
    /// What the rows are of.
    shown: Option<Arc<Measurement>>,
    total: Summary,
    order: Order,
    is_inverted: bool,
    folded: FxHashSet<String>,
    /// Those inside folded ones too.
    all: Vec<Row>,
    visible: Vec<usize>,
    list: List,
}

struct Row {
    depth: usize,
    name: String,
    path: String,
    file: Option<usize>,
    summary: Summary,
    descendants: usize,
}

impl CoverageView {
    fn coverage(&self) -> Option<&Coverage> {
        coverage_in(self.shown.as_ref()?)
    }

    fn position(&self) -> Option<usize> {
        self.visible.get(self.list.selected).copied()
    }

    fn sort(&mut self) {
        let selected = self.position().map(|index| self.all[index].path.clone());
        let ratio =
            |ratio: Ratio| ratio.percent().map_or(101_000, |percent| (percent * 1e3) as i64);
        let key = |summary: &Summary| {
            let worst_first = match self.order {
                Order::Missed => -(summary.lines.missed() as i64),
                Order::Lines => ratio(summary.lines),
                Order::Branches => ratio(summary.branches),
                Order::Functions => ratio(summary.functions),
                Order::Name => 0,
            };
            if self.is_inverted { -worst_first } else { worst_first }
        };
        let rows = self.coverage().map(|coverage| coverage.tree(key)).unwrap_or_default();
        let owned = rows.into_iter().map(|row| Row {
            depth: row.depth,
            name: row.name.to_owned(),
            path: row.path.to_owned(),
            file: row.file,
            summary: row.summary,
            descendants: row.descendants,
        });
        self.all = owned.collect();
        self.total = self.all.iter().filter(|row| row.depth == 0).map(|row| row.summary).sum();
        let index = self.all.iter().position(|row| Some(&row.path) == selected.as_ref());
        self.show(index.unwrap_or(0));
    }

    /// Unfolds the way to a row of `all`, and selects it.
    fn show(&mut self, wanted: usize) {
        self.visible.clear();
        let mut index = 0;
        while let Some(row) = self.all.get(index) {
            if (index + 1..=index + row.descendants).contains(&wanted) {
                self.folded.remove(&row.path);
            } else if index == wanted {
                self.list.jump(self.visible.len());
            }
            self.visible.push(index);
            index += 1 + if self.folded.contains(&row.path) { row.descendants } else { 0 };
        }
    }

    fn fold(&mut self, action: Action, at: usize) -> Reply {
        let row = &self.all[at];
        match (action, row.file.is_none(), self.folded.contains(&row.path)) {
            (Action::Open | Action::Toggle | Action::Right, true, true) => {
                _ = self.folded.remove(&row.path)
            }
            (Action::Open | Action::Toggle | Action::Left, true, false) => {
                _ = self.folded.insert(row.path.clone())
            }
            (Action::Right, true, false) => return Reply::Instead(Action::Move(Motion::Rows(1))),
            (Action::Left, ..) => {
                let parent = self.all[..at].iter().rposition(|other| other.depth < row.depth);
                self.show(parent.unwrap_or(at));
                return Reply::Done;
            }
            (Action::Right, ..) => return Reply::Instead(Action::Open),
            _ => return Reply::Pass,
        }
        self.show(at);
        Reply::Done
    }

    /// The row's first gap, if it is a file.
    fn place_of(&self, row: &Row, needs_gap: bool) -> Option<Place> {
        let coverage = self.coverage()?;
        let file = &coverage.files[row.file?];
        let first = file.lines.first().map(|line| line.number).filter(|_| !needs_gap);
        let line = file.gap_starts().next().or(first)?;
        Some(Layer::Coverage(self.shown.clone()?).at((coverage.source_path(file), line)))
    }

    fn draw_files(&mut self, canvas: &mut Canvas, area: Rect, cx: &Context) {
        let columns = [
            Column::stretch("File", 1),
            Column::text("", 10).from(60),
            Column::figure("Lines", 6),
            Column::figure("Missed", 7).from(40),
            Column::figure("Branches", 8).from(48),
            Column::figure("Functions", 9).from(76),
        ];
        let table = Table::new(area, columns);
        let orders = [
            Some(Order::Name),
            None,
            Some(Order::Lines),
            Some(Order::Missed),
            Some(Order::Branches),
            Some(Order::Functions),
        ];
        let descends =
            (self.order == Order::Missed) != self.is_inverted && self.order != Order::Name;
        let orders = orders.map(|order| order.map(|order| order as usize));
        let body = table.sorted_head(canvas, area, orders, (self.order as usize, descends));
        let figures = |name, Summary { lines, branches, functions, .. }| {
            let percent = |ratio: Ratio| Line::styled(ratio.to_string(), judged(ratio));
            let missed =
                if lines.missed() > 0 { units::count(lines.missed()) } else { String::new() };
            let bar = bar(share(lines.covered, lines.total), 10, judged(lines));
            [name, bar, percent(lines), missed.into(), percent(branches), percent(functions)]
        };
        let (totals, body) = split_rows(body, 1);
        let files = self.all.iter().filter(|row| row.file.is_some()).count() as u64;
        table.row(
            canvas,
            inset(totals, 1),
            figures(units::plural(files, "file").into(), self.total),
        );
        canvas.style(totals, BOLD);
        self.list.draw(canvas, body, self.visible.len(), Focus::ONLY, |canvas, cells, index| {
            let row = &self.all[self.visible[index]];
            let (arrow, style) = match (row.file, self.folded.contains(&row.path)) {
                (Some(_), _) => ("  ", PLAIN),
                (None, true) => ("▸ ", ACCENT),
                (None, false) => ("▾ ", ACCENT),
            };
            let indent = "  ".repeat(row.depth.min(8)) + arrow;
            let room = table.widths[0].saturating_sub(indent.chars().count() as u16);
            let mut name = marked(Span::styled(tail(&row.name, room), style), cx.query);
            name.spans.insert(0, Span::styled(indent, MUTED));
            table.row(canvas, cells, figures(name, row.summary));
        });
    }
}

fn judged(ratio: Ratio) -> Style {
    sign(nurl_wb_reports::coverage::grade(ratio)).style
}

impl View for CoverageView {
    fn update(&mut self, cx: &Context) {
        let address = |measured: &Option<Arc<Measurement>>| measured.as_ref().map(Arc::as_ptr);
        let whole = cx.subject.results.get(MODE).map(|part| part.measurement.clone());
        if address(&whole) != address(&self.whole) || self.revision.as_deref() != cx.changed_since {
            (self.whole, self.changed) = (whole.clone(), Later::default());
            self.revision = cx.changed_since.map(str::to_owned);
        }
        let shown = match (whole, self.revision.clone()) {
            (Some(whole), Some(revision)) => {
                let sources = cx.subject.sources.clone();
                let changed = self.changed.get(cx.workers, move || {
                    let mut local = coverage_in(&whole).cloned().unwrap_or_default();
                    let recorded_root = local.root.clone();
                    local.root = sources.on_disk(&recorded_root.to_string_lossy());
                    let part =
                        changed_part(&local, &revision).map_err(|error| error.to_string())?;
                    Ok(Arc::new(Coverage { root: recorded_root, ..part }.into()))
                });
                changed.and_then(|changed| changed.clone().ok())
            }
            (whole, _) => whole,
        };
        if address(&shown) != address(&self.shown) {
            self.shown = shown;
            self.sort();
        }
    }

    fn keys(&self, cx: &Context) -> Vec<Binding> {
        if self.whole.is_none() {
            return Vec::new();
        }
        let changed = if cx.changed_since.is_some() { "all lines" } else { "changed" };
        vec![
            Binding::source().hint("source"),
            Binding::next("Show the next gap").hint("gap"),
            Binding::new("s", Action::Sort(None), "Sort by the next column").hint("sort"),
            Binding::new("i", Action::Invert, "Invert the order"),
            Binding::new("c", Action::ChangedLines, "Changed lines only, or all").hint(changed),
            Binding::sideways("Fold, unfold"),
            Binding::new("Space", Action::Toggle, "Fold or unfold"),
        ]
    }

    fn act(&mut self, action: Action, cx: &Context) -> Reply {
        let Some(at) = self.position() else { return Reply::Pass };
        match (action, cx.query) {
            (Action::Move(motion), _) => self.list.apply(motion, self.visible.len()),
            (Action::Sort(Some(order)), _) if order == self.order as usize => {
                return Reply::Instead(Action::Invert);
            }
            (Action::Sort(order), _) => {
                self.order = ORDERS[chosen(order, self.order as usize, ORDERS.len())];
                self.is_inverted = false;
                self.sort();
            }
            (Action::Invert, _) => {
                self.is_inverted ^= true;
                self.sort();
            }
            (Action::Find(direction), Some(query)) => {
                let matches = |row: &Row| {
                    query.matches(if query.text().contains('/') { &row.path } else { &row.name })
                };
                let mut order = direction.positions(at, self.all.len());
                let Some(found) = order.find(|&index| matches(&self.all[index])) else {
                    return Reply::Pass;
                };
                self.show(found);
            }
            (Action::Find(_), None) => {
                let mut rows = self.all[at..].iter().chain(&self.all);
                let gap = rows.find_map(|row| self.place_of(row, true));
                return gap.map_or(Reply::Say("Every line and branch ran".into()), Reply::Source);
            }
            _ => return self.fold(action, at),
        }
        Reply::Done
    }

    fn draw(&mut self, canvas: &mut Canvas, mut area: Rect, cx: &Context) {
        if area.right() < cx.screen.right() {
            let divider;
            (area, divider) = split_columns(area, area.width - 1);
            canvas.fill(divider, "│", MUTED);
            canvas.fill(split_rows(divider, 1).0, "┬", MUTED);
        }
        if self.whole.is_none() {
            return draw_absence(canvas, area, "No coverage has been measured", &[MODE], cx);
        }
        let since =
            self.revision.as_deref().or(self.coverage().and_then(|c| c.changed_since.as_deref()));
        let title =
            since.map_or("Files".to_owned(), |since| format!("Lines changed since {since}"));
        let ran = format!("{} lines ran", self.total.lines.fraction());
        let body = canvas.pane(area, title, Line::styled(ran, MUTED));
        let Some(coverage) = self.coverage() else {
            return match self.changed.ready() {
                Some(Err(cause)) => {
                    let lines = cause
                        .lines()
                        .flat_map(|line| crate::canvas::wrap(line, body.width.saturating_sub(4)));
                    canvas.notice(
                        body,
                        &lines.map(|line| Line::styled(line, BAD)).collect::<Vec<_>>(),
                    );
                }
                _ => canvas.waiting(body),
            };
        };
        if self.all.is_empty() {
            return canvas.notice(body, &[coverage.headline().into()]);
        }
        let problems = [&coverage.failures, &coverage.unreadable, &coverage.warnings];
        let mut problems = problems.into_iter().flatten();
        let problem = problems.next().map(|first| match problems.count() {
            0 => format!("▲ {first}"),
            more => format!("▲ ({more} more) {first}"),
        });
        let (body, foot) = split_bottom(body, problem.is_some().into());
        canvas.put(inset(foot, 1), Span::styled(problem.unwrap_or_default(), WARN));
        self.draw_files(canvas, body, cx);
    }

    fn place(&self, _: &Context) -> Option<Place> {
        let at = self.position()?;
        self.all[at..=at + self.all[at].descendants]
            .iter()
            .find_map(|row| self.place_of(row, false))
    }

    fn mode(&self, _: &Context) -> Mode {
        MODE
    }

    fn exports(&self, cx: &Context) -> Vec<Export> {
        self.shown.iter().flat_map(|shown| export::of_coverage(shown, cx.subject)).collect()
    }

    fn split(&self, area: Rect, _: &Context) -> (Rect, Rect) {
        match self.all.is_empty() {
            false if area.width >= WIDE => split_columns(area, 69),
            is_empty => preview_below(area, !is_empty),
        }
    }
}
