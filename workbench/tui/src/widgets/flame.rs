//! A flame graph, with its root at the top.

use std::hash::BuildHasher;

use nurl_wb_model::names::abbreviated;
use nurl_wb_model::profile::{CallId, CallTree};
use nurl_wb_model::units;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use rustc_hash::FxBuildHasher;

use super::list::{Focus, List};
use crate::canvas::{Canvas, inset, row, split_bottom};
use crate::data::Calls;
use crate::keys::{Action, Binding, Motion};
use crate::search::{Direction, Query};
use crate::theme::{self, BOLD, MATCH, MUTED, PLACE, SELECTED};
use crate::views::Context;

/// A frame that is jumped to is zoomed towards until it is this wide.
const READABLE: f64 = 10.0;
/// The first selection stays near enough to the root for both to be seen.
const FIRST_DEPTHS: usize = 14;

/// `None` is the frame that stands for the whole program.
type Node = Option<CallId>;

#[derive(Clone, Copy)]
struct Block {
    node: Node,
    depth: usize,
    x: u16,
    width: u16,
}

#[derive(Default)]
pub struct Flame {
    pub selected: Node,
    zoom: Node,
    depths: List,
    /// As last drawn, each depth from left to right.
    blocks: Vec<Block>,
    found: Option<Found>,
}

struct Found {
    query: Query,
    by_function: Vec<bool>,
    weight: u64,
}

pub fn keys() -> [Binding; 2] {
    let zoom = [("z", Action::Toggle), ("Space", Action::Toggle)];
    [
        Binding::group("z", &zoom, "Zoom in on the frame, or out").hint("zoom"),
        Binding::sideways("Go to the frame beside"),
    ]
}

/// The node and its callers, innermost first.
pub fn path(tree: &CallTree, node: Node) -> impl Iterator<Item = CallId> {
    std::iter::successors(node, |&id| tree.call(id).parent)
}

/// The nearest thing in `new` to a node of `old`, by the names on its way from the root.
pub fn counterpart(old: &CallTree, node: Node, new: &CallTree) -> Node {
    let names: Vec<&str> = path(old, node).map(|id| old.name(old.call(id).function)).collect();
    names.into_iter().rfold(None, |parent, name| {
        let is_named = |&id: &CallId| new.name(new.call(id).function) == name;
        new.children(parent).iter().copied().find(is_named).or(parent)
    })
}

impl Flame {
    /// It starts on the last of the user's own functions on the heaviest path.
    pub fn on_hot_spot(calls: &Calls) -> Self {
        let tree = &calls.tree;
        let heaviest = |parent| tree.children(parent).first().copied();
        let hot = std::iter::successors(heaviest(None), |&id| heaviest(Some(id)));
        let hot = hot.take_while(|&id| tree.call(id).total > calls.total / 10).take(FIRST_DEPTHS);
        let selected = hot.filter(|&id| calls.is_own[tree.call(id).function.index()]).last();
        Flame { selected, ..Flame::default() }
    }

    /// Stays on the same functions in another tree.
    pub fn move_to(&mut self, old: &CallTree, new: &CallTree) {
        let [selected, zoom] = [self.selected, self.zoom].map(|node| counterpart(old, node, new));
        *self = Flame { selected, zoom, ..Flame::default() };
    }

    pub fn is_zoomed(&self) -> bool {
        self.zoom.is_some()
    }

    /// Outermost first.
    pub fn zoomed_names(&self, calls: &Calls) -> Vec<String> {
        let name = |id| calls.tree.name(calls.tree.call(id).function).to_owned();
        let mut names: Vec<String> = path(&calls.tree, self.zoom).map(name).collect();
        names.reverse();
        names
    }

    pub fn place<'a>(&self, calls: &'a Calls) -> Option<(&'a str, u32)> {
        calls.tree.place(self.selected?)
    }

    /// Says whether the action meant anything here.
    pub fn act(&mut self, action: Action, calls: &Calls) -> bool {
        let tree = &calls.tree;
        let parent = |node: Node| node.and_then(|id| tree.call(id).parent);
        match action {
            Action::Move(Motion::To(index)) => {
                self.selected = self.blocks.get(index).map_or(self.selected, |block| block.node);
            }
            Action::Move(Motion::Rows(rows)) => self.descend(tree, rows),
            Action::Move(Motion::Pages(pages)) => self.descend(tree, 10 * pages),
            Action::Move(Motion::First) => self.selected = self.zoom,
            Action::Move(Motion::Last) => self.descend(tree, isize::MAX),
            Action::Left | Action::Right => {
                // Keys may come faster than frames.
                self.lay_out(calls, self.blocks.first().map_or(0, |root| root.width));
                let Some(here) = self.block() else { return true };
                let mut level = self.blocks.iter().filter(|block| block.depth == here.depth);
                let beside = match action {
                    Action::Left => level.rfind(|block| block.x < here.x),
                    _ => level.find(|block| block.x > here.x),
                };
                self.selected = beside.unwrap_or(&here).node;
            }
            Action::Toggle if self.zoom == self.selected => self.zoom = parent(self.zoom),
            Action::Toggle | Action::DoubleClick => self.zoom = self.selected,
            Action::Back if self.zoom.is_some() => {
                // The frame that was zoomed on may be too narrow to see in the whole.
                let is_wide = |&id: &CallId| tree.call(id).total > calls.total / 50;
                (self.selected, self.zoom) = (path(tree, self.selected).find(is_wide), None);
            }
            _ => return false,
        }
        true
    }

    fn descend(&mut self, tree: &CallTree, rows: isize) {
        for _ in 0..rows.unsigned_abs() {
            let next = match rows > 0 {
                true => tree.children(self.selected).first().map(|&heaviest| Some(heaviest)),
                false => self.selected.map(|id| tree.call(id).parent),
            };
            let Some(next) = next else { return };
            self.selected = next;
        }
    }

    /// Goes through the matching frames from the heaviest down.
    pub fn find(&mut self, query: &Query, direction: Direction, tree: &CallTree) -> bool {
        let selected = self.selected;
        let by_function = &self.search(query, tree).by_function;
        let is_match = |&id: &CallId| by_function[tree.call(id).function.index()];
        let rank = |&id: &CallId| (std::cmp::Reverse(tree.call(id).total), id);
        let matches = || tree.ids().filter(is_match);
        let here = selected.filter(is_match).map(|id| rank(&id));
        let next = match (direction, here) {
            (Direction::Forward, Some(here)) => {
                matches().filter(|id| rank(id) > here).min_by_key(rank)
            }
            (Direction::Backward, Some(here)) => (matches().filter(|id| rank(id) < here))
                .max_by_key(rank)
                .or_else(|| matches().max_by_key(rank)),
            _ => None,
        };
        let Some(found) = next.or_else(|| matches().min_by_key(rank)) else { return false };
        self.selected = Some(found);
        self.zoom.take_if(|zoom| path(tree, Some(found)).all(|id| id != *zoom));
        true
    }

    fn search(&mut self, query: &Query, tree: &CallTree) -> &Found {
        self.found.take_if(|found| found.query != *query);
        self.found.get_or_insert_with(|| {
            let by_function: Vec<bool> =
                tree.functions().map(|function| query.matches(tree.name(function))).collect();
            let weight = tree.weight_within(|function| by_function[function.index()]);
            Found { query: query.clone(), by_function, weight }
        })
    }

    fn block(&self) -> Option<Block> {
        self.blocks.iter().find(|block| block.node == self.selected).copied()
    }

    pub fn draw(
        &mut self,
        canvas: &mut Canvas,
        area: Rect,
        calls: &Calls,
        focus: Focus,
        cx: &Context,
    ) {
        let (graph, details) = split_bottom(area, if area.height > 4 { 2 } else { 0 });
        let width = inset(graph, 1).width;
        self.lay_out(calls, width);
        if self.block().is_none() {
            self.zoom = self.nearest_readable(calls, width);
            self.lay_out(calls, width);
        }
        match cx.query {
            Some(query) => drop(self.search(query, &calls.tree)),
            None => self.found = None,
        }
        let depths = self.blocks.iter().map(|block| block.depth + 1).max().unwrap_or(0);
        self.depths.selected = self.block().map_or(0, |block| block.depth);
        let rows: Vec<(usize, Rect)> = self.depths.rows(graph, depths).collect();
        let top = rows.first().map_or(0, |&(depth, _)| depth);
        canvas.on_click(graph, [Action::Focus(focus.pane)]);
        for (index, block) in self.blocks.iter().enumerate() {
            let Some((_, line)) = block.depth.checked_sub(top).and_then(|y| rows.get(y)) else {
                continue;
            };
            let cells = Rect { x: line.x + block.x, width: block.width, ..*line };
            let is_selected = block.node == self.selected && focus.is_held;
            let style =
                if is_selected { SELECTED.patch(BOLD) } else { self.style(block.node, calls) };
            canvas.fill(cells, " ", style);
            let rest = canvas.put(cells, "▏");
            if rest.width > 2 {
                canvas.put(rest, label(block.node, calls, rest.width));
            }
            canvas.on_click(cells, [Action::Focus(focus.pane), Action::Move(Motion::To(index))]);
        }
        self.depths.scroll_bar(canvas, graph, depths);
        self.draw_details(canvas, inset(details, 1), calls, cx);
    }

    fn nearest_readable(&self, calls: &Calls, width: u16) -> Node {
        let weight = |id| calls.tree.call(id).total as f64;
        let selected = self.selected.map_or(0.0, weight);
        let is_near = |&id: &CallId| selected * f64::from(width) >= READABLE * weight(id);
        path(&calls.tree, self.selected)
            .take_while(is_near)
            .last()
            .filter(|_| selected > 0.0)
            .or(self.selected)
    }

    fn lay_out(&mut self, calls: &Calls, width: u16) {
        let tree = &calls.tree;
        let mut above: Vec<Node> = path(tree, self.zoom).map(Some).chain([None]).collect();
        above.reverse();
        let full = |(depth, node)| Block { node, depth, x: 0, width };
        self.blocks = above.into_iter().enumerate().map(full).collect();
        let whole = self.zoom.map_or(calls.total, |id| tree.call(id).total);
        let scale = f64::from(width) / whole.max(1) as f64;
        // Breadth first, each block with the weight that lies to its left.
        let first = self.blocks.len() - 1;
        let mut starts = vec![0];
        let mut next = 0;
        while let Some(&(mut start)) = starts.get(next) {
            let Block { node, depth, .. } = self.blocks[first + next];
            for &child in tree.children(node) {
                let total = tree.call(child).total;
                if total as f64 * scale < 0.5 {
                    break;
                }
                let [left, right] =
                    [start, start + total].map(|at| (at as f64 * scale).round() as u16);
                if right > left {
                    self.blocks.push(Block {
                        node: Some(child),
                        depth: depth + 1,
                        x: left,
                        width: right - left,
                    });
                    starts.push(start);
                }
                start += total;
            }
            next += 1;
        }
    }

    fn style(&self, node: Node, calls: &Calls) -> Style {
        let Some(id) = node else { return theme::frame(false, 0) };
        let function = calls.tree.call(id).function;
        if self.found.as_ref().is_some_and(|found| found.by_function[function.index()]) {
            return MATCH;
        }
        // A function has the same shade wherever it is, and from run to run.
        let shade = FxBuildHasher.hash_one(calls.tree.name(function)) as usize >> 8;
        match calls.tree.change(id) {
            Some(change) => theme::change(change.strength()),
            None => theme::frame(calls.is_own[function.index()], shade),
        }
    }

    fn draw_details(&self, canvas: &mut Canvas, area: Rect, calls: &Calls, cx: &Context) {
        let (tree, unit) = (&calls.tree, calls.tree.unit());
        let amount =
            |weight| format!("{} ({})", unit.show(weight), units::percent(weight, calls.total));
        let (name, figures) = match self.selected.map(|id| (tree.call(id), tree.change(id))) {
            None => ("The whole program", "↓ or a click picks a function".to_owned()),
            Some((call, Some(change))) => {
                let difference = unit.show(change.before.abs_diff(change.after));
                let verdict = match change.after.cmp(&change.before) {
                    std::cmp::Ordering::Less => format!("{difference} less"),
                    std::cmp::Ordering::Equal => "unchanged".to_owned(),
                    std::cmp::Ordering::Greater => format!("{difference} more"),
                };
                let [before, after] = [change.before, change.after].map(|side| unit.show(side));
                (tree.name(call.function), format!("{before} → {after}: {verdict}"))
            }
            Some((call, None)) => {
                let mut figures =
                    format!("total {} · self {}", amount(call.total), amount(call.own));
                figures.extend(
                    (call.calls > 0).then(|| format!(" · {}", units::plural(call.calls, "call"))),
                );
                (tree.name(call.function), figures)
            }
        };
        let place = self.selected.and_then(|id| tree.place(id)).map(|place| cx.short(place));
        let place = Span::styled(place.unwrap_or_default(), PLACE);
        let rest = canvas.put(area, Line::from(vec![Span::styled(name, BOLD), "  ".into(), place]));
        if let Some(found) = &self.found {
            let share = units::percent(found.weight, calls.total);
            canvas.remark(rest, Span::styled(format!("{share} in matches"), MATCH).into());
        }
        canvas.put(
            row(area, 1),
            Span::styled(figures, if self.selected.is_some() { theme::PLAIN } else { MUTED }),
        );
    }
}

/// The name, with its share or its change where there is room.
fn label(node: Node, calls: &Calls, width: u16) -> String {
    let (tree, unit) = (&calls.tree, calls.tree.unit());
    let Some(id) = node else {
        let is_change = tree.ids().next().is_some_and(|id| tree.change(id).is_some());
        return match unit {
            _ if is_change => "all".to_owned(),
            nurl_wb_model::Unit::Bytes => format!("all: {}", unit.show(calls.total)),
            _ => format!("all: {} {}", unit.show(calls.total), unit.name()),
        };
    };
    let name = abbreviated(tree.name(tree.call(id).function), width.into());
    match tree.change(id).map(|change| change.label()) {
        // Without colour, the change is all that tells the frames apart.
        Some(change) if change.is_empty() => name.into_owned(),
        Some(change) if change.len() + 8 > width.into() => {
            let has_shrunk = tree.change(id).is_some_and(|change| change.after < change.before);
            format!("{}{name}", if has_shrunk { '-' } else { '+' })
        }
        Some(change) => format!("{change} {name}"),
        None => Some(format!("{name} {}", units::percent(tree.call(id).total, calls.total)))
            .filter(|label| label.chars().count() <= width.into())
            .unwrap_or_else(|| name.into_owned()),
    }
}
