//! What differs between the split and the unsplit build, or between two runs.

use std::sync::Arc;

use nurl_wb_model::names::abbreviated;
use nurl_wb_model::perf::Change;
use nurl_wb_model::profile;
use nurl_wb_model::report::Topic;
use nurl_wb_model::{Measurement, Unit};
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::{Context, Reply, TALL, View, chosen, draw_absence, draw_notes, offer, preview_below};
use crate::canvas::{
    Canvas, below, inset, marked, prose, row, split_bottom, split_columns, split_rows, wrap,
};
use crate::data::{Difference, Layer, Metric, Place, Weights};
use crate::export::{self, Export};
use crate::job::Mode;
use crate::keys::{Action, Binding};
use crate::theme::{self, ACCENT, BAD, BOLD, MUTED, PLAIN};
use crate::widgets::flame::{self, Flame};
use crate::widgets::list::{Focus, List};
use crate::widgets::table::{Column, Table, width_of};
use crate::workers::Later;

const SPLIT: Mode = Mode::One(Topic::Compare);
const FLAME: usize = 0;
const FUNCTIONS: usize = 1;

#[derive(Default)]
pub struct CompareView {
    pane: usize,
    /// Among those that both sides have.
    metric: usize,
    is_own_code: bool,
    pair: Pair,
    difference: Later<Result<Arc<Difference>, String>>,
    /// What the cursors refer to.
    shown: Option<Arc<Difference>>,
    flame: Flame,
    list: List,
}

#[derive(Clone, Default)]
enum Pair {
    #[default]
    None,
    Measured(Arc<Measurement>),
    Chosen([(String, Arc<Weights>); 2]),
    NothingInCommon,
}

impl Pair {
    fn is(&self, other: &Pair) -> bool {
        match (self, other) {
            (Pair::Measured(one), Pair::Measured(other)) => Arc::ptr_eq(one, other),
            (Pair::Chosen(one), Pair::Chosen(other)) => {
                one.iter().zip(other).all(|(one, other)| Arc::ptr_eq(&one.1, &other.1))
            }
            _ => false,
        }
    }
}

/// One for each metric that the chosen sides share.
fn chosen_pairs(cx: &Context) -> Vec<[(String, Arc<Weights>); 2]> {
    let Some((base, head)) = &cx.subject.sides else { return Vec::new() };
    let latest =
        || (format!("{}, as last measured", cx.subject.name), cx.subject.results.profiles());
    let (name, profiles) = head.clone().map_or_else(latest, |head| (head.name, head.profiles));
    let pair = |after: Arc<Weights>| {
        let before = base.profiles.iter().find(|before| before.metric == after.metric)?;
        Some([(base.name.clone(), before.clone()), (name.clone(), after)])
    };
    profiles.into_iter().filter_map(pair).collect()
}

impl CompareView {
    fn ready(&self) -> Option<Arc<Difference>> {
        self.difference.ready()?.clone().ok()
    }

    fn shows_own(&self, difference: &Difference) -> bool {
        self.is_own_code && !difference.own_functions.is_empty()
    }

    fn changes<'a>(&self, difference: &'a Difference) -> &'a [Change] {
        if self.shows_own(difference) { &difference.own_functions } else { &difference.functions }
    }

    fn metric(&self) -> Metric {
        if let Pair::Chosen([(_, base), _]) = &self.pair {
            base.metric
        } else {
            Metric::Instructions
        }
    }

    fn draw_heading(&self, canvas: &mut Canvas, area: Rect, difference: &Difference) -> Rect {
        let Difference { base, head, total, facts, notes, .. } = difference;
        let unit = difference.calls.tree.unit();
        let body = canvas.pane(area, self.metric().name(), Line::styled(facts.join(" · "), MUTED));
        let figures = [total.before, total.after].map(|side| unit.show(side));
        let width = figures.iter().map(String::len).max().unwrap_or(0);
        let change = match total.label() {
            label if label.is_empty() => "no change".to_owned(),
            label => label,
        };
        let changes = [Span::raw(""), Span::styled(change, sign_style(*total).patch(BOLD))];
        let sides = [("base", base), ("head", head)].into_iter().zip(figures).zip(changes);
        for (y, (((side, name), figure), change)) in (0..).zip(sides) {
            let figure = Span::styled(format!("  {figure:>width$}  "), BOLD);
            let rest = canvas.put(inset(row(body, y), 1), vec![Span::styled(side, MUTED), figure]);
            let (cell, rest) = split_columns(rest, 11);
            canvas.put(cell, change);
            canvas.put(rest, name.as_str());
        }
        draw_notes(canvas, below(body, 2), notes)
    }

    fn draw_functions(
        &mut self,
        canvas: &mut Canvas,
        area: Rect,
        difference: &Difference,
        cx: &Context,
    ) {
        let changes = self.changes(difference);
        let heading = if self.shows_own(difference) {
            "Your function, with its library calls"
        } else {
            "Function"
        };
        if changes.is_empty() {
            return canvas.notice(area, &["No function's own cost differs".into()]);
        }
        let unit = difference.calls.tree.unit();
        let width =
            width_of(&unit.show(difference.total.before.max(difference.total.after))).max(9);
        let columns = [
            Column::figure("Change", width + 1),
            Column::figure("", 8),
            Column::figure("Base", width).from(70),
            Column::figure("Head", width).from(70),
            Column::stretch(heading, 1),
            Column::stretch("Why", 2).from(130),
        ];
        let table = Table::new(area, columns);
        let (body, foot) =
            split_bottom(table.head(canvas, area), if table.widths[5] > 0 { 0 } else { 2 });
        let focus = Focus::of(FUNCTIONS, self.pane);
        self.list.draw(canvas, body, changes.len(), focus, |canvas, cells, index| {
            let Change { function, why, .. } = &changes[index];
            let change = profile::Change { before: function.base_self, after: function.head_self };
            let (amount, label) = (signed(change, unit), change.label());
            let why = why.as_deref().unwrap_or_default();
            let texts = [
                Line::styled(amount.clone(), sign_style(change)),
                Line::styled(
                    if label == amount { String::new() } else { label },
                    sign_style(change),
                ),
                Line::styled(unit.show(change.before), MUTED),
                Line::styled(unit.show(change.after), MUTED),
                marked(Span::raw(abbreviated(&function.name, table.widths[4].into())), cx.query),
                why.strip_prefix(&format!("`{}` is ", function.name)).unwrap_or(why).into(),
            ];
            table.row(canvas, cells, texts);
        });
        let why = changes.get(self.list.selected).and_then(|change| change.why.as_ref());
        let lines = why.map(|why| wrap(why, inset(foot, 1).width)).unwrap_or_default();
        for (y, line) in (0..foot.height).zip(lines) {
            canvas.put(inset(row(foot, y), 1), prose(line));
        }
    }
}

fn signed(change: profile::Change, unit: Unit) -> String {
    let sign = if change.after < change.before { '-' } else { '+' };
    format!("{sign}{}", unit.show(change.before.abs_diff(change.after)))
}

fn sign_style(change: profile::Change) -> ratatui::style::Style {
    [ACCENT, PLAIN, BAD][(change.after.cmp(&change.before) as i8 + 1) as usize]
}

fn legend() -> Line<'static> {
    let keys = [(" less ", -0.6), (" same ", 0.0), (" more ", 0.6)];
    keys.map(|(name, strength)| Span::styled(name, theme::change(strength))).into_iter().collect()
}

impl View for CompareView {
    fn update(&mut self, cx: &Context) {
        let mut pairs = chosen_pairs(cx);
        let pair = match (&cx.subject.sides, cx.subject.results.get(SPLIT)) {
            (Some(_), _) if pairs.is_empty() => Pair::NothingInCommon,
            (Some(_), _) => Pair::Chosen(pairs.swap_remove(self.metric % pairs.len())),
            (None, Some(part)) => Pair::Measured(part.measurement.clone()),
            (None, None) => Pair::None,
        };
        if !pair.is(&self.pair) {
            (self.pair, self.difference) = (pair.clone(), Later::default());
        }
        let sources = cx.subject.sources.clone();
        let difference = match pair {
            Pair::None | Pair::NothingInCommon => None,
            Pair::Measured(both) => (self.difference)
                .get(cx.workers, move || Difference::of_comparison(both, &sources).map(Arc::new)),
            Pair::Chosen(sides) => (self.difference)
                .get(cx.workers, move || Difference::between(sides, &sources).map(Arc::new)),
        };
        if let Some(Ok(new)) = difference
            && let Some(old) = self.shown.replace(new.clone()).filter(|old| !Arc::ptr_eq(old, new))
        {
            self.flame.move_to(&old.calls.tree, &new.calls.tree);
        }
    }

    fn keys(&self, cx: &Context) -> Vec<Binding> {
        let mut keys = Vec::new();
        if let Some(difference) = self.ready() {
            keys.push(Binding::source().hint("source"));
            keys.extend(flame::keys().into_iter().filter(|_| self.pane == FLAME));
            let other = if self.pane == FLAME { "table" } else { "flame" };
            keys.push(
                Binding::new("v", Action::Layout(None), "Go to the table, the graph").hint(other),
            );
            if !difference.own_functions.is_empty() {
                let own = Binding::new("y", Action::OwnCode, "List your functions, or all");
                let scope = if self.is_own_code { "all code" } else { "your code" };
                keys.push(if self.pane == FUNCTIONS { own.hint(scope) } else { own });
            }
        }
        keys.push(
            Binding::new("b", Action::ChooseSides, "Choose two runs to compare")
                .hint("choose runs"),
        );
        if chosen_pairs(cx).len() > 1 {
            keys.push(
                Binding::new("p", Action::Metric(None), "Compare the next profile").hint("profile"),
            );
        }
        keys
    }

    fn act(&mut self, action: Action, cx: &Context) -> Reply {
        let Some(difference) = self.shown.clone().filter(|_| self.ready().is_some()) else {
            return Reply::Pass;
        };
        let (calls, functions) = (&difference.calls, self.changes(&difference));
        match (action, cx.query) {
            (Action::Focus(pane), _) => self.pane = pane,
            (Action::Layout(asked), _) => self.pane = chosen(asked, self.pane, 2),
            (Action::Metric(_), _) => self.metric += 1,
            (Action::OwnCode, _) => {
                (self.is_own_code, self.pane, self.list) =
                    (!self.is_own_code, FUNCTIONS, List::default());
            }
            (Action::Find(direction), Some(query)) => {
                let matches = |index: usize| query.matches(&functions[index].function.name);
                return Reply::done_if(match self.pane {
                    FLAME => self.flame.find(query, direction, &calls.tree),
                    _ => self.list.find(direction, functions.len(), matches),
                });
            }
            _ if self.pane == FLAME => return Reply::done_if(self.flame.act(action, calls)),
            (Action::Move(motion), _) => self.list.apply(motion, functions.len()),
            _ => return Reply::Pass,
        }
        Reply::Done
    }

    fn draw(&mut self, canvas: &mut Canvas, area: Rect, cx: &Context) {
        let refusal = |text: &str| {
            let mut lines: Vec<Line> =
                wrap(text, area.width.saturating_sub(4)).into_iter().map(prose).collect();
            lines.push(Line::default());
            lines.extend(offer([("b", "Choose two runs to compare")]));
            lines
        };
        let difference = match (&self.pair, self.difference.ready(), &self.shown) {
            (Pair::None, ..) if !cx.subject.can_measure(SPLIT) && !cx.subject.is_reading() => {
                return canvas.notice(area, &refusal("Nothing has been compared"));
            }
            (Pair::None, ..) => {
                return draw_absence(canvas, area, "Nothing has been compared", &[SPLIT], cx);
            }
            (Pair::NothingInCommon, ..) => {
                return canvas
                    .notice(area, &refusal("The two runs have no kind of profile in common"));
            }
            (_, Some(Err(cause)), _) => return canvas.notice(area, &refusal(cause)),
            (_, Some(Ok(new)), Some(shown)) if Arc::ptr_eq(new, shown) => shown.clone(),
            _ => return canvas.waiting(area),
        };
        let body = self.draw_heading(canvas, area, &difference);
        let (graph, functions) = if area.height >= TALL {
            let (top, bottom) = split_rows(body, body.height * 3 / 5);
            (
                canvas.pane(top, "Flame", legend()),
                canvas.pane(bottom, "Functions, by their own cost", ""),
            )
        } else {
            canvas.fill(row(body, 0), "─", MUTED);
            let rest =
                canvas.choices(inset(body, 1), &["Flame", "Functions"], self.pane, Action::Layout);
            canvas.remark(rest, if self.pane == FLAME { legend() } else { Line::default() });
            split_bottom(below(body, 1), if self.pane == FLAME { 0 } else { body.height })
        };
        if !graph.is_empty() {
            self.flame.draw(canvas, graph, &difference.calls, Focus::of(FLAME, self.pane), cx);
        }
        if !functions.is_empty() {
            self.draw_functions(canvas, functions, &difference, cx);
        }
    }

    fn place(&self, _: &Context) -> Option<Place> {
        let difference = self.shown.as_ref().filter(|_| self.ready().is_some())?;
        let place = match self.pane {
            FLAME => self.flame.place(&difference.calls)?,
            _ => {
                let change = self.changes(difference).get(self.list.selected)?;
                change.file.as_deref().zip(change.line)?
            }
        };
        Some(match &self.pair {
            Pair::Chosen([_, (_, head)]) => Layer::Cost(head.clone()).at(place),
            _ => Layer::Plain.at(place),
        })
    }

    fn mode(&self, cx: &Context) -> Mode {
        match cx.subject.sides {
            None if cx.subject.can_measure(SPLIT) => SPLIT,
            _ => self.metric().mode(),
        }
    }

    fn exports(&self, cx: &Context) -> Vec<Export> {
        let comparison = self.ready().and_then(|difference| difference.comparison.clone());
        comparison.iter().flat_map(|both| export::of_comparison(both, cx.subject)).collect()
    }

    fn split(&self, area: Rect, _: &Context) -> (Rect, Rect) {
        preview_below(area, false)
    }
}
