//! A call tree as tables whose rows open: from the top down, from the bottom up, and by change.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use nurl_wb_model::profile::{CallId, CallTree};
use nurl_wb_model::units;

use super::{frame_link, function, note, number_cell, share_cell, table};
use crate::Sources;

/// A row starts open where one of the rows inside it holds one part in this many of the whole.
const OPEN_FROM: u64 = 5;

pub(crate) fn top_down(tree: &CallTree, limit: usize, sources: &Sources) -> String {
    let (unit, total) = (tree.unit(), tree.total());
    let counted = tree.ids().any(|id| tree.call(id).calls > 0);
    let rows = Rows::heaviest(
        tree.children(None).to_vec(),
        |&id| tree.children(Some(id)).to_vec(),
        |&id, _| tree.call(id).total,
        limit,
    );
    let headings = ["Function", ">With callees", ">Share", ">Self", ">Calls"];
    rows.table(&headings[..4 + usize::from(counted)], total / OPEN_FROM, |&id| {
        let call = tree.call(id);
        let mut cells = function_cell(tree.name(call.function), tree.place(id), sources);
        cells += &number_cell(call.total, &unit.show(call.total));
        cells += &share_cell(call.total, total);
        cells += &number_cell(call.own, &unit.show(call.own));
        cells.extend(counted.then(|| calls_cell(call.calls)));
        cells
    })
}

pub(crate) fn bottom_up(tree: &CallTree, limit: usize, sources: &Sources) -> String {
    let (unit, total) = (tree.unit(), tree.total());
    // Otherwise each hot function's way back to `main` would crowd out the next function.
    let rank = |weight: u64, depth: usize| weight.div_ceil((depth as u64 + 1).pow(2));
    let rows = Rows::heaviest(
        tree.bottom_up(),
        |row| tree.callers(row),
        |row, depth| rank(row.weight, depth),
        limit,
    );
    rows.table(&["Function, then its callers", ">Self", ">Share"], u64::MAX, |row| {
        function_cell(tree.name(row.function), tree.function_place(row.function), sources)
            + &number_cell(row.weight, &unit.show(row.weight))
            + &share_cell(row.weight, total)
    })
}

/// The stacks of a [`CallTree::of_change`] that changed, or hold one that did.
pub(crate) fn by_change(tree: &CallTree, limit: usize, sources: &Sources) -> String {
    let change = |id: CallId| tree.change(id).unwrap_or_default();
    let mut greatest = vec![0; tree.len()];
    for id in tree.ids().rev() {
        let below = tree.children(Some(id)).iter().map(|child| greatest[child.index()]);
        greatest[id.index()] = below.fold(change(id).before.abs_diff(change(id).after), u64::max);
    }
    let rows = Rows::heaviest(
        tree.children(None).to_vec(),
        |&id| tree.children(Some(id)).to_vec(),
        |&id, _| greatest[id.index()],
        limit,
    );
    let open_from = greatest.iter().max().map_or(0, |greatest| greatest / 2);
    rows.table(&["Function, with its callees", ">Base", ">Head", ">Change"], open_from, |&id| {
        let (before, after) = (change(id).before, change(id).after);
        function_cell(tree.name(tree.call(id).function), tree.place(id), sources)
            + &number_cell(before, &units::count(before))
            + &number_cell(after, &units::count(after))
            + &change_cell(after.wrapping_sub(before) as i64)
    })
}

pub(crate) fn function_cell(name: &str, place: Option<(&str, u32)>, sources: &Sources) -> String {
    let place = place.map(|(file, line)| frame_link(file, line, sources)).unwrap_or_default();
    format!("<td class=name>{} {place}", function(name))
}

/// Blank where the function was only ever inlined.
pub(super) fn calls_cell(calls: u64) -> String {
    number_cell(calls, &crate::perf::summary::calls(calls))
}

pub(crate) fn change_cell(growth: i64) -> String {
    let class = ["good", "", "bad"][(growth.signum() + 1) as usize];
    format!(r#"<td class="num {class}" data-value={growth}>{}"#, units::signed_count(growth))
}

/// The part of a tree that fits a page.
struct Rows<T> {
    rows: Vec<Row<T>>,
    roots: Vec<usize>,
    complete: bool,
}

struct Row<T> {
    item: T,
    rank: u64,
    depth: usize,
    parent: Option<usize>,
    children: Vec<usize>,
}

impl<T> Rows<T> {
    /// Grows the tree by its highest-ranking row, `limit` times. A row of rank 0 is left out.
    fn heaviest(
        roots: Vec<T>,
        children: impl Fn(&T) -> Vec<T>,
        rank: impl Fn(&T, usize) -> u64,
        limit: usize,
    ) -> Self {
        let mut tree = Rows { rows: Vec::new(), roots: Vec::new(), complete: false };
        let mut waiting = BinaryHeap::new();
        let (mut items, mut parent) = (roots, None);
        for taken in 0..=limit {
            let depth = parent.map_or(0, |parent: usize| tree.rows[parent].depth + 1);
            for (rank, item) in items.into_iter().map(|item| (rank(&item, depth), item)) {
                if rank > 0 {
                    waiting.push((rank, Reverse(tree.rows.len())));
                    tree.rows.push(Row { item, rank, depth, parent, children: Vec::new() });
                }
            }
            tree.complete = waiting.is_empty();
            let Some((_, Reverse(next))) = waiting.pop().filter(|_| taken < limit) else { break };
            match tree.rows[next].parent {
                Some(parent) => tree.rows[parent].children.push(next),
                None => tree.roots.push(next),
            }
            (items, parent) = (children(&tree.rows[next].item), Some(next));
        }
        tree
    }

    /// A row starts open where its first child has the rank `open_from`.
    fn table(&self, headings: &[&str], open_from: u64, cells: impl Fn(&T) -> String) -> String {
        let mut out = String::new();
        let mut waiting: Vec<usize> = self.roots.iter().rev().copied().collect();
        while let Some(row) = waiting.pop().map(|index| &self.rows[index]) {
            let open =
                row.children.first().is_some_and(|&first| self.rows[first].rank >= open_from);
            let open = if open { " data-open" } else { "" };
            out += &format!("<tr style=--depth:{}{open}>{}", row.depth, cells(&row.item));
            waiting.extend(row.children.iter().rev());
        }
        let rest = "The lightest rows are left out; `nurl-wb tui` shows them all.";
        table("tree", headings, &out)
            + &if self.complete { String::new() } else { note("note", rest) }
    }
}
